package planner

import (
	"fmt"
	"slices"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// Trigger is why a plan is wanted: Reconcile, Preview, ManualRoll, ManualUndo, FinishUndo, Admission or HelmApply.
type Trigger interface{ plan(*builder) error }

// Reconcile is the controller's pass over a workload.
type Reconcile struct{}

func (Reconcile) plan(p *builder) error {
	p.decideSources()
	if p.watchesHealth() {
		p.followTrial()
		p.followCheck()
	} else {
		p.followProgress()
	}
	p.keepPlace()
	p.storeStates()
	// A restore changes what a source holds, so any roll waits for the next pass.
	if due := p.withRotations(Due); len(due) > 0 && p.Stamping == nil && len(p.Restores) == 0 {
		p.stamp(due)
	}
	return nil
}

// Preview is what the controller will do once a change has settled.
type Preview struct{}

func (Preview) plan(p *builder) error {
	p.ignorePace = true
	return Reconcile{}.plan(p)
}

// ManualRoll moves a workload to one source's present content, whatever the gates say. The plan has no Stamping if
// there is nothing to do.
type ManualRoll struct{ Source source.Ref }

func (t ManualRoll) plan(p *builder) error {
	p.decideSources()
	w := p.Workload
	i := slices.IndexFunc(p.decisions, func(d *decision) bool { return d.Ref == t.Source })
	if i < 0 {
		return fmt.Errorf("%s does not read %s", w, t.Source)
	}
	d := p.decisions[i]
	switch lacksSnapshot := d.SnapshotLost || (p.needsSnapshot(d.Source, d.Version) && !d.UsesSnapshot); {
	case !d.decided() || d.status == Missing || d.status == Restoring || d.status == InPlace:
		return fmt.Errorf("%s cannot be rolled for %s: %s", w, d.Ref, d.why)
	case len(p.Restores) > 0:
		return fmt.Errorf("%s cannot be rolled yet: it was undone, and the controller has still to restore %s",
			w, p.Restores[0].Ref)
	case !d.status.Stale() && !lacksSnapshot:
		return nil
	}
	p.keepOnlyAdoption()
	d.cause = causeRequest
	d.setStatus(Due, whyDue)
	p.stamp([]*decision{d})
	return nil
}

// ManualUndo takes a workload back to a history entry. The label that goes with the template proves the undo, so it is
// exact for every kind. FinishUndo does the rest.
type ManualUndo struct{ Target *api.Entry }

func (t ManualUndo) plan(p *builder) error {
	p.decideSources()
	p.keepOnlyAdoption()
	p.undoTo(t.Target)
	return nil
}

// keepOnlyAdoption leaves to the controller all but the record of what the current entry runs, which an undo to that
// entry will need.
func (p *builder) keepOnlyAdoption() {
	p.storeStates()
	*p.Plan = Plan{Needs: p.Needs, Adoption: p.Adoption, decisions: p.decisions}
}

// FinishUndo restores the sources of a workload that was undone, and rolls it only if a pod came before a restore. It
// lets the plugin finish an undo while the controller is down.
type FinishUndo struct{}

func (FinishUndo) plan(p *builder) error {
	p.decideSources()
	if p.suspectsStuckPod() {
		p.handleStuckPods()
	}
	p.storeStates()
	// The plugin's user may lack the right to write to a ControllerRevision. The labels have the same states, and the
	// controller writes the rest.
	p.Adoption, p.Deletes = nil, nil
	late := slices.DeleteFunc(p.with(Due), func(d *decision) bool { return d.cause != CauseLateStart })
	if len(late) > 0 && len(p.Restores) == 0 {
		p.stamp(late)
	}
	return nil
}
