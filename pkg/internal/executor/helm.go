package executor

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/planner"
)

func (r *Executor) readsHook(w *workload.Workload) bool {
	return w.Release != nil && slices.ContainsFunc(w.Reads, func(read workload.Read) bool {
		s := r.graph.Source(read.In(w.Namespace))
		return s != nil && s.HelmHook
	})
}

func (r *Executor) helmRecordsOf(w *workload.Workload) (records []*api.Source) {
	if w.Release == nil {
		return nil
	}
	for _, namespace := range w.Release.Storage {
		for _, s := range r.graph.Sources(namespace) {
			if w.Release.Has(s.HelmRecord) {
				records = append(records, s)
			}
		}
	}
	// A release that has moved to another storage counts its versions from 1 again, so the times come first.
	slices.SortFunc(records, func(a, b *api.Source) int {
		return cmp.Or(b.Born.Time.Compare(a.Born.Time), cmp.Compare(b.HelmRecord.Version, a.HelmRecord.Version))
	})
	return records
}

// AdmitHelmApply handles a write by Helm that changes nothing in the template but, at most, its marks. It reports
// whether the write now carries a roll that was due, and returns the JSON patch for that if one is needed.
func (r *Executor) AdmitHelmApply(ctx context.Context, old, w *workload.Workload) (patch []byte, rolls bool, err error) {
	w = r.graph.Translate(w)
	known, ok := r.graph.Node(old.UID).(*workload.Workload)
	if !ok || !known.Template.Equal(old.Template) || r.graph.WorkloadSkipReason(known) != "" ||
		r.graph.WorkloadSkipReason(w) != "" {
		return nil, false, nil
	}
	// The settings are those that Helm brings, so that a pause in the same release counts. The past is the graph's.
	before := *w
	before.Born, before.TemplateChanged, before.TemplateSeen = known.Born, known.TemplateChanged, known.TemplateSeen
	before.Template, before.States, before.Status = old.Template, old.States, old.Status
	// Helm has written the sources a moment ago, so no watch is trusted.
	f, p, err := r.plan(ctx, &before, r.clock.Now(), planner.HelmApply{})
	if err != nil || p.Stamping == nil {
		return nil, false, err
	}
	marks, err := r.completeMarks(ctx, w.Namespace, p.Stamping)
	if err != nil {
		return nil, false, err
	}
	if !w.Template.Equal(old.Template) {
		// If a later webhook has changed the workload, this one is called again, and finds its own stamps.
		return nil, maps.Equal(marks, w.Template.Marks), nil
	}
	r.events.Emit(p.Done...)
	return admissionPatch(w, f, p, marks), true, nil
}
