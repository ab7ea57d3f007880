package api

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api/delivery"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// PodStatus is what decisions need of a whole pod. The graph has only a pod's metadata, so this comes from a list.
type PodStatus struct {
	object.Meta
	// Current means that the pod is of its workload's present template, and Direct that no ReplicaSet stands between
	// them, so that its replacement is of that template in any case. Whoever lists the pods sets both.
	Current, Direct bool
	Node            string
	// Stamps are those that the pod has from its template.
	Stamps workload.Marks
	// Snapshots has, under a stamp's key, the version of each source that the pod mounts a snapshot of.
	Snapshots map[string]string
	// Reads has the objects that the pod's spec names, and refreshed those whose files the kubelet updates while it runs.
	Reads     workload.Reads
	refreshed []source.Ref
	// Ready has had its value since ReadySince.
	Ready      bool
	ReadySince time.Time
	// Restarts is the highest count of any container. HasRun means that some container has been started.
	Restarts int
	HasRun   bool
	// Crashed means that a container has exited, and waits to be started again.
	Crashed bool
	// MissesKey means that a container cannot start, since a key that it needs does not exist.
	MissesKey bool
	// Started means that every container runs or has ended. FirstStart and LastStart are when the first and the last of
	// them began their latest run.
	Started               bool
	FirstStart, LastStart time.Time
	// Evidence is about the container that fares worst.
	Evidence configrev.Evidence

	// Reported means that a kubelet has given the pod a status.
	Reported        bool
	containersReady bool
}

const (
	// reportTime is how long a kubelet may take to report a pod for the first time.
	reportTime = time.Minute
	// longestMessage bounds what is kept of a termination message.
	longestMessage = 1024
)

// NodeSilent reports whether the pod's node seems to be gone or not ready. configrev has no right to read nodes, and
// the pod shows it: when a node stops answering, Kubernetes marks its pods as not ready and leaves their containers'
// status as it was, and a pod that is bound to it afterwards gets no status at all.
func (s PodStatus) NodeSilent(now time.Time) bool {
	return s.Node != "" && !s.Ready && (s.containersReady || (!s.Reported && now.Sub(s.Born.Time) > reportTime))
}

// SnapshotOf returns the version of a source that the pod mounts, or "" if it reads the source itself.
func (s PodStatus) SnapshotOf(ref source.Ref) string { return s.Snapshots[ref.StampKey()] }

// MayHaveRead reports whether a pod that reads a source itself may have met the content that came at a time. Variables
// and subPath mounts are read only when a container starts, or fails to.
func (s PodStatus) MayHaveRead(ref source.Ref, came time.Time) bool {
	return s.MissesKey || !s.LastStart.Before(came) || slices.Contains(s.refreshed, ref)
}

func refreshedIn(spec *corev1.PodSpec) (refs []source.Ref) {
	whole := map[string]bool{}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, mount := range c.VolumeMounts {
			whole[mount.Name] = whole[mount.Name] || mount.SubPath+mount.SubPathExpr == ""
		}
	}
	volumes := slices.DeleteFunc(slices.Clone(spec.Volumes), func(v corev1.Volume) bool { return !whole[v.Name] })
	delivery.EachReference(&corev1.PodSpec{Volumes: volumes}, func(r delivery.Reference) {
		refs = append(refs, source.Ref{Kind: r.Kind, Name: *r.Name})
	})
	return refs
}

// HasEnded reports whether a pod will never run again, as after an eviction.
func HasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// PodStatusOf trims a pod.
func PodStatusOf(pod *corev1.Pod) PodStatus {
	s := PodStatus{
		Meta: object.MetaOf(pod), Node: pod.Spec.NodeName, Started: len(pod.Status.ContainerStatuses) > 0,
		Stamps: workload.MarksOf(pod.Annotations), Snapshots: delivery.ParseGiven(pod.Annotations),
		Reads: workload.ReadsOf(&pod.Spec), refreshed: refreshedIn(&pod.Spec),
	}
	for ref := range (workload.Marks{delivery.MapAnnotation: pod.Annotations[delivery.DeliveredAnnotation]}).Snapshots() {
		s.Snapshots[ref.StampKey()] = s.Stamps.Stamp(ref)
	}
	for _, condition := range pod.Status.Conditions {
		switch holds := condition.Status == corev1.ConditionTrue; condition.Type {
		case corev1.PodReady:
			s.Ready, s.ReadySince = holds, condition.LastTransitionTime.Time
		case corev1.ContainersReady:
			// A readiness gate is the other thing that keeps a pod with ready containers from being ready.
			s.Reported, s.containersReady = true, holds && gatesPass(pod)
		}
	}
	containers := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	for i := range containers {
		s.addContainer(&containers[i])
	}
	// An init container that has done its work says nothing about a container that waits for its image.
	s.HasRun = s.Restarts > 0 || s.Crashed || s.Started ||
		slices.ContainsFunc(pod.Status.InitContainerStatuses, isRunningUnready)
	s.Evidence = EvidenceOf(pod.Name, containers)
	return s
}

func (s *PodStatus) addContainer(c *corev1.ContainerStatus) {
	s.Restarts = max(s.Restarts, int(c.RestartCount))
	if waiting := c.State.Waiting; waiting != nil && waiting.Reason == "CreateContainerConfigError" {
		s.MissesKey = s.MissesKey || strings.Contains(waiting.Message, "couldn't find key")
	}
	ended := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	// An init container that has ended well is ready.
	s.Crashed = s.Crashed || (ended != nil && c.State.Running == nil && !c.Ready)
	s.Started = s.Started && (c.State.Running != nil || c.State.Terminated != nil)
	var start time.Time
	switch {
	case c.State.Running != nil:
		start = c.State.Running.StartedAt.Time
	case ended != nil:
		start = ended.StartedAt.Time
	default:
		return
	}
	if start.After(s.LastStart) {
		s.LastStart = start
	}
	if s.FirstStart.IsZero() || start.Before(s.FirstStart) {
		s.FirstStart = start
	}
}

// EvidenceOf describes the container with the most restarts or, among equals, the first that is not ready.
func EvidenceOf(pod string, containers []corev1.ContainerStatus) configrev.Evidence {
	if len(containers) == 0 {
		return configrev.Evidence{Pod: pod}
	}
	rank := func(c corev1.ContainerStatus) int32 {
		if c.Ready {
			return 2 * c.RestartCount
		}
		return 2*c.RestartCount + 1
	}
	c := slices.MaxFunc(containers, func(a, b corev1.ContainerStatus) int { return cmp.Compare(rank(a), rank(b)) })
	e := configrev.Evidence{Pod: pod, Container: c.Name, Restarts: c.RestartCount}
	if ended := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated); ended != nil {
		e.ExitCode, e.Reason = new(ended.ExitCode), ended.Reason
		e.Message = strings.ToValidUTF8(ended.Message[max(len(ended.Message)-longestMessage, 0):], "")
	} else if c.State.Waiting != nil {
		e.Reason = c.State.Waiting.Reason
	}
	return e
}

func isRunningUnready(c corev1.ContainerStatus) bool { return c.State.Running != nil && !c.Ready }

func gatesPass(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(pod.Spec.ReadinessGates, func(gate corev1.PodReadinessGate) bool {
		return !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == gate.ConditionType && c.Status == corev1.ConditionTrue
		})
	})
}
