package planner

import (
	"slices"
	"time"

	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/validate"
)

// SyncStatus says in a word whether a workload runs a source's present content, and if not, why. Users see these in
// metrics and in the plugin's output, so they never change. A gate may define one more in its own file.
type SyncStatus string

// The statuses of a workload that runs the source's present content.
const (
	InStep  SyncStatus = "InStep"
	Rolling SyncStatus = "Rolling"
	Baking  SyncStatus = "Baking"
	// Untested is a trial that no pod has begun, since the workload has none or waits for a person.
	Untested SyncStatus = "Untested"
	// Failed lasts from the failure of a roll until the pods are healthy again. Failing is for pods that fail with no
	// roll to blame. The workload may be behind in either.
	Failed  SyncStatus = "Failed"
	Failing SyncStatus = "Failing"
)

// The statuses of a workload that is behind.
const (
	Due         SyncStatus = "Due"
	Settling    SyncStatus = "Settling"
	RateLimited SyncStatus = "RateLimited"
	Shared      SyncStatus = "Shared"
	Never       SyncStatus = "Never"
	Waiting     SyncStatus = "Waiting"
	Halted      SyncStatus = "Halted"
	Held        SyncStatus = "Held"
	Restoring   SyncStatus = "Restoring"
	Reverted    SyncStatus = "Reverted"
	Frozen      SyncStatus = "Frozen"
)

// The statuses in which there is nothing to compare.
const (
	Missing    SyncStatus = "Missing"
	Pending    SyncStatus = "Pending"
	Ignored    SyncStatus = "Ignored"
	Untracked  SyncStatus = "Untracked"
	Unrecorded SyncStatus = "Unrecorded"
)

// Stale reports whether the workload runs other content than the source has.
func (s SyncStatus) Stale() bool {
	switch s {
	case InStep, Unverified, Rolling, Baking, Untested, Failed, Failing, Missing, Pending, Ignored, Untracked, Unrecorded:
		return false
	}
	return true
}

// Verdict is the status of a workload for one source.
type Verdict struct {
	Source source.Ref
	SourceState
	// Runs is the version that the template runs, or empty if that is not known.
	Runs   string
	Status SyncStatus
	// Why explains the status, as a clause.
	Why string
	// Keys are those that the workload reads, and that differ.
	Keys         []string
	UsesSnapshot bool
	// Problems has those of the keys that fail validation, whichever gate keeps the roll back.
	Problems []validate.Problem
	// Until is when the gate that keeps the roll back expects to let it pass, if it knows.
	Until time.Time
	// ExposedPod names a pod that may have read other content, though the template is right.
	ExposedPod string
	// Delayed means that a gate keeps back a roll that is still expected to come, and WaitsLong that this is not merely
	// a matter of moments.
	Delayed, WaitsLong bool
	// Stage is the workload's stage in a staged roll, counted from 1, or 0. Part is what the other readers make of it.
	Stage int
	Part  Part
	// Behind means that the workload runs other content than the source has, whatever its pods add to the status.
	Behind bool
	// Transition is the cell of the table that was used, for the log.
	Transition Transition
}

// Transition names what was stored and observed, and what came of it.
type Transition struct {
	From     format.Phase
	Observed Observation
	Action   string
	To       format.Phase
}

// Report is the status of a workload for all that it reads.
type Report struct {
	// SkipReason says why configrev never rolls the workload. It then has no verdicts.
	SkipReason string
	Verdicts   []Verdict
	// Failed means that its last config roll has failed.
	Failed bool
	// WatchesPods means that a change of one of its pods could change a verdict.
	WatchesPods bool
	// Warnings say where the workload is less safe than its settings suggest.
	Warnings []string
	// Change describes what the plan rolls the workload for, if it does.
	Change string
}

// Find returns the verdict on a source, or nil.
func (r *Report) Find(ref source.Ref) *Verdict {
	if i := slices.IndexFunc(r.Verdicts, func(v Verdict) bool { return v.Source == ref }); i >= 0 {
		return &r.Verdicts[i]
	}
	return nil
}

func (p *builder) report() {
	for _, d := range slices.Concat(p.decisions, p.rotations) {
		status, why := d.shownStatus()
		p.Verdicts = append(p.Verdicts, Verdict{
			Source: d.Ref, SourceState: d.SourceState, Runs: d.runs, Status: status, Why: why,
			Keys: d.DiffFromRunning.Keys, UsesSnapshot: d.UsesSnapshot, ExposedPod: d.exposedPod,
			Problems: d.Problems,
			Stage:    d.Stage,
			Delayed:  d.gate != nil && d.gate.class != refuses,
			Part:     d.partInStage(), Behind: d.status.Stale(),
			WaitsLong:  d.waitsLong(),
			Transition: Transition{d.Stored.Phase, d.observed, string(d.action), d.next.Phase},
			Until:      d.until,
		})
	}
}
