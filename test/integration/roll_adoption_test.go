package integration

import (
	"slices"
	"strings"
	"testing"

	"github.com/configrev/configrev/test/clients"
	"github.com/configrev/configrev/test/harness"
)

func TestRollAcrossInstallAndRestarts(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook(), harness.NotStarted())
	var workloads []*harness.Workload
	sources := map[*harness.Workload]*harness.Source{}
	for _, wk := range harness.WorkloadKinds {
		for _, sk := range harness.SourceKinds {
			name := strings.ToLower(string(wk) + "-" + string(sk))
			source := h.Source(sk, name).With("color", "red").Create()
			w := h.Workload(wk, name).Mounts(source).Create()
			workloads, sources[w] = append(workloads, w), source
		}
	}
	whileDown := func(colors ...string) {
		h.Kill()
		for _, color := range colors {
			for _, source := range sources {
				source.Edit("color", color)
			}
		}
		h.Start()
	}
	expect := func(rolls int, color string) {
		t.Helper()
		for w, source := range sources {
			w.WaitRunning(source, "color", color)
		}
		rollExpect(h, rolls, workloads...)
	}
	quietRestart := func() {
		t.Helper()
		h.Stop()
		h.Proxy.Reset()
		h.Start()
		h.ExpectNoWrites()
	}
	for _, w := range workloads {
		w.WaitRolledOut()
	}

	h.Start()
	rollAdopted(workloads...)
	expect(0, "red")

	if writes := rollWrites(h, "deployments", "statefulsets", "daemonsets"); len(writes) > 0 {
		t.Errorf("adoption wrote to workloads: %v", writes)
	}
	for _, r := range h.Proxy.Requests() {
		whole := slices.Contains([]string{"deployments", "statefulsets", "daemonsets", "replicasets", "controllerrevisions", "prunepolicies", "configstatuses"}, r.Resource)
		if r.Verb == "watch" && !whole && !strings.Contains(r.Accept, "as=PartialObjectMetadata") {
			t.Errorf("%v asks for more than metadata: %s", r, r.Accept)
		}
	}
	h.Must(h.Release.Upgrade(h.Ctx, clients.Values{"podLabels": clients.Values{"release": "next"}}))
	quietRestart()

	// Only the record on the history entry tells what these run.
	whileDown("blue")
	expect(1, "blue")
	quietRestart()

	whileDown("green", "yellow")
	expect(2, "yellow")
	whileDown("green", "yellow")
	expect(2, "yellow")
}

// Nothing tells for certain whether the pods of the release started on the changed content.
func TestRollOnceAfterAReleaseAndAChangeMadeWhileDown(t *testing.T) {
	t.Parallel()
	release := func(a *undoApp) {
		a.web.SetImage("app:2")
		a.web.WaitRolledOut()
	}
	rollback := func(a *undoApp) { pluginSays(a.H, "rollback "+a.config.Ref()+" --to "+a.version["first"]) }
	removeKey := func(a *undoApp) { a.config.RemoveKey(undoKey) }
	edit := func(a *undoApp) { a.config.Edit(undoKey, "B") }
	makeAgain := func(a *undoApp) {
		a.config.Delete()
		a.config.With(undoKey, "B").Create()
	}
	var scenes []undoScene
	for _, c := range []struct {
		name  string
		steps []func(*undoApp)
		value string
	}{
		{"release, rollback", []func(*undoApp){release, rollback}, "first"},
		{"release, removal", []func(*undoApp){release, removeKey}, ""},
		{"edit, release", []func(*undoApp){edit, release}, "B"},
		// This leaves the same times in managedFields as the one before.
		{"edit, release, removal", []func(*undoApp){edit, release, removeKey}, ""},
		{"made again, release, removal", []func(*undoApp){makeAgain, release, removeKey}, ""},
	} {
		for _, kind := range harness.SourceKinds {
			scenes = append(scenes, undoScene{name: c.name + ", " + string(kind), source: kind, play: func(a *undoApp) {
				a.config.With(undoKey, "first", "other", "1").Apply("--server-side")
				a.config.Annotate("configrev.io/keep", "2")
				a.config.Label("configrev.io/enabled", "true")
				a.recorded("first")
				a.config.With(undoKey, "A").Apply("--server-side")
				a.recorded("A")
				a.web.Create().WaitAdopted()
			}, whileDown: func(a *undoApp) {
				for _, step := range c.steps {
					undoLeaveThisSecond()
					step(a)
				}
			}, afterwards: func(a *undoApp) {
				a.runs(c.value)
				a.settle()
				a.web.ExpectTemplateChanges(2)
			}})
		}
	}
	playUndoScenes(pluginNew(harness.New(t, harness.NoWebhook())), scenes)
}
