package planner

import (
	"fmt"
	"time"

	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/event"
)

// A workload that asks for a longer settle time than --settle gets all of it, however long its sources keep changing,
// unless it asks for the time to count from the first change. Either time is stored, so a restart neither shortens the
// wait nor begins it again.
func checkLongSettle(f *Facts, s *Source) *objection {
	timing := f.timing()
	if timing.Settle == nil || *timing.Settle <= f.Config.Settle || s.isGoingBack() || f.awaitsCure() {
		return nil
	}
	first, last := s.firstChange(), s.lastChange()
	for _, other := range f.allSources() {
		if other.Excluded != "" {
			continue
		}
		last = latest(last, other.lastChange())
		// The changes of one apply are to make one roll, so a source that waits for the same roll starts the time too.
		if f.awaitsRoll(other) && other.firstChange().Before(first) {
			first = other.firstChange()
		}
	}
	from, why := last, "it waits until its sources have been quiet for %s"
	if timing.FromFirstChange {
		from, why = first, "it collects changes for %s from the first one"
	}
	if until := from.Add(*timing.Settle); until.After(f.Now) {
		return &objection{why: fmt.Sprintf(why, *timing.Settle), until: until, reason: event.RollDelayed}
	}
	return nil
}

// awaitsRoll reports whether a source has a change that the workload is expected to roll for.
func (f *Facts) awaitsRoll(s *Source) bool {
	return len(s.DiffFromRunning.Keys) > 0 && f.hasChanged(s) && f.Refusal(s) == "" && f.distrust(s) == nil
}

// firstChange is when the source stopped holding what the template runs.
func (s *Source) firstChange() time.Time {
	if diverged := format.TimeOf(s.Stored.Diverged); s.Stored.Diverged != "" && diverged.Before(s.Since.Time) {
		return diverged
	}
	return s.Since.Time
}

// lastChange is when the source was last written. A change that no watch showed has a Since from the start of this
// process, which to the plugin is always now, so the time in its managedFields is taken instead.
func (s *Source) lastChange() time.Time {
	if s.Since.Order == 0 && !s.Written.IsZero() {
		return latest(s.Written, s.LastWrite)
	}
	return latest(s.Since.Time, s.LastWrite)
}
