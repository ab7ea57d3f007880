package planner

import (
	"cmp"
	"slices"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
)

// This file heals a workload that is not on trial, but has a pod that fails on content which it has not proven.

// avoidFailedContent finds the sources whose roll has to wait, and on whose present content a pod fails meanwhile. Such
// a pod reads a Secret live, or is from before the label. The wait may be long, as behind a canary whose release is
// stuck, so until its turn the workload's new pods get what it has proven. That blames nothing: the pod may have had
// only part of a change whose parts work only together. If a pod fails on the proven content too, the present content
// was not the cause, or the old credential has been revoked, and the source is live again.
func (p *builder) avoidFailedContent() {
	failing := slices.DeleteFunc(p.reportingPods(), func(pod api.PodStatus) bool { return p.faultOf(pod) == "" })
	for _, pod := range failing {
		for _, d := range configMapsFirst(slices.DeleteFunc(slices.Clone(p.decisions), func(d *decision) bool {
			return !d.waitsLong() || !p.mayHoldBack(d.Source) || !p.mayFailOnSource(pod, d)
		})) {
			d.avoidsPresent = true
		}
	}
	for _, d := range p.decisions {
		onProven := func(pod api.PodStatus) bool { return pod.SnapshotOf(d.Ref) != "" }
		d.avoidsPresent = d.avoidsPresent && p.Policy.UndoOnFailure && !slices.ContainsFunc(failing, onProven)
	}
}

// distrustedIn returns a source of which a pod holds content that its workload has not proven, and is kept from.
func (p *builder) distrustedIn(pod api.PodStatus) *decision {
	for _, d := range p.decisions {
		holds := cmp.Or(pod.SnapshotOf(d.Ref), d.Version)
		r := d.Revisions.Find(holds)
		if !d.decided() || !p.mayHoldBack(d.Source) || r == nil || holds == d.runs || holds == d.record.Proven {
			continue
		}
		if pod.SnapshotOf(d.Ref) == "" && !pod.MayHaveRead(d.Ref, d.Since.Time.Add(-clockSkew)) {
			continue
		}
		if holds != d.Version && r.Quarantine != nil {
			return d
		}
		if holds == d.Version && (d.isSuspect() || (d.avoidsPresent && d.waitsLong() && !p.failedBefore(pod))) {
			return d
		}
	}
	return nil
}

// replaceFailingPod deletes a pod that fails on distrusted content, if its replacement gets proven content. That heals
// a pod that was admitted while configrev was down, and one from before the label whose files were refreshed.
func (p *builder) replaceFailingPod() {
	pods := slices.DeleteFunc(p.podStatuses(), func(pod api.PodStatus) bool { return !pod.Current && !pod.Direct })
	if last := p.status.DeletedPod; last != nil {
		replacements := slices.DeleteFunc(slices.Clone(pods), func(pod api.PodStatus) bool {
			return string(pod.UID) == last.UID || pod.Born.Time.Before(last.At.Time)
		})
		// Only the newest shows whether the pod webhook answers now.
		slices.SortFunc(replacements, func(a, b api.PodStatus) int { return b.Born.Time.Compare(a.Born.Time) })
		isThere := slices.ContainsFunc(pods, func(pod api.PodStatus) bool { return string(pod.UID) == last.UID })
		switch {
		case isThere:
		case len(replacements) > 0 && p.distrustedIn(replacements[0]) != nil:
			p.standing(p.replacementMissedEvent(replacements[0], last))
			return
		case len(replacements) == 0 && !p.Status.Healthy:
			return
		}
		p.status.DeletedPod = nil
	}
	for _, pod := range pods {
		d := p.distrustedIn(pod)
		if d == nil || p.faultOf(pod) == "" || p.Stamping != nil || len(p.Deletes) > 0 || len(p.with(Due)) > 0 {
			continue
		}
		switch reads := p.nextPodReads(d); {
		case reads == d.Version && p.mayTakeBack(d) && !p.isDeclared(d.Source):
			// No webhook will give its replacement a snapshot, so the template must name one.
			p.sendTo(map[*decision]string{d: d.record.baseline()}, format.Settled, CauseFailure)
		case reads != d.record.baseline():
		case !d.UsesSnapshot && p.storedSource(d.Ref).NewPods != reads:
			// The pod webhook has yet to hear of it.
			p.requeueAt(p.Now.Add(podPoll))
		case !p.Config.DeleteFailingPods:
			p.standing(p.podBlocksEvent(pod))
		case p.deletePod(pod):
			p.status.DeletedPod = &configrev.DeletedPod{Name: pod.Name, UID: string(pod.UID), At: *seconds(p.Now)}
		}
	}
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
