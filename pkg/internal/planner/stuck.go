package planner

import (
	"cmp"
	"slices"
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// An ordered StatefulSet waits for an unready pod to become ready, and never replaces it, even when the template has
// been put right. This file finds such pods.

// stallTime is how long a StatefulSet gets to replace its first pod, before configrev looks for what blocks it.
const stallTime = 3 * time.Second

func (p *builder) wasUndone() bool {
	return slices.ContainsFunc(p.decisions, func(d *decision) bool { return d.Change.isUndo() })
}

// isStalled reports whether a roll has not begun to replace any pod.
func (f *Facts) isStalled(d *decision, began time.Time) bool {
	terminating := slices.ContainsFunc(f.Pods, func(pod *api.Pod) bool { return pod.Terminating })
	return !f.Status.Healthy && !terminating && !began.Add(stallTime).After(f.Now) &&
		f.newestPod(d).Before(began.Truncate(time.Second))
}

// suspectsStuckPod reports whether the pods of a workload that is not on trial are worth reading whole.
func (p *builder) suspectsStuckPod() bool {
	return p.wasUndone() || (p.Config.DeleteStuckPods && slices.ContainsFunc(p.Pods, func(pod *api.Pod) bool {
		return !pod.Terminating && p.isOfTemplateLeft(pod.Stamp)
	}))
}

// handleStuckPods names the unready pods of other templates, or deletes one where that is allowed. It returns the name
// of one that stays.
func (p *builder) handleStuckPods() (name string) {
	if !p.Status.Ordered || p.Status.Manual != "" || p.lookedForStuckPods {
		return ""
	}
	p.lookedForStuckPods = true
	guarded := p.Policy.Guarded()
	allowed := p.Config.DeleteStuckPods || (guarded && p.Config.DeleteFailingPods)
	pods := p.podStatuses()
	for _, pod := range pods {
		switch {
		case pod.Current || pod.Ready:
		case !allowed || pod.NodeSilent(p.Now) || (!p.isOfTemplateLeft(pod.Stamps.Stamp) && !p.holdsUpTrial(pod)):
			name = pod.Name
			p.standing(p.podBlocksEvent(pod))
		case !p.Config.DeleteStuckPods && p.faultOf(pod) == "":
			// A pod that is still within its time may be recovering data.
		case p.Status.RemakesOldPods && slices.ContainsFunc(pods, func(other api.PodStatus) bool { return hasHigherOrdinal(other, pod) }):
			p.setPartition(pod)
		default:
			p.deletePod(pod)
		}
	}
	return name
}

func hasHigherOrdinal(a, b api.PodStatus) bool {
	return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name)) > 0
}

// setPartition makes sure that a stuck pod's replacement gets the present template. Otherwise it would fail in the same
// way, and be deleted again for ever.
func (p *builder) setPartition(stuck api.PodStatus) {
	if !p.SetsPartition {
		p.SetsPartition, p.Done = true, append(p.Done, p.partitionSetEvent(stuck))
	}
}

// holdsUpTrial reports whether an unready pod of an earlier template must go for a trial to get a pod at all. That is so if:
//   - it missed its snapshots and holds distrusted content, and a release came before it was deleted for that;
//   - the workload was failing before, and the trial may cure it;
//   - it crashed on the new content, and somebody then restarted the StatefulSet; or
//   - it may have read the source itself.
//
// Such a pod is no evidence against the content. Until the kubelet refreshes its files, it may go on crashing on the
// very edit that this one corrects.
func (p *builder) holdsUpTrial(pod api.PodStatus) bool {
	if !p.Policy.Guarded() {
		return false
	}
	trial := p.status.Trial
	if trial != nil && p.distrustedIn(pod) != nil {
		return true
	}
	isCure := trial != nil && trial.Blameless
	return slices.ContainsFunc(p.decisions, func(d *decision) bool {
		return d.isUnproven() && d.runs != d.record.Proven &&
			(isCure || pod.Stamps.Stamp(d.Ref) == d.runs || p.mayFailOnSource(pod, d))
	})
}

// mayFailOnSource reports whether a pod reads a source itself, may have its present content, and was well before.
func (p *builder) mayFailOnSource(pod api.PodStatus, d *decision) bool {
	came := d.Since.Time.Add(-clockSkew)
	unreadyBefore := !pod.Crashed && !pod.MissesKey && latest(pod.ReadySince, pod.LastStart).Before(came)
	return d.Mounted && pod.SnapshotOf(d.Ref) == "" && pod.MayHaveRead(d.Ref, came) &&
		!unreadyBefore && !p.failedBefore(pod)
}

// isOfTemplateLeft reports whether a pod with these stamps has config that the workload has given up, so that its
// replacement would have other config.
func (p *builder) isOfTemplateLeft(stampOf func(source.Ref) string) bool {
	return slices.ContainsFunc(p.decisions, func(d *decision) bool {
		stamp := stampOf(d.Ref)
		// If the source could not be restored, a new pod would read the same content.
		if !d.decided() || stamp == d.runs || (d.status == Held && p.nextPodReads(d) == d.Version) {
			return false
		}
		if p.Policy.Guarded() {
			// A pod that fails on proven content has another trouble. Replacing it would put that down to the trial.
			return stamp != "" && stamp != d.record.Proven
		}
		named := d.Revisions.Find(stamp)
		switch d.next.Phase {
		case format.Held, format.Restoring:
			return stamp == d.next.Seen
		case format.Restored:
			return stamp == d.next.Detail
		}
		return named != nil && named.FailedAt == p.Workload.String()
	})
}
