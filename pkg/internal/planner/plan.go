package planner

import (
	"slices"
	"time"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
)

// Plan is what a pass should do, in the order of its fields.
type Plan struct {
	Needs Needs
	Report
	// Notes go on revisions first, since other readers depend on them.
	Notes []Note
	// Proofs are noted before the ConfigStatus names them.
	Proofs []Proof
	// ConfigStatus is as it should be, or nil if the workload is to have none. Only the leader stores it.
	ConfigStatus *configrev.WorkloadConfig
	// Standing events tell of conditions, and are true whatever happens to the writes.
	Standing []event.Event
	// Adoption goes on the current history entry, if it is set.
	Adoption *format.Adoption
	// HandBacks are sources whose restore was cut short after it had landed.
	HandBacks []*Source
	// Stamping is the new template, if there is one, and States are the workload's labels as they should be.
	Stamping *Stamping
	States   format.States
	// MinReadySeconds is what the same write raises spec.minReadySeconds to, or leaves it raised at.
	MinReadySeconds int32
	// SetsPartition has the same write give a StatefulSet the partition 0.
	SetsPartition bool
	// Done events tell of that write.
	Done []event.Event
	// Undos say who took the workload back, where no restore does.
	Undos []UndoNote
	// Restores are carried out once the labels announce them.
	Restores []Restore
	// CheckPod is the one pod that should exist for a check, or nil.
	CheckPod *CheckPod
	// Deletes are failing pods that block an undo or a trial.
	Deletes []Delete
	// Requeue asks for another pass after this long.
	Requeue time.Duration
	// KeepsPlace means that an earlier roll still counts towards --max-concurrent-rolls.
	KeepsPlace bool

	// decisions has one for each of the facts' sources.
	decisions []*decision
	// rotations has one for each of the facts' rotations. They have no state to store.
	rotations []*decision
}

// Note is what is to be written on one of a source's revisions.
type Note struct {
	source.Ref
	Version string
	api.Notes
}

// Proof is a version that the workload has proven, and whose revision does not say so yet.
type Proof struct {
	source.Ref
	Version string
}

// Delete is a pod to delete, with the event that tells of it.
type Delete struct {
	Pod   object.Meta
	Event event.Event
}

// decision is what was decided about one source.
type decision struct {
	*Source
	// observed and action are empty if the source is excluded, or the template has no entry yet.
	observed Observation
	action   action
	// runs, next and record start as the source's Runs, Stored and Record.
	runs   string
	next   format.State
	record Record
	// divergence is what the next pass is to have as the source's Divergence.
	divergence Divergence
	status     SyncStatus
	why        string
	// shown replaces the status for users where the pods contradict it.
	shown    SyncStatus
	shownWhy string
	// failedOn is the source's PodsFailedOn. It is kept until the source changes, or the workload proves its content.
	failedOn configrev.PodsFailedOn
	// noCanary means that its trial can say nothing about the content, so that no other reader waits for it.
	noCanary bool
	// cause is set if a roll is wanted, and gate if one keeps it back. exposedPod is the pod behind a CauseLateStart.
	cause      Cause
	gate       *gate
	exposedPod string
	// until is when the gate is to be asked again, if it says.
	until time.Time
}

func (d *decision) setStatus(status SyncStatus, why string) { d.status, d.why = status, why }

func (d *decision) show(status SyncStatus, why string) { d.shown, d.shownWhy = status, why }

func (d *decision) shownStatus() (SyncStatus, string) {
	if d.shown != "" {
		return d.shown, d.shownWhy
	}
	return d.status, d.why
}

func (d *decision) waitsLong() bool {
	return d.gate != nil && (d.gate.class == delays || d.gate.class == distrusts)
}

// isSuspect reports whether the present content is invalid, quarantined, or has failed this workload's own trial.
func (d *decision) isSuspect() bool {
	return d.gate != nil && (d.Quarantined || d.status == Invalid || d.status == Held)
}

func (d *decision) isStoppedBy(status SyncStatus) bool {
	return d.gate != nil && d.gate.status == status
}

// decided reports whether the source went through the table, and so has a state to store.
func (d *decision) decided() bool { return d.observed != "" }

// builder builds one plan from one set of facts.
type builder struct {
	*Facts
	*Plan
	// ignorePace lets a roll past the gates that would only keep it for a moment.
	ignorePace bool
	// applied means that Helm is writing the workload.
	applied bool
	// status starts as a copy of what the ConfigStatus has.
	status *configrev.WorkloadConfig
	// lookedForStuckPods keeps handleStuckPods to once in a plan.
	lookedForStuckPods bool
}

// Decide plans what to do about a workload. An error means that a person's request cannot be met.
func Decide(f *Facts, trigger Trigger) (*Plan, error) {
	p := &builder{Facts: f, Plan: &Plan{}, status: &configrev.WorkloadConfig{}}
	if f.Stored != nil && f.watchesHealth() {
		p.status = f.Stored.DeepCopy()
	} else if f.Stored != nil {
		p.status.State, p.status.Since, p.status.Conditions = f.Stored.State, f.Stored.Since, slices.Clone(f.Stored.Conditions)
	}
	if err := trigger.plan(p); err != nil && !p.Needs.Any() {
		return nil, err
	}
	p.warnOfGaps()
	p.warnOfCachedContent()
	p.report()
	p.planConfigStatus()
	return p.Plan, nil
}

// decideSources takes each source through the transition table.
func (p *builder) decideSources() {
	p.standing(event.Invalid(p.Workload, p.Workload.Settings.Invalid)...)
	if p.Config.Compat.Any() {
		p.standing(p.leftoverEvents()...)
	}
	for _, s := range p.Sources {
		d := p.decideSource(s)
		p.decisions = append(p.decisions, d)
		p.warnAboutTemplate(d)
		p.carryNotes(d)
	}
	for _, s := range p.Rotations {
		p.rotations = append(p.rotations, p.decideSource(s))
	}
}

// carryNotes marks a roll as withheld. It also carries that, or a halt, over an edit of other keys onto the new revision.
func (p *builder) carryNotes(d *decision) {
	r := d.revision()
	if d.isStoppedBy(Shared) && d.cause == CauseChange && (!d.Staged() || d.Withheld) && !r.Withheld {
		p.note(d.Source, d.Version, api.Notes{Withheld: true})
	}
	switch {
	case d.QuarantineEnded:
		p.note(d.Source, d.Version, api.Notes{Lift: true})
	case d.HaltedAt != "" && d.HaltedAt != r.HaltedAt:
		p.note(d.Source, d.Version, api.Notes{HaltedAt: d.HaltedAt, Quarantine: d.Quarantine})
	}
}

func (p *builder) note(s *Source, version string, notes api.Notes) {
	p.Notes = append(p.Notes, Note{s.Ref, version, notes})
}

// warnAboutTemplate reports a template or a stored state that is not as configrev would have it.
func (p *builder) warnAboutTemplate(d *decision) {
	// An inherited request for snapshots is met by the next roll, and nothing has gone wrong until then.
	missed := p.Workload.Settings.Snapshots == settings.On && p.wantsSnapshot(d.Source) && !d.UsesSnapshot
	switch {
	case d.SnapshotLost && d.Excluded == "":
		p.standing(p.revisionLostEvent(d))
	case d.status == InStep && missed && p.isRecent(p.templateCreated().Time):
		p.standing(p.snapshotMissedEvent(d))
	}
	if d.Change == stampRemoved && !d.isStoppedBy(Reverted) {
		p.done(p.stampRemovedEvent(d))
	}
	if d.decided() && p.isCorrupt(d.Source) {
		p.standing(p.invalidStateEvent(d))
	}
}

func (p *builder) standing(events ...event.Event) { p.Standing = append(p.Standing, events...) }

func (p *builder) done(e event.Event) { p.Done = append(p.Done, e) }

func (p *builder) requeueAt(t time.Time) {
	// Zero would mean never.
	if after := max(t.Sub(p.Now), time.Millisecond); p.Requeue == 0 || after < p.Requeue {
		p.Requeue = after
	}
}

func (p *Plan) with(status SyncStatus) []*decision {
	return slices.DeleteFunc(slices.Clone(p.decisions), func(d *decision) bool { return d.status != status })
}
