package planner

import (
	"slices"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// decideSource looks up one source's transition, and carries it out on the plan.
func (p *builder) decideSource(s *Source) *decision {
	d := &decision{Source: s, runs: s.Runs, next: s.Stored, record: s.Record, divergence: s.Divergence}
	if stored := p.storedSource(s.Ref); stored.Present == s.Version && s.Record.Proven != s.Version {
		d.failedOn = stored.PodsFailedOn
	}
	switch {
	case s.Excluded != "":
		d.setStatus(s.Excluded, whyExcluded(s))
		return d
	case s.Change == StampPending:
		d.setStatus(Pending, whyPending)
		return d
	}
	d.observed = p.observe(s)
	t := transitionFor(d.observed, s.Stored.Phase)
	d.action = t.action
	if t.next != samePhase {
		d.next.Phase, d.next.Detail = t.next, ""
	}
	if t.requeue && !p.Config.DryRun {
		p.requeueAt(p.Now)
	}
	switch t.action {
	case actionNone:
		p.accept(d)
	case actionRoll:
		p.roll(d)
	case actionRollWithout:
		p.rollOffDeleted(d)
	case actionRestart:
		d.cause = CauseRotation
		p.passGates(d)
	case actionHold:
		p.hold(d)
	case actionHoldUndo:
		p.holdUndo(d)
	case actionRestore:
		p.restore(d)
	case actionFinishRestore:
		p.finishRestore(d)
	case actionCheckPods:
		p.checkPods(d)
	}
	if d.observed == Absent || d.observed == MovedWhileAbsent {
		d.setStatus(Missing, whyMissing)
	}
	return d
}

// accept records that there is nothing left to do about the present content.
func (p *builder) accept(d *decision) {
	switch d.observed {
	case Absent:
		return
	case Appeared:
		d.runs, d.next = d.Version, p.settled("", d.Version)
	default:
		settled := p.settled(p.Workload.Template.Marks.Stamp(d.Ref), format.StampField(d.runs))
		d.next.Stamp, d.next.Seen, d.next.Diverged = settled.Stamp, settled.Seen, ""
		d.divergence = Divergence{}
		if !d.next.InFlight() {
			d.next.Entry = settled.Entry
		}
	}
	d.setStatus(InStep, "")
}

// roll makes the change due, unless a gate objects.
func (p *builder) roll(d *decision) {
	if d.Change.isUndo() && !d.UsesSnapshot {
		p.done(p.restoreRefusedEvent(d, changedSince))
	}
	if d.overwroteRestore() {
		p.standing(p.overwroteRestoreEvent(d))
	}
	d.cause = CauseChange
	p.passGates(d)
	p.noteDivergence(d)
}

// rollOffDeleted rolls the pods off a source that was deleted. If a gate refuses that, the deletion is stored as
// handled. Otherwise the other readers of a shared source could go one day, and this one would roll for it then.
func (p *builder) rollOffDeleted(d *decision) {
	if d.cause = CauseDeletion; !d.WasSkipped {
		p.passGates(d)
	}
	if d.WasSkipped || (d.gate != nil && d.gate.class == refuses) {
		d.cause, d.next.Seen = "", source.Absent
		d.setStatus(Missing, whyMissing)
	}
}

// hold leaves a workload behind its source on purpose.
func (p *builder) hold(d *decision) {
	p.keepComparable(d)
	switch held := d.next.Phase == format.Held; {
	case d.observed == Overwritten:
		d.setStatus(Reverted, whyDeclared)
		p.done(p.stampOverwrittenEvent(d))
	case held && p.isDeclared(d.Source):
		d.setStatus(Reverted, whyDeclared)
	case held:
		d.setStatus(Held, whyUndone)
	case d.DiffFromRunning.Known:
		d.setStatus(Held, whyAdoptedBehind)
	default:
		// The revision that it runs is lost, and nothing suggests that the source has changed since.
		d.setStatus(InStep, "")
	}
}

// keepComparable moves a hold on to the present version, unless a history entry names the version that the hold rests
// on. Otherwise that revision would be pruned, and any edit, even of a key that is not read, would end the hold.
func (p *builder) keepComparable(d *decision) {
	named := slices.ContainsFunc(p.History.Entries, func(e *api.Entry) bool { return Runs(e, d.Ref) == d.next.Seen })
	if !d.DiffFromLastHandled.Same() || !named {
		d.next.Seen = d.Version
	}
}

// holdUndo keeps a workload undone, and leaves its source as it is.
func (p *builder) holdUndo(d *decision) {
	d.setStatus(Held, whyUndone)
	switch {
	case d.Version != source.Absent:
		p.keepComparable(d)
	case !d.Change.isUndo() || d.Runs == d.Left:
		return
	}
	d.next.Entry = p.History.token()
	if d.undoneTo != nil && d.undoneTo != p.History.Current {
		// The user has changed the template since the undo, which ends the hold at the next pass.
		d.next.Entry = object.Token(d.undoneTo.Name)
	}
	p.acknowledgeUndo(d)
	p.noteUndo(d)
	if !d.UsesSnapshot {
		p.done(p.restoreRefusedEvent(d, p.restoreBlocker(d.Source)))
	}
}

// restore announces a restore in the workload's label. The source is written only once that label is stored, so that
// after a crash the label shows whether the write may have landed.
func (p *builder) restore(d *decision) {
	d.setStatus(Restoring, whyRestoring)
	d.next.Seen, d.next.Detail, d.next.Entry = d.Version, object.Token(d.Restore.Live.ResourceVersion), p.History.token()
	p.acknowledgeUndo(d)
	p.Restores = append(p.Restores, p.planRestore(d))
}

// acknowledgeUndo reports an undo that is new, and halts a staged roll of the content that it left.
func (p *builder) acknowledgeUndo(d *decision) {
	if d.Change == stampUndone {
		p.done(p.undoneEvent(d))
	}
	if d.Change.isUndo() && (d.Left == d.Version || d.Stored.Seen == d.Version || d.DiffFromLastHandled.Same()) {
		p.halt(d, haltedByUndo)
	}
}

// finishRestore does what is left when a restore has landed, and whoever made it stopped before saying so.
func (p *builder) finishRestore(d *decision) {
	p.HandBacks = append(p.HandBacks, d.Source)
	p.standing(p.restoredEvents(d.Source, d.Stored, d.DiffFromLastHandled)...)
	p.checkPods(d)
}

// overwroteRestore reports whether the source has gone back to the content that an undo had left.
func (s *Source) overwroteRestore() bool {
	restored := s.Stored.Phase == format.Checking || s.Stored.Phase == format.Restored
	return restored && !s.Change.moved() && s.Stored.Detail == s.Version
}
