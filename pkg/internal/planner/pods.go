package planner

import (
	"slices"
	"time"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// This file looks at the pods of a guarded workload outside a trial, and notes which fail on what it has proven.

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
	p.noteFailedContent()
	p.replaceFailingPod()
}

// noteFailing keeps FailingSince. It is stored ahead of any edit, since afterwards a pod that reads the source itself
// may be failing on that edit.
func (p *builder) noteFailing(mayBegin bool) {
	pods := p.currentPods()
	// FailingSince lets a waiting roll skip its turn, with no undo if it fails. So while one waits, one crash is not enough.
	waits := slices.ContainsFunc(p.decisions, (*decision).waitsLong)
	isDown := func(pod api.PodStatus) bool { return p.isDown(pod) && (!waits || p.faultOf(pod) != "") }
	switch {
	case slices.ContainsFunc(pods, p.isSteady) || p.Status.Replicas == 0:
		p.status.FailingSince = nil
	case mayBegin && p.status.FailingSince == nil && slices.ContainsFunc(pods, isDown):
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

// noteFailingPods keeps FailingPods. Like FailingSince, it is stored ahead of any edit.
func (p *builder) noteFailingPods(mayAdd bool) {
	var names []string
	for _, pod := range p.podStatuses() {
		if (slices.Contains(p.status.FailingPods, pod.Name) && !p.isSteady(pod)) || (mayAdd && p.isDown(pod)) {
			names = append(names, pod.Name)
		}
	}
	slices.Sort(names)
	p.status.FailingPods = names[:min(len(names), mostFailing)]
}

// failedBefore reports whether a pod's failure says nothing about new content.
func (p *builder) failedBefore(pod api.PodStatus) bool {
	return p.isOnBadNode(pod) || slices.Contains(p.status.FailingPods, pod.Name)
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

// mayHoldOtherContent reports whether a pod reads a source itself, and may have met other content there than its
// template runs. One that has crashed is about to.
func (p *builder) mayHoldOtherContent(pod api.PodStatus) bool {
	return slices.ContainsFunc(p.decisions, func(d *decision) bool {
		return d.decided() && d.Mounted && pod.SnapshotOf(d.Ref) == "" && d.Version != source.Absent &&
			!d.DiffFromRunning.Same() && d.Version != d.record.Proven &&
			(pod.Crashed || pod.MayHaveRead(d.Ref, d.firstChange().Add(-clockSkew)))
	})
}
