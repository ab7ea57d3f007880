package planner

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// passes takes a scene through several passes, each of which finds what the one before has written.
type passes struct {
	steps []step
	// second is the time of the last pass, counted from second 100.
	second int
	// rolls has the stamp of each write of the template.
	rolls      []string
	last       *Plan
	written    *scene
	quarantine *api.Quarantine
}

// after makes a pass some seconds later. Each of the pods has just started, and has these changes.
func (m *passes) after(seconds int, pods ...func(*api.PodStatus)) *Plan {
	m.second += seconds
	now := 100 + m.second
	steps := append(slices.Clone(m.steps), func(x *scene) {
		x.Now = at(now).Time
		if w := m.written; w != nil {
			x.entries, x.Stored, x.Timers, x.s.UsesSnapshot = w.entries, w.Stored, w.Timers, w.s.UsesSnapshot
			x.Workload.Template, x.Workload.States = w.Workload.Template, w.Workload.States
		}
		if r := x.s.Revisions[0]; m.quarantine != nil {
			r.Quarantine, r.HaltedAt = m.quarantine, x.Workload.String()
			x.s.Quarantined, x.s.Quarantine, x.s.HaltedAt = true, r.Quarantine, r.HaltedAt
		}
	})
	for _, change := range pods {
		steps = append(steps, running(now-1, change))
	}
	x := arrange(steps...)
	x.s.FallbackDiffers = x.s.Record.Proven == "" && x.s.Revisions.Fallback() != nil
	p, _ := x.decide(Reconcile{})
	for _, note := range p.Notes {
		if note.Quarantine != nil {
			m.quarantine = note.Quarantine
		}
	}
	x.Stored, x.Timers = p.ConfigStatus, p.TimersAfter(x.Facts, p.Stamping != nil)
	if p.States != nil {
		x.Workload.States = p.States
	}
	if s := p.Stamping; s != nil {
		x.Workload.Template, x.s.UsesSnapshot = workload.Template{Marks: s.Marks}, len(s.Snapshots)+len(s.Marks.Snapshots()) > 0
		e := &api.Entry{Kind: &workload.ReplicaSet, Number: int64(len(x.entries) + 1), Template: x.Workload.Template}
		e.Name, e.Born = fmt.Sprint("web-", e.Number), at(now)
		x.entries, m.rolls = append(x.entries, e), append(m.rolls, s.Marks[key])
	}
	m.written, m.last = x, p
	return p
}

func (m *passes) expectRolls(t *testing.T, stamps ...string) {
	t.Helper()
	if !slices.Equal(m.rolls, stamps) {
		t.Errorf("it rolled to %v, want %v", m.rolls, stamps)
	}
}

func well(*api.PodStatus)      {}
func crashed(p *api.PodStatus) { p.Ready, p.Crashed, p.Restarts = false, true, 3 }

// provenA is a protected sole reader that has proven a.
func provenA(x *scene) {
	protected(x)
	x.s.Method, x.s.Revisions.Find(a).Proof = settings.StagedWhenShared, &api.Proof{At: at(5).Time}
	x.Stored = &configrev.WorkloadConfig{StartupSeconds: 2, Sources: []configrev.SourceStatus{{Source: app.String(), Proven: a}}}
}

// useSecret makes the source of this test's scenes a Secret, which is live by default.
func useSecret(t *testing.T) (live step) {
	before := app
	t.Cleanup(func() { app, key = before, before.StampKey() })
	app.Kind = source.Secret
	key = app.StampKey()
	return func(x *scene) { x.s.Rewindable = false }
}

// sharedSecret adds a Secret that changed at second 50, and for which the workload waits its turn.
func (x *scene) sharedSecret() *Source {
	s := x.another()
	s.Kind, s.Rewindable, s.Method, s.Shared, s.WaitsFor = source.Secret, false, settings.StagedWhenShared, true, "deployment/api"
	s.Record, s.Revisions = Record{Proven: a, Known: true}, api.History{{Version: c}, {Version: a}}
	return s
}

func TestARollIsOnTrialBeforeItsHistoryEntryExists(t *testing.T) {
	d := &appsv1.Deployment{Spec: appsv1.DeploymentSpec{MinReadySeconds: 30}}
	d.Labels = map[string]string{workload.MinReadyLabel: "0.30"}
	x := arrange(onTrial(staged, func(x *scene) { x.entries, x.Stored.Trial, x.Status.Observed = x.entries[:1], nil, false })...)
	w, err := workload.Parse(&workload.Deployment, d, x.Config)
	if err != nil {
		t.Fatal(err)
	}
	old := x.Workload
	w.Meta, w.Reads, w.Template, w.States, w.Settings = old.Meta, old.Reads, old.Template, old.States, old.Settings
	x.Workload = w
	optional := &Source{Read: workload.Read{Ref: source.Ref{Name: "extra"}, Mounted: true}, SourceState: SourceState{Version: source.Absent}}
	w.States[optional.StampKey()] = format.State{Stamp: format.Unstamped, Seen: source.Absent}
	optional.StampState, x.Sources = x.ClassifyStamp(optional), append(x.Sources, optional)
	if p, _ := x.decide(Reconcile{}); p.Verdicts[0].Part != OnTrial || p.MinReadySeconds != 30 {
		t.Errorf("got %+v, and minReadySeconds %d", p.Verdicts[0], p.MinReadySeconds)
	}
}

func TestANewWorkloadThatFailsOnEverythingComesToRest(t *testing.T) {
	created := format.State{Stamp: b, Seen: b, Phase: format.Created, Detail: format.At(at(20).Time)}
	m := passes{steps: []step{holds(a, 1), provenA, holds(b, 9), entry(b, 0), label(created), snapshots, func(x *scene) { x.Stored = nil }}}
	for range 4 {
		m.after(60, crashed)
		m.after(1)
		m.after(1)
	}
	m.expectRolls(t, a, b)
}

func TestAWorkloadThatFailsOnBothSecretsComesToRest(t *testing.T) {
	m := passes{steps: []step{useSecret(t), rolled(a), provenA, holds(b, 50)}}
	for range 4 {
		m.after(1)
		m.after(1)
		m.after(60, crashed, well)
		m.after(1)
		m.after(60, func(p *api.PodStatus) { crashed(p); onSnapshotA(p) }, onSnapshotA)
	}
	m.expectRolls(t, b, a, b)
}

func TestASecretThatMustStayLiveIsCheckedOnce(t *testing.T) {
	var exit map[string]CheckResult
	m := passes{steps: []step{useSecret(t), rolled(a), provenA, holds(b, 50), func(x *scene) {
		x.s.Object.Controlled, x.Config.Checks, x.checkPods = true, true, exit
		x.Workload.Settings.Check = &settings.Check{Command: []string{"check"}}
	}}}
	for _, code := range []int32{1, 0} {
		exit = map[string]CheckResult{m.after(1).CheckPod.Name: {Born: at(100).Time, Exit: &configrev.Evidence{ExitCode: &code}}}
		m.after(1)
	}
	if p := m.after(1); p.CheckPod != nil || p.ConfigStatus.State != configrev.StateQuarantined {
		t.Errorf("it is %s, and wants the pod %+v", p.ConfigStatus.State, p.CheckPod)
	}
	m.expectRolls(t)
}

func TestANodeThatWasBadBeforeDoesNotFailATrial(t *testing.T) {
	onBadNode := func(p *api.PodStatus) { crashed(p); p.Node = "bad" }
	for name, c := range map[string]struct {
		other func(*api.PodStatus)
		rolls []string
	}{"good content": {well, []string{b}}, "bad content": {crashed, []string{b, a}}} {
		t.Run(name, func(t *testing.T) {
			m := passes{steps: []step{rolled(a), provenA, snapshots}}
			m.after(0, onBadNode, well)
			m.steps = append(m.steps, holds(b, 101))
			m.after(20, onBadNode, well)
			m.after(40, onBadNode, c.other)
			m.expectRolls(t, c.rolls...)
		})
	}
}

func TestTimeWithoutAPodIsNoBake(t *testing.T) {
	m := passes{steps: onTrial(complete)}
	m.after(0, well)
	m.after(2)
	if p := m.after(3600, well); p.Verdicts[0].Status != Baking {
		t.Errorf("got %+v", p.Verdicts[0])
	}
}

func TestWhoHoldsUpLaterStages(t *testing.T) {
	blameless := func(x *scene) { x.Stored.Trial.Blameless = true }
	failed := func(x *scene) {
		x.Stored.Trial.Phase, x.Stored.Trial.Failure = configrev.TrialFailed, &configrev.Failure{At: *seconds(at(90).Time)}
	}
	held := []step{rolled(a), provenA, holds(b, 50), snapshots, staged, brokenKey}
	for name, c := range map[string]struct {
		steps []step
		want  bool
	}{
		"on trial":                  {onTrial(staged, running(99)), true},
		"failing before, and again": {onTrial(staged, blameless, failed, running(21, crashed)), false},
		"passed, and scaling": {[]step{rolled(a), provenA, rolled(b), staged, func(x *scene) {
			x.Stored.Sources[0].Proven, x.Status.Completed = b, false
		}}, false},
		"held for a broken key":        {held, true},
		"held for a key that it names": {append(slices.Clone(held), func(x *scene) { x.s.RemovesKeys = true }), false},
	} {
		if _, p := play(c.steps...); p.Verdicts[0].Part.HoldsUp() != c.want {
			t.Errorf("%s: got %+v", name, p.Verdicts[0])
		}
	}
}

func TestSourcesThatChangedTogetherRollTogether(t *testing.T) {
	for second, want := range map[int]SyncStatus{51: Waiting, 90: Due} {
		x := arrange(rolled(a), provenA, holds(b, second), snapshots)
		x.sharedSecret()
		if p, _ := x.decide(Reconcile{}); p.Verdicts[0].Status != want {
			t.Errorf("changed at second %d: got %+v, want %s", second, p.Verdicts[0], want)
		}
	}
}

func TestAQuarantineEndsWithAChangeThatTheWorkloadWaitedFor(t *testing.T) {
	x := arrange(onTrial(running(60, crashed))...)
	secret := x.sharedSecret()
	p, _ := x.decide(Reconcile{})
	if with := p.Notes[0].Quarantine.With; !maps.Equal(with, map[string]string{secret.Ref.String(): c}) {
		t.Errorf("got %v", with)
	}
}

func TestASecretThatStaysNewIsTriedOnceTheConfigMapIsBack(t *testing.T) {
	x := arrange(rolled(a), provenA, holds(b, 19), snapshots, complete, running(95), func(x *scene) {
		x.s.Quarantined, x.s.Quarantine, x.s.HaltedAt = true, &api.Quarantine{}, x.Workload.String()
	})
	s := x.sharedSecret()
	s.Runs, s.Stored = c, format.State{Stamp: c, Seen: c, Phase: format.Rolled, Detail: format.At(at(20).Time)}
	s.DiffFromRunning, s.DiffFromLastHandled = Diff{Known: true}, Diff{Known: true}
	secret := configrev.Content{Source: s.Ref.String(), Version: c}
	x.Stored.Trial = &configrev.Trial{
		Phase: configrev.TrialFailed, Cause: configrev.CauseChange, StartedAt: *seconds(at(20).Time),
		Failure:     &configrev.Failure{At: *seconds(at(90).Time)},
		Contents:    []configrev.Content{{Source: app.String(), Version: b}, secret},
		TakenBackTo: []configrev.Content{{Source: app.String(), Version: a}},
	}
	for range 2 {
		p, _ := x.decide(Reconcile{})
		if x.Stored = p.ConfigStatus; p.Verdicts[1].Part != OnTrial {
			t.Errorf("got %+v", p.Verdicts[1])
		}
	}
	if got := x.Stored; got.Trials[0].Outcome != configrev.OutcomeTakenBack || !slices.Equal(got.Trial.Contents, []configrev.Content{secret}) {
		t.Errorf("got %+v, and then %+v", got.Trials[0], got.Trial)
	}
}

func TestAnUndoEndsOnlyOnceEveryPodIsBack(t *testing.T) {
	starting := func(pod *api.PodStatus) { pod.Ready, pod.HasRun = false, false }
	for name, tc := range map[string]struct {
		replacement step
		ends        bool
	}{
		"the replacement does not exist yet": {func(*scene) {}, false},
		"it has not started":                 {running(95, starting), false},
		"it is ready":                        {running(95), true},
	} {
		t.Run(name, func(t *testing.T) {
			x := arrange(rolled(a), provenA, holds(b, 19), snapshots, running(5), tc.replacement, func(x *scene) {
				x.s.Quarantined, x.s.Quarantine, x.s.HaltedAt = true, &api.Quarantine{}, x.Workload.String()
				x.Status.Observed, x.Status.Healthy, x.Status.Replicas = true, false, 2
			})
			x.Stored.Trial = &configrev.Trial{
				Phase: configrev.TrialFailed, Cause: configrev.CauseChange, StartedAt: *seconds(at(20).Time),
				Failure:     &configrev.Failure{At: *seconds(at(90).Time)},
				Contents:    []configrev.Content{{Source: app.String(), Version: b}},
				TakenBackTo: []configrev.Content{{Source: app.String(), Version: a}},
			}
			if p, _ := x.decide(Reconcile{}); (p.ConfigStatus.Trial == nil) != tc.ends {
				t.Errorf("the open trial is %+v, and the ended ones %+v", p.ConfigStatus.Trial, p.ConfigStatus.Trials)
			}
		})
	}
}

func TestOnlyAPodThatMayHaveReadBadContentIsDeleted(t *testing.T) {
	live := useSecret(t)
	for started, want := range map[int]int{11: 0, 52: 1} {
		m := passes{quarantine: &api.Quarantine{}, steps: []step{live, rolled(a), provenA, holds(b, 50), withPodWebhook, running(started, unready)}}
		m.after(900)
		if p := m.after(1); len(p.Deletes) != want {
			t.Errorf("started at second %d: %d pods are deleted, want %d", started, len(p.Deletes), want)
		}
	}
}

func TestAPodThatHasRestartedStillShowsItsStartupTime(t *testing.T) {
	_, p := play(rolled(a), protected, snapshots, complete, running(-500, restarts(1), func(p *api.PodStatus) {
		p.ReadySince = p.LastStart.Add(2 * time.Minute)
	}))
	if got := p.ConfigStatus.StartupSeconds; got != 120 {
		t.Errorf("got %d seconds", got)
	}
}

func TestASourceThatReturnsToWhatTheTemplateRunsIsProven(t *testing.T) {
	_, p := play(adopted(a), holds(b, 20), holds(a, 90), protected, complete, func(x *scene) {
		x.Config.PodWebhook, x.Config.Protect = true, true
		x.Stored = &configrev.WorkloadConfig{Sources: []configrev.SourceStatus{{Source: app.String(), Proven: b, Replaces: a}}}
	})
	if got := p.ConfigStatus.Sources[0]; got.Proven != a || got.NewPods != a {
		t.Errorf("got %+v", got)
	}
}

func TestNewPodsKeepProvenContentWhileASourceIsUnrecorded(t *testing.T) {
	_, p := play(adopted(a), holds(a, 1), provenA, func(x *scene) {
		x.Stored.Sources[0].NewPods, x.s.Excluded, x.s.Rewindable, x.s.Err = a, Unrecorded, false, errors.New("no answer")
	})
	if got := p.ConfigStatus.Sources[0]; got.NewPods != a {
		t.Errorf("got %+v", got)
	}
}

func TestAReaderOfANewNameWaitsAWhileForAnEarlierReaderOfTheOldOne(t *testing.T) {
	for second, want := range map[int]SyncStatus{80: Waiting, 60: Due} {
		_, p := play(rolled(a), provenA, holds(b, second), snapshots, func(x *scene) { x.s.OnOldName = "deployment/api" })
		if p.Verdicts[0].Status != want {
			t.Errorf("renamed at second %d: got %+v, want %s", second, p.Verdicts[0], want)
		}
	}
}

func TestAWorkloadThatIsTakenBackFromASecretStaysTheCanary(t *testing.T) {
	m := passes{steps: []step{useSecret(t), rolled(a), provenA, holds(b, 50), staged}}
	m.after(1)
	m.after(60, crashed)
	m.expectRolls(t, b, a)
	if v := m.after(1).Verdicts[0]; v.Part != OnTrial {
		t.Errorf("got %+v", v)
	}
}

func TestATrialEndsWhenItsTemplateIsBackOnProvenContent(t *testing.T) {
	_, p := play(onTrial(entry(a, 1), label(format.State{Stamp: a, Seen: a}), holds(a, 90))...)
	if got := p.ConfigStatus; got.Trial != nil || got.Trials[0].Outcome != configrev.OutcomeSuperseded {
		t.Errorf("got %+v", got)
	}
}

// The workload is on trial for b of a Secret, which its pods read themselves, when c comes and has to wait its turn.
func overtaken(t *testing.T) *passes {
	m := &passes{steps: []step{useSecret(t), rolled(a), provenA, holds(b, 50)}}
	m.after(1)
	m.after(1)
	m.steps = append(m.steps, holds(c, 110), staged, func(x *scene) { x.s.WaitsFor = "deployment/api" })
	return m
}

func TestASecretIsNotBlamedOnceAnotherHasOvertakenIt(t *testing.T) {
	m := overtaken(t)
	m.after(20, crashed)
	for range 3 {
		m.after(40, func(p *api.PodStatus) { p.Snapshots = map[string]string{key: a} })
	}
	m.expectRolls(t, b, a)
	if status := m.last.ConfigStatus; m.quarantine != nil || status.Trial != nil {
		t.Errorf("the quarantine is %v, and the open trial %+v", m.quarantine, status.Trial)
	}
}

func TestOvertakenContentIsProvenOnlyByAPodThatStartedOnIt(t *testing.T) {
	for started, want := range map[int]string{105: b, 115: a} {
		t.Run(fmt.Sprint("started at ", started), func(t *testing.T) {
			m := overtaken(t)
			m.steps = append(m.steps, complete, running(started))
			for range 3 {
				m.after(70)
			}
			if status := m.last.ConfigStatus; status.Sources[0].Proven != want || status.Trial != nil {
				t.Errorf("it has proven %s, want %s; the open trial is %+v", status.Sources[0].Proven, want, status.Trial)
			}
		})
	}
}

func TestAbsenceIsProvenOnlyByHealthyPods(t *testing.T) {
	for healthy, want := range map[bool]string{true: source.Absent, false: ""} {
		_, p := play(adopted(source.Absent), protected, func(x *scene) {
			x.s.Required, x.s.Version, x.s.Object, x.Status.Healthy = false, source.Absent, nil, healthy
		})
		if got := p.ConfigStatus.Sources[0].Proven; got != want {
			t.Errorf("with healthy pods %t it has proven %q, want %q", healthy, got, want)
		}
	}
}

func ordered(x *scene) { x.Status.Ordered, x.Config.DeleteFailingPods = true, true }

func TestAStuckPodOfAnEarlierTemplate(t *testing.T) {
	holding := func(stamp string) func(*api.PodStatus) {
		return func(p *api.PodStatus) {
			p.Current, p.Stamps, p.Snapshots = false, workload.Marks{key: stamp}, map[string]string{key: stamp}
		}
	}
	cure := func(x *scene) { x.Stored.Trial.Blameless = true }
	refreshed := func(p *api.PodStatus) {
		spec := corev1.PodSpec{
			Containers: []corev1.Container{{VolumeMounts: []corev1.VolumeMount{{Name: "config"}}}},
			Volumes:    []corev1.Volume{{Name: "config"}},
		}
		spec.Volumes[0].ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: app.Name}}
		*p = api.PodStatusOf(&corev1.Pod{Spec: spec})
		p.Reported, p.HasRun, p.Started, p.LastStart = true, true, true, at(1).Time
	}
	unreadySince := func(second int) step {
		return running(1, refreshed, func(p *api.PodStatus) { p.ReadySince = at(second).Time }, holding(""))
	}
	noPartition := func(x *scene) { x.Status.RemakesOldPods = true }
	overdue := func(x *scene) { x.Workload.Settings.Deadline = time.Second }
	for name, c := range map[string]struct {
		steps         []step
		deletes       int
		setsPartition bool
	}{
		"a restart came in the trial":        {[]step{running(60, crashed, holding(b))}, 1, false},
		"it has started on the source":       {[]step{running(60, crashed, holding(""))}, 1, false},
		"it has not started since":           {[]step{running(5, crashed, holding(""))}, 0, false},
		"it mounts the proven content":       {[]step{running(60, crashed, holding(a))}, 0, false},
		"the trial may cure it":              {[]step{running(60, crashed, holding(a)), cure}, 1, false},
		"it has been unready since the edit": {[]step{unreadySince(60), overdue}, 1, false},
		"it was unready before":              {[]step{unreadySince(2), overdue}, 0, false},
		"it would come back on the old template": {
			[]step{running(60, crashed, holding("")), running(5, holding("")), noPartition}, 0, true,
		},
		"it is the last, which never does": {
			[]step{running(5, holding("")), running(60, crashed, holding("")), noPartition}, 1, false,
		},
	} {
		_, p := play(onTrial(append(c.steps, ordered)...)...)
		if len(p.Deletes) != c.deletes || p.SetsPartition != c.setsPartition || p.Failed {
			t.Errorf("%s: it deletes %d pods, sets the partition: %t, and fails: %t", name, len(p.Deletes), p.SetsPartition, p.Failed)
		}
	}
}

func TestAPodThatWasFailingBeforeBlamesNoEdit(t *testing.T) {
	old := func(p *api.PodStatus) { p.Current = false }
	m := passes{steps: []step{rolled(a), provenA, ordered}}
	m.after(0, crashed, well)
	m.steps = append(m.steps, holds(b, 101))
	m.after(20, crashed, well)
	for range 3 {
		if p := m.after(60, func(p *api.PodStatus) { crashed(p); old(p) }, old); len(p.Deletes) > 0 || m.quarantine != nil {
			t.Fatalf("it deletes %v, and the quarantine is %v", p.Deletes, m.quarantine)
		}
	}
	m.expectRolls(t, b)
}

func TestASecretThatIsRequiredNowReachesPodsThatDidWithoutIt(t *testing.T) {
	without := func(x *scene) {
		x.s.UsesSnapshot = true
		x.Workload.Template.Marks.SetSnapshots(map[source.Ref]string{app: app.AbsentName()})
	}
	m := passes{steps: []step{
		useSecret(t), entry(source.Absent, 0), label(format.State{Stamp: source.Absent, Seen: source.Absent}), protected, holds(c, 50), without,
	}}
	m.after(10)
	m.expectRolls(t, c)
}
