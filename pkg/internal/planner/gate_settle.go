package planner

import (
	"cmp"
	"slices"
	"time"

	"github.com/configrev/configrev/pkg/internal/api/source"
)

// longestSettle bounds the wait for sources that never go quiet.
const longestSettle = 30 * time.Second

// syncTime is how long the CSI driver gets to update a Secret that it syncs from the objects that it has just mounted.
const syncTime = 3 * time.Second

// A roll waits until all the workload's sources have been quiet for --settle, so that the changes of one apply make
// one roll.
func checkSettle(f *Facts, _ *Source) *objection {
	settle := f.Config.Settle
	if own := f.timing().Settle; own != nil {
		// A longer one has a gate of its own.
		settle = min(settle, *own)
	}
	var quiet time.Time
	for _, s := range f.allSources() {
		wait := settle
		if s.Kind == source.ProviderClass {
			wait = max(settle, syncTime)
		}
		changed := s.lastChange()
		// The API server's clock may be ahead of this one.
		if s.Excluded == "" && !changed.After(f.Now) {
			quiet = latest(quiet, changed.Add(wait))
		}
	}
	limit := cmp.Or(f.Timers.DueSince, f.Now).Add(longestSettle)
	until := slices.MinFunc([]time.Time{quiet, limit}, time.Time.Compare)
	if !until.After(f.Now) {
		return nil
	}
	return &objection{why: whySettling, until: until}
}
