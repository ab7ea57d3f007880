package planner

import (
	"maps"
	"slices"
	"strings"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// Admission is a user's write that creates a workload or changes its template. The pods restart anyway, so stamping
// the template in the same write saves a second roll. Facts.Workload is the workload as the user wants it, and
// Facts.History that of Old. A plan without a Stamping admits the write as it is.
type Admission struct {
	// Old is nil for a creation.
	Old *workload.Workload
	// Declared means that the writer is known to apply whole manifests.
	Declared bool
	// Orphans are the namespace's history entries that no workload controls, oldest first.
	Orphans []*api.Entry
	// Revisions has those of each source that the workload reads.
	Revisions map[source.Ref]api.History
}

func (t Admission) plan(p *builder) error {
	switch {
	case p.Workload.Settings.Frozen:
	case t.Old == nil:
		t.planCreation(p)
	case !t.mayBeUndo(p.Workload, p.History):
		t.planUpdate(p)
	}
	return nil
}

func (t Admission) planCreation(p *builder) {
	w := p.Workload
	// A workload that is made again over its orphans must fit them, or all its pods restart.
	fits := func(e *api.Entry) bool { return fitsOrphan(w, e) }
	if orphan := (History{Entries: t.Orphans}).newest(fits); orphan != nil {
		p.Stamping, p.States = &Stamping{Marks: orphan.Template.Marks}, w.States
		return
	}
	// One that a backup brings back in the middle of an undo stays undone.
	for _, read := range w.Reads {
		stamp := w.Template.Marks.Stamp(read.Ref)
		if w.States[read.StampKey()].Phase == format.Held && t.Revisions[read.Ref].Find(stamp) != nil {
			return
		}
	}
	p.stampAtAdmission(w, format.Created)
}

// fitsOrphan goes by the name for a custom kind, whose entries differ from its template by their defaults.
func fitsOrphan(w *workload.Workload, e *api.Entry) bool {
	hash, named := strings.CutPrefix(e.Name, w.Name+"-")
	return e.Template.Base == w.Template.Base || (w.Kind.Custom() && named && !strings.Contains(hash, "-"))
}

// mayBeUndo reports whether a write brings back a history entry, and is not known to come from a manifest.
func (t Admission) mayBeUndo(w *workload.Workload, history History) bool {
	// An undo keeps the labels. A manifest drops them, and this webhook has changed them if it is being called again.
	if t.Declared || !maps.Equal(t.Old.States, w.States) {
		return false
	}
	restamped := !maps.Equal(t.Old.Template.Marks, w.Template.Marks)
	// Suppose that a release fails on its one trial of quarantined content, and somebody sets the image back. The template
	// is then that of the trial which first failed, and must not be left on that content.
	if !restamped && slices.ContainsFunc(w.Reads, func(read workload.Read) bool {
		named := t.Revisions[read.Ref].Find(w.Template.Marks.Stamp(read.Ref))
		return named != nil && named.Quarantine != nil
	}) {
		return false
	}
	return slices.ContainsFunc(history.Entries, func(e *api.Entry) bool {
		switch {
		case !maps.Equal(e.Template.Marks, w.Template.Marks):
			return false
		case *history.Driver == workload.Deployment && len(e.Template.Marks) == 0 && e.Adoption != nil && !w.Copied:
			// An undo to that entry would have copied its annotation.
			return false
		}
		// The entries of a custom kind differ from its template by their defaults.
		return e.Template.Base == w.Template.Base || (history.Driver.Custom() && restamped)
	})
}

// planUpdate starts from the marks and labels that the workload had, so that neither a replace, which drops them, nor
// an exported manifest, which has old ones, restarts anything.
func (t Admission) planUpdate(p *builder) {
	w, carried := p.Workload, *p.Workload
	carried.States, carried.Template.Marks = t.Old.States, p.newStamper(w).Marks
	for key, value := range t.Old.Template.Marks {
		if t.Old.Owns(key) {
			carried.Template.Marks[key] = value
		}
	}
	for _, read := range w.Reads {
		stamp, current := w.Template.Marks.Stamp(read.Ref), t.Revisions[read.Ref].Current()
		// The present version is this webhook's own stamp, if the API server is calling it again.
		if stamp != "" && stamp != carried.Template.Marks.Stamp(read.Ref) && (current == nil || stamp != current.Version) {
			p.standing(stampLeftOutEvent(t.Old, read.Ref, stamp))
			break
		}
	}
	if carried.Template.Equal(t.Old.Template) {
		p.Stamping, p.States = &Stamping{Marks: carried.Template.Marks}, carried.States
		p.MinReadySeconds = t.Old.RaisedMinReady()
		return
	}
	write := format.Rolled
	if t.Old.Template.Spec != w.Template.Spec {
		write = format.Released
	}
	p.stampAtAdmission(&carried, write)
}
