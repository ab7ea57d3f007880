package planner

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// Outlook is what a status means to somebody who waits for a workload, from the best to the worst.
type Outlook uint8

// The outlooks.
const (
	// Ready means that the workload runs what its settings say it should.
	Ready Outlook = iota
	// Reconciling means that it is expected to get there by itself.
	Reconciling
	// Stalled means that it will not, until a person changes the source or the workload.
	Stalled
)

// Outlook says what a status means to somebody who waits.
func (s SyncStatus) Outlook() Outlook {
	switch s {
	case InStep, Missing, Ignored, Untracked, Shared, Never:
		return Ready
	case Due, Rolling, Baking, Untested, Restoring, Pending:
		return Reconciling
	case Halted:
		// One of its gates only delays, but the halt that it waits for takes a person.
		return Stalled
	}
	if slices.ContainsFunc(gates, func(g gate) bool { return g.status == s && (g.class == delays || g.class == paces) }) {
		return Reconciling
	}
	return Stalled
}

func (d *decision) outlook() Outlook {
	status, _ := d.shownStatus()
	return status.Outlook()
}

// storedSource returns what the ConfigStatus said of a source before this pass, which is blank if it said nothing.
func (f *Facts) storedSource(ref source.Ref) configrev.SourceStatus {
	for _, stored := range cmp.Or(f.Stored, &configrev.WorkloadConfig{}).Sources {
		if stored.Source == ref.String() {
			return stored
		}
	}
	return configrev.SourceStatus{}
}

func readyPods(s workload.Status) string { return fmt.Sprintf("%d/%d", s.Ready, s.Replicas) }

// planConfigStatus completes the status, if the workload is to have one. A plain roll is not worth the writes.
func (p *builder) planConfigStatus() {
	lingers := func(d *decision) bool { return d.status == Held || d.waitsLong() || p.movedWhileSkipped(d.Source) }
	if len(p.decisions) == 0 || (!p.watchesHealth() && !slices.ContainsFunc(p.decisions, lingers)) {
		return
	}
	status := p.status
	decisions := slices.SortedStableFunc(slices.Values(p.decisions), func(a, b *decision) int {
		return cmp.Compare(b.outlook(), a.outlook())
	})
	status.Sources = nil
	for _, d := range decisions {
		status.Sources = append(status.Sources, p.sourceStatus(d))
	}
	first := status.Sources[0]
	if status.State != first.State {
		status.State, status.Since = first.State, *seconds(p.Now)
	}
	status.WorkloadGeneration, status.ReadyPods = p.Workload.Generation, readyPods(p.Status)
	message := ""
	if first.Why != "" {
		message = first.Source + ": " + first.Why
	}
	for outlook, conditionType := range []string{
		Ready: configrev.ConditionReady, Reconciling: configrev.ConditionReconciling, Stalled: configrev.ConditionStalled,
	} {
		condition := metav1.Condition{
			Type: conditionType, Status: metav1.ConditionFalse, Reason: first.State, LastTransitionTime: *seconds(p.Now),
		}
		if Outlook(outlook) == decisions[0].outlook() {
			condition.Status = metav1.ConditionTrue
		}
		if condition.Status == metav1.ConditionTrue || Outlook(outlook) == Ready {
			condition.Message = message
		}
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	p.ConfigStatus = status
}

func (p *builder) sourceStatus(d *decision) configrev.SourceStatus {
	state, why := d.shownStatus()
	s := configrev.SourceStatus{
		Source: d.Ref.String(), State: string(state), Why: why, Runs: d.runs, Present: d.Version,
		Proven: d.record.Proven, Initial: d.record.Initial, Replaces: d.record.Replaces, NewPods: p.newPodsGet(d),
		PodsFailedOn: d.failedOn,
	}
	if state == Unrecorded {
		// Nothing is known of the source in this pass, and new pods must not get its present content for that.
		s.NewPods = p.storedSource(d.Ref).NewPods
	}
	if d.Quarantined && (state == Held || state == Halted) {
		s.State = configrev.StateQuarantined
	}
	if p.movedWhileSkipped(d.Source) && !state.IsSkipped() {
		s.State = string(Untracked)
	}
	return s
}
