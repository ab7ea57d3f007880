package executor

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/planner"
)

// ProvenFor returns the revisions whose snapshots a new pod is to mount, of the sources that it would read itself. It
// answers from the graph alone.
func (r *Executor) ProvenFor(pod *corev1.Pod) (given []*api.Revision) {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil || r.graph.NamespaceSkipReason(pod.Namespace) != "" {
		return nil
	}
	choose := r.chooseForWorkload(pod, owner)
	if choose == nil && owner.Kind == "Job" && r.isOfCronJob(owner.Name) {
		choose = r.chooseForCronJob(pod.Namespace)
	}
	if choose == nil {
		return nil
	}
	for _, read := range workload.ReadsOf(&pod.Spec) {
		key := read.In(pod.Namespace)
		chosen := choose(planner.NewPod{Read: read, Revisions: r.graph.History(key)})
		isItsSnapshot := func(s *api.Snapshot) bool { return s.Name == chosen.Proof.Snapshot && !s.Terminating }
		if chosen != nil && (chosen.Version == source.Absent || slices.ContainsFunc(r.graph.Snapshots(key), isItsSnapshot)) {
			given = append(given, chosen)
		}
	}
	return given
}

// chooseForWorkload returns nil for a pod of no workload that has a ConfigStatus.
func (r *Executor) chooseForWorkload(pod *corev1.Pod, owner *metav1.OwnerReference) func(planner.NewPod) *api.Revision {
	driver := r.workloadOf(pod, owner)
	if driver == nil {
		return nil
	}
	w := cmp.Or(r.graph.Lender(driver), driver)
	status := r.graph.ConfigStatus(w)
	if status == nil {
		return nil
	}
	trimmed := api.PodOf(pod)
	var entry *api.Entry
	for _, e := range r.graph.Entries(pod.Namespace, driver.UID) {
		if trimmed.IsOf(e) {
			entry = e
		}
	}
	return func(p planner.NewPod) *api.Revision {
		p.Status, p.Ran = statusOf(status, p.Ref), cmp.Or(trimmed.Stamp(p.Ref), planner.Runs(entry, p.Ref))
		p.Trial = status.Status.Trial
		return p.Snapshot()
	}
}

// statusOf returns how a workload stands with a source. While a new generated name is on trial, the pods of an old
// ReplicaSet still read the earlier one, which may have been pruned, so the new name stands for that too.
func statusOf(status *api.ConfigStatus, ref source.Ref) (found configrev.SourceStatus) {
	if status == nil {
		return found
	}
	for _, s := range status.Status.Sources {
		switch other, _ := source.ParseRef(s.Source); {
		case other == ref:
			return s
		case other.Succeeds(ref):
			found = s
		}
	}
	return found
}

func (r *Executor) workloadOf(pod *corev1.Pod, owner *metav1.OwnerReference) *workload.Workload {
	node := r.graph.Node(owner.UID)
	if entry, ok := node.(*api.Entry); ok {
		node = r.graph.Node(entry.Owner)
	}
	if w, ok := node.(*workload.Workload); ok && w.Namespace == pod.Namespace {
		return w
	}
	// A new ReplicaSet may make its first pod before the watch has shown it. Its name is the Deployment's and a hash.
	name, hashed := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	if node != nil || !hashed || owner.Kind != workload.ReplicaSet.Name {
		return nil
	}
	for _, w := range r.graph.Workloads(pod.Namespace) {
		if w.Name == name && *w.Kind == workload.Deployment {
			return w
		}
	}
	return nil
}

// longestJob is how long after its scheduled time a CronJob's Job is still taken to make pods.
const longestJob = 30 * 24 * time.Hour

// isOfCronJob goes by the name of a Job, which a CronJob ends with the scheduled time in minutes. Other Jobs, such as a
// release's migration, may need the present content.
func (r *Executor) isOfCronJob(job string) bool {
	minutes, err := strconv.ParseInt(job[strings.LastIndex(job, "-")+1:], 10, 32)
	age := r.clock.Since(time.Unix(minutes*60, 0))
	return err == nil && age > -time.Hour && age < longestJob
}

// chooseForCronJob returns nil outside a protected namespace.
func (r *Executor) chooseForCronJob(namespace string) func(planner.NewPod) *api.Revision {
	policy := settings.PolicyOf(settings.Protection{}, r.graph.NamespaceSettings(namespace).Protection, r.graph.Config())
	if !policy.Protected || !policy.Snapshots {
		return nil
	}
	return func(p planner.NewPod) *api.Revision {
		for _, reader := range r.graph.Readers(p.In(namespace)) {
			if status := statusOf(r.graph.ConfigStatus(reader), p.Ref); status.NewPods != "" &&
				(p.Status.NewPods == "" || status.State == string(planner.Invalid)) {
				p.Status = status
			}
		}
		return p.Fallback()
	}
}
