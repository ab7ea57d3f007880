package executor_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/kube/kubetest"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/internal/queue"
	"github.com/configrev/configrev/pkg/internal/revision"
)

const (
	namespace = "shop"
	// bad is the color on which a pod crashes.
	bad = "black"
	// none is the color of a ConfigMap that does not exist. nextImage crashes on that, and any other on forNextImage.
	none, nextImage, forNextImage = "none", "app:2", "violet"
	// brokenImage crashes on every color.
	brokenImage = "app:broken"
	// colorKey is the annotation in which a pod tells the color that it started on.
	colorKey    = "example.com/color"
	revisionKey = "deployment.kubernetes.io/revision"
)

// cluster is one namespace on the in-memory server, under the real watches, graph, store and executor. It stands in for
// the queues, and for as much of the Deployment controller and the kubelet as gives each Deployment one pod. It must be
// used within synctest.Test.
type cluster struct {
	t        *testing.T
	client   kubernetes.Interface
	graph    *graph.Graph
	kube     *kube.Client
	executor *executor.Executor
	// starts has each pod that has started since the last clear, as its workload and color.
	starts []string
	pods   int
}

type noEvents struct{}

func (noEvents) Emit(...event.Event) {}

func newCluster(t *testing.T, protected bool) *cluster {
	server := kubetest.New(t, fmt.Sprintf(
		`{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {configrev.io/protect: "%t"}}}`, namespace, protected))
	server.StoresWrites = true
	connection := &rest.Config{Host: "http://kubetest", Transport: server, QPS: -1}
	client, err := kube.New(connection, false)
	c := &cluster{t: t, client: kubernetes.NewForConfigOrDie(connection), graph: graph.New(new(settings.Defaults()))}
	c.must(err)
	go c.graph.Run(t.Context())
	watches := monitor.New(client, c.graph)
	go func() { _ = watches.Run(t.Context()) }()
	<-watches.Synced()
	c.kube = client
	newLeader(c)
	return c
}

// newLeader forgets all that the passes so far have found.
func newLeader(c *cluster) {
	c.executor = executor.New(c.kube, c.graph, revision.NewStore(c.kube, c.graph, noEvents{}), noEvents{}, clock.RealClock{})
}

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) ok(_ metav1.Object, err error) {
	c.t.Helper()
	c.must(err)
}

// run gives each workload a pass every second, for so long.
func (c *cluster) run(duration time.Duration) {
	for range duration / time.Second {
		time.Sleep(time.Second)
		list, err := c.client.AppsV1().Deployments(namespace).List(c.t.Context(), metav1.ListOptions{})
		c.must(err)
		for _, d := range list.Items {
			c.rollOut(&d)
			synctest.Wait()
			if _, err := c.executor.Sync(c.t.Context(), c.workload(d.Name)); !errors.Is(err, queue.ErrStale) {
				c.must(err)
			}
		}
	}
}

func (c *cluster) workload(name string) *workload.Workload {
	all := c.graph.Workloads(namespace)
	return all[slices.IndexFunc(all, func(w *workload.Workload) bool { return w.Name == name })]
}

func (c *cluster) deployment(name string) *appsv1.Deployment {
	d, err := c.client.AppsV1().Deployments(namespace).Get(c.t.Context(), name, metav1.GetOptions{})
	c.must(err)
	return d
}

// replicaSets returns those of a Deployment, oldest first.
func (c *cluster) replicaSets(d *appsv1.Deployment) []appsv1.ReplicaSet {
	list, err := c.client.AppsV1().ReplicaSets(namespace).List(c.t.Context(), metav1.ListOptions{})
	c.must(err)
	sets := slices.DeleteFunc(list.Items, func(set appsv1.ReplicaSet) bool { return !metav1.IsControlledBy(&set, d) })
	slices.SortFunc(sets, func(a, b appsv1.ReplicaSet) int { return cmp.Compare(numberOf(a), numberOf(b)) })
	return sets
}

func numberOf(set appsv1.ReplicaSet) int {
	n, _ := strconv.Atoi(set.Annotations[revisionKey])
	return n
}

// makeCurrent returns the ReplicaSet of a Deployment's template, which it creates or renumbers if need be.
func (c *cluster) makeCurrent(d *appsv1.Deployment) *appsv1.ReplicaSet {
	client, sets := c.client.AppsV1().ReplicaSets(namespace), c.replicaSets(d)
	i := slices.IndexFunc(sets, func(set appsv1.ReplicaSet) bool {
		return equality.Semantic.DeepEqual(set.Spec.Template, d.Spec.Template)
	})
	next := "1"
	if len(sets) > 0 {
		next = strconv.Itoa(numberOf(sets[len(sets)-1]) + 1)
	}
	if i < 0 {
		set, err := client.Create(c.t.Context(), &appsv1.ReplicaSet{
			ObjectMeta: metav1.ObjectMeta{
				Name: d.Name + "-" + next, Annotations: map[string]string{revisionKey: next},
				OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(d, appsv1.SchemeGroupVersion.WithKind("Deployment"))},
			},
			Spec: appsv1.ReplicaSetSpec{Template: d.Spec.Template},
		}, metav1.CreateOptions{})
		c.must(err)
		return set
	}
	set := &sets[i]
	if i < len(sets)-1 {
		set.Annotations[revisionKey+"-history"], set.Annotations[revisionKey] = set.Annotations[revisionKey], next
		c.ok(client.Update(c.t.Context(), set, metav1.UpdateOptions{}))
	}
	return set
}

// rollOut starts a pod of the present template if there is none, and removes the others once that is ready.
func (c *cluster) rollOut(d *appsv1.Deployment) {
	set, client := c.makeCurrent(d), c.client.CoreV1().Pods(namespace)
	list, err := client.List(c.t.Context(), metav1.ListOptions{})
	c.must(err)
	var current *corev1.Pod
	var old []string
	for _, pod := range list.Items {
		if metav1.IsControlledBy(&pod, set) {
			current = &pod
		} else if pod.Labels["app"] == d.Name {
			old = append(old, pod.Name)
		}
	}
	if current == nil {
		current = c.startPod(set)
	}
	status := appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: int32(1 + len(old)), UpdatedReplicas: 1}
	status.ReadyReplicas, status.AvailableReplicas = int32(len(old)), int32(len(old))
	if current.Annotations[colorKey] != bad {
		for _, name := range old {
			c.must(client.Delete(c.t.Context(), name, metav1.DeleteOptions{}))
		}
		status.Replicas, status.ReadyReplicas, status.AvailableReplicas = 1, 1, 1
	}
	if !equality.Semantic.DeepEqual(d.Status, status) {
		d.Status = status
		c.ok(c.client.AppsV1().Deployments(namespace).UpdateStatus(c.t.Context(), d, metav1.UpdateOptions{}))
	}
}

// startPod mounts the snapshot that the template's map names, or else the source.
func (c *cluster) startPod(set *appsv1.ReplicaSet) *corev1.Pod {
	template := set.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	c.pods++
	pod.Name, pod.Spec.NodeName = fmt.Sprint(set.Name, "-", c.pods), "node"
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))}
	volume := pod.Spec.Volumes[0].ConfigMap
	volume.Name = cmp.Or(workload.MarksOf(pod.Annotations).Snapshots()[source.Ref{Name: volume.Name}], volume.Name)
	color := c.color(volume.Name)
	if image := pod.Spec.Containers[0].Image; image == brokenImage ||
		(image == nextImage && color == none) || (image != nextImage && color == forNextImage) {
		color = bad
	}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, colorKey, color)

	now := metav1.Now()
	container := corev1.ContainerStatus{Name: "main", Ready: true}
	container.State.Running = &corev1.ContainerStateRunning{StartedAt: now}
	ready := corev1.ConditionTrue
	if color == bad {
		ready, container = corev1.ConditionFalse, corev1.ContainerStatus{Name: "main", RestartCount: 3}
		container.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
		container.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, StartedAt: now}
	}
	pod.Status = corev1.PodStatus{
		Phase: corev1.PodRunning, StartTime: &now, ContainerStatuses: []corev1.ContainerStatus{container},
		Conditions: []corev1.PodCondition{
			{Type: corev1.PodReady, Status: ready, LastTransitionTime: now},
			{Type: corev1.ContainersReady, Status: ready, LastTransitionTime: now},
		},
	}
	c.starts = append(c.starts, pod.Labels["app"]+":"+color)
	pod, err := c.client.CoreV1().Pods(namespace).Create(c.t.Context(), pod, metav1.CreateOptions{})
	c.must(err)
	return pod
}

func (c *cluster) color(configMap string) string {
	m, err := c.client.CoreV1().ConfigMaps(namespace).Get(c.t.Context(), configMap, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return none
	}
	c.must(err)
	return m.Data["color"]
}

// statuses returns what the last pass over each workload found.
func (c *cluster) statuses() string {
	var words []string
	for _, w := range c.graph.Workloads(namespace) {
		words = append(words, w.Name+":"+string(c.executor.LastPass(w).Report.Verdicts[0].Status))
	}
	return strings.Join(words, " ")
}

// A step is something that a user does.
type step func(*cluster)

func after(duration time.Duration) step { return func(c *cluster) { c.run(duration) } }

// write creates or edits a ConfigMap.
func write(name, color string, method settings.Method) step {
	return func(c *cluster) {
		client := c.client.CoreV1().ConfigMaps(namespace)
		m, err := client.Get(c.t.Context(), name, metav1.GetOptions{})
		if !apierrors.IsNotFound(err) {
			c.must(err)
			m.Data["color"] = color
			c.ok(client.Update(c.t.Context(), m, metav1.UpdateOptions{}))
			return
		}
		m = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"color": color}}
		if method != "" {
			metav1.SetMetaDataAnnotation(&m.ObjectMeta, settings.MethodKey, string(method))
		}
		c.ok(client.Create(c.t.Context(), m, metav1.CreateOptions{}))
	}
}

// deploy creates a Deployment through the workload webhook.
func deploy(name, configMap string, edits ...func(*appsv1.Deployment)) step {
	return func(c *cluster) {
		labels := map[string]string{"app": name}
		d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
		d.Spec = appsv1.DeploymentSpec{
			Replicas: new(int32(1)), ProgressDeadlineSeconds: new(int32(600)), Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{
				Containers: []corev1.Container{{Name: "main", VolumeMounts: []corev1.VolumeMount{{Name: "config"}}}},
				Volumes: []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{
					ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}},
				}}},
			}},
		}
		for _, edit := range edits {
			edit(d)
		}
		c.ok(c.client.AppsV1().Deployments(namespace).Create(c.t.Context(), c.admit(nil, d), metav1.CreateOptions{}))
	}
}

// change writes a Deployment's template through the workload webhook.
func change(name string, edit func(*cluster, *appsv1.Deployment)) step {
	return func(c *cluster) {
		d := c.deployment(name)
		edit(c, d)
		c.ok(c.client.AppsV1().Deployments(namespace).Update(c.t.Context(), c.admit(c.workload(name), d), metav1.UpdateOptions{}))
	}
}

func (c *cluster) admit(old *workload.Workload, d *appsv1.Deployment) *appsv1.Deployment {
	w, err := workload.Parse(&workload.Deployment, d, c.graph.Config())
	c.must(err)
	raw, err := c.executor.Admit(c.t.Context(), w, planner.Admission{Old: old})
	c.must(err)
	if raw == nil {
		return d
	}
	patch, err := jsonpatch.DecodePatch(raw)
	c.must(err)
	encoded, err := json.Marshal(d)
	c.must(err)
	encoded, err = patch.Apply(encoded)
	c.must(err)
	var admitted appsv1.Deployment
	c.must(json.Unmarshal(encoded, &admitted))
	return &admitted
}
