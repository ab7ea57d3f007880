package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
)

// Versions of the one source in a scene. The workload reads the key "color" alone.
const (
	a, b, c = "aaaaaaaaaa", "bbbbbbbbbb", "cccccccccc"
	// bUnread is b with a change to a key that is not read.
	bUnread = "dddddddddd"
	gone    = "eeeeeeeeee"
	legacy  = "x1y2z"
)

var (
	contents = map[string]source.Content{
		a: {Text: map[string]string{"color": "red"}}, b: {Text: map[string]string{"color": "blue"}}, c: {Text: map[string]string{"color": "green"}},
		bUnread: {Text: map[string]string{"color": "blue", "size": "2"}}, legacy: {Text: map[string]string{"color": "grey"}}, source.Absent: {},
	}
	app   = source.Ref{Kind: source.ConfigMap, Name: "app"}
	key   = app.StampKey()
	epoch = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
)

func at(seconds int) object.Moment {
	return object.Moment{Time: epoch.Add(time.Duration(seconds) * time.Second)}
}

// scene is one workload and one source, at second 100.
type scene struct {
	*Facts
	s       *Source
	entries []*api.Entry
	// statuses are the pods as a list would show them.
	statuses  []api.PodStatus
	answer    QueryResult
	checkPods map[string]CheckResult
	restore   RestoreFacts
	downtime  Downtime
	// driver is set if another workload runs the template.
	driver *workload.Kind
}

type step func(*scene)

func template(stamp string, base uint64) workload.Template {
	if stamp == "" {
		return workload.Template{Base: base, Spec: base}
	}
	return workload.Template{Base: base, Spec: base, Marks: workload.Marks{key: stamp, workload.ControllerAnnotation: workload.ControllerValue}}
}

// entry adds a history entry, ten seconds after the last, and makes it the template.
func entry(stamp string, base uint64) step {
	return func(x *scene) {
		n := len(x.entries) + 1
		name := fmt.Sprint("web-", n)
		x.Workload.Template = template(stamp, base)
		x.entries = append(x.entries, &api.Entry{
			Meta: object.Meta{Name: name, UID: types.UID(name), Born: at(10 * n)},
			Kind: &workload.ReplicaSet, Owner: x.Workload.UID, Number: int64(n), Template: x.Workload.Template,
		})
	}
}

func adopted(version string) step {
	return func(x *scene) {
		entry("", uint64(len(x.entries)))(x)
		e := x.entries[len(x.entries)-1]
		e.Adoption = &format.Adoption{
			Entry: e.Name, Number: e.Number, Runs: map[string]string{key: version},
			States: format.States{key: {Stamp: format.Unstamped, Seen: version, Entry: object.Token(e.Name)}},
		}
	}
}

func rolled(version string) step {
	return func(x *scene) {
		entry(version, 0)(x)
		label(format.State{Stamp: version, Seen: version})(x)
		holds(version, 10*len(x.entries)-1)(x)
	}
}

func label(state format.State) step {
	return func(x *scene) { x.Workload.States = format.States{key: state} }
}

// holds gives the source a version, since a second.
func holds(version string, since int) step {
	return func(x *scene) {
		x.s.Version, x.s.Since = version, at(since)
		current := &api.Revision{Version: version, Since: at(since).Time, Sequence: x.s.Revisions.NextSequence(), Current: true}
		earlier := slices.DeleteFunc(x.s.Revisions, func(r *api.Revision) bool { return r.Version == version })
		x.s.Revisions = append(api.History{current}, earlier...)
	}
}

// back makes the template that of an earlier entry.
func back(number int) step {
	return func(x *scene) { x.Workload.Template = x.entries[number-1].Template }
}

func method(m settings.Method, shared bool) step {
	return func(x *scene) { x.s.Method, x.s.Shared = m, shared }
}

func pod(owner, stamp string, born int) step {
	return func(x *scene) {
		p := &api.Pod{Meta: object.Meta{Born: at(born)}, Owner: types.UID(owner)}
		if stamp != "" {
			p.Stamps = []api.Stamp{{Key: key, Version: stamp}}
		}
		x.Pods = append(x.Pods, p)
	}
}

var rollout = workload.Kind{Resource: schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "rollouts"}, Name: "Rollout"}

func custom(x *scene)      { x.Workload.Kind = &rollout }
func borrowed(x *scene)    { x.driver = &rollout }
func proof(x *scene)       { x.Workload.Copied, x.Workload.UndoneTo = true, "web-1" }
func declared(x *scene)    { x.Workload.Declared = []string{key} }
func noLabels(x *scene)    { x.Workload.States = nil }
func statefulSet(x *scene) { x.Workload.Kind = &workload.StatefulSet }
func snapshots(x *scene)   { x.Workload.Settings.Snapshots, x.s.UsesSnapshot = settings.On, true }

// play reconciles a scene.
func play(steps ...step) (*scene, *Plan) {
	x := arrange(steps...)
	p, _ := x.decide(Reconcile{})
	return x, p
}

// arrange gathers the facts of a scene, with contents in place of a cluster.
func arrange(steps ...step) *scene {
	read := workload.Read{Ref: app, Keys: []string{"color"}, Mounted: true, Required: true}
	w := &workload.Workload{Meta: object.Meta{Namespace: "ns", Name: "web", UID: "web", Born: at(10)}, Kind: &workload.Deployment, Reads: workload.Reads{read}}
	s := &Source{
		Read: read, SourceState: SourceState{Version: a, Since: at(1), Method: settings.IgnoreWhenShared, Rewindable: true},
		Object: &api.Source{Meta: object.Meta{Name: app.Name}, Traits: &api.Traits{}},
	}
	x := &scene{s: s, Facts: &Facts{Now: at(100).Time, Config: new(settings.Defaults()), Workload: w, Sources: []*Source{s}}}
	x.Status, x.statuses = workload.Status{Observed: true, Completed: true, Replicas: 1}, []api.PodStatus{}
	x.restore.Live = &api.Object{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "7"}}
	for _, step := range steps {
		step(x)
	}
	x.Policy = settings.PolicyOf(w.Settings.Protection, x.Namespace.Protection, x.Config)
	x.History = HistoryOf(w, cmp.Or(x.driver, w.Kind), x.Status, x.entries)
	s.StampState, s.SameAsRunning = x.ClassifyStamp(s), map[string]bool{}
	diff := func(from string) Diff {
		content, known := contents[from]
		if !known {
			return Diff{}
		}
		return Diff{Known: true, Keys: s.Among(source.ChangedKeys(content, contents[s.Version]))}
	}
	s.DiffFromRunning, s.DiffFromLastHandled = diff(s.Runs), diff(s.Stored.Seen)
	s.Divergence = x.DivergenceOf(s, x.downtime)
	s.Record = x.RecordOf(s, w.States)
	s.BaselineFromPresent = diff(s.Baseline())
	return x
}

// decide adds the facts that a plan asks for, as an Executor does.
func (x *scene) decide(trigger Trigger) (*Plan, error) {
	for {
		p, err := Decide(x.Facts, trigger)
		if err != nil || !p.Needs.Any() {
			return p, err
		}
		if p.Needs.Sources {
			x.Sources, x.s.Runs, x.s.DiffFromRunning = []*Source{x.s}, p.Needs.Before.Template.Marks.Stamp(app), Diff{}
		}
		for _, c := range p.Needs.Comparisons {
			changed := source.ChangedKeys(contents[c.Version], contents[c.Source.Runs])
			c.Source.SameAsRunning[c.Version] = len(c.Source.Among(changed)) == 0
		}
		if name := p.Needs.CheckPod; name != "" {
			result := x.checkPods[name]
			result.Name, x.CheckResult = name, &result
		}
		if p.Needs.Query {
			x.Query = &x.answer
		}
		if p.Needs.PodStatuses {
			x.PodStatuses = x.statuses
		}
		for _, s := range p.Needs.Restores {
			if target, ok := contents[s.Runs]; ok {
				x.restore.Target = &target
			}
			x.restore.Untouched, s.Restore = s.Version == s.RestoresFrom(), &x.restore
		}
	}
}

// another adds a source that has changed since the workload's last roll.
func (x *scene) another() *Source {
	other := &Source{
		Read: x.s.Read, Object: &api.Source{Traits: &api.Traits{}}, StampState: StampState{Runs: a, Stored: format.State{Stamp: a, Seen: a}},
		SourceState:     SourceState{Version: c, Since: at(50), Method: settings.UpdateWhenShared, Rewindable: true},
		DiffFromRunning: Diff{Known: true, Keys: []string{"color"}},
	}
	other.Name, other.DiffFromLastHandled = "other", other.DiffFromRunning
	x.Sources = append(x.Sources, other)
	return other
}

// running adds a pod of the present template that has a node, and whose containers started at a second.
func running(started int, changes ...func(*api.PodStatus)) step {
	return func(x *scene) {
		pod := api.PodStatus{Current: true, Node: "node", Reported: true, Ready: true, HasRun: true, Started: true, LastStart: at(started).Time}
		pod.Reads = workload.Reads{{Ref: app}}
		pod.Name, pod.Born = fmt.Sprint("web-", len(x.statuses)), at(started)
		for _, change := range changes {
			change(&pod)
		}
		x.statuses = append(x.statuses, pod)
	}
}

// want is what a plan should come to. Whatever it leaves out must not happen.
type want struct {
	status SyncStatus
	// stamp is that of a roll.
	stamp   string
	restore bool
	note    string
	events  []event.Reason
}

type row struct {
	name  string
	steps []step
	want  want
}

func check(t *testing.T, rows []row) {
	t.Helper()
	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) {
			_, p := play(row.steps...)
			got := want{status: p.Verdicts[0].Status, restore: len(p.Restores) > 0}
			if p.Stamping != nil {
				got.stamp = format.StampField(p.Stamping.Marks[key])
			}
			for _, note := range p.Notes {
				got.note = cmp.Or(got.note, firstAnnotationOf(note.Notes))
			}
			var messages []string
			for _, e := range slices.Concat(p.Standing, p.Done) {
				got.events, messages = append(got.events, e.Reason), append(messages, e.Message)
			}
			slices.Sort(got.events)
			slices.Sort(row.want.events)
			if got.events = slices.Compact(got.events); fmt.Sprint(got) != fmt.Sprint(row.want) {
				t.Errorf("got  %+v\nwant %+v\n%s", got, row.want, strings.Join(messages, "\n"))
			}
		})
	}
}

func firstAnnotationOf(notes api.Notes) string {
	switch {
	case notes.Quarantine != nil:
		return api.QuarantinedAnnotation
	case notes.HaltedAt != "":
		return api.HaltedAnnotation
	case notes.FailedAt != "":
		return api.FailedAnnotation
	case notes.Withheld:
		return api.WithheldAnnotation
	}
	return ""
}

func told(reasons ...event.Reason) []event.Reason { return reasons }

func rolls(version string) want {
	return want{status: Due, stamp: version, events: told(event.Rolled)}
}

var inStep = want{status: InStep}

// edited is a workload that runs a, of a source that has held b since second 50.
func edited(steps ...step) []step { return append([]step{rolled(a), holds(b, 50)}, steps...) }

// undone is a workload that rolled from a to b, and whose template has gone back.
func undone(steps ...step) []step { return append([]step{rolled(a), rolled(b), back(1)}, steps...) }

func skipped(status SyncStatus, note string) want {
	return want{status: status, note: note, events: told(event.RollSkipped)}
}

var staged = method(settings.StagedWhenShared, true)

// promoted renumbers an entry as its controller does after an undo.
func promoted(number int) step {
	return func(x *scene) {
		e := x.entries[number-1]
		x.entries = append(slices.Delete(x.entries, number-1, number), e)
		for i, other := range x.entries {
			other.Number = int64(i + 1)
		}
		e.Promoted = true
	}
}

// attempted means that configrev has rolled for the source's present change so many times.
func attempted(times int) step {
	return func(x *scene) {
		x.Timers.Attempts = map[source.Ref]Attempts{app: {Version: x.s.Version, Since: x.s.Since, Count: times}}
	}
}
