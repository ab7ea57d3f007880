package integration

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/kubelet"
)

// pluginFile writes manifests, and returns the flag that names them.
func pluginFile(h *harness.H, manifests ...string) string {
	h.T.Helper()
	path := filepath.Join(h.T.TempDir(), "app.yaml")
	h.Must(os.WriteFile(path, []byte(strings.Join(manifests, "\n---\n")), 0o600))
	return " -f " + path
}

// pluginExits requires an exit status, and all the fragments.
func pluginExits(h *harness.H, want int, command string, fragments ...string) {
	h.T.Helper()
	out, err := pluginRun(h, strings.Fields(command)...)
	got := 0
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		got = exit.ExitCode()
	} else {
		h.Must(err)
	}
	if got != want {
		h.T.Fatalf("%s exited with %d, want %d:\n%s", command, got, want, out)
	}
	h.T.Logf("%s:\n%s", command, out)
	pluginExpect(h, command, out, fragments)
}

func TestPluginWait(t *testing.T) {
	t.Parallel()
	h := pluginNew(harness.New(t))
	h.Cluster.Kubelet.SetBackoff(h.Namespace, 200*time.Millisecond)
	app := h.ConfigMap("app").With("color", "red").WithAnnotation("updateMethod", "stagedWhenShared").Apply()
	solo := h.ConfigMap("solo").With("color", "red").Apply()
	// The second by name is the first to roll.
	api := h.Deployment("api").Mounts(app).Create()
	web := h.Deployment("web").Mounts(app).WithAnnotation("configrev.io/stage", "1").
		WithAnnotation("configrev.io/bake", "2s").Create()
	worker := h.Deployment("worker").Mounts(solo).WithReadinessProbe().WithAnnotation("configrev.io/on-failure", "undo").
		WithAnnotation("configrev.io/max-restarts", "1").WithAnnotation("configrev.io/bake", "2s").Create()
	pluginExits(h, 0, "wait deploy api web worker --timeout=1m", "3 workloads are healthy")

	h.HoldingPods(func() {
		app.With("color", "blue").Apply()
		pluginExits(h, 2, "wait cm/app --timeout=3s", "timed out after 3s", "stage 1: deployment/web", "stage 2: deployment/api")
	})
	app.With("color", "green").Apply()
	pluginExits(h, 0, "wait --timeout=1m"+pluginFile(h, app.Manifest()), "2 workloads are healthy")
	for _, w := range []*harness.Workload{api, web} {
		if diff := cmp.Diff([]string{"green"}, w.Running(app, "color")); diff != "" {
			t.Errorf("%s, when wait had ended (-want +got):\n%s", w.Ref(), diff)
		}
	}

	app.WithAnnotation("updateMethod", "ignoreWhenShared").With("color", "grey").Apply()
	pluginExits(h, 1, "wait cm/app --timeout=1m", "error: deployment/web on configmap/app: Shared")

	// Once the undo has restored the source, the workload is healthy on the present content. That fails a wait which
	// began on the bad content, or which has the bad manifest, and no other.
	solo.With("color", kubelet.Crash).Apply()
	pluginExits(h, 1, "wait cm/solo --timeout=1m", "error: deployment/worker on configmap/solo")
	solo.WaitContent("color", "red")
	worker.WaitRunning(solo, "color", "red")
	worker.WaitEvent("Restored")
	h.Idle()
	pluginExits(h, 0, "wait cm/solo --timeout=1m", "1 workload is healthy")
	pluginExits(h, 0, "wait deploy/worker --timeout=1m", "1 workload is healthy")
	pluginExits(h, 1, "wait --timeout=1m"+pluginFile(h, solo.Manifest()), "Undone")
	solo.With("color", "red").Apply()
	pluginExits(h, 0, "wait --timeout=1m"+pluginFile(h, solo.Manifest()))
}

func TestPluginPlanIsWhatHappens(t *testing.T) {
	t.Parallel()
	h := pluginNew(harness.New(t))
	h.ConfigMap("app").With("color", "red", "old", "1").Apply().Edit("theirs", "1")
	h.ConfigMap("flags").With("beta", "off", "old", "1").Apply("--server-side").Edit("theirs", "1")
	app, flags := h.ConfigMap("app"), h.ConfigMap("flags")
	db := h.Secret("db").With("user", "a", "password", "first").Apply()
	key := func(source *harness.Source, name string) func(*corev1.PodTemplateSpec) {
		return func(template *corev1.PodTemplateSpec) {
			ref := corev1.LocalObjectReference{Name: source.Name}
			from := &corev1.EnvVarSource{ConfigMapKeyRef: &corev1.ConfigMapKeySelector{LocalObjectReference: ref, Key: name}}
			template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "VALUE", ValueFrom: from}}
		}
	}
	workloads := []*harness.Workload{
		h.Deployment("a").Mounts(app), h.Deployment("b").WithTemplate(key(app, "theirs")), h.Deployment("c").Mounts(app),
		h.Deployment("d").Mounts(db), h.Deployment("e").Mounts(flags), h.Deployment("f").Mounts(flags),
	}
	for _, w := range workloads {
		w.Apply()
	}
	pluginExits(h, 0, "wait deploy a b c d e f --timeout=1m")
	h.Idle()
	h.Stop()

	clientSide := []string{
		app.With("color", "blue").WithAnnotation("updateMethod", "stagedWhenShared").Manifest(), workloads[1].Manifest(),
		"apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata: {user: YQ==}\nstringData: {password: second}",
	}
	serverSide := flags.With("beta", "on").Manifest()
	type forecast struct {
		Workload string
		Rolls    bool
		Stage    int
	}
	var forecasts []forecast
	pluginWritesNothing(h, func() {
		pluginExits(h, 0, "plan"+pluginFile(h, clientSide...),
			"configmap/app: changed ~ color - old secret/db: changed ~ password SOURCE")
		pluginExits(h, 0, "plan --server-side"+pluginFile(h, serverSide), "changed ~ beta - old SOURCE")
		pluginExits(h, 0, "plan", "secret/db deployment/d at once")
		for _, files := range []string{pluginFile(h, clientSide...), " --server-side" + pluginFile(h, serverSide)} {
			var plan struct{ Forecasts []forecast }
			h.Must(json.Unmarshal([]byte(pluginSays(h, "plan -o json"+files)), &plan))
			forecasts = append(forecasts, plan.Forecasts...)
		}
	})
	want := []forecast{
		{"deployment/a", true, 1}, {"deployment/c", true, 2}, {"deployment/b", false, 0},
		{"deployment/d", true, 0}, {"deployment/e", false, 0}, {"deployment/f", false, 0},
	}
	if diff := cmp.Diff(want, forecasts); diff != "" {
		t.Fatalf("the forecast (-want +got):\n%s", diff)
	}

	h.Start()
	h.OK(h.Kubectl.Apply(serverSide, "--server-side"))
	h.OK(h.Kubectl.Apply(strings.Join(clientSide, "\n---\n")))
	pluginExits(h, 0, "wait --timeout=1m"+pluginFile(h, clientSide...))
	h.Barrier()
	app.WaitContent("color", "blue", "theirs", "1")
	flags.WaitContent("beta", "on", "theirs", "1")
	db.WaitContent("user", "a", "password", "second")
	for _, w := range workloads {
		rolls := slices.ContainsFunc(forecasts, func(f forecast) bool { return f.Workload == w.Ref() && f.Rolls })
		w.ExpectTemplateChanges(map[bool]int{true: 1}[rolls])
	}
}

// The API server decides: a forecast is right if the apply then changes the template exactly when it said so.
func TestPluginPlanSeesWhatAnApplyRemoves(t *testing.T) {
	t.Parallel()
	h := pluginNew(harness.New(t))
	h.Stop()
	// This has each field for which the API server fills in a default.
	const whole = `apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  replicas: 0
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME, tier: front}, annotations: {note: a}}
    spec:
      serviceAccountName: default
      nodeSelector: {disk: ssd, zone: a}
      terminationGracePeriodSeconds: 30
      initContainers: [{name: init, image: init}]
      containers:
      - name: main
        image: web:1
        ports: [{containerPort: 80}]
        resources: {requests: {cpu: 0.5}}
        env: [{name: A, value: a}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
        readinessProbe: {httpGet: {port: 80}}
        livenessProbe: {grpc: {port: 81}}
        lifecycle: {preStop: {httpGet: {port: 80}}}
      volumes:
      - {name: a}
      - {name: b, configMap: {name: app}}
      - {name: c, secret: {secretName: db}}
      - {name: d, hostPath: {path: /tmp}}
      - {name: e, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.name}}]}}
      - {name: f, projected: {sources: [{serviceAccountToken: {path: a}}]}}
      - {name: g, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}`
	for name, first := range map[string][]string{"server": {"--server-side"}, "client": nil} {
		manifest := strings.ReplaceAll(whole, "NAME", name)
		h.OK(h.Kubectl.Apply(manifest, first...))
		template := func() string {
			d, err := h.Client.AppsV1().Deployments(h.Namespace).Get(h.Ctx, name, metav1.GetOptions{})
			h.Must(err)
			return d.Spec.Template.String()
		}
		for _, step := range []struct {
			drop    string
			changes bool
		}{
			{"", false}, {"terminationGracePeriodSeconds: 30", false}, {"{name: A, value: a}, ", true}, {", zone: a", true},
			{", tier: front", true}, {", annotations: {note: a}", true}, {"readinessProbe: {httpGet: {port: 80}}", true},
		} {
			manifest = strings.Replace(manifest, step.drop, "", 1)
			forecast := strings.Contains(pluginSays(h, "plan --server-side"+pluginFile(h, manifest)), "deployment/"+name+": changed")
			before := template()
			h.OK(h.Kubectl.Apply(manifest, "--server-side", "--force-conflicts"))
			if changed := template() != before; forecast != step.changes || changed != step.changes {
				t.Errorf("%s without %q: the forecast of a change was %t, and the fact %t", name, step.drop, forecast, changed)
			}
		}
	}
}
