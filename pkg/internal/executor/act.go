package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/internal/queue"
)

// mostRelabels ends a fight with something that keeps resetting configrev's labels.
const mostRelabels = 3

// act carries out a plan, and keeps what the next pass needs. Only the leader stores what a workload has proven.
func (r *Executor) act(ctx context.Context, f *planner.Facts, p *planner.Plan, leads bool) error {
	last := r.passes.get(f.Workload.UID)
	var rolled bool
	var err error
	if f.Config.DryRun {
		r.tellOnly(p)
	} else {
		if leads && !r.takeTurns(f, p, &last) {
			return queue.ErrStale
		}
		rolled, err = r.write(ctx, f, p, &last, leads)
	}
	last.timers = p.TimersAfter(f, rolled)
	last.take(f, p.Report, err == nil)
	r.passes.set(f.Workload.UID, last)
	return err
}

// tellOnly is a dry run. Since nothing changes, every pass finds the same things to do, so each is told as standing.
func (r *Executor) tellOnly(p *planner.Plan) {
	events := slices.Concat(p.Standing, p.Done)
	for _, restore := range p.Restores {
		events = append(events, restore.Events...)
	}
	for _, e := range events {
		r.events.Emit(e.Once(cmp.Or(e.Occasion, e.Message)))
	}
}

// write reports whether it wrote a new template, even if a later step failed.
func (r *Executor) write(
	ctx context.Context, f *planner.Facts, p *planner.Plan, last *Pass, leads bool,
) (rolled bool, err error) {
	w := f.Workload
	refused := func(what string, err error) error {
		r.events.Emit(event.Refusal(w, what, err)...)
		return err
	}
	for _, note := range p.Notes {
		if err := r.store.Note(ctx, note.In(w.Namespace), note.Version, note.Notes); err != nil {
			return false, refused("annotate the revision of "+note.Ref.String(), err)
		}
	}
	r.events.Emit(p.Standing...)
	var storeErr error
	if leads {
		storeErr = r.storeProofs(ctx, w, p)
	}
	// A roll without that record could not be taken back, and a Secret that was taken back without it would be tried again.
	// But if the record is refused, as by a quota, no roll can follow, and the undo must not wait.
	mayGoOn := p.Stamping != nil && p.Stamping.Cause == planner.CauseFailure && len(event.Refusal(w, "", storeErr)) > 0
	if errors.Is(storeErr, queue.ErrStale) || (storeErr != nil && f.Policy.WatchesPods && !mayGoOn) {
		return false, storeErr
	}
	if leads && storeErr == nil && f.Config.Checks {
		storeErr = r.runCheckPod(ctx, w, p.CheckPod)
	}
	// A refusal costs this entry its undo, which is no reason to miss a roll too.
	adoptErr := refused("record what its history entry runs", r.writeAdoption(ctx, f, p))
	if adoptErr != nil && len(event.Refusal(w, "", adoptErr)) == 0 {
		return false, adoptErr
	}
	for _, s := range p.HandBacks {
		if err := r.store.HandBack(ctx, s.Kind, &s.Object.Meta, nil); err != nil {
			return false, refused("finish restoring "+s.Ref.String(), err)
		}
	}
	if last.keepsRelabelling(w, p) {
		r.events.Emit(event.New(w, event.StampReverted, "Something keeps reverting configrev's labels or restoring the "+
			"annotation %s, so an undo may not be recognized. Have it ignore keys that start with %s.",
			format.AdoptionAnnotation, format.LabelPrefix).Standing())
		return false, adoptErr
	}
	written, err := r.writeWorkload(ctx, w, p)
	if err != nil {
		return false, err
	}
	if written != w {
		last.countWrite(p)
	}
	r.events.Emit(p.Done...)
	for _, note := range p.Undos {
		// Nothing depends on this record, so its loss must not fail an undo.
		_ = refused("note an undo", r.store.NoteUndo(ctx, note.In(w.Namespace), note.Runs, note.Undo, false))
	}
	return p.Stamping != nil, errors.Join(r.restoreAll(ctx, written, p), r.deletePods(ctx, w, p.Deletes), adoptErr, storeErr)
}

func (p *Pass) keepsRelabelling(w *workload.Workload, plan *planner.Plan) bool {
	relabelsOnly := plan.Stamping == nil && len(plan.Restores) == 0 && (w.Copied || !maps.Equal(plan.States, w.States))
	return relabelsOnly && p.relabels >= mostRelabels && maps.Equal(p.labels, plan.States)
}

func (p *Pass) countWrite(plan *planner.Plan) {
	if plan.Stamping != nil || !maps.Equal(p.labels, plan.States) {
		p.labels, p.relabels = nil, 0
	}
	if plan.Stamping == nil {
		p.labels, p.relabels = plan.States, p.relabels+1
	}
}

func (r *Executor) writeAdoption(ctx context.Context, f *planner.Facts, p *planner.Plan) error {
	// While a Deployment has a copy, its controller writes that over ours.
	if p.Adoption == nil || f.Workload.Copied {
		return nil
	}
	entry := f.History.Current
	var patch kube.MetaPatch
	patch.Annotate(format.AdoptionAnnotation, "", p.Adoption.String())
	patched, err := r.client.PatchEntry(ctx, entry, patch)
	if apierrors.IsNotFound(err) {
		r.graph.AssumeDeleted(entry.UID)
		return queue.ErrStale
	}
	if err != nil {
		return fmt.Errorf("annotating %s: %w", api.NameOf(entry), err)
	}
	r.graph.Assume(patched)
	return nil
}

// writeWorkload writes the stamps and labels, and returns the workload as that leaves it.
func (r *Executor) writeWorkload(ctx context.Context, w *workload.Workload, p *planner.Plan) (*workload.Workload, error) {
	edit := workload.Edit{
		Marks: w.Template.Marks, States: p.States, Snapshots: p.Stamping != nil, MinReadySeconds: p.MinReadySeconds,
		SetsPartition: p.SetsPartition,
	}
	if p.Stamping != nil {
		var err error
		if edit.Marks, err = r.completeMarks(ctx, w.Namespace, p.Stamping); err != nil {
			r.events.Emit(event.Refusal(w, "prepare the revisions and snapshots of its roll", err)...)
			return nil, err
		}
	}
	return r.patch(ctx, w, edit)
}

// completeMarks completes a Stamping. Each revision and snapshot is there to stay before a template names it.
func (r *Executor) completeMarks(
	ctx context.Context, namespace string, stamping *planner.Stamping,
) (workload.Marks, error) {
	stampKeys := slices.Collect(maps.Keys(stamping.Marks))
	err := inParallel(len(stampKeys), func(i int) error {
		if key, ok := r.graph.SourceOfStamp(namespace, stampKeys[i]); ok {
			return r.store.Reserve(ctx, key, stamping.Marks[stampKeys[i]])
		}
		return nil
	})
	if err != nil || len(stamping.Snapshots) == 0 {
		return stamping.Marks, err
	}
	refs, names := slices.Collect(maps.Keys(stamping.Snapshots)), make([]string, len(stamping.Snapshots))
	if err := inParallel(len(refs), func(i int) (err error) {
		names[i], err = r.store.Snapshot(ctx, refs[i].In(namespace), stamping.Snapshots[refs[i]])
		return err
	}); err != nil {
		return nil, err
	}
	marks, snapshots := maps.Clone(stamping.Marks), map[source.Ref]string{}
	maps.Copy(snapshots, marks.Snapshots())
	for i, ref := range refs {
		snapshots[ref] = names[i]
	}
	marks.SetSnapshots(snapshots)
	return marks, nil
}

// patch edits a workload, unless its spec or its states have changed since it was read.
func (r *Executor) patch(ctx context.Context, w *workload.Workload, edit workload.Edit) (*workload.Workload, error) {
	body := w.GuardedPatch(edit)
	if body == nil {
		return w, nil
	}
	obj, patchErr := r.client.Patch(ctx, w, body)
	if patchErr != nil {
		// Neither a failed guard nor a lost reply can be told from its error.
		var err error
		obj, err = r.client.Get(ctx, w.Kind, w.Namespace, w.Name)
		if apierrors.IsNotFound(err) {
			r.graph.AssumeDeleted(w.UID)
			return nil, queue.ErrStale
		} else if err != nil {
			return nil, fmt.Errorf("patching %s: %w", w, patchErr)
		}
	}
	now, err := r.parse(w.Kind, obj)
	if err != nil {
		return nil, err
	}
	r.graph.Assume(now)
	asEdited := now.UID == w.UID && maps.Equal(now.Template.Marks, edit.Marks) && maps.Equal(now.States, edit.States)
	switch {
	case patchErr == nil:
		return now, nil
	case asEdited && !wasRejected(patchErr):
		return now, nil
	case apierrors.IsInvalid(patchErr) && now.ResourceVersion != w.ResourceVersion:
		return nil, fmt.Errorf("patching %s: %w", w, queue.ErrStale)
	}
	r.events.Emit(event.Refusal(w, "write its stamps and labels", patchErr)...)
	return nil, fmt.Errorf("patching %s: %w", w, patchErr)
}

// parse trims a workload from a reply of the API server, as the graph would have it.
func (r *Executor) parse(kind *workload.Kind, obj runtime.Object) (*workload.Workload, error) {
	w, err := workload.Parse(kind, obj, r.graph.Config())
	if err != nil {
		return nil, err
	}
	return r.graph.Translate(w), nil
}

// wasRejected reports whether a write certainly had no effect.
func wasRejected(err error) bool {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return false
	}
	return status.Status().Code >= http.StatusBadRequest && status.Status().Code < http.StatusInternalServerError
}
