package integration

import (
	"strings"
	"testing"

	"github.com/configrev/configrev/test/harness"
)

func TestHistorySaysWhoWroteAndWhoTookBack(t *testing.T) {
	t.Parallel()
	h := pluginNew(harness.New(t, harness.Snapshots()))
	app := h.ConfigMap("app").With("color", "red").Create()
	site := h.ConfigMap("site").With("color", "red").Create()
	web := h.Deployment("web").Mounts(app).Create()
	safe := h.Deployment("safe").Mounts(site).WithSnapshots().WithAnnotation("configrev.io/protect", "true").Create()
	web.WaitRunning(app, "color", "red")
	safe.WaitRunning(site, "color", "red")
	red := app.WaitRecorded()

	app.With("color", "blue").WithAnnotation("kubernetes.io/change-cause", "ticket\n42\x1b[2J").Apply("--server-side", "--force-conflicts")
	web.WaitRunning(app, "color", "blue")
	web.WaitEvent("Rolled", "configmap/app was written by kubectl at 20", `"ticket 42 [2J"`)
	blue := app.WaitRecorded()
	app.Revision(blue).Annotate("configrev.io/failed-at", "deployment/web")
	web.Undo()
	app.WaitContent("color", "red")
	app.WaitRecorded()
	for _, command := range []string{"history cm/app", "history deploy/web"} {
		pluginSays(h, command, red+" was written by test at", blue+" was written by kubectl at", `"ticket 42 [2J"`,
			blue+" failed in its roll of deployment/web", blue+" was taken back by kubectl at", "undo of deployment/web")
	}

	// Under the label, admission sees the user.
	app.Label("configrev.io/validate", "deny")
	app.Edit("color", "green")
	web.WaitRunning(app, "color", "green")
	green := app.WaitRecorded()
	pluginSays(h, "why deploy/web", " (test) at")
	// The annotation is still on the source, and is about none of the later edits.
	app.Edit("color", "grey")
	web.WaitRunning(app, "color", "grey")
	app.Edit("color", "green")
	web.WaitRunning(app, "color", "green")
	app.WaitRecorded()
	if out := pluginSays(h, "history cm/app"); strings.Count(out, "ticket") != 1 {
		t.Errorf("the cause of one edit is not given once:\n%s", out)
	}
	pluginSays(h, "rollback cm/app --to "+red)
	web.WaitEvent("Rolled", "configmap/app was taken back by ", " (configrev) at", "rollback")
	pluginSays(h, "history cm/app", green+" was taken back by ", blue+" was taken back by kubectl at")

	// An undo under snapshot delivery leaves the source as it is.
	site.Edit("color", "blue")
	safe.WaitRunning(site, "color", "blue")
	safe.Undo()
	safe.WaitEvent("Undone")
	h.Idle()
	pluginSays(h, "history cm/site", site.WaitRecorded()+" was taken back by kubectl at")
}
