package planner

import (
	"cmp"
	"slices"
	"time"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
)

// This file heals pods that are not on trial, but fail on content which their workload has not proven.

// replacementTime is how long a deleted pod's replacement is waited for, before the next failing pod may go.
const replacementTime = 30 * time.Second

// noteFailedContent keeps PodsFailedOn. A pod that reads a Secret live, or is from before the label, meets new content
// ahead of its template: while the roll waits, or as an old pod beside a release. No undo may be coming, so if it fails,
// such pods get what the workload has proven. That blames nothing, since the pod may have had only part of a change
// whose parts work only together. If a pod then fails on the old Secret too, that may have been revoked.
func (p *builder) noteFailedContent() {
	if !p.Policy.UndoOnFailure {
		return
	}
	for _, pod := range p.podStatuses() {
		if p.faultOf(pod) == "" {
			continue
		}
		causes := slices.DeleteFunc(slices.Clone(p.decisions), func(d *decision) bool {
			return (!d.waitsLong() && !d.isUnproven()) || !p.readsBeforeItsRoll(pod, d) || !p.mayFailOnSource(pod, d)
		})
		for _, d := range configMapsFirst(causes) {
			d.failedOn = cmp.Or(d.failedOn, configrev.FailedOnPresent)
		}
		for _, d := range p.decisions {
			if d.failedOn == configrev.FailedOnPresent && p.hasOldSecret(pod, d) {
				// This pod replaced the last one that we deleted, and now has to go too. If we still remembered that
				// deletion, followDeletedPod would take the pod for one that missed its snapshot, and stop.
				d.failedOn, p.status.DeletedPod = configrev.FailedOnBoth, nil
			}
		}
	}
}

// readsBeforeItsRoll reports whether a pod reads a source itself, and is of a template that was not rolled for its content.
func (p *builder) readsBeforeItsRoll(pod api.PodStatus, d *decision) bool {
	_, reads := pod.Reads.Find(d.Ref)
	hasOtherProven := d.record.Proven != "" && d.record.Proven != d.Version
	if !reads || pod.SnapshotOf(d.Ref) != "" || !p.mayHoldBack(d.Source) || !hasOtherProven {
		return false
	}
	if isOfOldReplicaSet(pod) {
		stamp := pod.Stamps.Stamp(d.Ref)
		return stamp != d.Version && (stamp != d.runs || !d.DiffFromRunning.Same())
	}
	return !d.DiffFromRunning.Same() && !p.podWaitsForAPerson(pod)
}

// podWaitsForAPerson reports whether deleting a pod would bring a template that a person has yet to let it have.
func (p *builder) podWaitsForAPerson(pod api.PodStatus) bool {
	return pod.Direct && !pod.Current && p.Status.Manual != ""
}

// isOfOldReplicaSet reports whether a pod's replacement would be of an earlier template, as the pod is.
func isOfOldReplicaSet(pod api.PodStatus) bool { return !pod.Current && !pod.Direct }

// hasOldSecret reports whether a pod mounts a snapshot of a source that is otherwise live.
func (p *builder) hasOldSecret(pod api.PodStatus, d *decision) bool {
	return !p.wantsSnapshot(d.Source) && pod.SnapshotOf(d.Ref) != "" && pod.SnapshotOf(d.Ref) != d.Version
}

// distrustedIn returns a source of which a pod holds content that the workload's pods are kept from, or nil.
func (p *builder) distrustedIn(pod api.PodStatus) *decision {
	for _, d := range p.decisions {
		if d.decided() && p.mayHoldBack(d.Source) && p.isKeptFrom(pod, d) {
			return d
		}
	}
	return nil
}

// isKeptFrom is distrustedIn for one source.
func (p *builder) isKeptFrom(pod api.PodStatus, d *decision) bool {
	holds := cmp.Or(pod.SnapshotOf(d.Ref), d.Version)
	r := d.Revisions.Find(holds)
	switch {
	case r == nil || (pod.SnapshotOf(d.Ref) == "" && !pod.MayHaveRead(d.Ref, d.Since.Time.Add(-clockSkew))):
		return false
	case d.failedOn == configrev.FailedOnPresent && p.readsBeforeItsRoll(pod, d) && !p.failedBefore(pod):
		return true
	case d.failedOn == configrev.FailedOnBoth && !d.isSuspect() && p.hasOldSecret(pod, d):
		_, ofItsTemplate := pod.Stamps.Snapshots()[d.Ref]
		return !ofItsTemplate && (isOfOldReplicaSet(pod) || !d.UsesSnapshot) && !p.podWaitsForAPerson(pod)
	case holds == d.runs || holds == d.record.Proven || (isOfOldReplicaSet(pod) && !p.readsBeforeItsRoll(pod, d)):
		return false
	case holds == d.Version:
		return d.isSuspect()
	}
	return r.Quarantine != nil
}

// replaceFailingPod deletes a pod that fails on distrusted content, if its replacement gets other content. That heals
// a pod that was admitted while configrev was down, one whose files were refreshed, and one that read a Secret live.
func (p *builder) replaceFailingPod() {
	trial := p.status.Trial
	pods := slices.DeleteFunc(p.podStatuses(), func(pod api.PodStatus) bool {
		// The others, and their replacements, are the trial's to judge.
		return trial != nil && trial.TakenBackTo == nil && !isOfOldReplicaSet(pod)
	})
	if !p.followDeletedPod(pods) {
		return
	}
	for _, pod := range pods {
		d := p.distrustedIn(pod)
		if d == nil || p.faultOf(pod) == "" || p.Stamping != nil || len(p.Deletes) > 0 || len(p.with(Due)) > 0 {
			continue
		}
		given := p.newPodsGet(d)
		// The old credential may have been revoked, so one pod shows that it works before the next is given it.
		untested := !d.isSuspect() && d.failedOn == configrev.FailedOnPresent &&
			slices.ContainsFunc(pods, func(other api.PodStatus) bool { return p.hasOldSecret(other, d) && !p.isSteady(other) })
		blocks := func(other api.PodStatus) bool {
			return p.Status.Ordered && !other.Ready && hasHigherOrdinal(pod, other)
		}
		switch fromTemplate := d.UsesSnapshot && !isOfOldReplicaSet(pod); {
		case untested:
		case !fromTemplate && given == "" && pod.SnapshotOf(d.Ref) == "":
			p.nameBaseline(pod, d)
		case fromTemplate && d.runs != d.record.baseline():
		case !fromTemplate && p.storedSource(d.Ref).NewPods != given:
			// The pod webhook has yet to hear of it.
			p.requeueAt(p.Now.Add(podPoll))
		case slices.ContainsFunc(pods, blocks):
			// An ordered StatefulSet would not make it again before the lower one is ready.
		case !p.Config.DeleteFailingPods:
			p.standing(p.podBlocksEvent(pod))
		case p.deletePod(pod):
			p.status.DeletedPod = &configrev.DeletedPod{Name: pod.Name, UID: string(pod.UID), At: *seconds(p.Now)}
		}
	}
}

// nameBaseline is for a failing pod whose replacement no webhook will give a snapshot, so that the template must name
// one. That restarts every pod, so while others are healthy it takes more than this pod's word against the content.
func (p *builder) nameBaseline(pod api.PodStatus, d *decision) {
	if !isOfOldReplicaSet(pod) && p.mayTakeBack(d) && !p.isDeclared(d.Source) &&
		(d.isSuspect() || !slices.ContainsFunc(p.podStatuses(), p.isSteady)) {
		p.sendTo(map[*decision]string{d: d.record.baseline()}, format.Settled, CauseFailure)
	}
}

// followDeletedPod reports whether another pod may be deleted, going by what became of the last one.
func (p *builder) followDeletedPod(pods []api.PodStatus) bool {
	last := p.status.DeletedPod
	if last == nil {
		return true
	}
	replacements := slices.DeleteFunc(slices.Clone(pods), func(pod api.PodStatus) bool {
		// A pod that has missed a snapshot counts as distrusted only once it has started.
		showsNothing := !pod.HasRun && !pod.MissesKey &&
			slices.ContainsFunc(p.decisions, func(d *decision) bool { return p.newPodsGet(d) != "" && p.readsBeforeItsRoll(pod, d) })
		return string(pod.UID) == last.UID || pod.Born.Time.Before(last.At.Time) || showsNothing
	})
	// Only the newest shows whether the pod webhook answers now.
	slices.SortFunc(replacements, func(a, b api.PodStatus) int { return b.Born.Time.Compare(a.Born.Time) })
	switch isThere := slices.ContainsFunc(pods, func(pod api.PodStatus) bool { return string(pod.UID) == last.UID }); {
	case isThere:
	case len(replacements) > 0 && p.distrustedIn(replacements[0]) != nil:
		p.standing(p.replacementMissedEvent(replacements[0], last))
		return false
	case len(replacements) == 0 && !p.Status.Healthy:
		// None may come, as after a scale-down.
		until := last.At.Add(replacementTime)
		if until.After(p.Now) {
			p.requeueAt(until)
		}
		return !until.After(p.Now)
	}
	p.status.DeletedPod = nil
	return true
}

// deletePod plans a deletion, unless it is too early for one. If the workload's controller had not seen its template, or
// a source were not back yet, the replacement would start on the failed config again. Pods go one at a time.
func (p *builder) deletePod(pod api.PodStatus) bool {
	terminating := func(pod api.PodStatus) bool { return pod.Terminating && !pod.NodeSilent(p.Now) }
	if !p.Status.Observed || len(p.Restores)+len(p.Deletes) > 0 || p.Stamping != nil ||
		slices.ContainsFunc(p.allPodStatuses(), terminating) {
		p.WatchesPods = true
		return false
	}
	p.Deletes = append(p.Deletes, Delete{pod.Meta, p.podDeletedEvent(pod)})
	return true
}
