package integration

import (
	"testing"

	"github.com/configrev/configrev/test/harness"
)

// The controller comes back to a result, and does not see the steps that led to it.
func TestUndoWhileTheControllerIsDown(t *testing.T) {
	t.Parallel()
	endsOn := func(value string) func(*undoApp) {
		return func(a *undoApp) {
			a.T.Helper()
			a.runs(value)
			a.expectUntouched(value)
		}
	}
	restoresA := func(a *undoApp) {
		a.waitValue("A")
		a.runs("A")
		a.settle()
		a.expectSource("A", 1)
	}
	undoOntoB := func(a *undoApp) {
		a.web.Undo()
		a.web.WaitRolledOut()
	}
	undoThenRelease := func(a *undoApp) {
		undoLeaveThisSecond()
		undoOntoB(a)
		a.web.SetImage("app:2")
		a.web.WaitRolledOut()
	}
	enabledWhileDown := func(name string, roll func(*undoApp), disabled func(*undoApp) *harness.Object) undoScene {
		return undoScene{name: name, play: func(a *undoApp) {
			roll(a)
			disabled(a).Label("configrev.io/enabled", "false")
			a.settle()
			undoOntoB(a)
		}, whileDown: func(a *undoApp) {
			disabled(a).Set(nil, "metadata", "labels", "configrev.io/enabled")
		}, afterwards: func(a *undoApp) {
			a.web.WaitEvent("RestoreRefused", "alone")
			a.expectUntouched("B")
		}}
	}
	web, config := func(a *undoApp) *harness.Object { return a.web.Object }, func(a *undoApp) *harness.Object { return a.config.Object }
	rollFromAdopted := func(a *undoApp) {
		a.create()
		a.roll("B")
	}
	playUndoScenes(harness.New(t, harness.NoWebhook()), []undoScene{
		enabledWhileDown("undone while disabled", undoRollToB, web),
		enabledWhileDown("undone to the adopted entry while disabled", rollFromAdopted, web),
		enabledWhileDown("undone while its source is disabled", undoRollToB, config),
		// The new pods start on B, so the restore must be followed by one more roll.
		{name: "undo", kinds: undoAllKinds, play: undoRollToB, whileDown: undoOntoB, afterwards: func(a *undoApp) {
			restoresA(a)
			a.web.ExpectTemplateChanges(4)
			a.expectStamp(a.web, "A")
		}},
		{name: "undo to the adopted entry", play: rollFromAdopted, whileDown: undoOntoB, afterwards: restoresA},
		{name: "undo twice", kinds: undoAllKinds, play: undoRollToB, whileDown: func(a *undoApp) {
			a.web.Undo()
			a.web.Undo()
		}, afterwards: func(a *undoApp) {
			endsOn("B")(a)
			a.web.ExpectTemplateChanges(4)
		}},
		{name: "edit, then undo", kinds: undoAllKinds, play: undoRollToB, whileDown: func(a *undoApp) {
			a.config.Edit(undoKey, "C")
			a.web.Undo()
		}, afterwards: endsOn("C")},
		{name: "undo, then edit", play: undoRollToB, whileDown: func(a *undoApp) {
			undoOntoB(a)
			a.config.Edit(undoKey, "C")
		}, afterwards: endsOn("C")},
		{name: "the same by hand, then undo", play: undoRollToB, whileDown: func(a *undoApp) {
			a.config.Edit(undoKey, "A")
			undoOntoB(a)
		}, afterwards: func(a *undoApp) {
			// Nothing tells that the edit came before the pods, so they are rolled once more.
			endsOn("A")(a)
			a.web.ExpectTemplateChanges(4)
		}},
		{name: "undo, then a new reader", play: undoRollToB, whileDown: func(a *undoApp) {
			a.web.Undo()
			a.another(harness.StatefulSet, "other").Create()
		}, afterwards: endsOn("B")},
		{name: "undo, then a new image", kinds: undoAllKinds, play: undoRollToB, whileDown: undoThenRelease, afterwards: restoresA},
		{name: "undo to the adopted entry, then a new image", play: rollFromAdopted, whileDown: undoThenRelease, afterwards: restoresA},
		{name: "undo of a Secret, then a new image", source: harness.Secret, play: undoRollToB, whileDown: undoThenRelease, afterwards: func(a *undoApp) {
			a.follows("B")
			a.expectUntouched("B")
		}},
		{name: "edit alone", play: undoRollToB, whileDown: func(a *undoApp) {
			a.config.Edit(undoKey, "C")
		}, afterwards: func(a *undoApp) {
			endsOn("C")(a)
			a.web.ExpectTemplateChanges(3)
		}},
		{name: "edit back to an older content", play: undoRollToB, whileDown: func(a *undoApp) {
			a.config.Edit(undoKey, "A")
		}, afterwards: endsOn("A")},
		{name: "edit after a restore", play: func(a *undoApp) {
			undoRollToB(a)
			a.undo(0, "A")
		}, whileDown: func(a *undoApp) {
			a.config.Edit(undoKey, "B")
		}, afterwards: func(a *undoApp) {
			a.follows("B")
			a.settle()
			a.expectSource("B", 1)
		}},
		{name: "undo after a restore", play: func(a *undoApp) {
			undoRollToB(a)
			a.undo(0, "A")
		}, whileDown: undoOntoB, afterwards: func(a *undoApp) {
			a.waitValue("B")
			a.runs("B")
		}},
		{name: "undo after a restart", kinds: undoAllKinds, play: undoRollToB, afterwards: func(a *undoApp) { a.undo(0, "A") }},
		{name: "replace", kinds: undoAllKinds, play: rollFromAdopted, whileDown: func(a *undoApp) {
			a.OK(a.Kubectl.Replace(a.web.Manifest()))
		}, afterwards: endsOn("B")},
		{name: "old stamp applied", play: undoRollToB, whileDown: func(a *undoApp) {
			a.web.WithPodAnnotation(a.config.StampKey(), a.version["A"]).WithPodAnnotation("config-sync-controller", "configurator").Apply()
		}, afterwards: endsOn("B")},
		{name: "undo to the adopted entry, edit", play: rollFromAdopted, whileDown: func(a *undoApp) {
			undoOntoB(a)
			a.config.Edit(undoKey, "C")
			a.web.SetImage("app:2")
		}, afterwards: endsOn("C")},
	})
}
