package planner

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// The trial machine. A workload is on trial for as long as its template gives pods content that it has not proven,
// whoever wrote that template. Admission and rolls only write the stamp and its witness; every trial opens here.
//
//	idle ──> Rolling <──> Baking ──> idle, with the content proven
//	            │           │
//	            └─> Failed <┘ ─────> idle, once its pods are healthy again
//
// A template with other unproven content ends the open trial in any phase, and opens another.

// rememberedTrials is how many ended trials a ConfigStatus keeps.
const rememberedTrials = 10

// openTrial returns the trial that was open before this pass, or nil.
func (f *Facts) openTrial() *configrev.Trial {
	if f.Stored == nil {
		return nil
	}
	return f.Stored.Trial
}

// awaitsCure reports whether the workload was failing before its source changed. It then has nothing to lose, and the
// change may be what it needs.
func (f *Facts) awaitsCure() bool { return f.Stored != nil && f.Stored.FailingSince != nil }

// followTrial takes the trial one step.
func (p *builder) followTrial() {
	defer p.showInFlight()
	trial := p.status.Trial
	if slices.ContainsFunc(p.decisions, func(d *decision) bool {
		return d.status == Pending || (d.status == Unrecorded && trial != nil && versionIn(trial.Contents, d.Ref) != "")
	}) {
		// It is not known what the template runs. What makes that known brings another pass.
		if slices.ContainsFunc(p.decisions, func(d *decision) bool { return d.next.InFlight() }) {
			p.MinReadySeconds = p.Workload.RaisedMinReady()
		}
		return
	}
	var unproven []*decision
	for _, d := range p.decisions {
		if d.decided() {
			p.updateRecord(d)
		}
		if d.isUnproven() {
			unproven = append(unproven, d)
		} else if d.next.InFlight() {
			p.clearWitness(d)
		}
	}
	p.matchTrial(unproven)
	switch trial := p.status.Trial; {
	case trial == nil:
		p.followProgress()
	case trial.Phase != configrev.TrialFailed:
		p.followOpenTrial(trial, unproven)
	case p.runsAll(trial.TakenBackTo):
		p.followTakenBack(trial)
	default:
		p.followFailedTrial(trial, unproven)
	}
	p.followPods(len(unproven) > 0)
	for _, d := range p.decisions {
		p.noteProof(d)
	}
}

// showInFlight keeps content whose trial has yet to open from counting as passed, which would start the next stage.
func (p *builder) showInFlight() {
	for _, d := range p.with(InStep) {
		if d.next.InFlight() {
			d.setStatus(Rolling, whyRolling)
		}
	}
}

// runsAll reports whether there are contents, and the template runs each of them.
func (p *builder) runsAll(contents []configrev.Content) bool {
	running := contentsOf(p.decisions)
	return len(contents) > 0 &&
		!slices.ContainsFunc(contents, func(c configrev.Content) bool { return !slices.Contains(running, c) })
}

// matchTrial ends a trial that the template has left behind, and opens one for what is unproven now.
func (p *builder) matchTrial(unproven []*decision) {
	contents, began, witnessed := contentsOf(unproven), p.templateCreated().Time, false
	for _, d := range unproven {
		if at := format.TimeOf(d.next.Detail); d.next.InFlight() && d.next.Detail != "" && !at.After(p.Now.Add(clockSkew)) {
			if !witnessed || at.After(began) {
				began, witnessed = at, true
			}
		}
	}
	wasDown := false
	if trial := p.status.Trial; trial != nil {
		// What was not taken back with the rest gets a trial of its own once this one has ended.
		isNew := func(c configrev.Content) bool {
			return !slices.Contains(trial.TakenBackTo, c) && !slices.Contains(trial.Contents, c)
		}
		goingBack := p.runsAll(trial.TakenBackTo) && !slices.ContainsFunc(contents, isNew)
		same := slices.Equal(trial.Contents, contents)
		if same && trial.Cause == configrev.CauseChange && trial.Failure == nil {
			// A release that the workload webhook did not see leaves the witness as it was.
			same = p.causeOf(unproven) != configrev.CauseRelease
		}
		// If one source is rolled, then a second, and only the second is taken back, the first one's witness is older than
		// the trial. That is no new template, so the trial goes on.
		if (same && (!witnessed || began.Equal(trial.StartedAt.Time))) || (goingBack && (!witnessed || !began.After(trial.StartedAt.Time))) {
			return
		}
		wasDown = staysDown(trial)
		p.endTrial(configrev.OutcomeSuperseded)
	}
	if len(unproven) > 0 {
		cause := p.causeOf(unproven)
		p.status.Trial = &configrev.Trial{
			Phase: configrev.TrialRolling, Cause: cause, Contents: contents, StartedAt: *seconds(began),
			Blameless: p.status.FailingSince != nil || p.failedOnOldSecretsToo(unproven) || (wasDown && cause == configrev.CauseChange),
		}
	}
}

// staysDown reports whether a trial has failed for a cause that no undo takes away, such as its image, and has not
// recovered. An edit of another source on top of it would fail too, however good that edit is.
func staysDown(trial *configrev.Trial) bool {
	return trial.Phase == configrev.TrialFailed && trial.HealthySince == nil && trial.TakenBackTo == nil &&
		(trial.Cause == configrev.CauseRelease || trial.Blameless)
}

// failedOnOldSecretsToo reports whether the last trial was of these very Secrets, and going back did not help. They
// were not quarantined then, so to blame them again would send the workload to and fro for ever.
func (p *builder) failedOnOldSecretsToo(unproven []*decision) bool {
	if len(p.status.Trials) == 0 || slices.ContainsFunc(changesIn(unproven), func(d *decision) bool { return d.Kind != source.Secret }) {
		return false
	}
	last := p.status.Trials[len(p.status.Trials)-1]
	return last.Outcome == configrev.OutcomeFailed && last.TakenBackTo != nil && slices.Equal(last.Contents, contentsOf(unproven))
}

func (p *builder) causeOf(unproven []*decision) configrev.TrialCause {
	has := func(phase format.Phase) bool {
		return slices.ContainsFunc(unproven, func(d *decision) bool { return d.next.Phase == phase })
	}
	edited := slices.ContainsFunc(unproven, func(d *decision) bool {
		return d.record.Proven != "" || (d.record.Initial != "" && d.record.Initial != d.runs)
	})
	switch {
	case !edited && !slices.ContainsFunc(p.decisions, func(d *decision) bool { return d.record.Proven != "" }):
		return configrev.CauseCreation
	case len(changesIn(unproven)) < len(unproven):
		return configrev.CauseChange
	case has(format.Released) || p.specChangedSinceProven(unproven):
		return configrev.CauseRelease
	case !edited:
		return configrev.CauseCreation
	case has(format.Requested):
		return configrev.CauseRequest
	}
	return configrev.CauseChange
}

// changesIn returns the sources that a trial is about, which are usually all that are unproven. But if a release is still
// on trial, and another source then changes, only that source counts. The release began on its proven content, so going
// back to that undoes nothing of the release. What came with the release gets its own trial again afterwards.
func changesIn(unproven []*decision) []*decision {
	later := slices.DeleteFunc(slices.Clone(unproven), func(d *decision) bool { return d.next.Phase != format.Rolled || d.record.Proven == "" })
	if len(later) > 0 && slices.ContainsFunc(unproven, func(d *decision) bool { return d.next.Phase == format.Released }) {
		return later
	}
	return unproven
}

// specChangedSinceProven finds a release that the workload webhook did not see, and so left no witness of.
func (p *builder) specChangedSinceProven(unproven []*decision) bool {
	before := p.History.Previous()
	if state := unproven[0].next; state.InFlight() {
		before = p.History.newest(func(e *api.Entry) bool { return object.Token(e.Name) == state.Entry })
	}
	return before != nil && p.History.Current != nil && before.Template.Spec != p.History.Current.Template.Spec
}

// endTrial moves the open trial to those that have ended. One that had failed is never called superseded.
func (p *builder) endTrial(outcome configrev.TrialOutcome) {
	trial := *p.status.Trial
	if outcome == configrev.OutcomeSuperseded && trial.Failure != nil {
		outcome = configrev.OutcomeFailed
	}
	trial.Phase, trial.Outcome, trial.EndedAt, trial.LastExit = "", outcome, seconds(p.Now), nil
	p.status.Trial = nil
	p.rememberTrial(trial)
}

func (p *builder) rememberTrial(ended configrev.Trial) {
	trials := append(slices.Clone(p.status.Trials), ended)
	p.status.Trials = trials[max(len(trials)-rememberedTrials, 0):]
}

// A workload that has never worked, or was failing before, says nothing about the content, so nobody waits for it. One
// that failed on this very content first does, even though the old content then failed too.
func (p *builder) noteNoCanary(trial *configrev.Trial, unproven []*decision) {
	failedOnIt := slices.ContainsFunc(p.status.Trials, func(t configrev.Trial) bool {
		return t.Failure != nil && !t.Blameless && slices.Equal(t.Contents, trial.Contents)
	})
	for _, d := range unproven {
		d.noCanary = trial.Cause == configrev.CauseCreation || (trial.Blameless && !failedOnIt)
	}
}

// followOpenTrial judges a trial that is Rolling or Baking.
func (p *builder) followOpenTrial(trial *configrev.Trial, unproven []*decision) {
	p.noteNoCanary(trial, unproven)
	if fault, evidence := p.findFault(trial); fault != "" {
		p.failTrial(trial, unproven, fault, evidence)
		return
	}
	if p.leaveQuarantined(trial, unproven) || p.nameWhatPodsWereGiven(unproven) {
		return
	}
	p.bake(trial, unproven)
}

// nameWhatPodsWereGiven is for a template that came by unproven content while the workload webhook did not answer. The
// pod webhook may have given its pods the proven snapshot before the trial opened, and their health would then prove
// content that they never read. So the template is made to name what they have, and the new content waits for its turn.
func (p *builder) nameWhatPodsWereGiven(unproven []*decision) bool {
	given := map[*decision]string{}
	for _, d := range unproven {
		hasBaseline := func(pod api.PodStatus) bool { return pod.SnapshotOf(d.Ref) == d.record.baseline() }
		if !d.UsesSnapshot && d.status != Due && d.record.baseline() != d.runs && p.mayHoldBack(d.Source) &&
			p.mayTakeBack(d) && !p.isDeclared(d.Source) && slices.ContainsFunc(p.currentPods(), hasBaseline) {
			given[d] = d.record.baseline()
		}
	}
	if len(given) > 0 {
		p.sendTo(given, format.Settled, CauseLateStart)
		setStatus(unproven, Rolling, whyRolling)
	}
	return len(given) > 0
}

// followFailedTrial is for a workload that still runs what failed. Either the write that takes it back has yet to land,
// or it is not to be taken back, and may still recover.
func (p *builder) followFailedTrial(trial *configrev.Trial, unproven []*decision) {
	p.noteNoCanary(trial, unproven)
	if !p.moveOn(trial, unproven) {
		p.bake(trial, unproven)
	}
	if p.status.Trial != nil {
		p.showFailure(trial, unproven)
	}
}

// passTrial makes the contents proven, and lifts a halt that this workload's own failure on them had caused.
// If the pods crash on a Secret, it is corrected, and they restart on the correction, their health says nothing about
// the content that was on trial. So overtaken content is proven only by a pod that has run since before that edit.
func (p *builder) passTrial(unproven []*decision) {
	outcome := configrev.OutcomePassed
	for _, d := range unproven {
		p.clearWitness(d)
		// A pod's times are cut to whole seconds.
		startedOnIt := func(pod api.PodStatus) bool {
			return pod.Ready && !pod.LastStart.Add(time.Second).After(d.firstChange())
		}
		if d.isOvertaken() && !slices.ContainsFunc(p.currentPods(), startedOnIt) {
			outcome = configrev.OutcomeSuperseded
			continue
		}
		d.record, d.noCanary, d.failedOn = Record{Proven: d.runs, Known: true}, false, ""
		if r := d.Revisions.Find(d.runs); r != nil && r.HaltedAt == p.Workload.String() && p.Policy.Guarded() {
			p.note(d.Source, d.runs, api.Notes{Lift: true})
		}
	}
	p.endTrial(outcome)
}

func (p *builder) clearWitness(d *decision) {
	if d.next.InFlight() {
		d.next.Phase, d.next.Detail = format.Settled, ""
		d.next.Entry = p.settled(p.Workload.Template.Marks.Stamp(d.Ref), d.runs).Entry
	}
}

// seconds cuts a time as the API server does, so that what was stored equals what was meant.
func seconds(t time.Time) *metav1.Time { return new(metav1.NewTime(t.Truncate(time.Second))) }

func timeOf(t *metav1.Time) time.Time { return cmp.Or(t, &metav1.Time{}).Time }
