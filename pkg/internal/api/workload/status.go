package workload

import (
	"math"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Paused is the Manual of a paused workload.
const Paused = "paused"

// Outage is what a failed roll costs a workload. The order is that in which readers try new content.
type Outage uint8

// The outages.
const (
	// NoOutage means that an old pod goes only once a new one is available.
	NoOutage Outage = iota
	SomePods
	AllPods
	// NotShown means that a roll starts no pod by itself, so it shows nothing.
	NotShown
)

// withOutage completes a status, given how many old pods a roll removes before any new one is available.
func (s Status) withOutage(unavailable int32) Status {
	switch {
	case s.Replicas == 0 || (s.Manual != "" && !s.Phased):
		s.Outage = NotShown
	case unavailable >= s.Replicas:
		s.Outage = AllPods
	case unavailable > 0:
		s.Outage = SomePods
	}
	return s
}

// podsOf resolves a number or a percentage of the replicas. The API server has validated it.
func podsOf(value *intstr.IntOrString, replicas int32, roundUp bool) int32 {
	pods, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(value, intstr.FromInt32(0)), int(replicas), roundUp)
	return int32(pods)
}

// Status says how a workload's rollout is going.
type Status struct {
	// Observed means that the workload's controller has seen its spec.
	Observed bool
	// Healthy means that every pod is of the present template, and available.
	Healthy bool
	// Completed means that the rollout of the present template has ended well, whatever its pods did afterwards.
	Completed bool
	// Failed means that the workload's controller has given up, at FailedAt if it says when.
	Failed   bool
	FailedAt time.Time
	// Aborted means that a person or an analysis has stopped a Rollout, for another cause than its deadline.
	Aborted bool
	// Deadline is the workload's own limit on a roll that makes no progress.
	Deadline time.Duration
	// MinReadySeconds is how long a pod must be ready to count as available.
	MinReadySeconds int32
	// Manual says why a roll waits for a person, if it does. Such a roll never fails.
	Manual string
	// KeepsOldPods means that such a roll has left pods of an earlier template.
	KeepsOldPods bool
	// Phased means that a custom kind says how the roll of its present spec is going.
	Phased bool
	// Ordered means that an unready pod blocks its own replacement.
	Ordered bool
	// RemakesOldPods means that during a rollout, any deleted pod but the last may be made again from the earlier template.
	// A StatefulSet does that if its strategy names RollingUpdate and has no partition.
	RemakesOldPods bool
	// Replicas is how many pods are wanted, and Ready how many are ready.
	Replicas, Ready int32
	// Outage is what a roll costs if none of its new pods works.
	Outage Outage
	// Borrowed is the generation last observed of the Deployment that a workload borrows.
	Borrowed int64
}

func deploymentStatus(d *appsv1.Deployment) Status {
	want := ptr.Deref(d.Spec.Replicas, 1)
	s := Status{MinReadySeconds: d.Spec.MinReadySeconds, Observed: d.Status.ObservedGeneration >= d.Generation}
	s.Healthy = s.Observed && d.Status.UpdatedReplicas >= want && d.Status.Replicas == d.Status.UpdatedReplicas &&
		d.Status.AvailableReplicas >= want
	// Kubernetes takes the largest value to mean no deadline, and so does the duration.
	s.Deadline = time.Duration(ptr.Deref(d.Spec.ProgressDeadlineSeconds, math.MaxInt32)) * time.Second
	for _, condition := range d.Status.Conditions {
		s.Completed = s.Completed || (s.Observed && condition.Reason == "NewReplicaSetAvailable")
		if s.Observed && condition.Type == appsv1.DeploymentProgressing &&
			condition.Status == corev1.ConditionFalse && condition.Reason == "ProgressDeadlineExceeded" {
			s.Failed, s.FailedAt = true, condition.LastUpdateTime.Time
		}
	}
	if d.Spec.Paused {
		s.Manual, s.KeepsOldPods = Paused, d.Status.UpdatedReplicas < d.Status.Replicas
	}
	s.Replicas, s.Ready = want, d.Status.ReadyReplicas
	rolling := d.Spec.Strategy.RollingUpdate
	if rolling == nil {
		return s.withOutage(want)
	}
	unavailable := podsOf(rolling.MaxUnavailable, want, false)
	if podsOf(rolling.MaxSurge, want, true) == 0 {
		unavailable = max(unavailable, 1)
	}
	return s.withOutage(unavailable)
}

func statefulSetStatus(set *appsv1.StatefulSet) Status {
	want := ptr.Deref(set.Spec.Replicas, 1)
	s := Status{
		Observed:        set.Status.ObservedGeneration >= set.Generation,
		MinReadySeconds: set.Spec.MinReadySeconds,
		Ordered:         set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement,
	}
	s.Healthy = s.Observed && set.Status.UpdatedReplicas >= want && set.Status.AvailableReplicas >= want
	s.Completed = s.Observed && set.Status.CurrentRevision == set.Status.UpdateRevision
	switch strategy := set.Spec.UpdateStrategy; {
	case strategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		s.Manual = "updated OnDelete"
	case strategy.RollingUpdate == nil:
		s.RemakesOldPods = strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType
	case ptr.Deref(strategy.RollingUpdate.Partition, 0) > 0:
		s.Manual = "partitioned"
	}
	s.KeepsOldPods = s.Manual != "" && set.Status.UpdatedReplicas < set.Status.Replicas
	s.Replicas, s.Ready = want, set.Status.ReadyReplicas
	rolling := ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	return s.withOutage(max(podsOf(rolling.MaxUnavailable, want, false), 1))
}

func daemonSetStatus(set *appsv1.DaemonSet) Status {
	want := set.Status.DesiredNumberScheduled
	s := Status{MinReadySeconds: set.Spec.MinReadySeconds, Observed: set.Status.ObservedGeneration >= set.Generation}
	s.Healthy = s.Observed && set.Status.UpdatedNumberScheduled >= want && set.Status.NumberAvailable >= want
	// A DaemonSet does not say. Unless all its pods are down, the old ones that are left show an unfinished rollout.
	s.Completed = s.Healthy || (s.Observed && set.Status.NumberAvailable > 0)
	if set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		s.Manual, s.KeepsOldPods = "updated OnDelete", set.Status.UpdatedNumberScheduled < set.Status.CurrentNumberScheduled
	}
	s.Replicas, s.Ready = want, set.Status.NumberReady
	rolling := ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
	return s.withOutage(podsOf(rolling.MaxUnavailable, want, true))
}
