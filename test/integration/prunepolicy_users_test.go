package integration

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/configrev/configrev/test/clients"
	"github.com/configrev/configrev/test/harness"
)

const prunePolicyUsers = `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: user}
spec:
  tls: [{secretName: key-1}]
  defaultBackend: {service: {name: web, port: {number: 80}}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: user}
imagePullSecrets: [{name: key-2}]
---
apiVersion: v1
kind: Pod
metadata: {name: user}
spec: {imagePullSecrets: [{name: key-3}], containers: [{name: main, image: app}]}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: user}
revision: 1
data: {spec: {template: {spec: {volumes: [{name: key, secret: {secretName: key-7}}]}}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: user}
spec:
  suspend: true
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: app, envFrom: [{secretRef: {name: key-4}}]}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: user}
spec:
  suspend: true
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: main, image: app}], volumes: [{name: v, secret: {secretName: key-5}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: user-by-flag}
spec: {containers: [{name: main, image: app, args: [--token=shop/key-9]}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: user}
data: {settings.yaml: "tokenSecret: key-10"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: user-in-bytes}
binaryData: {settings.ini: IyBm/HIKdG9rZW49a2V5LTExCg==} # Latin-1, and names key-11
`

func TestPrunePolicyKeepsWhatIsNamed(t *testing.T) {
	t.Parallel()
	gadgets := schema.GroupVersionResource{Group: "prunepolicy.example.com", Version: "v1", Resource: "gadgets"}
	h := harness.New(t, harness.NoWebhook(), harness.Values(clients.Values{"workloadKinds": []any{gadgets.GroupResource().String(), "missings.example.com"}}), harness.NotStarted())
	customInstallKind(h, gadgets, "Gadget")
	h.Start()

	// This member makes configrev list what the namespace uses before the users below are there.
	h.Secret("key-0").WithLabel("configrev.io/enabled", "false").Create()
	h.Secret("key-100").Create()
	policy := newPrunePolicy(h, "keys", `prefixes: [key-], keep: 1, gracePeriod: 0s`)
	policy.waitKept("key-0", "Disabled", "")
	h.Barrier()

	// No watch shows them, so only the lists before a delete can.
	h.Proxy.StallWatches("ingresses", "serviceaccounts", "pods", "jobs", "cronjobs", "deployments", "replicasets", "controllerrevisions", "gadgets")
	h.OK(h.Kubectl.Apply(prunePolicyUsers))
	h.Deployment("user").WithAnnotation("configrev.io/also-reads", "secret/key-6").Create()
	customCreate(h, gadgets, "Gadget", h.Deployment("user").Mounts(h.Secret("key-8")))
	keys := prunePolicyFamily(h, harness.Secret, "key-", 12)
	keys[12].WaitGone()
	pruneExpectExist(h, keys[1:12]...)
	for i, user := range []string{"ingress", "serviceaccount", "pod", "job", "cronjob", "deployment", "controllerrevision", "gadget", "pod", "configmap", "configmap"} {
		policy.waitKept(keys[i+1].Name, "InUse", user+"/user")
	}

	// The watches tell when a use ends.
	h.Proxy.ResumeWatches()
	h.Idle()
	h.Must(h.Client.NetworkingV1().Ingresses(h.Namespace).Delete(h.Ctx, "user", metav1.DeleteOptions{}))
	keys[1].WaitGone()
	h.OK(h.Kubectl.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: user}}"))
	keys[2].WaitGone()
	h.Idle()
	h.ConfigMap("user").Edit("settings.yaml", "")
	keys[10].WaitGone()
}

// prunePolicyKustomize applies a release that kustomize builds, and returns the objects that it generated.
func prunePolicyKustomize(h *harness.H, color string) []*harness.Object {
	h.T.Helper()
	web := h.Deployment("web").WithHistoryLimit(1).Mounts(h.ConfigMap("web-config"), h.Secret("web-secret"))
	files := filesys.MakeFsInMemory()
	h.Must(files.WriteFile("/web.yaml", []byte(web.Manifest())))
	h.Must(files.WriteFile("/kustomization.yaml", fmt.Appendf(nil, `
resources: [web.yaml]
configMapGenerator: [{name: web-config, literals: [color=%[1]s]}]
secretGenerator: [{name: web-secret, literals: [token=%[1]s]}]
`, color)))
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, "/")
	h.Must(err)
	manifest, err := built.AsYaml()
	h.Must(err)
	h.OK(h.Kubectl.Apply(string(manifest)))

	name := func(prefix string) string { return string(regexp.MustCompile(prefix + `\w+`).Find(manifest)) }
	config := h.ConfigMap(name("web-config-"))
	web.WaitRunning(config, "color", color)
	return []*harness.Object{config.Object, h.Secret(name("web-secret-")).Object}
}

func TestPrunePolicyKustomizeExample(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	h.OK(h.Kubectl.ApplyPath("../../examples/prunepolicy/kustomize.yaml"))
	policy, web := prunePolicyNamed(h, "kustomize"), h.Deployment("web")
	policy.waitReady(metav1.ConditionTrue, "Applied")

	t.Log("a member that comes back into use during its grace period stays")
	red, green, blue := prunePolicyKustomize(h, "red"), prunePolicyKustomize(h, "green"), prunePolicyKustomize(h, "blue")
	policy.waitKept(red[0].Name, "GracePeriod", "5m")
	policy.waitKept(green[1].Name, "InUse", "replicaset/web-")
	prunePolicyKustomize(h, "red")
	policy.waitKept(red[0].Name, "InUse", "deployment/web")
	policy.Set("1s", "spec", "gracePeriod")
	prunePolicyWaitGone(green...)
	pruneExpectExist(h, slices.Concat(red, blue)...)

	t.Log("an undo finds its config")
	black := prunePolicyKustomize(h, "black")
	prunePolicyWaitGone(blue...)
	web.Undo()
	web.WaitRunning(h.ConfigMap(red[0].Name), "color", "red")
	web.WaitRunning(h.Secret(red[1].Name), "token", "red")

	prunePolicyKustomize(h, "white")
	prunePolicyWaitGone(black...)
	policy.waitCounts(4, 6)
	pruneExpectExist(h, red...)
}
