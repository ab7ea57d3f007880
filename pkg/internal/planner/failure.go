package planner

import (
	"slices"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// This file says what a failed trial is blamed on, and where the workload goes from there.

// failTrial stores the failure with its evidence, keeps the content from other readers, and moves the workload on.
func (p *builder) failTrial(trial *configrev.Trial, unproven []*decision, fault string, evidence *configrev.Evidence) {
	if last := trial.LastExit; last != nil && evidence != nil && evidence.ExitCode == nil && evidence.Restarts > 0 {
		// The kubelet no longer says how the container exited.
		evidence = last
	}
	trial.Phase, trial.HealthySince, trial.LastExit = configrev.TrialFailed, nil, nil
	trial.Failure = &configrev.Failure{
		At: *seconds(p.Now), Summary: fault, Evidence: evidence, Overtaken: slices.ContainsFunc(unproven, (*decision).isOvertaken),
	}
	for _, d := range p.suspects(trial, unproven) {
		// A Secret is quarantined only once the old one is known to work still.
		switch held := p.mayHoldBack(d.Source); {
		case held && d.Kind == source.ConfigMap:
			p.quarantine(trial, d.Source, d.runs)
		case !held || trial.Cause == configrev.CauseRelease:
			p.haltForFailure(d)
		}
	}
	if !p.moveOn(trial, unproven) {
		// The old pods are all that works, so the rollout must not go on.
		p.MinReadySeconds = p.Workload.RaisedMinReady()
	}
	p.showFailure(trial, unproven)
}

// suspects returns the sources that a failure is put down to.
func (p *builder) suspects(trial *configrev.Trial, unproven []*decision) []*decision {
	return configMapsFirst(slices.DeleteFunc(slices.Clone(changesIn(unproven)), func(d *decision) bool {
		return trial.Blameless || d.record.baseline() == "" || d.record.baseline() == d.runs
	}))
}

// configMapsFirst leaves out the Secrets that changed together with a ConfigMap. They stay new, since the old credential
// may have been revoked.
func configMapsFirst(changed []*decision) []*decision {
	configMaps := slices.DeleteFunc(slices.Clone(changed), func(d *decision) bool { return d.Kind != source.ConfigMap })
	if len(configMaps) > 0 {
		return configMaps
	}
	return changed
}

// quarantine keeps a version from every reader that has not proven it.
func (p *builder) quarantine(trial *configrev.Trial, s *Source, version string) {
	q := &api.Quarantine{Release: trial.Cause == configrev.CauseRelease, With: map[string]string{}}
	for _, d := range p.decisions {
		with := versionIn(trial.Contents, d.Ref)
		if with == "" && d.gate != nil && source.IsReal(d.Version) {
			// The pods may have read that content live, or may have failed for lack of it.
			with = d.Version
		}
		if with != "" && d.Ref != s.Ref && with != d.record.baseline() {
			q.With[d.Ref.String()] = with
		}
	}
	name := p.Workload.String()
	p.note(s, version, api.Notes{HaltedAt: name, FailedAt: name, Quarantine: q})
	if r := s.Revisions.Find(version); s.Object != nil && r != nil && r.Quarantine == nil {
		p.standing(p.quarantinedEvent(trial, s, version))
	}
}

// haltForFailure is for content that pods cannot be kept from. It only stops a staged roll. A source that has changed
// again is past that.
func (p *builder) haltForFailure(d *decision) {
	if d.runs != d.Version && !d.DiffFromRunning.Same() {
		return
	}
	p.halt(d, haltedByFailure)
	if d.revision().FailedAt == "" {
		p.note(d.Source, d.Version, api.Notes{FailedAt: p.Workload.String()})
	}
}

// halt stops a staged roll of the source's present content. Under protection that goes for a sole reader too, or its
// next restart would bring the content back.
func (p *builder) halt(d *decision, cause haltCause) {
	if (d.Staged() || (d.Protected && p.mayHoldBack(d.Source) && d.UsesSnapshot)) && d.HaltedAt == "" {
		p.note(d.Source, d.Version, api.Notes{HaltedAt: p.Workload.String()})
		p.standing(p.haltedEvent(d, cause))
	}
}

// moveOn plans the write that follows a failure, and reports whether there is one.
func (p *builder) moveOn(trial *configrev.Trial, unproven []*decision) bool {
	switch {
	case !p.Policy.UndoOnFailure || slices.ContainsFunc(unproven, func(d *decision) bool {
		// A later change is about to replace the content anyway. A manifest that sets the stamp would set it again.
		return d.status == Due || p.isDeclared(d.Source)
	}):
		return false
	case trial.Cause == configrev.CauseRelease || trial.Cause == configrev.CauseCreation:
		return p.tryOtherContent(unproven)
	}
	leaving := p.suspects(trial, unproven)
	if trial.Blameless && trial.Cause == configrev.CauseChange {
		// The workload was failing before, so it goes back only from content that has failed elsewhere too.
		leaving = slices.DeleteFunc(slices.Clone(changesIn(unproven)), func(d *decision) bool {
			r := d.Revisions.Find(d.runs)
			return r == nil || r.HaltedAt == "" || !p.mayHoldBack(d.Source) || d.record.baseline() == d.runs
		})
	}
	back := map[*decision]string{}
	for _, d := range leaving {
		if p.mayTakeBack(d) {
			back[d] = d.record.baseline()
		}
	}
	return p.takeBack(trial, back)
}

// mayTakeBack reports whether the pods would really get the baseline again, from a snapshot or by a restore. A restore
// would overwrite a source that has changed again, and start a loop with a tool that has undone one already.
func (p *builder) mayTakeBack(d *decision) bool {
	if d.record.baseline() == source.Absent && d.Version == source.Absent {
		// An optional source came and was deleted again, so the pods only need to leave its snapshot.
		return !d.Required
	}
	restorable := d.Rewindable && d.next.Overwrites == 0 && d.gate == nil
	return p.canRun(d.Source, d.record.baseline()) && (p.mayHoldBack(d.Source) || restorable)
}

// tryOtherContent is for a release or a new workload, which is never sent back to what an older image ran. A new
// workload that fails on unproven content gets the fallback. Either kind, if it fails on older content than the source
// has, gets one trial of the present content, for which it may have been made.
func (p *builder) tryOtherContent(unproven []*decision) bool {
	older, present := map[*decision]string{}, map[*decision]string{}
	for _, d := range unproven {
		fallback := d.Revisions.Fallback()
		switch {
		case !p.mayHoldBack(d.Source):
		case d.runs != d.Version:
			keptBack := d.record.Proven == d.runs || (d.record.Proven == "" && d.next.Phase != format.Released)
			if keptBack && d.gate != nil && d.gate.class == distrusts {
				present[d] = d.Version
			}
		case d.record.Proven == "" && d.next.Phase != format.Released && fallback != nil && d.mayStartOn(fallback):
			older[d] = fallback.Version
		}
	}
	switch {
	case len(older) > 0:
		p.sendTo(older, format.Created, CauseFailure)
	case len(present) > 0:
		p.sendTo(present, format.Released, CauseChange)
	}
	return p.Stamping != nil
}

// mayStartOn reports whether a revision differs from the present content, and has the keys that the pods need.
func (s *Source) mayStartOn(r *api.Revision) bool {
	return r.Version != s.Version && !s.Unfit[r.Version] && s.FallbackDiffers
}

// leaveQuarantined takes a workload off content that has failed elsewhere, and reports whether it does. A release stays,
// and so does content that a person has asked for by name, or a new workload that is healthy.
func (p *builder) leaveQuarantined(trial *configrev.Trial, unproven []*decision) bool {
	back, older, haltedAt := map[*decision]string{}, map[*decision]string{}, ""
	for _, d := range changesIn(unproven) {
		r, fallback := d.Revisions.Find(d.runs), d.Revisions.Fallback()
		switch {
		case r == nil || r.Quarantine == nil || (d.QuarantineEnded && r == d.revision()) || d.status == Due:
		case !p.Policy.UndoOnFailure || !p.mayHoldBack(d.Source) || p.isDeclared(d.Source):
		case trial.Cause == configrev.CauseChange && d.record.baseline() != d.runs && p.mayTakeBack(d):
			back[d], haltedAt = d.record.baseline(), r.HaltedAt
		case trial.Cause == configrev.CauseCreation && d.next.Phase != format.Released && fallback != nil &&
			d.mayStartOn(fallback) && !slices.ContainsFunc(p.currentPods(), p.isSteady):
			older[d] = fallback.Version
		}
	}
	if len(older) > 0 {
		p.sendTo(older, format.Created, CauseFailure)
		return true
	}
	if len(back) == 0 {
		return false
	}
	trial.Phase, trial.HealthySince = configrev.TrialFailed, nil
	trial.Failure = &configrev.Failure{At: *seconds(p.Now), Summary: faultElsewhere(haltedAt), Elsewhere: true}
	p.takeBack(trial, back)
	p.showFailure(trial, unproven)
	return true
}

// showFailure has the sources of a failed trial say so, even those that a gate has a word for.
func (p *builder) showFailure(trial *configrev.Trial, decisions []*decision) {
	p.Failed = true
	// Each pass tells of it, in case the leader that found the failure stopped before its event was written.
	if !trial.Failure.Elsewhere && p.isRecent(trial.Failure.At.Time) {
		p.standing(p.trialFailedEvent(trial, decisions))
	}
	why := whyFailed(trial)
	setStatus(decisions, Failed, why)
	for _, d := range decisions {
		if d.status == Held || d.status == Halted {
			d.show(Failed, why)
		}
	}
}

// followTakenBack waits for the pods to show that going back has helped. Nothing says so before they do.
func (p *builder) followTakenBack(trial *configrev.Trial) {
	back := slices.DeleteFunc(slices.Clone(p.decisions), func(d *decision) bool {
		return versionIn(trial.TakenBackTo, d.Ref) == ""
	})
	secrets := slices.DeleteFunc(slices.Clone(back), func(d *decision) bool {
		return d.Kind != source.Secret || !p.mayHoldBack(d.Source) || trial.Failure.Overtaken || trial.Blameless
	})
	pods := p.currentPods()
	healthyFor, healthy := p.healthyFor(trial)
	stillFails := func(pod api.PodStatus) bool { return p.faultOf(pod) != "" && !p.mayHoldOtherContent(pod) }
	// A bake does not wait for a pod that has yet to start, but an undo must. If we delete a StatefulSet's failing pod,
	// and look before its replacement runs, only old pods are left, and we would call the workload healthy on their word.
	incomplete := slices.ContainsFunc(pods, isUnready) || len(p.podStatuses()) < int(p.Status.Replicas)
	switch rolledOut := p.isRolledOut(back) && (p.Status.Healthy || !incomplete); {
	case slices.ContainsFunc(pods, stillFails):
		// The content was not the cause, or not the only one. A Secret is then not quarantined, and rolls again.
		p.endTrial(configrev.OutcomeFailed)
		p.requeueAt(p.Now)
		return
	case !rolledOut || (!healthy && (p.Status.Replicas > 0 || len(secrets) > 0)):
		if p.Status.Manual == "" || len(pods) > 0 || slices.ContainsFunc(p.podStatuses(), isUnready) {
			break
		}
		// Nothing replaces its old pods, and they are well.
		p.endTakenBack(trial, back, nil)
		return
	case len(secrets) > 0 && healthyFor < p.firstPodsTime():
		p.requeueAt(p.Now.Add(p.firstPodsTime() - healthyFor))
	case !slices.ContainsFunc(back, func(d *decision) bool { return d.status == Restoring }):
		p.endTakenBack(trial, back, secrets)
		return
	}
	p.handleStuckPods()
	p.showFailure(trial, back)
}

func isUnready(pod api.PodStatus) bool { return !pod.Ready }

func (p *builder) endTakenBack(trial *configrev.Trial, back, secrets []*decision) {
	for _, d := range secrets {
		p.quarantine(trial, d.Source, versionIn(trial.Contents, d.Ref))
	}
	outcome := configrev.OutcomeTakenBack
	for _, d := range back {
		switch reads := p.nextPodReads(d); {
		case reads != d.runs && reads != d.record.baseline() && !d.DiffFromRunning.Same():
			// The restore was refused, so only its old pods have the old content.
			outcome = configrev.OutcomeFailed
		case p.mayHoldBack(d.Source):
			p.standing(p.takenBackEvent(trial, d))
		}
	}
	p.endTrial(outcome)
	// The gates were asked while the trial was still open.
	p.requeueAt(p.Now)
}
