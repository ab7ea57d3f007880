package planner

import (
	"maps"
	"slices"
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// Cause is why a template is written. It is a label of configrev_rolls_total.
type Cause string

// The causes.
const (
	CauseChange    Cause = "SourceChanged"
	CauseLateStart Cause = "LateStart"
	CauseFailure   Cause = "AutomaticUndo"
	CauseDeletion  Cause = "SourceDeleted"
	CauseRotation  Cause = "Rotated"
	causeRequest   Cause = "Requested"
)

// Stamping is a template's marks as they should be.
type Stamping struct {
	Marks workload.Marks
	// Snapshots has the version of each source whose snapshot must still be made, and named in the marks.
	Snapshots map[source.Ref]string
	Cause     Cause
}

// stamper builds a Stamping, and the states that go with it.
type stamper struct {
	Stamping
	facts  *Facts
	w      *workload.Workload
	kept   map[source.Ref]string
	states format.States
	// before has the states that the write starts from.
	before format.States
}

// newStamper starts from the marks that are the user's own.
func (f *Facts) newStamper(w *workload.Workload) *stamper {
	b := &stamper{facts: f, w: w, kept: map[source.Ref]string{}, states: format.States{}, before: w.States}
	b.Marks, b.Snapshots = workload.Marks{}, map[source.Ref]string{}
	for key, value := range w.Template.Marks {
		if !w.Owns(key) {
			b.Marks[key] = value
		}
	}
	return b
}

// set stamps a version.
func (b *stamper) set(s *Source, version string, state format.State) {
	b.Marks[s.StampKey()], b.Marks[workload.ControllerAnnotation] = version, workload.ControllerValue
	if b.facts.needsSnapshot(s, version) {
		b.Snapshots[s.Ref] = version
	}
	state.Stamp = format.StampField(version)
	b.setState(s, state)
}

// keep leaves a source's stamp and snapshot as they are.
func (b *stamper) keep(s *Source, state format.State) {
	if stamp := b.w.Template.Marks.Stamp(s.Ref); stamp != "" {
		b.Marks[s.StampKey()], b.Marks[workload.ControllerAnnotation] = stamp, workload.ControllerValue
	}
	if name, ok := b.w.Snapshots()[s.Ref]; ok {
		b.kept[s.Ref] = name
	}
	if state.Stamp != "" {
		b.setState(s, state)
	}
}

func (b *stamper) setState(s *Source, state format.State) {
	if !state.InFlight() {
		// The entry that this write makes must not pass for a change by the user.
		state.Entry = ""
	}
	b.states[s.StampKey()] = state
}

// witness returns the state of a version that this write brings, for the reason that the phase gives.
func (b *stamper) witness(version string, phase format.Phase) format.State {
	state := format.State{Seen: version, Phase: phase}
	if state.InFlight() {
		state.Detail = format.At(b.facts.Now)
	}
	if state.InFlight() && phase != format.Created {
		state.Entry = b.lastGoodToken()
	}
	return state
}

// lastGoodToken identifies the last entry that outlived its bake. That is the current one, unless a trial is still
// under way, whose witness then knows the one before it.
func (b *stamper) lastGoodToken() string {
	for _, key := range slices.Sorted(maps.Keys(b.before)) {
		if state := b.before[key]; state.InFlight() && state.Entry != "" {
			return state.Entry
		}
	}
	return b.facts.History.token()
}

// finishStamping makes what a stamper has built the plan's write.
func (p *builder) finishStamping(b *stamper, cause Cause) {
	b.Marks.SetSnapshots(b.kept)
	b.Cause = cause
	p.Stamping, p.States, p.MinReadySeconds = &b.Stamping, b.states, p.minReadyFor(b.states)
}

// stamp plans one roll for all that is due. Pods that mount a source itself read its present content when they start,
// so every such source is stamped, whatever the gates said about it. A snapshot that is behind on purpose stays.
func (p *builder) stamp(due []*decision) {
	w, b := p.Workload, p.newStamper(p.Workload)
	b.before = p.nextStates(w.States)
	var along []*decision
	for _, d := range p.decisions {
		// A Secret that is never going to roll the workload comes along, or a rotation would not reach its pods at all.
		refused := d.gate != nil && d.gate.class == refuses
		canStay := p.wantsSnapshot(d.Source) || (p.mayHoldBack(d.Source) && !refused)
		staysBehind := d.status.Stale() && !slices.Contains(due, d) && canStay
		// A revision whose other keys have changed may be one that has failed elsewhere, and it would gain nothing.
		unchanged := d.DiffFromRunning.Same() && p.wantsSnapshot(d.Source) && p.mayHoldBack(d.Source) &&
			d.Revisions.Find(d.runs) != nil && !d.SnapshotLost
		switch {
		case d.Excluded == Ignored || d.Excluded == Untracked:
		case d.Excluded != "":
			b.keep(d.Source, w.States[d.StampKey()])
		case d.status == InPlace:
			b.keep(d.Source, d.next)
		case d.cause == CauseDeletion && (!d.UsesSnapshot || slices.Contains(due, d)):
			b.set(d.Source, source.Absent, format.State{Seen: source.Absent})
		case d.Version == source.Absent || (staysBehind && d.UsesSnapshot):
			b.keep(d.Source, d.next)
		case staysBehind && d.runs == d.record.Replaces && d.Revisions.Find(d.record.Proven) != nil:
			b.set(d.Source, d.record.Proven, format.State{Seen: d.record.Proven})
		case unchanged || (staysBehind && d.DiffFromRunning.Known && p.canRun(d.Source, d.runs)):
			// This roll moves the pods to snapshots. Content that they were kept from is not to come with it.
			d.next.Diverged = ""
			b.set(d.Source, d.runs, d.next)
		default:
			b.set(d.Source, d.Version, p.rolledState(b, d))
			if d.status.Stale() && !slices.Contains(due, d) {
				along = append(along, d)
			}
		}
	}
	p.finishStamping(b, due[0].cause)
	if slices.ContainsFunc(due, func(d *decision) bool { return d.cause == CauseLateStart }) {
		p.Stamping.Cause = CauseLateStart
	}
	if p.restartsNothing(p.Stamping) {
		p.Stamping.Marks[workload.RestartedAnnotation] = p.Now.UTC().Format(time.RFC3339Nano)
	}
	p.noteRotations(p.Stamping.Marks, due)
	p.Change = describeRoll(due, along)
	p.done(p.rolledEvent(due))
}

func (p *builder) rolledState(b *stamper, d *decision) format.State {
	state := format.State{Seen: d.Version}
	switch {
	case d.decided() && d.DiffFromRunning.Same():
		// What was under way for this content still is.
		state.Phase, state.Detail, state.Overwrites = d.next.Phase, d.next.Detail, d.next.Overwrites
		state.Entry = d.next.Entry
	// Elsewhere nothing waits for the end of the roll, and the history shows it, so it is not worth a second write.
	case d.Staged() || p.watchesHealth() || p.History.None || p.limitsRolls():
		state = b.witness(d.Version, p.phaseOfRoll(d))
	}
	if d.overwroteRestore() {
		state.Overwrites = d.Stored.Overwrites + 1
	}
	return state
}

// phaseOfRoll says who is behind a roll. An edit on top of a release that has yet to pass belongs to that release.
func (p *builder) phaseOfRoll(d *decision) format.Phase {
	switch {
	case (d.next.Phase == format.Released && d.runs != d.record.Proven) || d.Unfit[d.runs]:
		return format.Released
	case d.cause == causeRequest:
		return format.Requested
	}
	return format.Rolled
}

// restartsNothing reports whether pods that are running now may fit the new template.
func (f *Facts) restartsNothing(s *Stamping) bool {
	for ref := range s.Snapshots {
		if _, has := f.Workload.Snapshots()[ref]; !has {
			return false
		}
	}
	have, want := maps.Clone(f.Workload.Template.Marks), maps.Clone(s.Marks)
	for _, marks := range []workload.Marks{have, want} {
		delete(marks, workload.RestartedAnnotation)
		delete(marks, workload.RotationsAnnotation)
		marks.SetSnapshots(nil)
	}
	return maps.Equal(have, want)
}

// undoTo plans a person's return to a history entry. The phase Undoing marks the sources that this moves, and is the
// proof of an undo that an entry without stamps cannot give.
func (p *builder) undoTo(target *api.Entry) {
	stamping := &Stamping{Marks: workload.Marks{}, Cause: causeRequest}
	maps.Copy(stamping.Marks, target.Template.Marks)
	for _, d := range p.decisions {
		switch version := Runs(target, d.Ref); {
		case !d.decided() || d.runs == source.Absent:
		case version != d.runs:
			d.next.Phase, d.next.Detail = format.Undoing, ""
		case source.IsReal(d.runs) && stamping.Marks.Stamp(d.Ref) == "":
			// Its version stays and only its stamp goes, which must not pass for a replace.
			d.next.Stamp, d.next.Entry = format.Unstamped, object.Token(target.Name)
		}
	}
	p.Stamping, p.States = stamping, p.nextStates(p.Workload.States)
}
