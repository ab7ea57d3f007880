package planner

import (
	"cmp"
	"slices"
	"time"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// This file looks at the pods of a guarded workload outside a trial: whether it is failing on what it has proven, and
// whether a failing pod would be cured by being replaced.

// steadyTime is how long a container that has crashed must run again before its pod counts as healthy. Without a probe,
// a pod in a crash loop is ready for a moment at each start.
const steadyTime = 10 * time.Second

// mostFailing bounds the lists of failing nodes and pods in a ConfigStatus.
const mostFailing = 100

func (p *builder) isSteady(pod api.PodStatus) bool {
	at := pod.LastStart.Add(min(steadyTime, max(p.Policy.Bake, time.Second)) + time.Second)
	if pod.Ready && pod.Restarts > 0 && at.After(p.Now) {
		p.requeueAt(at)
		return false
	}
	return pod.Ready
}

// followPods reads the pods only while the workload's status suggests that there is something to see.
func (p *builder) followPods(runsUnproven bool) {
	quiet := p.Status.Healthy && p.status.FailingSince == nil && p.status.FailingNodes == nil &&
		p.status.FailingPods == nil && p.status.DeletedPod == nil && p.status.ReadyPods == readyPods(p.Status)
	if !p.Policy.Guarded() || (quiet && !p.WatchesPods) || len(p.decisions) == 0 {
		return
	}
	trial := p.status.Trial
	if trial == nil {
		p.noteStartup()
		p.handleStuckPods()
		p.showFailingPod()
	}
	onProven := trial == nil && !runsUnproven
	p.noteFailingNodes(onProven)
	p.noteFailingPods(onProven)
	p.noteFailing(onProven || (trial != nil && trial.Cause == configrev.CauseCreation))
	if trial == nil || trial.TakenBackTo != nil {
		p.replaceFailingPod()
	}
}

// noteFailing keeps FailingSince. It is stored ahead of any edit, since afterwards a pod that reads the source itself
// may be failing on that edit.
func (p *builder) noteFailing(mayBegin bool) {
	pods := p.currentPods()
	switch {
	case slices.ContainsFunc(pods, p.isSteady) || p.Status.Replicas == 0:
		p.status.FailingSince = nil
	case mayBegin && p.status.FailingSince == nil && slices.ContainsFunc(pods, p.isDown):
		p.status.FailingSince = seconds(p.Now)
	}
}

// isDown reports whether a pod fails on the content that its template runs.
func (p *builder) isDown(pod api.PodStatus) bool {
	return (pod.Crashed || p.faultOf(pod) != "") && !p.mayHoldOtherContent(pod)
}

// noteFailingNodes keeps the nodes on which the workload fails while it is healthy on others, for the same reason.
func (p *builder) noteFailingNodes(mayAdd bool) {
	pods, nodes := p.reportingPods(), slices.Clone(p.status.FailingNodes)
	for _, pod := range pods {
		if mayAdd && p.faultOf(pod) != "" && !p.mayHoldOtherContent(pod) && !slices.Contains(nodes, pod.Node) {
			nodes = append(nodes, pod.Node)
		}
	}
	// During a trial every pod is new, and one without a probe is ready for a moment on any node.
	steady := slices.DeleteFunc(pods, func(pod api.PodStatus) bool {
		return !p.isSteady(pod) || (!mayAdd && p.Now.Sub(pod.LastStart) < steadyTime)
	})
	nodes = slices.DeleteFunc(nodes, func(node string) bool {
		return slices.ContainsFunc(steady, func(pod api.PodStatus) bool { return pod.Node == node })
	})
	if len(nodes) == 0 || (mayAdd && (len(steady) == 0 || p.Status.Healthy)) {
		nodes = nil
	}
	p.status.FailingNodes = nodes[:min(len(nodes), mostFailing)]
}

// showFailingPod keeps a workload from looking well while its pods say otherwise.
func (p *builder) showFailingPod() {
	pods := p.reportingPods()
	i := slices.IndexFunc(pods, func(pod api.PodStatus) bool {
		return p.faultOf(pod) != "" || (pod.Restarts >= p.Policy.MaxRestarts && pod.Ready && !p.isSteady(pod))
	})
	if i < 0 {
		return
	}
	for _, d := range p.decisions {
		if d.status == InStep || d.status == Held || d.status == Halted {
			d.show(Failing, whyFailing(pods[i], d))
		}
	}
}

// mayHoldOtherContent reports whether a pod reads a source itself, and that has other content than its template runs.
func (p *builder) mayHoldOtherContent(pod api.PodStatus) bool {
	return slices.ContainsFunc(p.decisions, func(d *decision) bool {
		return d.decided() && d.Mounted && pod.SnapshotOf(d.Ref) == "" && d.Version != source.Absent &&
			!d.DiffFromRunning.Same() && d.Version != d.record.Proven
	})
}

// distrustedIn returns a source of which a pod holds quarantined or invalid content that its workload has not proven.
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
		// A Secret whose roll has merely halted stays live.
		keptBack := d.gate != nil && d.gate.class == distrusts && (d.Kind == source.ConfigMap || d.status != Halted)
		if r.Quarantine != nil && (holds != d.Version || d.gate != nil) || (holds == d.Version && keptBack) {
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
