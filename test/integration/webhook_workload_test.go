package integration

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/proxy"
)

// webhookCalls counts the reviews that the workload webhook of h.Controller has answered.
func webhookCalls(h *harness.H) (float64, error) {
	return h.Controller.Metric(h.Ctx, "configrev_webhook_duration_seconds_count", `webhook="workloads"`)
}

// webhookProbe makes a dry run of creating a Deployment, which the API server sends to the webhook.
func webhookProbe(h *harness.H) error {
	var probe *appsv1.Deployment
	h.Deployment("probe").WithChange(func(o runtime.Object) { probe = o.(*appsv1.Deployment) }).Manifest()
	_, err := h.Client.AppsV1().Deployments(h.Namespace).Create(h.Ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}

// awaitWorkloadWebhook waits until the API server has taken up the webhook's CA bundle.
func awaitWorkloadWebhook(h *harness.H) {
	h.T.Helper()
	h.Eventually(func() error {
		h.Must(webhookProbe(h))
		_, err := webhookCalls(h)
		return err
	})
}

// This test is not parallel: the webhook has two seconds for each of these
// writes, which a machine that is busy with other tests may not give it.
func TestWebhookStampsTemplates(t *testing.T) {
	// With the default delay, a roll that is due waits long enough for the rest of a release to arrive.
	h := harness.New(t)
	expectEntries := func(a *undoApp, n int) {
		a.T.Helper()
		a.web.WaitObserved()
		a.settle()
		a.web.ExpectTemplateChanges(n - 1)
		a.web.WaitHistory(n)
	}
	release := func(a *undoApp) {
		apply := func(value, image string) {
			a.T.Helper()
			a.OK(a.Kubectl.Apply(a.config.With(undoKey, value).Manifest() + "---\n" + a.web.WithImage(image).Manifest()))
			a.follows(value)
		}
		apply("A", "app:1")
		expectEntries(a, 1)
		apply("B", "app:2")
		expectEntries(a, 2)
	}
	playUndoScenes(h, []undoScene{
		{name: "kubectl apply", kinds: undoAllKinds, play: release},
		{name: "kubectl apply of a Secret", source: harness.Secret, play: release},
		{name: "helm upgrade and rollback", kinds: undoAllKinds, play: func(a *undoApp) {
			a.web.WithSnapshots()
			a.Must(a.Helm.Install(a.Ctx, a.web.Name, undoChart(a, "A", "app:1"), nil))
			a.follows("A")
			expectEntries(a, 1)
			a.Must(a.Helm.Upgrade(a.Ctx, a.web.Name, undoChart(a, "B", "app:2"), nil))
			a.follows("B")
			expectEntries(a, 2)
			a.Must(a.Helm.Rollback(a.web.Name, 0))
			a.follows("A")
			a.expectUntouched("A")
			a.web.ExpectTemplateChanges(2)
		}},
		{name: "helm upgrade and an undo", kinds: undoAllKinds, play: undoHelmRelease},
		{name: "replace", kinds: undoAllKinds, play: func(a *undoApp) {
			a.web.WithSnapshots()
			a.createStamped()
			a.OK(a.Kubectl.Replace(a.web.Manifest()))
			expectEntries(a, 1)
			a.roll("B")
			a.OK(a.Kubectl.Replace(a.web.Manifest()))
			expectEntries(a, 2)
		}},
		{name: "an overwrite by an unknown tool", play: func(*undoApp) {}, whileDown: func(a *undoApp) {
			a.config.Create()
			a.web.Create()
		}, afterwards: func(a *undoApp) {
			a.web.WaitAdopted()
			a.roll("B")
			// Without its stamps, the template is that of the adopted entry.
			a.web.EditTemplate(func(t *corev1.PodTemplateSpec) { t.Annotations = nil })
			expectEntries(a, 2)
			a.web.EditTemplate(func(t *corev1.PodTemplateSpec) { t.Annotations, t.Spec.Containers[0].Image = nil, "app:2" })
			expectEntries(a, 3)
			a.expectStamp(a.web, "B")
		}},
		{name: "replace after an undo", play: func(a *undoApp) {
			snapshotApp(a)
			a.roll("B")
			a.web.Undo()
			a.runs("A")
			a.settle()
			// The manifest's template is the one that runs, so nobody has asked for a change.
			a.OK(a.Kubectl.Replace(a.web.Manifest()))
			a.expectUntouched("B")
			a.web.ExpectTemplateChanges(2)
		}},
		{name: "writes that leave the template alone", play: func(a *undoApp) {
			a.web.Mounts(a.ConfigMap(a.web.Name + "-more").Create())
		}, whileDown: func(a *undoApp) {
			a.config.Create()
			a.web.Apply()
		}, afterwards: func(a *undoApp) {
			a.web.WaitAdopted()
			a.web.WithReplicas(2).WithLabel("team", "a").Apply()
			a.OK(a.Kubectl.Replace(a.web.Manifest()))
			expectEntries(a, 1)

			a.web.SetImage("app:2")
			if stamps := a.web.Stamps(); len(stamps) != 2 {
				a.T.Errorf("a new template has the stamps %v, want both sources'", stamps)
			}
			expectEntries(a, 2)
		}},
		{name: "what is not managed", play: func(a *undoApp) {
			a.config.Create()
			owner := a.config.AsOwner()
			owner.Controller = new(true)
			for _, w := range []*harness.Workload{
				a.web.WithLabel("configrev.io/enabled", "false"),
				a.another(harness.Deployment, "owned").WithOwner(owner),
				a.another(harness.Deployment, "ignores").WithAnnotation("configrev.io/ignore", a.config.Ref()),
				a.Deployment(a.web.Name + "-missing").Mounts(a.ConfigMap("missing")),
			} {
				if stamps := w.WithReplicas(0).Create().Stamps(); len(stamps) > 0 {
					a.T.Errorf("%s got the stamps %v", w.Ref(), stamps)
				}
			}
		}},
		{name: "the template reads a new key", play: func(a *undoApp) {
			a.web = a.Deployment(a.web.Name).Reads(a.config, harness.Reference{Form: harness.KeyRef, Keys: []string{undoKey}})
			snapshotApp(a)
			a.config.Edit("new", "x")
			a.settle()
			// The snapshot of A lacks the key, so the new pods need a newer one.
			a.web.EditTemplate(func(t *corev1.PodTemplateSpec) {
				harness.Reference{Form: harness.KeyRef, Keys: []string{"new"}}.AddTo(&t.Spec, a.config)
			})
			a.web.WaitRunning(a.config, "new", "x")
		}},
		{name: "turned on and off", play: func(a *undoApp) {
			a.createStamped()
			for _, delivery := range []string{"snapshot", "live"} {
				a.web.Set(delivery, "spec", "template", "metadata", "labels", "configrev.io/delivery")
				a.settle()
				a.web.WaitRolledOut()
				snapshotExpectMounted(a.H, a.web, a.config, delivery == "snapshot")
			}
			a.web.ExpectTemplateChanges(2)
		}},
		{name: "undo from snapshots to live", play: func(a *undoApp) {
			a.createStamped()
			a.web.Set("snapshot", "spec", "template", "metadata", "labels", "configrev.io/delivery")
			a.web.WaitRolledOut()
			a.roll("B")
			a.undo(1, "A")
		}},
		{name: "a release during a halt", play: func(a *undoApp) {
			readers := stagedReaders(a, 2)
			readers[1].WithSnapshots()
			stagedFleet(a, readers...)
			stagedSetDeadline(a.web, stagedDeadline)
			snapshotBreak(a)
			a.config.WaitEvent("RollHalted", a.web.Ref())

			readers[1].SetImage("app:2")
			readers[1].WaitRunning(a.config, undoKey, "A")
			a.settle()
			a.expectStamp(readers[1], "A")
			readers[1].ExpectTemplateChanges(1)
		}},
		{name: "a copy of another workload", play: func(a *undoApp) {
			a.config.Create()
			a.web.WithSnapshots().WithPodAnnotation(a.config.StampKey(), "elsewhere").
				WithPodAnnotation("configrev.io/snapshots", a.config.Ref()+"=elsewhere").Create()
			a.follows("A")
			expectEntries(a, 1)
		}},
	})
}

func TestWebhookOutlastsOneFailedRequest(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	awaitWorkloadWebhook(h)
	for _, verb := range []string{"get", "create"} {
		secret := h.Secret(verb).With(undoKey, "A").Create()
		h.Barrier()
		var failed atomic.Bool
		h.Proxy.SetHook(func(_ context.Context, r proxy.Request) proxy.Fault {
			if r.Resource == "secrets" && r.Verb == verb && failed.CompareAndSwap(false, true) {
				return proxy.Fault{Status: http.StatusInternalServerError}
			}
			return proxy.Fault{}
		})
		web := h.Deployment(verb).Mounts(secret).WithSnapshots().Create()
		if stamps := web.Stamps(); len(stamps) != 1 || !failed.Load() {
			t.Errorf("got the stamps %v, and a %s failed: %t", stamps, verb, failed.Load())
		}
		web.ExpectTemplateChanges(0)
	}
}

func TestWebhookHasNoEffectOnDryRunsAndNeverBlocks(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	awaitWorkloadWebhook(h)

	// No workload reads the Secret, so stamping it would take a new revision and a snapshot.
	secret := h.Secret("secret").With(undoKey, "A").Create()
	web := h.Deployment("web").Mounts(secret).WithSnapshots()
	h.Barrier()
	h.Proxy.Reset()
	web.Apply("--dry-run=server")
	h.ExpectNoWrites()

	// The webhook's own requests hang, and it must still answer before the API server gives up.
	h.Proxy.SetHook(func(ctx context.Context, r proxy.Request) proxy.Fault {
		if r.Resource == "secrets" && r.Name == secret.Name {
			<-ctx.Done()
		}
		return proxy.Fault{}
	})
	web.Create()
	if stamps := web.Stamps(); len(stamps) > 0 {
		t.Errorf("got the stamps %v, though the Secret could not be read", stamps)
	}
	h.Eventually(func() error {
		_, err := h.Controller.Metric(h.Ctx, "configrev_webhook_duration_seconds_count", `outcome="timeout"`)
		return err
	})
}
