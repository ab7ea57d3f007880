package command

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// file writes manifests, and returns the flag that names them.
func (c *cluster) file(manifests ...string) string {
	path := filepath.Join(c.t.TempDir(), "app.yaml")
	// A file that starts with a brace would be read as JSON.
	if err := os.WriteFile(path, []byte("---\n"+strings.Join(manifests, "\n---\n")), 0o600); err != nil {
		c.t.Fatal(err)
	}
	return " -f " + path
}

func deployment(name, image string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {template:
  {spec: {containers: [{name: main, image: %q, envFrom: [{configMapRef: {name: app}}]}]}}}}`, name, image)
}

const reportCronJob = `{apiVersion: batch/v1, kind: CronJob, metadata: {namespace: shop, name: report}, spec: {jobTemplate:
  {spec: {template: {spec: {containers: [{name: main, envFrom: [{configMapRef: {name: app}}]}]}}}}}}`

func TestPlanOfManifests(t *testing.T) {
	const never = `{apiVersion: v1, kind: ConfigMap, metadata: {name: app, annotations: {updateMethod: never}},
  data: {color: green}}`
	c := newCluster(t)
	for want, manifests := range map[string][]string{
		"changed ~ color SOURCE READER ROLLS STAGE WHY configmap/app deployment/web at once": {appConfigMap("green")},

		"unchanged configrev would roll no workload": {appConfigMap("blue"), deployment("web", "")},
		"web no - it runs that version already":      {appConfigMap("red")},
		"web no - its updateMethod is never":         {never},
		"web no - it is shared by several workloads": {appConfigMap("green"), deployment("api", "v1")},
		"web at once - the manifests change its pod": {never, deployment("web", "v2")},
	} {
		c.prints("plan"+c.file(manifests...), want)
	}
	if writes := c.writes(); len(writes) > 0 {
		t.Errorf("wrote %+v", writes)
	}
}

func TestPlanTakesTheNamespaceFromTheManifests(t *testing.T) {
	c := newCluster(t)
	const paused = `{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {configrev.io/paused: "true"}}}`
	c.prints("plan"+c.file(appConfigMap("green"), fmt.Sprintf(paused, "shop")), "deployment/web no - its namespace is paused")
	c.prints("plan"+c.file(appConfigMap("green"), fmt.Sprintf(paused, "other")), "deployment/web at once")
}

func TestPlanOfACustomKindThatDropsAField(t *testing.T) {
	c := newCluster(t)
	c.Install("argoproj.io/v1alpha1", "Rollout")
	const rollout = `{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {namespace: shop, name: api, %s},
  spec: {template: {spec: {%s containers: [{name: main}]}}}}`
	const fields = `managedFields: [{manager: helm, operation: Apply, fieldsV1: {"f:spec": {"f:template": {"f:spec": {"f:hostname": {}}}}}}]`
	c.Put(settingsConfigMap(`{"workloadKinds": ["rollouts.argoproj.io"]}`), fmt.Sprintf(rollout, fields, "hostname: a,"))
	file := c.file(fmt.Sprintf(rollout, "", ""))
	c.prints("plan --server-side --field-manager=helm"+file, "rollout/api: changed")
	if stdout, _, err := c.run("plan --server-side" + file); err != nil || strings.Contains(stdout, "changed") {
		t.Errorf("for a field of another manager: %v\n%s", err, stdout)
	}
}

func TestWaitMissesNoEmptyKey(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.putReaders(reader{name: "web"})
	_, stderr, _ := c.run("wait" + c.file(appConfigMap(`blue, debug: ""`)))
	c.expect("wait", stderr, "does not hold what the manifest says (keys: debug)")
}

func TestPlanOfAKustomization(t *testing.T) {
	c, dir := newCluster(t), t.TempDir()
	kustomization := "configMapGenerator: [{name: app, literals: [color=green], options: {disableNameSuffixHash: true}}]"
	if err := os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(kustomization), 0o600); err != nil {
		t.Fatal(err)
	}
	c.prints("plan -k "+dir, "~ color", "deployment/web at once")

	if err := os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte("secretGenerator: [{name: db, literals: [hunter2]}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, stderr, err := c.run("plan -k " + dir); err == nil || strings.Contains(stderr, "hunter2") {
		t.Errorf("a broken literal gave %v and %q", err, stderr)
	}
}

func TestPlanShowsNoValueOfASecret(t *testing.T) {
	c := newCluster(t)
	c.Put(`{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: db}, data: {user: YQ==, db.json: e30=}}`)
	for want, rest := range map[string]string{
		"db.json, line 1: not valid JSON": `kind: Secret, stringData: {user: a, db.json: "{hunter2"}`,
		"'Kind' is missing":               `stringData: {password: hunter2}`,
		"put it in quotes":                `kind: Secret, stringData: {password: *hunter2}`,
		"may quote a Secret":              `kind: Secret, stringData: {password: !!int hunter2}`,
		"cannot be read":                  `kind: Secret, stringData: {password: {{hunter2}}}`,
		"yaml: line":                      `kind: Secret, stringData: {password: "hunter2}`,
		"must be spelled v1 Secret":       `kind: SECRET, stringData: {password: hunter2}`,
		"illegal base64":                  `kind: Secret, data: {password: hunter2}`,
		"cannot unmarshal":                `kind: Secret, stringData: {password: [hunter2]}`,
	} {
		line := "plan -o yaml" + c.file("{apiVersion: v1, metadata: {name: db}, "+rest+"}")
		stdout, stderr, _ := c.run(line)
		c.expect(line, stdout+stderr, want)
		if all := stdout + stderr; strings.Contains(all, "hunter2") || strings.Contains(all, "key: user") {
			t.Errorf("%s shows a value, or a key that stays:\n%s", rest, all)
		}
	}
}

func TestPlanFailsForWhatWouldNotGoOut(t *testing.T) {
	const manifest = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: app, labels: {%s}},
  immutable: %t, data: {app.json: %q}}`
	for want, tc := range map[string]struct {
		labels    string
		immutable bool
	}{
		"be kept from deployment/web":           {labels: "configrev.io/validate: hold"},
		"would be refused: it fails validation": {labels: "configrev.io/validate: deny"},
		"would be refused: it is immutable":     {immutable: true},
	} {
		c := newCluster(t)
		c.Put(fmt.Sprintf(manifest, tc.labels, tc.immutable, "{}"),
			strings.Replace(appRevision("red11", "red", 1, false), "color: red", `app.json: "[]"`, 1))
		stdout, stderr, err := c.run("plan" + c.file(fmt.Sprintf(manifest, tc.labels, tc.immutable, "{,}")))
		if err == nil {
			t.Errorf("%+v: no error", tc)
		}
		c.expect("plan", stdout+stderr, "Validation fails for app.json, line 1", want)
	}
}

func TestPlanBeforeTheInstall(t *testing.T) {
	c := newCluster(t)
	c.Delete(publishedSettings)
	c.Uninstall("customconfigmaps")
	c.Uninstall("customsecrets")
	c.Put(reportCronJob)
	for _, line := range []string{"plan", "plan cm/app", "plan -A", "plan" + c.file(appConfigMap("green"))} {
		stdout, stderr, err := c.run(line)
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
		c.expect(line, stdout+stderr, "deployment/web at once", "cronjob/report no", "configrev is not installed")
	}
}

func TestWaitThatCannotSucceed(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	for line, want := range map[string]string{
		"wait":                      "name a source or a workload",
		"wait cm/app -f app.yaml":   "not both",
		"wait cm/ap":                "these exist: app",
		"wait -f no-such.yaml":      "does not exist",
		"wait cm/app --timeout=-1s": "cannot be negative",
		"wait cm/app":               "deployment/web on configmap/app: Held",
		"wait deploy/web":           "deployment/web on configmap/app: Held",
		"wait -n empty" + c.file(appConfigMap("blue")): "it is in namespace shop",
	} {
		_, stderr, err := c.run(line)
		if err == nil || errors.Is(err, ErrTimeout) {
			t.Errorf("%s: got %v", line, err)
		}
		c.expect(line, stderr, want)
	}
	c.Refuse("list", "pods", http.StatusForbidden)
	c.fails("wait cm/app", "you may not list pods")
}

func TestWaitSaysNothingOfContentThatIsNotRecorded(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.Put(appConfigMap("green"))
	stdout, _, err := c.run("wait cm/app --timeout=2s")
	if !errors.Is(err, ErrTimeout) {
		t.Errorf("got %v", err)
	}
	c.expect("wait", stdout, "has not recorded the present content yet")

}

func TestWhatPeopleTypeFirst(t *testing.T) {
	c := newCluster(t)
	c.Put(reportCronJob)
	c.prints("why cm/app", "configmap/app has been at blue2", "Changed: color", "deployment/web: Held", "cronjob/report")
	c.prints("status cm/app", "cronjob/report - configmap/app - blue2 Unmanaged")
	c.prints("graph cm/app", "cronjob/report reader")
	c.prints("rollback cm/app --to previous --dry-run", "from blue2 to red11")
	c.fails("diff deploy/web", "no two rollouts")

	blue := strings.Replace(template, "red11", "blue2", 1)
	c.Put(`{apiVersion: apps/v1, kind: Deployment, spec: {template: `+blue+`}, metadata: {namespace: shop, name: web}}`,
		`{apiVersion: apps/v1, kind: ReplicaSet, spec: {template: `+blue+`},
  metadata: {namespace: shop, name: web-2, annotations: {deployment.kubernetes.io/revision: "2"},
    ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: deployments/shop/web, controller: true}]}}`)
	c.prints("diff deploy/web", "-red +blue")
	c.prints("diff deploy/web 2 1", "-blue +red")
	c.fails("diff deploy/web 7", "these exist: 1, 2")

	c.Put(appConfigMap("green"))
	c.prints("rollback cm/app --to previous --dry-run", "to blue2")
}
