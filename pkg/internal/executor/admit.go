package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/internal/queue"
	"github.com/configrev/configrev/pkg/internal/scope"
)

const (
	loadPoll       = 20 * time.Millisecond
	admissionTries = 3
)

// Admit returns the JSON patch for a user's write of a workload, or nil. The request's Old and Declared must be set,
// and the graph must have synced.
func (r *Executor) Admit(ctx context.Context, w *workload.Workload, request planner.Admission) ([]byte, error) {
	// Once a namespace has moved to this release, no other's webhook is called, and a write may be dropping stamps.
	loaded := func(context.Context) (bool, error) { return !r.graph.Selection.NeedsLoad(w.Namespace), nil }
	if err := wait.PollUntilContextCancel(ctx, loadPoll, true, loaded); err != nil {
		return nil, fmt.Errorf("waiting for namespace %s to be listed: %w", w.Namespace, err)
	}
	if r.graph.NamespaceSkipReason(w.Namespace) == scope.UnknownNamespace {
		// One apply often makes both the namespace and the workload.
		if err := monitor.LoadOne(ctx, r.client, r.graph, monitor.Namespaces, "", w.Namespace); err != nil {
			return nil, err
		}
	}
	if w = r.graph.Translate(w); r.graph.WorkloadSkipReason(w) != "" {
		return nil, nil
	}
	if request.Old != nil {
		request.Old = r.graph.Translate(request.Old)
	}
	// A write that is admitted as it is may give its pods unproven content, so one failed request must not cause that.
	for try := 1; ; try++ {
		f := r.newFacts(w)
		patch, err := r.admit(ctx, w, f, request)
		unread := slices.ContainsFunc(f.Sources, func(s *planner.Source) bool { return mayPass(s.Err) })
		if (!mayPass(err) && !unread) || try == admissionTries || ctx.Err() != nil {
			return patch, err
		}
	}
}

// mayPass reports whether a request failed for a cause that may be over at the next try.
func mayPass(err error) bool {
	return errors.Is(err, queue.ErrStale) || apierrors.IsInternalError(err) || apierrors.IsConflict(err) ||
		apierrors.IsServiceUnavailable(err) || utilnet.IsProbableEOF(err)
}

func (r *Executor) admit(ctx context.Context, w *workload.Workload, f *planner.Facts, request planner.Admission) ([]byte, error) {
	if request.Old != nil {
		f.History, f.Status = r.History(request.Old)
	} else {
		request.Orphans = r.graph.Entries(w.Namespace, "")
	}
	request.Revisions = map[source.Ref]api.History{}
	for _, read := range w.Reads {
		request.Revisions[read.Ref] = r.graph.History(read.In(w.Namespace))
	}
	p, err := r.decide(ctx, f, request)
	if err != nil || p.Stamping == nil {
		return nil, err
	}
	r.events.Emit(p.Standing...)
	marks, err := r.completeMarks(ctx, w.Namespace, p.Stamping)
	if err != nil {
		return nil, err
	}
	return admissionPatch(w, f, p, marks), nil
}

func admissionPatch(w *workload.Workload, f *planner.Facts, p *planner.Plan, marks workload.Marks) []byte {
	return w.Patch(workload.Edit{
		Marks: marks, States: p.States, Snapshots: f.Policy.Snapshots, MinReadySeconds: p.MinReadySeconds,
	})
}

// readSourcesNow trusts no watch, since in one apply a source's write comes a moment before the workload's. Before has
// the workload's marks and labels as they are stored.
func (r *Executor) readSourcesNow(ctx context.Context, f *planner.Facts, before *workload.Workload) error {
	reads := f.Workload.Reads
	f.Sources = make([]*planner.Source, len(reads))
	err := inParallel(len(reads), func(i int) error {
		f.Sources[i], _ = r.readSource(ctx, f.Workload, reads[i], f.Now)
		return nil
	})
	if err != nil {
		return err
	}
	// The quarantine of one source may depend on what another holds, so this waits until all have been read.
	err = inParallel(len(reads), func(i int) error {
		s := f.Sources[i]
		s.Runs = cmp.Or(before.Template.Marks.Stamp(s.Ref), planner.Runs(f.History.Current, s.Ref))
		if s.Excluded != "" {
			return nil
		}
		if err := r.compareAtAdmission(ctx, f, s, before); err != nil {
			s.Excluded, s.Err = planner.Unrecorded, err
		}
		return nil
	})
	return errors.Join(err, ctx.Err())
}

func (r *Executor) compareAtAdmission(
	ctx context.Context, f *planner.Facts, s *planner.Source, before *workload.Workload,
) (err error) {
	key := s.In(f.Workload.Namespace)
	if s.Record = f.RecordOf(s, before.States); !s.Record.Known && f.History.Current != nil && f.Policy.WatchesPods {
		// Protection has only just begun, and the leader has yet to store that what the template runs is proven.
		s.Record.Proven = s.Runs
	}
	if f.Policy.WatchesPods && source.IsReal(s.Runs) && s.Version != source.Absent {
		s.DiffFromRunning, err = r.diff(ctx, key, s.Read, s.Runs, s.Version)
	}
	if err == nil && s.Quarantined {
		err = r.readNotes(ctx, key, s)
	}
	if err == nil {
		err = r.gatherProven(ctx, f, s)
	}
	if err != nil {
		return err
	}
	return r.validateAtAdmission(ctx, f, s, cmp.Or(s.Runs, s.Baseline()))
}
