package planner

import (
	"strings"
	"testing"
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
)

func TestWhatRolls(t *testing.T) {
	changed := func(x *scene) { x.s.Previous = a }
	optional := func(x *scene) { x.s.Required = false }
	awaited := label(format.State{Stamp: format.Unstamped, Seen: source.Absent})
	check(t, []row{
		{"an install, long after the last edit", []step{entry("", 0), holds(b, 50)}, inStep},
		{"an edit before the first pass", []step{entry("", 0), holds(b, 50), changed}, rolls(b)},
		{"an edit before the workload", []step{entry("", 0), holds(b, 5), changed}, inStep},
		{"an edit while it was left alone", []step{entry("", 0), holds(b, 50), changed, func(x *scene) { x.s.WasSkipped = true }}, inStep},
		{"no entry yet", []step{holds(b, 50), changed}, want{status: Pending}},
		{"an edit after adoption", []step{adopted(a), holds(b, 50)}, rolls(b)},
		{"an edit after a roll", []step{rolled(a), holds(b, 50)}, rolls(b)},
		{"a key that is not read", []step{rolled(b), holds(bUnread, 50)}, inStep},
		{"a new template after the edit", []step{adopted(a), entry("", 1), holds(b, 15)}, inStep},
		{"a new template before the edit", []step{adopted(a), entry("", 1), holds(b, 25)}, rolls(b)},
		{"a deleted source", []step{rolled(a), holds(source.Absent, 50)}, want{status: Missing}},
		{"a required source appears", []step{entry("", 0), awaited, holds(a, 50)}, inStep},
		{"an optional source appears", []step{entry("", 0), awaited, optional, holds(a, 50)}, rolls(a)},
		{"Configurator left it behind", []step{entry(legacy, 0), holds(b, 50)}, want{status: Held}},
		{"a lost ConfigMap revision, and other content", []step{rolled(gone), holds(b, 5)}, rolls(b)},
		{"a lost random version, and no write since", []step{rolled("q0q0q"), holds(b, 5)}, inStep},
		{"a lost random version, and a write since", []step{rolled("q0q0q"), holds(b, 50)}, rolls(b)},
	})
}

func TestWhatIsAnUndo(t *testing.T) {
	restores := want{status: Restoring, restore: true, events: told(event.Undone)}
	refused := want{status: Held, events: told(event.Undone, event.RestoreRefused)}
	held := func(entry string) step {
		return label(format.State{Stamp: a, Seen: b, Phase: format.Held, Entry: object.Token(entry)})
	}
	announced := func(token string) step {
		return label(format.State{Stamp: a, Seen: b, Phase: format.Restoring, Detail: object.Token(token)})
	}
	stopped := want{status: Reverted, events: told(event.StampReverted)}
	check(t, []row{
		{"an undo", undone(), restores},
		{"to an adopted entry, with proof", []step{adopted(a), rolled(b), back(1), proof}, restores},
		{"between adopted entries, with proof", []step{adopted(a), adopted(b), holds(b, 15), back(1), proof}, restores},
		{"from an adopted entry to a stamped one", []step{rolled(a), noLabels, adopted(b), holds(b, 15), back(1), func(x *scene) { x.Workload.Generation = 3 }}, restores},
		{"made again over such orphans", []step{rolled(a), noLabels, adopted(b), holds(b, 15), back(1), func(x *scene) { x.Workload.Generation = 1 }}, rolls(b)},
		{"announced by configrev", []step{statefulSet, adopted(a), rolled(b), back(1), label(format.State{Stamp: b, Seen: b, Phase: format.Undoing})}, restores},
		{"under snapshot delivery", undone(snapshots), want{status: Held, events: told(event.Undone)}},

		{"a StatefulSet's adopted entry", []step{statefulSet, adopted(a), rolled(b), back(1)}, want{status: Held, events: told(event.RestoreRefused)}},
		{"a workloadRef's adopted entry", []step{borrowed, adopted(a), rolled(b), back(1), pod("web-1", "", 11)}, want{status: Held, events: told(event.RestoreRefused)}},
		{"a custom kind's old stamp, ahead of its new entry", []step{custom, rolled(a), rolled(b), func(x *scene) { x.Workload.Template = template(a, 1) }}, want{status: Pending}},
		{"a custom kind's undo", undone(custom), restores},
		{"to a source that it had stopped reading", undone(func(x *scene) { x.Workload.States = format.States{"ccm-other": {Stamp: c, Seen: c}} }),
			want{status: Held, events: told(event.RestoreRefused)}},
		{"a template overwrite", []step{adopted(a), rolled(b), back(1)}, want{status: InStep, events: told(event.StampReverted)}},
		{"a replace", []step{statefulSet, adopted(a), rolled(b), back(1), noLabels}, want{status: InStep, events: told(event.StampReverted)}},
		{"a replace that keeps the old pods", []step{adopted(a), rolled(b), back(1), noLabels, pod("web-1", "", 11), attempted(1)},
			want{status: Due, stamp: b, events: told(event.StampReverted, event.Rolled)}},
		{"a manifest with the old label alone", undone(label(format.State{Stamp: b, Seen: b}), func(x *scene) { x.Workload.Unmoved = []string{key} }), rolls(b)},
		{"a stamp removed before it had an entry", []step{adopted(a), label(format.State{Stamp: b, Seen: b}), holds(b, 50)},
			want{status: Due, stamp: b, events: told(event.StampReverted, event.Rolled)}},
		{"a manifest with the old stamp", undone(declared), stopped},
		{"the old stamp in a new template", []step{rolled(a), rolled(b), entry(a, 1)}, stopped},

		{"another reader", undone(func(x *scene) { x.restore.Others = []string{"cronjob/report"} }), refused},
		{"not rewindable", undone(func(x *scene) { x.s.Rewindable = false }), refused},
		{"made while it was disabled", undone(func(x *scene) { x.s.WasSkipped = true }), refused},
		{"made an hour ago", undone(func(x *scene) { x.Workload.Moved = x.Now.Add(-time.Hour) }), restores},
		{"made before that", undone(func(x *scene) { x.Workload.Moved = x.Now.Add(-61 * time.Minute) }), refused},
		{"immutable", undone(func(x *scene) { x.restore.Live.Immutable = true }), refused},
		{"not UTF-8", undone(func(x *scene) { x.restore.Live.Content.Text = map[string]string{"color": "caf\xe9"} }), refused},
		{"never", undone(method(settings.Never, false)), refused},
		{"an unread key has changed", undone(holds(bUnread, 50)), refused},
		{"the revision is lost", []step{rolled(gone), rolled(b), back(1)}, refused},
		{"edited, then undone", undone(holds(c, 50), func(x *scene) { x.Workload.TemplateChanged = at(51) }), refused},
		{"edited and undone, in no known order", undone(holds(c, 50)), want{status: Due, stamp: c, events: told(event.RestoreRefused, event.Rolled)}},

		{"held", undone(held("web-1")), want{status: Held}},
		{"held, and an unread key changes", undone(held("web-1"), holds(bUnread, 50)), want{status: Held}},
		{"held, and the source changes", undone(held("web-1"), holds(c, 50)), rolls(c)},
		{"held, and the template changes", undone(held("web-1"), entry(a, 1)), rolls(b)},

		{"a restore that never landed", undone(announced("7")), want{status: Restoring, restore: true}},
		{"a restore that snapshots have overtaken", undone(announced("7"), snapshots), want{status: Held}},
		{"a restore that may have landed", undone(announced("6")), want{status: Held, events: told(event.RestoreOverwritten)}},
		{"an overwritten restore", undone(label(format.State{Stamp: a, Seen: a, Phase: format.Restored, Detail: b})),
			want{status: Due, stamp: b, events: told(event.RestoreOverwritten, event.Rolled)}},
		{"overwritten again and again", undone(label(format.State{Stamp: b, Seen: b, Overwrites: mostOverwrites})), refused},

		{"an undo, then a new image", undone(promoted(1), entry(a, 1)), restores},
		{"the same, to an adopted entry", []step{adopted(a), rolled(b), promoted(1), entry("", 1), proof}, restores},
		{"a manifest's old stamp, long after an undo", []step{rolled(a), promoted(1), rolled(b), entry(a, 1)}, stopped},

		{"a label that cannot be read", edited(noLabels, func(x *scene) { x.Workload.InvalidStates = []string{key} }),
			want{status: Held, events: told(event.InvalidState)}},
		{"an adoption that cannot be read", []step{adopted(a), entry("", 1), holds(b, 50), func(x *scene) {
			x.s.Previous, x.entries[1].InvalidAdoption = a, true
		}}, want{status: InStep, events: told(event.InvalidState)}},
		{"a snapshot whose source was deleted", []step{rolled(a), snapshots, holds(source.Absent, 50)}, want{status: Missing}},
		{"a snapshot that was deleted", []step{rolled(gone), snapshots, label(format.State{Stamp: gone, Seen: b, Phase: format.Held}), holds(b, 50),
			func(x *scene) { x.s.SnapshotLost = true }}, want{status: Held, events: told(event.RevisionLost)}},
	})
}

// The ConfigStatus is written before the label. If the label's write fails, the next pass must decide the same.
func TestAnUndoWhileDisabledIsOnRecordUntilTheLabelHasIt(t *testing.T) {
	x := arrange(undone()...)
	x.Stored = StatusWhileSkipped(x.Workload)
	for range 2 {
		x.s.WasSkipped = x.StoredAsSkipped(app)
		p, _ := x.decide(Reconcile{})
		if len(p.Restores) > 0 {
			t.Fatal("the source is restored")
		}
		x.Stored = p.ConfigStatus
	}
	if status := StatusWhileSkipped(arrange(rolled(a)).Workload); status != nil {
		t.Errorf("a disabled workload that nobody has undone gets %+v", status)
	}
}

func TestHowARollEnds(t *testing.T) {
	flying := func(phase format.Phase, overwrites int) step {
		return label(format.State{Stamp: b, Seen: b, Phase: phase, Detail: format.At(at(20).Time), Overwrites: overwrites, Entry: object.Token("web-1")})
	}
	rolling := func(steps ...step) []step {
		return append([]step{rolled(a), rolled(b), flying(format.Rolled, 0), func(x *scene) { x.Status.Deadline = time.Hour }}, steps...)
	}
	failedAt := func(second int) step {
		return func(x *scene) { x.Status.Failed, x.Status.FailedAt = true, at(second).Time }
	}
	minute := func(x *scene) { x.Status.Deadline, x.Config.ProgressDeadline = 0, time.Minute }
	after := func(second int) step { return func(x *scene) { x.Status.Deadline, x.Now = 0, at(second).Time } }
	undoes := func(x *scene) {
		x.Workload.Settings.UndoOnFailure, x.Workload.Settings.Deadline = settings.On, time.Minute
		running(31, unready)(x)
	}
	failed := want{status: Failed, note: api.FailedAnnotation, events: told(event.RollFailed)}
	undoneTo := func(stamp string) want {
		return want{status: Failed, stamp: stamp, note: api.FailedAnnotation, events: told(event.RollFailed, event.Rolled)}
	}
	check(t, []row{
		{"under way", rolling(), want{status: Rolling}},
		{"healthy", rolling(func(x *scene) { x.Status.Healthy = true }), inStep},
		{"past its own deadline", rolling(failedAt(90)), failed},
		{"showing an earlier roll's failure", rolling(failedAt(15)), want{status: Rolling}},
		{"past the default deadline", rolling(minute), failed},
		{"within ten minutes", rolling(after(620)), want{status: Rolling}},
		{"past ten minutes", rolling(after(621)), failed},
		{"a custom kind that still has old pods", rolling(minute, custom, pod("web-1", a, 11), func(x *scene) { x.Status.Healthy = true }), failed},
		{"unless its phase says that it is done", rolling(minute, custom, pod("web-1", a, 11), func(x *scene) { x.Status.Healthy, x.Status.Phased = true, true }), inStep},
		{"slow, but making pods", rolling(minute, pod("web", b, 60)), want{status: Rolling}},
		{"paused", rolling(minute, func(x *scene) { x.Status.Manual = workload.Paused }), want{status: InStep, events: told(event.PassedOver)}},
		{"let go on after a long wait", rolling(minute, label(format.State{Stamp: b, Seen: b, Phase: format.Rolled})), want{status: Rolling}},
		{"failed before a restart", []step{rolled(a), rolled(b), failedAt(90)}, failed},
		{"without a label, while old pods are left", []step{rolled(a), rolled(b), pod("web-1", a, 11)}, want{status: Rolling}},
		{"without a label, long after it was completed", []step{rolled(a), rolled(b), after(9000)}, inStep},
		{"without a label, when it has just been let go on", []step{rolled(a), rolled(b), pod("web-1", a, 11), after(9000),
			func(x *scene) { x.Timers.Manual = true }}, want{status: Rolling}},
		{"behind an unready pod of another template", rolling(minute, running(15, func(p *api.PodStatus) { p.Current, p.Ready = false, false }),
			func(x *scene) { x.Status.Ordered = true }), want{status: Rolling, events: told(event.PodBlocksUndo)}},
		{"a failed image is no config roll", []step{rolled(a), entry(a, 1), failedAt(90), undoes}, want{status: Failing}},

		{"undone", rolling(failedAt(90), undoes), undoneTo(a)},
		{"undone past an earlier failure", []step{rolled(a), rolled(c), rolled(b), flying(format.Rolled, 0), pod("web-1", a, 11), pod("web-2", c, 21), failedAt(90), undoes}, undoneTo(a)},
		{"undone to an adopted entry", []step{holds(a, 1), adopted(a), rolled(b), flying(format.Rolled, 0), failedAt(90), undoes}, undoneTo(format.Unstamped)},
		{"not undone twice", rolling(flying(format.Rolled, 1), failedAt(90), undoes), failed},
		{"a release is not undone", rolling(flying(format.Released, 0), failedAt(90), undoes), failed},
		{"nor is a new image", rolling(entry(b, 1), failedAt(90), undoes), failed},

		{"a failure halts a stage", rolling(staged, failedAt(90)), want{status: Failed, note: api.HaltedAnnotation, events: told(event.RollFailed, event.RollHalted)}},
		{"so does an undo", rolling(staged, snapshots, back(1)), want{status: Held, note: api.HaltedAnnotation, events: told(event.Undone, event.RollHalted)}},
	})
}

func TestAdoptionLeavesTheWorkloadAlone(t *testing.T) {
	_, p := play(entry("", 0))
	if len(p.States) > 0 || p.Adoption == nil || p.Adoption.Runs[key] != a {
		t.Fatalf("got the labels %v and the adoption %v", p.States, p.Adoption)
	}
	if _, p = play(adopted(a)); p.Adoption != nil {
		t.Errorf("adopted again, as %v", p.Adoption)
	}
}

func TestWhatALabelMustKeep(t *testing.T) {
	held := format.State{Stamp: a, Seen: b, Phase: format.Held, Entry: object.Token("web-1")}
	movedOn := held
	movedOn.Seen = bUnread
	overwritten := format.State{Stamp: b, Seen: b, Overwrites: 1}
	for name, row := range map[string]struct {
		steps []step
		want  format.State
	}{
		"a hold rests on a version that an entry holds": {[]step{rolled(a), rolled(b), back(1), holds(bUnread, 50)}, held},
		"or else on the present one":                    {[]step{rolled(a), label(held), holds(bUnread, 50)}, movedOn},
		"the count of overwritten restores":             {[]step{rolled(b), label(overwritten)}, overwritten},
		"a wait for a person stops the clock": {
			[]step{rolled(b), label(format.State{Stamp: b, Seen: b, Phase: format.Rolled, Detail: "1"}), func(x *scene) { x.Status.Manual = "partitioned" }},
			format.State{Stamp: b, Seen: b, Phase: format.Rolled},
		},
	} {
		if _, p := play(row.steps...); p.States[key] != row.want {
			t.Errorf("%s: got %v, want %v", name, p.States[key], row.want)
		}
	}
}

func TestAHoldOutlastsItsLabel(t *testing.T) {
	steps := []step{adopted(a), rolled(b), back(1)}
	_, first := play(append(steps, proof, method(settings.Never, false))...)
	_, second := play(append(steps, noLabels, func(x *scene) { x.entries[0].Adoption = first.Adoption })...)
	if second.Stamping != nil || second.Verdicts[0].Status != Held {
		t.Errorf("got %+v", second.Verdicts)
	}
}

func TestAnUndoThenANewImageEndsTheHoldIfNothingIsRestored(t *testing.T) {
	steps := undone(snapshots, promoted(1), entry(a, 1))
	_, first := play(steps...)
	check(t, []row{{"the next pass", append(steps, label(first.States[key])), rolls(b)}})
}

func TestARefusedRestoreHoldsUpNoRoll(t *testing.T) {
	for _, refused := range []bool{false, true} {
		x := arrange(undone()...)
		x.another()
		x.restore.Refused = refused
		if p, _ := x.decide(Reconcile{}); (p.Stamping != nil) != refused || (len(p.Restores) == 0) != refused {
			t.Errorf("refused=%t: got the roll %v and %d restores", refused, p.Stamping, len(p.Restores))
		}
	}
}

func TestARollNamesWhatElseItsPodsWillRead(t *testing.T) {
	x := arrange(edited()...)
	x.another().Method = settings.Never
	const want = "Rolled for configmap/app from " + a + " to " + b + " (keys: color); " +
		"its new pods also read configmap/other from " + a + " to " + c + " (keys: color)"
	if p, _ := x.decide(Reconcile{}); len(p.Done) != 1 || p.Done[0].Message != want {
		t.Errorf("got %v", p.Done)
	}
}

func TestAPersonsRequests(t *testing.T) {
	never := method(settings.Never, false)
	for name, row := range map[string]struct {
		steps        []step
		trigger      Trigger
		stamp, fault string
	}{
		"a roll past a gate":           {edited(never), ManualRoll{app}, b, ""},
		"a roll with nothing to do":    {[]step{rolled(a)}, ManualRoll{app}, "", ""},
		"a roll of what is not read":   {edited(), ManualRoll{source.Ref{Name: "x"}}, "", "does not read"},
		"a roll during a restore":      {undone(), ManualRoll{app}, "", "being restored"},
		"an undo's end is not a roll":  {edited(), FinishUndo{}, "", ""},
		"a preview does not wait":      {edited(holds(b, 100)), Preview{}, b, ""},
		"a preview respects the gates": {edited(never), Preview{}, "", ""},
	} {
		p, err := arrange(row.steps...).decide(row.trigger)
		stamp := ""
		if err == nil && p.Stamping != nil {
			stamp = p.Stamping.Marks[key]
		}
		if stamp != row.stamp || (err != nil) != (row.fault != "") || (err != nil && !strings.Contains(err.Error(), row.fault)) {
			t.Errorf("%s: got the stamp %q and %v", name, stamp, err)
		}
	}
}

func TestAMoveToSnapshotsLeavesUndoneContentBehind(t *testing.T) {
	held := label(format.State{Stamp: a, Seen: b, Phase: format.Held})
	x := arrange(undone(held, staged, snapshots, func(x *scene) { x.s.UsesSnapshot = false })...)
	x.another()
	if p, _ := x.decide(Reconcile{}); p.Stamping == nil || p.Stamping.Snapshots[app] != a {
		t.Errorf("got %+v", p.Stamping)
	}
}

func TestADryRunDoesNotComeBackForARestore(t *testing.T) {
	if _, p := play(undone(func(x *scene) { x.Config.DryRun = true })...); len(p.Restores) != 1 || p.Requeue != 0 {
		t.Errorf("got %d restores, and another pass after %s", len(p.Restores), p.Requeue)
	}
}
