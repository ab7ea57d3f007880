package answer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/plugin/internal/forecast"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Outcome is what a status means to somebody who waits for a roll.
type Outcome string

// The outcomes.
const (
	outcomeDone    Outcome = "done"
	outcomeWaiting Outcome = "waiting"
	outcomeFailed  Outcome = "failed"
	// outcomeSkipped means that configrev was told to leave the workload or the source alone, or that there are no pods.
	outcomeSkipped Outcome = "skipped"
)

// The statuses that only wait has.
const (
	// unavailable means that the template is right, and some of its pods are not.
	unavailable planner.SyncStatus = "Unavailable"
	// undone means that the source went back to an earlier content.
	undone planner.SyncStatus = "Undone"
	// differs means that the source does not hold what its manifest says.
	differs planner.SyncStatus = "Differs"
)

// Progress is how far the rolls that somebody waits for have come.
type Progress struct {
	Items []ProgressItem `json:"items"`

	manyNamespaces bool
}

// ProgressItem is about a workload and a source that it reads, or about one of them alone.
type ProgressItem struct {
	Namespace string             `json:"namespace"`
	Workload  string             `json:"workload,omitempty"`
	Source    string             `json:"source,omitempty"`
	Stage     int                `json:"stage,omitempty"`
	Outcome   Outcome            `json:"outcome"`
	Status    planner.SyncStatus `json:"status"`
	Why       string             `json:"why,omitempty"`
}

func (i *ProgressItem) set(outcome Outcome, status planner.SyncStatus, why string) {
	i.Outcome, i.Status, i.Why = outcome, status, why
}

// judge sets the outcome for a workload and a source.
func (i *ProgressItem) judge(v *planner.Verdict, status workload.Status) {
	i.set(outcomeWaiting, v.Status, v.Why)
	untested := v.Status == planner.Untested
	switch {
	case v.Status == planner.Untracked || (untested && status.Replicas == 0):
		i.Outcome = outcomeSkipped
	case v.Status == planner.Failed || v.Status == planner.Unverified || (untested && status.Observed) ||
		forecast.BlocksForGood(v):
		i.Outcome = outcomeFailed
	// A source that is missing and needed shows in the pods, and something may be about to create it.
	case v.Status == planner.InStep || v.Status == planner.Ignored || v.Status == planner.Missing:
		i.Outcome = outcomeDone
		i.judgeRollout(status, v.Since.Time)
	// A paused Deployment gets no ReplicaSet for a new template, and so would be Pending for ever.
	case v.Status == planner.Pending && status.Manual != "":
		i.judgeRollout(status, v.Since.Time)
	}
}

// judgeRollout changes nothing if all pods are of the present template, and available. A failure that is older than
// the content is that of an earlier roll, which the workload's controller may not have cleared yet.
func (i *ProgressItem) judgeRollout(status workload.Status, contentSince time.Time) {
	switch {
	case status.Healthy:
	case status.Observed && status.KeepsOldPods:
		i.set(outcomeFailed, unavailable, forecast.Manual(status))
	case status.Failed && (status.FailedAt.IsZero() || status.FailedAt.After(contentSince)):
		i.set(outcomeFailed, planner.Failed, "its rollout made no progress in time")
	default:
		i.set(outcomeWaiting, unavailable, "not all of its pods are updated and available")
	}
}

func (p *Progress) with(outcome Outcome) []ProgressItem {
	return slices.DeleteFunc(slices.Clone(p.Items), func(i ProgressItem) bool { return i.Outcome != outcome })
}

func (p *Progress) subject(i ProgressItem) string {
	subject := cmp.Or(i.Workload, i.Source)
	if i.Workload != "" && i.Source != "" {
		subject += " on " + i.Source
	}
	if p.manyNamespaces {
		subject += " in namespace " + i.Namespace
	}
	return subject
}

func (p *Progress) describe(i ProgressItem) string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", p.subject(i), i.Status, i.Why), ": ")
}

// Failure returns why waiting is of no use, or nil. It names the first failure by stage, which is likely to be the
// cause of the others.
func (p *Progress) Failure() error {
	failed := p.with(outcomeFailed)
	if len(failed) == 0 && len(p.with(outcomeSkipped)) == len(p.Items) {
		// To call this a success would hide that nothing was checked.
		failed = p.Items
	}
	if len(failed) == 0 {
		return nil
	}
	first := max(slices.IndexFunc(failed, func(i ProgressItem) bool { return i.Status != planner.Halted }), 0)
	text := p.describe(failed[first])
	if len(failed) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(failed)-1)
	}
	return errors.New(term.Escape(text))
}

// Outstanding says what is still awaited, and is empty if nothing is.
func (p *Progress) Outstanding() string {
	waiting := p.with(outcomeWaiting)
	if len(waiting) == 0 {
		return ""
	}
	text := p.describe(waiting[0])
	var others []string
	for _, i := range waiting[1:] {
		others = append(others, p.subject(i))
	}
	if len(others) > 0 {
		text += "; also waiting for " + source.ListKeys(others)
	}
	return term.Escape(text)
}

// PrintChanges writes a line for each item whose status is not as it was before. That may be nil.
func (p *Progress) PrintChanges(out *term.Printer, before *Progress, elapsed time.Duration) {
	// A cause may count the seconds, and the stage may go once the roll is over. Neither is worth a line.
	key := func(i ProgressItem) ProgressItem {
		i.Why, i.Stage = "", 0
		return i
	}
	printed := map[ProgressItem]bool{}
	for _, i := range cmp.Or(before, &Progress{}).Items {
		printed[key(i)] = true
	}
	styles := map[Outcome]term.Style{outcomeDone: term.Green, outcomeFailed: term.Red, outcomeSkipped: term.Yellow}
	for _, i := range p.Items {
		if printed[key(i)] {
			continue
		}
		stage := ""
		if i.Stage > 0 {
			stage = fmt.Sprintf("stage %d: ", i.Stage)
		}
		out.Styled(styles[i.Outcome], "[%s] %s%s", elapsed.Round(time.Second), stage, p.describe(i))
	}
}

// PrintDone writes the last line of a wait that ended well.
func (p *Progress) PrintDone(out *term.Printer) {
	workloads := map[[2]string]bool{}
	for _, i := range p.with(outcomeDone) {
		workloads[[2]string{i.Namespace, i.Workload}] = true
	}
	switch len(workloads) {
	case 0:
		out.Line("There is no workload to wait for.")
	case 1:
		out.Styled(term.Green, "1 workload is healthy on the present content.")
	default:
		out.Styled(term.Green, "%d workloads are healthy on the present content.", len(workloads))
	}
}
