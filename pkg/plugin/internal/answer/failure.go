package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Failure is a workload's last failed trial, and what came of it.
type Failure struct {
	Workload string `json:"workload"`
	configrev.Trial
	// NotTakenBack has a clause for each of the trial's contents that was not taken back, which says why.
	NotTakenBack []string `json:"notTakenBack,omitempty"`
}

// trialsOf returns the trials in a workload's ConfigStatus, oldest first.
func trialsOf(s *inventory.Inventory, w *workload.Workload) []configrev.Trial {
	switch stored := s.Graph.ConfigStatus(w); {
	case stored == nil:
		return nil
	case stored.Status.Trial == nil:
		return stored.Status.Trials
	default:
		return append(slices.Clone(stored.Status.Trials), *stored.Status.Trial)
	}
}

// lastFailed returns the newest trial that has failed, or nil.
func lastFailed(trials []configrev.Trial) *configrev.Trial {
	for _, trial := range slices.Backward(trials) {
		if trial.Failure != nil {
			return &trial
		}
	}
	return nil
}

// standingFailure returns a workload's last failure, or nil if it has passed a trial since and no source still holds
// what failed.
func standingFailure(s *inventory.Inventory, w *workload.Workload) *Failure {
	trials := trialsOf(s, w)
	trial := lastFailed(trials)
	if trial == nil || trial.Outcome == configrev.OutcomePassed {
		return nil
	}
	stillHalted := slices.ContainsFunc(trial.Contents, func(c configrev.Content) bool {
		ref, _ := source.ParseRef(c.Source)
		current := s.Graph.History(ref.In(w.Namespace)).Current()
		return current != nil && current.HaltedAt == w.String()
	})
	if last := trials[len(trials)-1]; last.Failure == nil && last.Outcome == configrev.OutcomePassed && !stillHalted {
		return nil
	}
	f := &Failure{Workload: w.String(), Trial: *trial}
	for _, c := range trial.Contents {
		if why := whyNotTakenBack(s, w, trial, c); why != "" && !slices.Contains(f.NotTakenBack, why) {
			f.NotTakenBack = append(f.NotTakenBack, why)
		}
	}
	return f
}

// whyNotTakenBack is empty for content that was taken back.
func whyNotTakenBack(s *inventory.Inventory, w *workload.Workload, trial *configrev.Trial, c configrev.Content) string {
	ref, _ := source.ParseRef(c.Source)
	read, reads := w.Reads.Find(ref)
	history, _ := s.Executor.History(w)
	switch {
	case slices.ContainsFunc(trial.TakenBackTo, func(to configrev.Content) bool { return to.Source == c.Source }):
		return ""
	case trial.Outcome == configrev.OutcomeRefused:
		return "there is no need, since no serving pod got that content"
	case !reads || cmp.Or(w.Template.Marks.Stamp(ref), planner.Runs(history.Current, ref)) != c.Version:
		return "there is no need, since its template does not run that content"
	case trial.Cause == configrev.CauseRelease:
		return "the content came with a release, and an older image may not read what the newer one wrote"
	case trial.Cause == configrev.CauseCreation:
		return "the workload is new, and has proven no earlier content"
	case trial.Blameless:
		return "the workload was failing before the change too"
	}
	switch coverage := s.Executor.Coverage(w, read); {
	case coverage.Gap != "":
		return coverage.Gap
	case ref.Kind == source.Secret && len(trial.TakenBackTo) > 0:
		return c.Source + " changed together with a ConfigMap, and stays new since the old credential may be revoked"
	case ref.Kind == source.Secret:
		return "the earlier certificate of " + c.Source + " is about to expire, its revision is gone, or the pods' " +
			"ServiceAccount admits no snapshot"
	}
	return "the earlier revision of " + c.Source + " is gone, or the source has changed again"
}

// failuresBehind returns the standing failures of workloads, and of those at which their sources have halted.
func failuresBehind(s *inventory.Inventory, workloads []*workload.Workload, keys []source.Key) (failures []*Failure) {
	for _, key := range keys {
		current := cmp.Or(s.Graph.History(key).Current(), &api.Revision{})
		for _, reader := range s.Graph.Readers(key) {
			if reader.String() == current.HaltedAt && !slices.Contains(workloads, reader) {
				workloads = append(workloads, reader)
			}
		}
	}
	for _, w := range workloads {
		if f := standingFailure(s, w); f != nil {
			failures = append(failures, f)
		}
	}
	return failures
}

func describeContents(contents []configrev.Content) string {
	var names []string
	for _, c := range contents {
		names = append(names, c.Source+"@"+c.Version)
	}
	return strings.Join(names, ", ")
}

// describeEvidence leaves out the termination message.
func describeEvidence(e *configrev.Evidence) string {
	parts := []string{"pod " + e.Pod}
	if e.Container != "" {
		parts = append(parts, "container "+e.Container)
	}
	if e.ExitCode != nil {
		parts = append(parts, fmt.Sprintf("exit code %d", *e.ExitCode))
	}
	if e.Reason != "" {
		parts = append(parts, "reason "+e.Reason)
	}
	if e.Restarts > 0 {
		parts = append(parts, fmt.Sprintf("restarts %d", e.Restarts))
	}
	return strings.Join(parts, ", ")
}

func (f *Failure) print(p *term.Printer) {
	failure := f.Failure
	p.Styled(term.Red, "%s: %s ago, its roll to %s %s.", f.Workload, term.Age(failure.At.Time),
		describeContents(f.Contents), failure.Summary)
	if e := failure.Evidence; e != nil {
		p.Line("  Evidence: %s.", describeEvidence(e))
		// The program wrote these lines. The bar keeps them from passing for ours, and the printer escapes them.
		for line := range strings.Lines(e.Message) {
			p.Line("  | %s", strings.TrimRight(line, "\r\n"))
		}
	}
	switch back := describeContents(f.TakenBackTo); {
	case back == "":
	case f.Outcome == configrev.OutcomeTakenBack:
		p.Line("  It was taken back to %s, and was healthy there.", back)
	case f.Outcome == "":
		p.Line("  It is going back to %s, and is not healthy there yet.", back)
	default:
		p.Line("  It was sent back to %s, and was not seen healthy on that content.", back)
	}
	for _, why := range f.NotTakenBack {
		p.Line("  Not taken back: %s.", why)
	}
	p.Line("")
}
