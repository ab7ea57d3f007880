package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"
)

func TestWhyLeadsWithTheEvidence(t *testing.T) {
	c := newTakenBack(t)
	const want = `deployment/web: 8m ago, its roll to configmap/app@blue2 failed, since it crashed.
  Evidence: pod web-x, container main, exit code 3, reason Error, restarts 2.
  | bad color\x1b[2J
  | line two
  It was taken back to configmap/app@red11, and was healthy there.
`
	for _, line := range []string{"why deploy/web", "why deploy/api", "why cm/app"} {
		stdout, _, err := c.run(line)
		if got := regexp.MustCompile(`8m\d+s`).ReplaceAllString(stdout, "8m"); err != nil || !strings.HasPrefix(got, want) {
			t.Errorf("%s: %v\n%s", line, err, stdout)
		}
	}
	c.prints("why deploy/web -o json", `"exitCode": 3`, `"outcome": "TakenBack"`)
}

func TestWhySaysWhyNothingWasTakenBack(t *testing.T) {
	for want, tc := range map[string]struct{ trial, annotations, source string }{
		"the content came with a release":                {trial: "cause: Release, phase: Failed"},
		"the workload is new":                            {trial: "cause: Creation, phase: Failed"},
		"the workload was failing before":                {trial: "cause: Change, phase: Failed, blameless: true"},
		"there is no need, since no serving pod":         {trial: "cause: Change, outcome: Refused"},
		"its configrev.io/on-failure is not undo":        {trial: "cause: Change, phase: Failed", annotations: "configrev.io/on-failure: none"},
		`configmap/app has configrev.io/rewind: "false"`: {trial: "cause: Change, phase: Failed", source: `configrev.io/rewind: "false"`},
	} {
		c := newCluster(t)
		c.protect()
		c.Put(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: app, annotations: {` + tc.source + `}}, data: {color: blue}}`)
		c.putReaders(reader{name: "web", annotations: tc.annotations})
		c.putConfigStatus("web", fmt.Sprintf(`trials: [{%s, startedAt: %s, contents: [{source: configmap/app, version: blue2}],
  failure: {at: %[2]s, summary: failed}}]`, tc.trial, ago(time.Minute)))
		c.prints("why deploy/web", "Not taken back: "+want)
	}
}

func TestHistoryIsOneTimeline(t *testing.T) {
	c := newTakenBack(t)
	stdout, _, err := c.run("history -A --since 1h")
	got := strings.Join(strings.Fields(regexp.MustCompile(`\S+Z`).ReplaceAllString(stdout, "|")), " ")
	want := "TIME NAMESPACE OBJECT WHAT DETAIL" +
		" | shop configmap/app Changed to blue2 (keys: color) by alice" +
		" | shop deployment/web Rolled to configmap/app@blue2" +
		" | shop deployment/web Failed its roll to configmap/app@blue2 failed, since it crashed" +
		" | shop configmap/app Quarantined blue2, since deployment/web failed on it" +
		" | shop deployment/web Undone sent back to configmap/app@red11"
	if err != nil || got != want {
		t.Errorf("%v\n got %s\nwant %s", err, got, want)
	}
	c.prints("history", "Changed to red11")
	c.prints("history ns/empty --since 1h", "No change of config and no roll is on record in namespace empty")
	c.prints("history -o yaml", "what: Quarantined", "user: alice")
}

func TestStatusOfProblems(t *testing.T) {
	c := newTakenBack(t)
	c.prints("status --problems", "deployment/web 1/1 configmap/app red11 blue2 Held", "deployment/api 1/1 configmap/app red11 blue2 Halted")
	c = newCluster(t)
	c.putReaders(reader{name: "web"})
	c.prints("status --problems", "No workload in namespace shop has a problem")
}

// onWrite calls a function with all that has been written so far.
type onWrite struct {
	strings.Builder
	call func(written string)
}

func (w *onWrite) Write(p []byte) (int, error) {
	defer func() { w.call(w.String()) }()
	return w.Builder.Write(p)
}

func TestWatchShowsTheRowsThatChange(t *testing.T) {
	c := newCluster(t)
	c.putReaders(reader{name: "api", source: "other"}, reader{name: "web"})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	out := &onWrite{call: func(written string) {
		switch strings.Count(written, "\n") {
		case 3:
			c.putReaders(reader{name: "web", replicas: new(2)})
		case 4:
			cancel()
		}
	}}
	cmd := New(genericiooptions.IOStreams{Out: out, ErrOut: io.Discard})
	cmd.SetArgs([]string{"status", "--watch", "--kubeconfig=" + c.kubeconfig})
	if err := cmd.ExecuteContext(ctx); err != nil || strings.Count(out.String(), "deployment/api") != 1 {
		t.Errorf("%v\n%s", err, out)
	}
	c.expect("status --watch", out.String(), "deployment/web 1/1", "deployment/web 2/2")
}

func TestAWarningForManyWorkloadsIsPrintedOnce(t *testing.T) {
	c := newCluster(t)
	const auto = `reloader.stakater.com/auto: "true"`
	c.putReaders(reader{name: "api", annotations: auto}, reader{name: "web", annotations: auto})
	c.prints("status", "Warning: deployment/api, deployment/web: it has Reloader's annotation", "No Reloader is installed")

	c.Put(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: empty, name: reloader},
  spec: {template: {spec: {containers: [{name: main, image: "stakater/reloader:v1"}]}}}}`)
	c.prints("status", "Warning: deployment/api, deployment/web: Reloader also rolls it")

	c.protect()
	c.Put(settingsConfigMap("{}"))
	c.prints("status", "Warning: deployment/api, deployment/web: its pods mount SOURCE itself", "roll SOURCE WORKLOAD -n NAMESPACE")
}

func TestASettingThatDoesNothingIsNamed(t *testing.T) {
	c := newCluster(t)
	web := reader{name: "web", annotations: `configrev.io/pause: "true"`, podLabels: `configrev.io/enabled: "false"`}
	want := []string{"the nearest is configrev.io/paused", "configrev.io/enabled does nothing as a label of a pod template"}
	c.prints("plan"+c.file(web.manifests()[0]), want...)
	c.putReaders(web)
	c.prints("status", want...)
}

func TestTheLeadersWordCountsWhileItIsCurrent(t *testing.T) {
	for stored, want := range map[string]string{
		"sources: [{source: configmap/app, runs: blue2, present: blue2, state: Baking, why: no answer}]":                        "Baking no answer",
		"sources: [{source: configmap/app, runs: blue2, present: blue2, state: Baking}], workloadGeneration: 7":                 "InStep",
		"sources: [{source: configmap/app, runs: blue2, present: red11, state: Queued}]":                                        "InStep",
		"sources: [{source: configmap/app, runs: blue2, present: blue2, state: Quarantined, why: a retry has just ended that}]": "InStep",
	} {
		c := newCluster(t)
		c.putReaders(reader{name: "web"})
		c.putConfigStatus("web", stored)
		c.prints("status", "blue2 blue2 "+want)
	}
}

func TestWaitGoesByTheConfigStatus(t *testing.T) {
	t.Parallel()
	// Left to itself, the plugin would find web in step in the first two, and behind for good in the third.
	for stored, want := range map[string]string{
		"runs: blue2, state: Failed, why: it crashed":  "error: deployment/web on configmap/app: Failed: it crashed",
		"runs: blue2, state: Failing, why: it crashes": "timed out after 3s: deployment/web on configmap/app: Failing: it crashes",
		"runs: red11, state: Queued, why: no place":    "timed out after 3s: deployment/web on configmap/app: Queued: no place",
	} {
		t.Run(stored, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			if strings.Contains(stored, "blue2") {
				c.putReaders(reader{name: "web"})
			}
			c.putConfigStatus("web", "sources: [{source: configmap/app, present: blue2, "+stored+"}]")
			_, stderr, _ := c.run("wait deploy/web --timeout=3s")
			c.expect("wait", stderr, want)
		})
	}
}

func TestWaitFailsForOldPodsThatOnlyAPersonReplaces(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	manifests := reader{name: "web", spec: "paused: true"}.manifests()
	c.Put(strings.Replace(manifests[0], "updatedReplicas: 1", "updatedReplicas: 0", 1), manifests[1])
	_, stderr, _ := c.run("wait deploy/web --timeout=1m")
	c.expect("wait", stderr, "Unavailable: it is paused, so its pods change only when you let them")
}

func TestWaitFailsWhereNoPodRunsThePresentContent(t *testing.T) {
	t.Parallel()
	expectFailure := func(c *cluster, line, want string) {
		t.Helper()
		stdout, stderr, err := c.run(line + " --timeout=1m")
		if err == nil || errors.Is(err, ErrTimeout) || strings.Contains(stdout, "healthy") || strings.Contains(stderr, "bad color") {
			t.Errorf("%s: got %v and:\n%s%s", line, err, stdout, stderr)
		}
		c.expect(line, stderr, want)
	}
	c := newTakenBack(t)
	expectFailure(c, "wait deploy/web", "The roll to configmap/app@blue2 failed, since it crashed")
	expectFailure(c, "wait deploy/api", "blue2 is quarantined")

	for want, web := range map[string]reader{
		"Untested: it has no replicas":     {name: "web", replicas: new(0)},
		"Untested: the workload is paused": {name: "web", spec: "paused: true"},
	} {
		c := newCluster(t)
		c.protect()
		c.putReaders(web)
		c.putConfigStatus("web", "sources: [{source: configmap/app, state: Untested, proven: red11}]")
		expectFailure(c, "wait deploy/web", want)
	}
}

func TestForecastsOfQuarantinedContent(t *testing.T) {
	c := newCluster(t)
	c.protect()
	c.Put(annotated(appRevision("red11", "red", 1, false), quarantine))
	c.putReaders(reader{name: "web"}, reader{name: "worker"})
	c.prints("plan"+c.file(appConfigMap("red")), "deployment/web no - version red11 is quarantined", "deployment/worker no - version red11 is quarantined")
	c.prints("rollback cm/app --to red11 --dry-run", "deployment/web will roll deployment/worker will roll: the staged roll waits for deployment/web")
}

func TestResumeAndPlanAgreeOnAPausedWorkload(t *testing.T) {
	c := newCluster(t)
	c.Put(`{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {configrev.io/paused: "true"}}}`)
	c.putReaders(reader{name: "web", labels: `configrev.io/paused: "true"`})
	c.prints("plan"+c.file(appConfigMap("green")), "deployment/web no - its namespace is paused")
	c.Put(appConfigMap("green"))
	c.prints("resume deploy/web --dry-run", "will not roll: for configmap/app: its namespace is paused")
	c.prints("resume ns/shop --dry-run", "will not roll: for configmap/app: its config rolls are paused")
}

func TestADeletedSourceIsMadeAgainOnContentThatHasNotFailed(t *testing.T) {
	c := newTakenBack(t)
	c.Delete("configmaps/shop/app")
	c.prints("status --problems", "Missing the source has been deleted")
	c.prints("why deploy/web", "Make it again with kubectl configrev rollback configmap/app -n shop")
	c.prints("rollback cm/app --dry-run", "deployment/web will not roll", "configmap/app made again: at red11 (keys: color) (dry run)")
	if writes := c.writes(); len(writes) > 0 {
		t.Errorf("wrote %+v", writes)
	}
}
