package ecosystem

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/configrev/configrev/test/clients"
	"github.com/configrev/configrev/test/cluster/process"
	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/kubelet"
)

var (
	rollouts   = schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "rollouts"}
	withArgo   = harness.Values(clients.Values{"argoRollouts": clients.Values{"enabled": true}})
	installCRD sync.Once
)

// The strategies. Each stops for a promotion.
const (
	canary    = `{canary: {steps: [{setWeight: 50}, {pause: {}}]}}`
	blueGreen = `{blueGreen: {activeService: web, autoPromotionEnabled: false, scaleDownDelaySeconds: 1, abortScaleDownDelaySeconds: 1}}`
	apart     = `{canary: {steps: [{setWeight: 50}, {pause: {}}],
    antiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: {weight: 1}}}}`
)

// startArgoRollouts runs the real controller for the test's namespace.
func startArgoRollouts(h *harness.H) {
	h.T.Helper()
	installCRD.Do(func() {
		list := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/argoproj/argo-rollouts")
		list.Dir = "rollouts"
		crds, err := filepath.Glob(filepath.Join(strings.TrimSpace(h.OK(output(list))), "manifests", "crds", "*-crd.yaml"))
		h.Must(err)
		for _, crd := range crds {
			h.OK(h.Kubectl.ApplyPath(crd, "--server-side"))
		}
	})
	h.Eventually(func() error {
		_, err := output(command(h, "kubectl-argo-rollouts", "list", "rollouts"))
		return err
	})
	// configrev may have started before the CRD.
	h.Restart()
	// Port 0 is any free one.
	cmd := command(h, "rollouts-controller", "--namespaced", "--leader-elect=false", "--metricsPort=0", "--healthzPort=0")
	p, err := process.Start(cmd, filepath.Join(h.T.TempDir(), "log"))
	h.Must(err)
	h.T.Cleanup(func() {
		if p.Kill(); h.T.Failed() {
			h.T.Log(p.Tail(20))
		}
	})
}

// rollout is a Rollout of two replicas that reads the ConfigMap app.
type rollout struct {
	*harness.Object
	h *harness.H
	setup
	strategy string
	// borrows means that it has a workloadRef, and stamped is then that Deployment.
	borrows bool
	stamped *harness.Object
	config  *harness.Source
}

func newRollout(h *harness.H, s setup, strategy string, borrows bool) rollout {
	startArgoRollouts(h)
	r := rollout{h.Object(rollouts, "Rollout", "web"), h, s, strategy, borrows, nil, h.ConfigMap("app")}
	if r.stamped = r.Object; borrows {
		r.stamped = h.Deployment("web").Object
	}
	h.OK(h.Kubectl.Apply(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}`))
	return r
}

func (r rollout) apply(color, image string) {
	r.h.T.Helper()
	r.config.With("color", color).Apply()
	spec := fmt.Sprintf(`template: {metadata: {labels: {app: web, configrev.io/delivery: %s}},
    spec: {containers: [{name: main, image: %q, envFrom: [{configMapRef: {name: app}}]}]}}`,
		map[bool]string{true: "snapshot", false: "live"}[r.snapshots], image)
	const object = "---\n{apiVersion: %s, kind: %s, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, %s}}\n"
	var manifest string
	if r.borrows {
		manifest = fmt.Sprintf(object, "apps/v1", "Deployment", "replicas: 0, "+spec)
		spec = "workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}"
	}
	manifest += fmt.Sprintf(object, rollouts.GroupVersion(), "Rollout", "replicas: 2, strategy: "+r.strategy+", "+spec)
	r.h.OK(r.h.Kubectl.Apply("# web\n" + manifest))
}

func (r rollout) argo(args ...string) {
	r.h.T.Helper()
	r.h.Eventually(func() error {
		if out, err := output(command(r.h, "kubectl-argo-rollouts", append(args, "web")...)); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	})
}

// await waits for a phase, and until the pods have read exactly these colors.
func (r rollout) await(phase string, colors ...string) {
	r.h.T.Helper()
	r.h.Eventually(func() error {
		live := r.Get()
		got, _, _ := unstructured.NestedString(live.Object, "status", "phase")
		observed, _, _ := unstructured.NestedString(live.Object, "status", "observedGeneration")
		running := slices.Compact(slices.Sorted(slices.Values((&harness.Workload{Object: r.Object}).Running(r.config, "color"))))
		if got != phase || observed != fmt.Sprint(live.GetGeneration()) || !slices.Equal(running, slices.Sorted(slices.Values(colors))) {
			return fmt.Errorf("it runs %v, want %s and %v: %v", running, phase, colors, live.Object["status"])
		}
		return nil
	})
}

// promote takes a change from the pause to the end.
func (r rollout) promote(from, to string) {
	r.h.T.Helper()
	r.await("Paused", from, to)
	r.h.Barrier()
	r.argo("promote", "--full")
	r.await("Healthy", to)
}

// template goes by Argo's hash, since Argo adds empty fields to the template, which an apply removes again.
func (r rollout) template() string {
	stamps, _, _ := unstructured.NestedStringMap(r.stamped.Get().Object, "spec", "template", "metadata", "annotations")
	hash, _, _ := unstructured.NestedString(r.Get().Object, "status", "currentPodHash")
	return fmt.Sprint(hash, stamps)
}

// reapply requires that applying the same manifests again changes nothing.
func (r rollout) reapply(color, image string) {
	r.h.T.Helper()
	r.h.Barrier()
	before := r.template()
	r.apply(color, image)
	if r.h.Barrier(); r.template() != before {
		r.h.T.Fatalf("the template went from\n%s to\n%s", before, r.template())
	}
}

func rolloutStory(t *testing.T, strategy string, borrows bool) {
	forEachSetup(t, func(h *harness.H, s setup) {
		r := newRollout(h, s, strategy, borrows)
		r.apply("red", "app:1")
		r.await("Healthy", "red")
		r.reapply("red", "app:1")

		r.apply("blue", "app:1")
		r.promote("red", "blue")
		r.apply("green", "app:2")
		r.promote("blue", "green")
		r.reapply("green", "app:2")

		r.apply("grey", "app:2")
		r.await("Paused", "green", "grey")
		r.argo("abort")
		r.stamped.WaitEvent("RollFailed")
		if s.snapshots {
			r.await("Degraded", "green")
		}
		r.argo("undo")
		r.stamped.WaitEvent("Undone")
		if !s.snapshots {
			// A stable pod that the abort started has read the source, so the pods are rolled once more.
			r.config.WaitContent("color", "green")
			h.Barrier()
			r.argo("promote", "--full")
		}
		r.await("Healthy", "green")
		if s.snapshots {
			r.config.WaitContent("color", "grey")
		}
	}, withArgo)
}

func TestRolloutsCanary(t *testing.T) { rolloutStory(t, canary, false) }

func TestRolloutsBlueGreen(t *testing.T) { rolloutStory(t, blueGreen, false) }

func TestRolloutsWorkloadRef(t *testing.T) { rolloutStory(t, canary, true) }

func TestRolloutsAntiAffinityIsUndoneOnFailure(t *testing.T) {
	forEachSetup(t, func(h *harness.H, s setup) {
		r := newRollout(h, s, apart, false)
		r.apply("red", "app:1")
		r.await("Healthy", "red")
		r.Annotate("configrev.io/on-failure", "undo")
		r.Annotate("configrev.io/bake", "0s")
		h.Barrier()
		r.apply("blue", "app:1")
		r.promote("red", "blue")
		h.Barrier()

		// The crashing pod has no probe, so it is ready for a moment. With no bake, that could pass its trial.
		r.Annotate("configrev.io/bake", "1m")
		r.apply(kubelet.Crash, "app:1")
		r.WaitEvent("Rolled", "Rolled back")
		if !s.snapshots {
			r.config.WaitContent("color", "blue")
			h.Barrier()
			r.argo("promote", "--full")
		}
		r.await("Healthy", "blue")
	}, withArgo)
}
