package integration

import (
	"testing"

	"github.com/configrev/configrev/test/harness"
)

// Each source goes from red to blue and back with no roll in between. Only a workload with a pod that started on blue
// needs one.
func TestASourceThatGoesAwayAndComesBack(t *testing.T) {
	t.Parallel()
	replacePod := func(h *harness.H, w *harness.Workload, config *harness.Source) {
		h.DeletePod(w.Pods()[0])
		w.WaitRunning(config, "color", "blue")
	}
	readers := func(h *harness.H, method string) (config *harness.Source, exposed, spared *harness.Workload) {
		config = h.ConfigMap("app").With("color", "red").WithAnnotation("updateMethod", method).Create()
		exposed, spared = h.Deployment("exposed").Mounts(config).Create(), h.Deployment("spared").Mounts(config).Create()
		rollAdopted(exposed, spared)
		return config, exposed, spared
	}

	t.Run("within the settle time", func(t *testing.T) {
		t.Parallel()
		h := harness.New(t, harness.NoWebhook(), harness.Flags("--settle=25s"))
		config, exposed, spared := readers(h, "updateWhenShared")
		config.Edit("color", "blue")
		timingWaits(h, "Settling", 2)
		replacePod(h, exposed, config)
		config.Edit("color", "red")
		exposed.WaitEvent("Rolled", "which may have read")
		rollWait(config, "color", "red", exposed)
		rollExpect(h, 0, spared)
	})
	t.Run("while configrev is down", func(t *testing.T) {
		t.Parallel()
		h := harness.New(t, harness.NoWebhook())
		config, exposed, spared := readers(h, "updateWhenShared")
		h.Barrier()
		h.Stop()
		undoLeaveThisSecond()
		config.Edit("color", "blue")
		replacePod(h, exposed, config)
		config.Edit("color", "red")
		h.Start()
		exposed.WaitEvent("Rolled", "which may have read")
		rollWait(config, "color", "red", exposed)
		h.Restart()
		rollExpect(h, 1, exposed)
		rollExpect(h, 0, spared)
	})
	t.Run("while a standby waits for the Lease", func(t *testing.T) {
		t.Parallel()
		h := harness.New(t, harness.NoWebhook(), harness.Flags("--leader-elect-retry-period=200ms", "--leader-elect-lease-duration=10m"))
		standby := h.Launch()
		h.Must(standby.AwaitReady(h.Ctx))
		config, exposed, spared := readers(h, "updateWhenShared")
		h.Barrier()
		h.Controller.Kill()
		undoLeaveThisSecond()
		config.Edit("color", "blue")
		replacePod(h, exposed, config)
		config.Edit("color", "red")
		// This deletes the Lease, and so ends the wait.
		h.Kill()
		h.Controller = standby
		rollWait(config, "color", "red", exposed)
		rollExpect(h, 1, exposed)
		rollExpect(h, 0, spared)
	})
	t.Run("while it is shared", func(t *testing.T) {
		t.Parallel()
		h := pluginNew(harness.New(t, harness.NoWebhook()))
		config, exposed, spared := readers(h, "ignoreWhenShared")
		undoLeaveThisSecond()
		config.Edit("color", "blue")
		timingWaits(h, "Shared", 2)
		replacePod(h, exposed, config)
		h.Restart()
		config.Edit("color", "red")
		exposed.WaitEvent("RollSkipped", "which may have read")
		rollExpect(h, 0, exposed, spared)
		pluginFails(h, "wait "+exposed.Ref(), "Shared")
		pluginSays(h, "wait "+spared.Ref())
	})
}
