package planner

import (
	"slices"
	"testing"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
)

func TestAReaderThatWentFirstAsACureLeavesQuarantinedContent(t *testing.T) {
	m := passes{steps: []step{rolled(a), provenA, staged, snapshots}}
	m.after(0, crashed)
	m.steps = append(m.steps, holds(b, 101), waitsForAPI)
	m.after(20, crashed)
	m.after(60, crashed)
	m.expectRolls(t, b)
	m.quarantine = &api.Quarantine{}
	if trial := m.after(60, crashed).ConfigStatus.Trial; !trial.Blameless || trial.Failure.Evidence == nil {
		t.Errorf("the trial is %+v", trial)
	}
	m.expectRolls(t, b, a)
}

func TestARequestedRollOfAFailingWorkloadIsNotTakenBack(t *testing.T) {
	for phase, goesBack := range map[format.Phase]bool{format.Rolled: true, format.Requested: false} {
		witness := label(format.State{Stamp: b, Seen: b, Phase: phase, Detail: format.At(at(20).Time)})
		m := passes{steps: onTrial(witness, haltedAtAPI, func(x *scene) {
			x.Stored.Trial, x.Stored.FailingSince = nil, seconds(at(15).Time)
		})}
		if p := m.after(0, crashed); p.ConfigStatus.Trial.Failure == nil || (p.Stamping != nil) != goesBack {
			t.Errorf("in the phase %q, the trial is %+v and the write %+v", phase, p.ConfigStatus.Trial, p.Stamping)
		}
	}
}

func TestAnEditOnTopOfAFailedRelease(t *testing.T) {
	for name, test := range map[string]struct {
		healthySince int
		blamed       bool
	}{"it is still down": {0, false}, "it has recovered": {95, true}} {
		t.Run(name, func(t *testing.T) {
			x := arrange(onTrial(label(format.State{Stamp: b, Seen: b, Phase: format.Released, Detail: format.At(at(20).Time)}), running(98, crashed))...)
			trial := x.Stored.Trial
			trial.Cause, trial.Phase, trial.Failure = configrev.CauseRelease, configrev.TrialFailed, &configrev.Failure{At: *seconds(at(60).Time)}
			if test.healthySince > 0 {
				trial.HealthySince = seconds(at(test.healthySince).Time)
			}
			other := x.another()
			other.UsesSnapshot, other.Record, other.Revisions = true, Record{Proven: a, Known: true}, api.History{{Version: c}, {Version: a}}
			other.Runs, other.Stored = c, format.State{Stamp: c, Seen: c, Phase: format.Rolled, Detail: format.At(at(97).Time)}
			other.DiffFromRunning, other.DiffFromLastHandled = Diff{Known: true}, Diff{Known: true}
			p, _ := x.decide(Reconcile{})
			if blamed := slices.ContainsFunc(p.Notes, func(n Note) bool { return n.Ref == other.Ref && n.Quarantine != nil }); blamed != test.blamed {
				t.Errorf("the notes are %+v", p.Notes)
			}
		})
	}
}

func TestAFailureKeepsAnExitThatTheKubeletNoLongerReports(t *testing.T) {
	m := passes{steps: onTrial()}
	m.after(0, func(p *api.PodStatus) {
		crashedOnce(p)
		p.Restarts, p.Evidence = 2, configrev.Evidence{Restarts: 2, ExitCode: new(int32(1)), Message: "no such color"}
	})
	p := m.after(20, func(p *api.PodStatus) { p.Restarts, p.Evidence = 3, configrev.Evidence{Restarts: 3} })
	if trial := p.ConfigStatus.Trial; trial.Failure.Evidence.Message != "no such color" || trial.LastExit != nil {
		t.Errorf("the trial is %+v, with the evidence %+v", trial, trial.Failure.Evidence)
	}
}
