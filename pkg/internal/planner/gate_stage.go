package planner

import (
	"fmt"
	"time"

	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
)

// longestApply is how far apart the writes of one apply are taken to be at most.
const longestApply = 30 * time.Second

// checkStage has a reader wait until those of the earlier stages are healthy on the new content, and baked.
func checkStage(f *Facts, s *Source) *objection {
	if f.awaitsCure() {
		return nil
	}
	if s.WaitsFor != "" {
		return &objection{why: "the staged roll waits for " + s.WaitsFor, reason: event.RollDelayed}
	}
	// One apply gives its workloads the new name one after another. The other reader may also keep the old name for good.
	if until := s.Since.Time.Add(longestApply); s.OnOldName != "" && until.After(f.Now) {
		return &objection{why: s.OnOldName + " goes first, and may be about to get the same name", until: until}
	}
	// Sources that changed together may work only together, so a trial of one alone could fail for no fault of its own.
	for _, other := range f.Sources {
		together := other.Since.Time.Sub(s.Since.Time).Abs() <= longestApply
		if together && other.WaitsFor != "" && f.mayHoldBack(other) && !other.DiffFromRunning.Same() && !s.isGoingBack() &&
			f.distrust(other) == nil && f.Refusal(other) == "" {
			why := fmt.Sprintf("it changed together with %s, whose staged roll waits for %s", other.Ref, other.WaitsFor)
			return &objection{why: why, reason: event.RollDelayed}
		}
	}
	return nil
}

// partInStage says what a source's later readers have to do with this one.
func (d *decision) partInStage() Part {
	onPresent := d.runs == d.Version
	switch {
	case d.noCanary && !d.status.Stale(), d.status == Ignored, d.gate != nil && d.gate.class == refuses:
		return Unconcerned
	case d.status == Pending && d.runs == "":
		// It has never run, as a Deployment that was created paused.
		return Unconcerned
	case d.status == Invalid && d.RemovesKeys:
		// Only its own template is at odds with the content.
		return Unconcerned
	case d.gate != nil && d.status == Held && d.Kind == source.Secret && !d.Quarantined:
		// It is still the canary, until it has shown whether the old Secret works.
		return OnTrial
	case d.gate != nil:
		return HoldingUp
	case d.status == InStep || d.status == Unverified || d.action == actionHold || d.action == actionHoldUndo:
		if onPresent {
			return Done
		}
		return Unconcerned
	case onPresent && d.status != Pending:
		return OnTrial
	}
	return HoldingUp
}

// PartIn is the part of this report's workload in the staged roll of a source. A report about other content than the
// source has now says nothing yet, so later readers must wait.
func (r *Report) PartIn(ref source.Ref, now SourceState) Part {
	v := r.Find(ref)
	if v == nil || (v.Status != Ignored && (v.Version != now.Version || v.Since != now.Since || v.Method != now.Method)) {
		return HoldingUp
	}
	return v.Part
}
