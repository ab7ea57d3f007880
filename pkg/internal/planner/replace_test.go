package planner

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

type podChange = func(*api.PodStatus)

// named gives a pod a name of its own, and further changes.
func named(name string, changes ...podChange) podChange {
	return func(p *api.PodStatus) {
		p.Name, p.UID = name, types.UID(name)
		for _, change := range changes {
			change(p)
		}
	}
}

func onSnapshotA(p *api.PodStatus)     { p.Snapshots = map[string]string{key: a} }
func crashedOnce(p *api.PodStatus)     { p.Ready, p.Crashed = false, true }
func ofOlderTemplate(p *api.PodStatus) { p.Current = false }
func direct(p *api.PodStatus)          { p.Direct = true }
func waitsForAPI(x *scene)             { x.s.WaitsFor = "deployment/api" }

func withPodWebhook(x *scene) {
	x.Config.PodWebhook, x.Config.Protect, x.Config.DeleteFailingPods = true, true, true
}

func haltedAtAPI(x *scene) {
	x.s.HaltedAt, x.s.Revisions[0].HaltedAt = "deployment/api", "deployment/api"
}

func TestPodsThatMeetASecretAheadOfTheirTemplate(t *testing.T) {
	live := useSecret(t)
	type pods = []podChange
	twice := func(changes ...podChange) []pods { return []pods{changes, changes} }
	older := func(p *api.PodStatus) { p.Born = at(1) }
	one, two, healthy := named("one", older, crashed), named("two", older, crashed), named("healthy", older)
	oldFails := named("three", crashed, onSnapshotA)
	notStarted := func(p *api.PodStatus) { p.Ready, p.HasRun, p.LastStart = false, false, time.Time{} }
	takenBack := named("back", ofOlderTemplate, crashed, onSnapshotA, func(p *api.PodStatus) {
		p.Stamps = workload.Marks{}
		p.Stamps.SetSnapshots(map[source.Ref]string{app: "app-" + a})
	})
	hangs := func(p *api.PodStatus) { p.Ready, p.LastStart, p.ReadySince = false, at(1).Time, at(102).Time }
	noWebhook := func(x *scene) { x.Config.PodWebhook = false }
	released := []step{entry(b, 1), label(format.State{Stamp: b, Seen: b, Phase: format.Released, Detail: format.At(at(101).Time)})}
	for name, test := range map[string]struct {
		// One pass comes before the edit and the steps, and then one for each of later, 20 seconds apart.
		before pods
		steps  []step
		later  []pods

		newPods        string
		deletes, rolls []string
	}{
		"a healthy pod":                     {later: twice(healthy)},
		"the pod webhook hears of it first": {later: []pods{{one}}, newPods: a},
		"the pod is then replaced":          {later: append(twice(one), twice(onSnapshotA)...), newPods: a, deletes: []string{"one"}},
		"behind a halt":                     {steps: []step{haltedAtAPI}, later: twice(one), newPods: a, deletes: []string{"one"}},
		"a pod that was failing before":     {before: pods{one, healthy}, later: twice(one, healthy)},
		"the next waits for the first replacement": {
			later: append(twice(one, two), twice(named("three", onSnapshotA, notStarted), two)...), newPods: a, deletes: []string{"one"},
		},
		"the next goes once that is healthy": {
			later: append(twice(one, two), pods{onSnapshotA, two}), newPods: a, deletes: []string{"one", "two"},
		},
		"no replacement comes": {later: append(twice(one, two), twice(two)...), newPods: a, deletes: []string{"one", "two"}},
		"the old Secret fails too": {
			later:   slices.Concat(twice(one, healthy), twice(oldFails, healthy), twice(two, healthy), twice(two, healthy)),
			deletes: []string{"one", "three"},
		},
		"the lowest ordinal goes first": {
			steps: []step{ordered}, later: twice(named("web-1", direct, crashed), named("web-0", direct, crashed)),
			newPods: a, deletes: []string{"web-0"},
		},
		"a pod that a person has yet to update": {
			steps: []step{func(x *scene) { x.Status.Manual = "updated OnDelete" }}, later: twice(named("one", direct, ofOlderTemplate, crashed)),
		},
		"no webhook, and one pod fails":     {steps: []step{noWebhook}, later: twice(one, healthy)},
		"no webhook, and all pods fail":     {steps: []step{noWebhook}, later: []pods{{one, two}}, rolls: []string{a}},
		"one crash is no cause to go first": {later: twice(named("one", onSnapshotA, crashedOnce))},
		"down on the old Secret, behind a halt": {
			steps: []step{haltedAtAPI}, later: append(twice(hangs), twice(hangs)...), rolls: []string{b},
		},
		"an old pod beside a failed release": {
			steps: released, later: twice(one, named("old", ofOlderTemplate, crashed)), newPods: a, deletes: []string{"old"},
		},
		"an old pod that reads an earlier name": {
			steps: released, later: twice(one, named("old", ofOlderTemplate, crashed, func(p *api.PodStatus) { p.Reads = nil })),
		},
		"an old pod whose template names the old Secret": {
			steps: released, deletes: []string{"old"},
			later: slices.Concat(twice(one, named("old", ofOlderTemplate, crashed)), twice(one, takenBack), twice(one, takenBack)),
		},
		"the exit that brings a pod onto the new Secret": {
			later: append([]pods{{named("one", hangs, crashedOnce)}}, twice(one)...), newPods: a, deletes: []string{"one"},
		},
		"a replacement that misses its snapshot": {
			later: slices.Concat(twice(one), []pods{{named("three", notStarted, func(p *api.PodStatus) {
				p.Snapshots = map[string]string{"ccm-other": c}
			})}}, twice(named("three", crashed))),
			newPods: a, deletes: []string{"one"},
		},
		"a halted Secret is no cure": {
			steps: []step{haltedAtAPI}, rolls: []string{b, a},
			later: slices.Concat(twice(hangs), twice(hangs), []pods{{one}}, twice(oldFails), twice(oldFails), twice(oldFails)),
		},
		"it is tried again after ten minutes": {
			steps: []step{haltedAtAPI}, rolls: []string{b, a, b},
			later: slices.Concat(twice(hangs), twice(hangs), []pods{{one}}, slices.Repeat([]pods{{oldFails}}, 30)),
		},
		"the outage ends, and nothing is quarantined": {
			steps: []step{haltedAtAPI}, rolls: []string{b, a},
			later: slices.Concat(twice(hangs), twice(hangs), []pods{{one}}, slices.Repeat([]pods{{onSnapshotA}}, 40)),
		},
		"an old pod, after an edit of another key": {
			steps: append(slices.Clone(released), holds(bUnread, 102)),
			later: twice(one, named("old", ofOlderTemplate, crashed)), newPods: a, deletes: []string{"old"},
		},
		"a halted Secret that a controller owns": {
			steps: []step{haltedAtAPI, func(x *scene) { x.s.Object.Controlled = true }}, later: append(twice(hangs), twice(hangs)...),
		},
		"only the release's own pod fails": {steps: released, later: twice(one, named("old", ofOlderTemplate))},
	} {
		t.Run(name, func(t *testing.T) {
			m := passes{steps: []step{live, rolled(a), provenA, staged, withPodWebhook, func(x *scene) {
				x.Workload.Settings.Protect = settings.On
			}}}
			m.after(0, test.before...)
			m.steps = slices.Concat(m.steps, []step{holds(b, 101), waitsForAPI}, test.steps)
			// The steps may write the template, so only the ConfigStatus is carried over.
			m.written = arrange(m.steps...)
			m.written.Stored = m.last.ConfigStatus
			var deletes []string
			for _, changes := range test.later {
				for _, d := range m.after(20, changes...).Deletes {
					deletes = append(deletes, d.Pod.Name)
				}
			}
			if got := m.last.ConfigStatus.Sources[0].NewPods; got != test.newPods || !slices.Equal(deletes, test.deletes) || m.quarantine != nil {
				t.Errorf("new pods get %q, %v were deleted, and the quarantine is %v", got, deletes, m.quarantine)
			}
			m.expectRolls(t, test.rolls...)
		})
	}
}

func TestOnlyOlderTemplatesAreKeptFromASecretOnTrial(t *testing.T) {
	useSecret(t)
	pod := NewPod{
		Read:      workload.Read{Ref: app},
		Revisions: arrange(holds(a, 1), provenA, holds(b, 50), holds(c, 60)).s.Revisions,
		Status:    configrev.SourceStatus{Runs: b, Present: c, Proven: a, NewPods: a, PodsFailedOn: configrev.FailedOnPresent},
		Trial:     &configrev.Trial{Contents: []configrev.Content{{Source: app.String(), Version: b}}},
	}
	for ran, wantsOld := range map[string]bool{a: true, "": true, b: false} {
		if pod.Ran = ran; (pod.Snapshot() != nil) != wantsOld {
			t.Errorf("a pod of a template that runs %q gets %+v", ran, pod.Snapshot())
		}
	}
}
