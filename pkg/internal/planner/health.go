package planner

import (
	"cmp"
	"math"
	"slices"
	"time"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
)

// This file judges pods, as Kubernetes does not. It applies only where the policy asks for it, since it reads them whole.

const (
	// queryInterval is how often a fail-when query is run.
	queryInterval = 10 * time.Second
	// clockSkew is how far the API server's clock, cut to whole seconds, may be behind this one.
	clockSkew = 5 * time.Second
	// A new pod may run without being ready for shortestDeadline, or for slowerBy times what an old one needed.
	shortestDeadline = 45 * time.Second
	slowerBy         = 3
)

// QueryResult is the answer to a workload's fail-when query.
type QueryResult struct {
	HasSeries bool
	Err       error
}

// watchesHealth reports whether the workload's rolls are trials.
func (f *Facts) watchesHealth() bool { return f.Policy.WatchesPods }

// reportingPods returns the pods of the present template, but for those whose node is silent.
func (p *builder) reportingPods() []api.PodStatus {
	p.WatchesPods = true
	return slices.DeleteFunc(p.podStatuses(), func(pod api.PodStatus) bool { return !pod.Current || pod.NodeSilent(p.Now) })
}

// currentPods returns the pods of the present template that can show something about its config.
func (p *builder) currentPods() []api.PodStatus {
	return slices.DeleteFunc(p.reportingPods(), p.isOnBadNode)
}

// isOnBadNode reports whether a pod would fail on any config, since its node is silent or the workload failed there before.
func (p *builder) isOnBadNode(pod api.PodStatus) bool {
	return pod.NodeSilent(p.Now) || slices.Contains(p.status.FailingNodes, pod.Node)
}

// findFault returns what fails a trial, as a clause, or "".
func (p *builder) findFault(trial *configrev.Trial) (string, *configrev.Evidence) {
	pods := p.currentPods()
	noteLastExit(trial, pods)
	for _, pod := range pods {
		// A template that comes back may find old pods of its own, with restarts from long ago.
		isNew := !pod.Born.Time.Before(trial.StartedAt.Add(-clockSkew))
		if isNew && pod.Restarts >= p.Policy.MaxRestarts {
			return faultRestarts(pod), &pod.Evidence
		}
		if fault := p.faultOf(pod); fault != "" {
			return fault, &pod.Evidence
		}
	}
	// An abort removes a Rollout's new pods, so it is believed unless one of them never ran.
	if p.Status.Aborted && !slices.ContainsFunc(pods, func(pod api.PodStatus) bool { return !pod.HasRun }) {
		return faultDeadline, nil
	}
	// A series that was there before the new pods says nothing about them. This roll may well be the cure.
	answer := p.query()
	trial.QueryWasClear = trial.QueryWasClear || (p.Query != nil && answer.Err == nil && !answer.HasSeries)
	if answer.HasSeries && trial.QueryWasClear && slices.ContainsFunc(pods, func(pod api.PodStatus) bool { return pod.HasRun }) {
		return faultQuery, nil
	}
	return "", nil
}

// noteLastExit keeps the exit of the pod that is closest to failing the trial. A kubelet that has already removed the
// dead container reports the next start without it, and that start may be the one that counts.
func noteLastExit(trial *configrev.Trial, pods []api.PodStatus) {
	for _, pod := range pods {
		if last := trial.LastExit; pod.Evidence.ExitCode != nil && (last == nil || pod.Evidence.Restarts > last.Restarts) {
			trial.LastExit = &pod.Evidence
		}
	}
}

// faultOf says how a pod is failing right now, or is empty. A pod that waits for a node or an image would fare no
// better on other config. For one that merely is not ready yet, it asks for a pass at its deadline.
func (p *builder) faultOf(pod api.PodStatus) string {
	switch {
	case pod.MissesKey:
		return faultMissingKey(pod)
	case pod.Ready || !pod.HasRun || pod.NodeSilent(p.Now):
		return ""
	case pod.Crashed && pod.Restarts >= p.Policy.MaxRestarts:
		return faultRestarts(pod)
	}
	// The pod's times are cut to whole seconds.
	deadline := p.readinessDeadline()
	if at := latest(pod.ReadySince, pod.LastStart).Add(deadline + time.Second); at.After(p.Now) {
		p.requeueAt(at)
		return ""
	}
	return faultUnready(pod, deadline)
}

// readinessDeadline is how long a pod may run without being ready.
func (p *builder) readinessDeadline() time.Duration {
	w, deadline := p.Workload, cmp.Or(p.Status.Deadline, p.Config.ProgressDeadline)
	if w.Settings.Deadline > 0 {
		return w.Settings.Deadline
	}
	// Of a workload that was never seen ready, nobody knows what it needs. A pod with a volume may be recovering data.
	if p.status.StartupSeconds > 0 && !w.Startup.HasClaims {
		deadline = min(deadline, max(shortestDeadline, slowerBy*time.Duration(p.status.StartupSeconds)*time.Second))
	}
	return max(deadline, w.Startup.ProbeBudget)
}

// noteStartup stores how long the workload's pods took to become ready. A pod that lost its readiness for a moment
// seems to have taken until then, so the quickest one counts.
func (p *builder) noteStartup() {
	var times []time.Duration
	for _, pod := range p.currentPods() {
		start := pod.FirstStart
		if pod.Restarts > 0 {
			start = pod.LastStart
		}
		if pod.Ready && !start.IsZero() {
			times = append(times, pod.ReadySince.Sub(start))
		}
	}
	if len(times) > 0 {
		p.status.StartupSeconds = int32(min(max(slices.Min(times).Seconds(), 1), math.MaxInt32))
	}
}

func (p *builder) query() QueryResult {
	if p.Workload.Settings.FailWhen == "" {
		return QueryResult{}
	}
	p.Needs.Query = p.Query == nil
	p.requeueAt(p.Now.Add(queryInterval))
	return *cmp.Or(p.Query, &QueryResult{})
}

// healthyFor brings a trial's HealthySince up to date, and returns how long ago that is. It reports false unless some
// pod is healthy now, and none is in trouble. The time is stored, so that pods which come and go through scaling or
// draining do not start it again.
func (p *builder) healthyFor(trial *configrev.Trial) (time.Duration, bool) {
	pods := p.currentPods()
	var readySince []time.Time
	var restarted time.Time
	for _, pod := range pods {
		wasReady := pod.HasRun && pod.ReadySince.After(pod.LastStart.Add(time.Second))
		switch {
		case pod.Ready:
			readySince = append(readySince, latest(trial.StartedAt.Time, pod.ReadySince, pod.LastStart))
			if pod.Restarts > 0 {
				restarted = latest(restarted, pod.ReadySince, pod.LastStart)
			}
		case pod.Restarts > 0 || pod.Crashed || wasReady:
			trial.HealthySince = nil
			return 0, false
		}
	}
	if p.Workload.Kind.Custom() && len(p.podStatuses()) == 0 && p.Status.Healthy && p.Status.Replicas > 0 {
		// Some kinds keep their pods where configrev cannot tell them from others, so their own status must do.
		readySince = append(readySince, p.Now)
	}
	if len(readySince) == 0 {
		// Time without a pod proves nothing.
		trial.HealthySince = nil
		return 0, false
	}
	since := cmp.Or(timeOf(trial.HealthySince), slices.MinFunc(readySince, time.Time.Compare))
	trial.HealthySince = seconds(latest(since, restarted))
	return p.Now.Sub(trial.HealthySince.Time), true
}

// isRolledOut reports whether the new pods have replaced the old ones. Kubernetes does not say so while a pod waits for
// a node, or a DaemonSet's node is dead, and neither has to do with config. Then the other pods decide.
func (p *builder) isRolledOut(rolling []*decision) bool {
	if p.Status.Healthy || p.Workload.Kind.Custom() || !p.Status.Observed {
		return p.Status.Healthy && !p.hasUnreportedOldPods(rolling)
	}
	return len(p.currentPods()) > 0 && !slices.ContainsFunc(p.allPodStatuses(), func(pod api.PodStatus) bool {
		return !p.isOnBadNode(pod) && (!pod.Current || (pod.HasRun && !pod.Ready))
	})
}
