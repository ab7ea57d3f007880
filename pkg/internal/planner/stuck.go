package planner

import (
	"slices"
	"time"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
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
	for _, pod := range p.podStatuses() {
		switch {
		case pod.Current || pod.Ready:
		case !allowed || pod.NodeSilent(p.Now) || (!p.isOfTemplateLeft(pod.Stamps.Stamp) && !p.holdsUpTrial(pod)):
			name = pod.Name
			p.standing(p.podBlocksEvent(pod))
		// A pod that is still within its time may be recovering data.
		case p.Config.DeleteStuckPods || p.faultOf(pod) != "":
			p.deletePod(pod)
		}
	}
	return name
}

// holdsUpTrial reports whether an unready pod of an earlier template must go for a trial to get a pod at all. That is so
// if it crashed on the new content and somebody then restarted the StatefulSet, if it has read the source itself, or if
// the trial is the hoped-for cure.
//
// A StatefulSet may make a deleted pod again from the earlier template. So in the last two cases a pod that is newer than
// the content stays, or it would be deleted again and again.
func (p *builder) holdsUpTrial(pod api.PodStatus) bool {
	trial := p.status.Trial
	return p.Policy.Guarded() && slices.ContainsFunc(p.decisions, func(d *decision) bool {
		switch {
		case !d.isUnproven() || d.runs == d.record.Proven:
			return false
		case pod.Stamps.Stamp(d.Ref) == d.runs:
			return true
		case trial != nil && trial.Blameless:
			return !pod.Born.Time.After(trial.StartedAt.Time)
		}
		return p.mayFailOnSource(pod, d) && !pod.Born.Time.After(d.Since.Time)
	})
}

// mayFailOnSource reports whether a pod reads a source itself, may have its present content, and was well before.
func (p *builder) mayFailOnSource(pod api.PodStatus, d *decision) bool {
	return d.Mounted && pod.SnapshotOf(d.Ref) == "" && pod.MayHaveRead(d.Ref, d.Since.Time.Add(-clockSkew)) &&
		!p.isOnBadNode(pod) && !slices.Contains(p.status.FailingPods, pod.Name)
}

// oldPodsOnTrial returns the pods of earlier templates that have read nothing but the content on trial. If one of them
// crashes, the StatefulSet makes no new pod, so it is all the evidence there is. A pod that is older than the content
// shows nothing: until the kubelet refreshes its files, it may go on crashing on the edit that this one corrects.
func (p *builder) oldPodsOnTrial(trial *configrev.Trial) []api.PodStatus {
	if !p.Status.Ordered || trial.Cause == configrev.CauseRelease {
		return nil
	}
	return slices.DeleteFunc(p.podStatuses(), func(pod api.PodStatus) bool {
		return pod.Current || !slices.ContainsFunc(p.decisions, func(d *decision) bool {
			return d.isUnproven() && d.DiffFromRunning.Same() && p.mayFailOnSource(pod, d) && pod.Born.Time.After(d.Since.Time)
		})
	})
}

// noteFailingPods keeps FailingPods. Like FailingSince, it is stored ahead of any edit.
func (p *builder) noteFailingPods(mayAdd bool) {
	var names []string
	for _, pod := range p.podStatuses() {
		failedBefore := slices.Contains(p.status.FailingPods, pod.Name) && !p.isSteady(pod)
		if p.Status.Ordered && (failedBefore || (mayAdd && p.isDown(pod))) {
			names = append(names, pod.Name)
		}
	}
	slices.Sort(names)
	p.status.FailingPods = names[:min(len(names), mostFailing)]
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
