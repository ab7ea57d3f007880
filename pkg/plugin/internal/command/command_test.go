package command

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/ktesting"
	"sigs.k8s.io/yaml"

	"github.com/configrev/configrev/pkg/internal/kube/kubetest"
	"github.com/configrev/configrev/pkg/version"
)

// cluster is as Configurator left it: a ConfigMap went from red to blue, and a
// Deployment still runs red.
type cluster struct {
	*kubetest.Server
	t          *testing.T
	kubeconfig string
}

const (
	template = `{metadata: {annotations: {ccm-app: red11, config-sync-controller: configurator}},
  spec: {containers: [{name: main, envFrom: [{configMapRef: {name: app}}]}]}}`
	publishedSettings = "configmaps/configrev-system/configrev-settings"
)

func appConfigMap(color string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap,
  metadata: {namespace: shop, name: app}, data: {color: %s}}`, color)
}

func appRevision(version, color string, sequence int, current bool) string {
	return fmt.Sprintf(`{apiVersion: configurator.gopaddle.io/v1alpha1, kind: CustomConfigMap,
  metadata: {namespace: shop, name: app-%[1]s, labels: {name: app, current: "%[4]t", latest: "%[4]t"},
    annotations: {customConfigMapVersion: %[1]s, configrev.io/sequence: "%[3]d"}},
  spec: {configMapName: app, data: {color: %[2]s}}}`, version, color, sequence, current)
}

func settingsConfigMap(content string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: configrev-system, name: configrev-settings},
  data: {settings.json: %q}}`, content)
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{t: t, Server: kubetest.New(t,
		"{apiVersion: v1, kind: Namespace, metadata: {name: shop}}",
		"{apiVersion: v1, kind: Namespace, metadata: {name: empty}}",
		settingsConfigMap("{}"),
		appRevision("red11", "red", 1, false),
		`{apiVersion: apps/v1, kind: Deployment, spec: {template: `+template+`},
  metadata: {namespace: shop, name: web, annotations: {deployment.kubernetes.io/revision: "1"}}}`,
		`{apiVersion: apps/v1, kind: ReplicaSet, spec: {template: `+template+`},
  metadata: {namespace: shop, name: web-1, annotations: {deployment.kubernetes.io/revision: "1"},
    ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: deployments/shop/web, controller: true}]}}`,
		appConfigMap("blue"), appRevision("blue2", "blue", 2, true),
	)}
	server := httptest.NewServer(c.Server)
	t.Cleanup(server.Close)
	c.configure(fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test, clusters: [{name: test, cluster: {server: %q}}],
  contexts: [{name: test, context: {cluster: test, namespace: shop}}]}`, server.URL))
	return c
}

func (c *cluster) configure(kubeconfig string) {
	c.kubeconfig = filepath.Join(c.t.TempDir(), "kubeconfig")
	if err := os.WriteFile(c.kubeconfig, []byte(kubeconfig), 0o600); err != nil {
		c.t.Fatal(err)
	}
}

// run returns what a command printed, and the error for which the program exits with 1.
func (c *cluster) run(line string) (stdout, stderr string, err error) {
	c.t.Helper()
	streams, _, out, errOut := genericiooptions.NewTestIOStreams()
	cmd, args := New(streams), strings.Fields(line)
	cmd.SetArgs(slices.Insert(args, 1, "--kubeconfig="+c.kubeconfig))
	logger := ktesting.NewLogger(ktesting.NopTL{}, ktesting.NewConfig(ktesting.BufferLogs(true), ktesting.Verbosity(0)))
	err = cmd.ExecuteContext(klog.NewContext(c.t.Context(), logger))
	if log := logger.GetSink().(ktesting.Underlier).GetBuffer().String(); log != "" {
		c.t.Errorf("%s logged %s", line, log)
	}
	return out.String(), errOut.String(), err
}

func (c *cluster) expect(line, text string, fragments ...string) {
	c.t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), fragment) {
			c.t.Errorf("%s does not say %q:\n%s", line, fragment, text)
		}
	}
}

func (c *cluster) prints(line string, fragments ...string) {
	c.t.Helper()
	stdout, stderr, err := c.run(line)
	if err != nil || stderr != "" {
		c.t.Errorf("%s: %v, with %q on standard error", line, err, stderr)
	}
	c.expect(line, stdout, fragments...)
}

func (c *cluster) fails(line, fragment string) {
	c.t.Helper()
	stdout, stderr, err := c.run(line)
	if err == nil || stdout != "" || strings.Contains(stderr, "Usage:") {
		c.t.Errorf("%s: want an error and no other output, got %v and:\n%s%s", line, err, stdout, stderr)
	}
	c.expect(line, stderr, "error: ", fragment)
}

func (c *cluster) writes() []kubetest.Request {
	return slices.DeleteFunc(c.Requests(), func(r kubetest.Request) bool { return r.Verb == "get" || r.Verb == "list" })
}

func TestBadArgumentsFailBeforeAnyRequest(t *testing.T) {
	c := newCluster(t)
	for line, want := range map[string]string{
		"stats":                           `unknown command "stats"`,
		"status --wide":                   "unknown flag: --wide; see kubectl configrev status --help",
		"status -o dot":                   "use one of json, yaml;",
		"graph -o svg":                    "use one of json, yaml, dot, mermaid",
		"status -A cm/app":                "cannot be named across all namespaces",
		"why":                             "name a configmap, secret",
		"history cm/app --since 1h":       "--since is for the timeline",
		"history --since=-1h":             "cannot be negative",
		"protect cm/app":                  "name one namespace",
		"protect deploy/web":              "name one namespace",
		"protect ns/shop -A":              "give only one",
		"protect ns/shop -n empty":        "give only one",
		"unmark -n shop":                  "leave out -n",
		"history cm/app cm/other":         `unexpected argument "cm/other"`,
		"diff ccm/app-red11":              `cannot use "ccm/app-red11"`,
		"diff cm/app a b c":               `unexpected argument "c"`,
		"undo cm/app":                     `cannot use "cm/app"`,
		"undo deploy/web --to-revision x": `invalid argument "x"`,
		"undo deploy/web --dry-run=yes":   "use one of true, client, server, false, none",
		"roll cm/app cm/other":            `cannot use "cm/other"`,
	} {
		c.fails(line, want)
	}
	c.prints("version", version.Get())
	if requests := c.Requests(); len(requests) > 0 {
		t.Errorf("made the requests %+v", requests)
	}
}

func TestReadingCommands(t *testing.T) {
	c := newCluster(t)
	for line, want := range map[string][]string{
		"status":                  {"deployment/web 0/1 configmap/app red11 blue2 Held"},
		"status configmap app":    {"deployment/web 0/1 configmap/app"},
		"status -A -n empty":      {"NAMESPACE", "shop deployment/web"},
		"history cm/app":          {"red11", "blue2"},
		"history deploy/web":      {"replicaset/web-1", "configmap/app@red11"},
		"diff cm/app":             {"forward from red11 to the later blue2", "-red +blue"},
		"diff cm/app blue2 red11": {"back from blue2 to the earlier red11", "-blue +red"},
		"why deploy/web":          {"Runs red11; the current version is blue2"},
		"why ccm/app-red11":       {"replicaset/web-1"},
		"graph":                   {"configmap/app", "ccm/app-red11"},
		"graph -o dot":            {"digraph", "->"},
		"graph -o mermaid":        {"flowchart", "-->"},
	} {
		c.prints(line, want...)
	}
	if stdout, _, err := c.run("status -n empty"); err != nil || strings.Contains(stdout, "web") {
		t.Errorf("status in another namespace: %v\n%s", err, stdout)
	}
	if writes := c.writes(); len(writes) > 0 {
		t.Errorf("wrote %+v", writes)
	}
}

func TestNotesLeaveJSONAndYAMLWhole(t *testing.T) {
	c := newCluster(t)
	c.Delete(publishedSettings)
	c.Refuse("list", "secrets", http.StatusForbidden)
	for line, field := range map[string]string{"status": "items", "roll cm/app --dry-run": "steps"} {
		for _, format := range []string{"json", "YAML"} {
			stdout, stderr, err := c.run(line + " -o " + format)
			var fields map[string]json.RawMessage
			if err != nil || json.Valid([]byte(stdout)) != (format == "json") || yaml.Unmarshal([]byte(stdout), &fields) != nil {
				t.Errorf("%s as %s: %v\n%s", line, format, err, stdout)
			}
			c.expect(line, string(fields[field]), `"deployment/web"`)
			c.expect(line, stderr, "Note: ", "default flags", "may not list secrets")
		}
	}
}

func TestAWrongNameListsTheRightOnes(t *testing.T) {
	c := newCluster(t)
	for line, want := range map[string]string{
		"history cm/ap":                   "there is no configmap/ap in namespace shop; these exist: app",
		"why deploy/api":                  "these exist: web",
		"why sts/db":                      "nor any other of its kind",
		"why job/x":                       "its workloads are deployments, statefulsets, daemonsets",
		"rollback cm/app --to green":      "blue2 (current), red11",
		"undo deploy/web --to-revision 7": "has no revision 7; these exist: 1",
		"rollback cm/app":                 "say which version with --to",
		"undo deploy/web":                 "no earlier revision",
		"status -n nowhere":               "namespace nowhere does not exist",
	} {
		c.fails(line, want)
	}
}

func TestTroubleWithTheClusterIsExplained(t *testing.T) {
	for want, cause := range map[string]func(*cluster){
		"did not accept your credentials":        func(c *cluster) { c.Refuse("get", "configmaps", http.StatusUnauthorized) },
		"cannot read from the API server":        func(c *cluster) { c.Refuse("get", "configmaps", http.StatusInternalServerError) },
		"is configrev installed, with its CRDs?": func(c *cluster) { c.Uninstall("customconfigmaps") },
		"is damaged":                             func(c *cluster) { c.Put(settingsConfigMap("{")) },
		"does not watch namespace shop":          func(c *cluster) { c.Put(settingsConfigMap(`{"namespaces": ["empty"]}`)) },
		"listing pods":                           func(c *cluster) { c.Refuse("list", "pods", http.StatusInternalServerError) },
	} {
		c := newCluster(t)
		cause(c)
		c.fails("status", want)
	}
}

func TestAnEditWithNoRevisionYetIsShownWithoutLogging(t *testing.T) {
	c := newCluster(t)
	c.Put(appConfigMap("green"))
	c.prints("status", "deployment/web 0/1 configmap/app red11")
}

func TestAnErrorCannotSteerTheTerminal(t *testing.T) {
	c := newCluster(t)
	c.Put(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: empty, name: reloader},
  spec: {template: {spec: {containers: [{name: main, image: reloader, args: ["---\e[2J"]}]}}}}`)
	c.fails("migrate", `bad flag syntax: ---\x1b[2J`)
}

func TestDryRuns(t *testing.T) {
	for line, tc := range map[string]struct {
		says    string
		patched []string
	}{
		"roll cm/app deploy/web":     {"deployment/web rolled", []string{"deployments"}},
		"rollback cm/app --to red11": {"configmap/app rolled back", []string{"customconfigmaps", "configmaps"}},
		"retry cm/app":               {"configmap/app retried", []string{"customconfigmaps"}},
		"pause deploy/web":           {"deployment/web paused", []string{"deployments"}},
		"unmark":                     {"web in namespace shop unmarked", []string{"deployments"}},
	} {
		c := newCluster(t)
		c.Put(annotated(appRevision("blue2", "blue", 2, true), quarantine))
		c.putReaders(reader{name: "web", runs: "red11"})
		c.prints(line+" --dry-run", tc.says, "(dry run)")
		c.prints(line+" --dry-run=client", tc.says, "(dry run)")
		if writes := c.writes(); len(writes) > 0 {
			t.Errorf("%s on the client wrote %+v", line, writes)
		}
		c.prints(line+" --dry-run=server", tc.says, "(dry run)")
		if writes := c.writes(); slices.ContainsFunc(writes, func(r kubetest.Request) bool { return !r.DryRun }) {
			t.Errorf("%s on the server wrote %+v", line, writes)
		}
		for _, resource := range tc.patched {
			c.Refuse("patch", resource, http.StatusForbidden)
			stdout, stderr, err := c.run(line + " --dry-run=server")
			if err == nil || !strings.Contains(stderr, "forbidden") || strings.Contains(stdout, "(dry run)") {
				t.Errorf("%s without the right to patch %s: %v\n%s", line, resource, err, stdout)
			}
			c.Refuse("patch", resource, 0)
		}
	}
}

func TestAWriteNeedsTheWholePicture(t *testing.T) {
	c := newCluster(t)
	c.Refuse("list", "pods", http.StatusForbidden)
	for _, line := range []string{"roll cm/app", "roll cm/app deploy/web", "rollback cm/app --to red11", "undo deploy/web"} {
		c.fails(line, "you may not list pods")
	}
	if writes := c.writes(); len(writes) > 0 {
		t.Errorf("wrote %+v", writes)
	}
}

func TestCompletion(t *testing.T) {
	c := newCluster(t)
	for line, want := range map[string]string{
		"history cm/":            "cm/app",
		"why deployment w":       "web",
		"rollback cm/app --to r": "red11",
		"roll cm/app d":          "deployment/web",
		"status --namespace s":   "shop",
	} {
		stdout, _, err := c.run("__complete " + line)
		if offered, _, _ := strings.Cut(stdout, "\n:"); err != nil || offered != want {
			t.Errorf("%s: got %q and %v, want %q", line, offered, err, want)
		}
	}
}
