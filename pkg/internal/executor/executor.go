// Package executor gathers the facts about a workload, has package planner decide, and carries out the plan. It is the
// one way in for the controller, the workload webhook and the plugin.
package executor

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/internal/revision"
	"github.com/configrev/configrev/pkg/internal/scope"
	"github.com/configrev/configrev/pkg/internal/validate"
)

// Store is what an Executor needs of package revision.
type Store interface {
	ReadSince(ctx context.Context, key source.Key, since time.Time) (revision.Present, error)
	Changed(ctx context.Context, key source.Key, from, to string) ([]string, error)
	Regressions(ctx context.Context, key source.Key, from, to string) ([]validate.Problem, error)
	Content(ctx context.Context, key source.Key, version string) (source.Content, error)
	Reserve(ctx context.Context, key source.Key, version string) error
	Snapshot(ctx context.Context, key source.Key, version string) (string, error)
	Note(ctx context.Context, key source.Key, version string, notes api.Notes) error
	Prove(ctx context.Context, key source.Key, version string) error
	Inherit(ctx context.Context, key source.Key, from source.Ref, version string) error
	NoteUndo(ctx context.Context, key source.Key, version string, undo api.Undo, restoring bool) error
	Put(ctx context.Context, key source.Key, live *api.Object, content source.Content) (time.Time, error)
	HandBack(ctx context.Context, kind source.Kind, meta *object.Meta, before ownership.Fields) error
}

// Executor makes passes over the workloads of one graph. It must not make two over one workload at once. Under the
// graph's DryRun it plans and tells, and writes nothing.
type Executor struct {
	// places are those of --max-concurrent-rolls, and checks those of the pods that run checks.
	places, checks *places
	client         *kube.Client
	graph          *graph.Graph
	store          Store
	events         event.Sink
	clock          clock.PassiveClock
	passes         passCache
	downtime       atomic.Pointer[planner.Downtime]
	// prometheus may be nil.
	prometheus Prometheus
}

// New makes an executor.
func New(client *kube.Client, g *graph.Graph, store Store, events event.Sink, clock clock.PassiveClock) *Executor {
	return &Executor{
		client: client, graph: g, store: store, events: events, clock: clock,
		places: newPlaces(g.Config().MaxConcurrentRolls), checks: newPlaces(mostChecks),
	}
}

// UseDowntime says when no replica led before this one began to. It must be called before the first Sync.
func (r *Executor) UseDowntime(downtime planner.Downtime) { r.downtime.Store(&downtime) }

// Sync makes the controller's pass over a workload, and returns when it needs the next.
func (r *Executor) Sync(ctx context.Context, w *workload.Workload) (requeue time.Duration, err error) {
	var done *planner.Plan
	defer func() { r.reportDemand(w, done) }()
	if why := r.graph.WorkloadSkipReason(w); why != "" {
		return 0, r.skip(ctx, w, why)
	}
	f, p, err := r.plan(ctx, w, time.Time{}, planner.Reconcile{})
	flooding := func(s *planner.Source) bool { return !s.LastWrite.IsZero() }
	if err == nil && (p.Stamping != nil || p.NeedsPlace()) && slices.ContainsFunc(f.Sources, flooding) {
		// A source that keeps changing is recorded late, and the stamp should name what the pods will read.
		f, p, err = r.plan(ctx, w, r.clock.Now(), planner.Reconcile{})
	}
	if err == nil {
		p, err = r.askForPlace(ctx, f, p)
	}
	if err != nil {
		return 0, err
	}
	err = r.act(ctx, f, p, true)
	if err == nil {
		done = p
	}
	if refused, ok := errors.AsType[*refusedRestore](err); ok && slices.ContainsFunc(p.Verdicts, isDue) {
		err = errors.Join(err, r.giveUpRestore(ctx, w, refused.source))
	}
	if err != nil && len(p.Restores) > 0 {
		// A restore asks for the next pass at once, which would keep a failing one from backing off.
		return 0, err
	}
	if f.Config.DryRun && p.Requeue > 0 {
		// Nothing was written, so a pass at once would find the same.
		p.Requeue = max(p.Requeue, time.Second)
	}
	return p.Requeue, errors.Join(err, sourceErrors(f))
}

func isDue(v planner.Verdict) bool { return v.Status == planner.Due }

// giveUpRestore gives up a restore that the API server refuses, so that it does not hold up another source's roll.
func (r *Executor) giveUpRestore(ctx context.Context, w *workload.Workload, refused *planner.Source) error {
	w, exists := r.graph.Node(w.UID).(*workload.Workload)
	if !exists {
		return nil
	}
	f, err := r.gather(ctx, w, time.Time{})
	if err != nil {
		return err
	}
	if s := find(f, refused.Ref); s != nil {
		s.Restore = refused.Restore
		s.Restore.Refused = true
	}
	p, err := r.decide(ctx, f, planner.Reconcile{})
	if err == nil {
		p, err = r.askForPlace(ctx, f, p)
	}
	if err != nil {
		return err
	}
	return r.act(ctx, f, p, true)
}

func find(f *planner.Facts, ref source.Ref) *planner.Source {
	if i := slices.IndexFunc(f.Sources, func(s *planner.Source) bool { return s.Ref == ref }); i >= 0 {
		return f.Sources[i]
	}
	return nil
}

func sourceErrors(f *planner.Facts) (err error) {
	for _, s := range f.Sources {
		err = errors.Join(err, s.Err)
	}
	return err
}

// skip leaves a workload alone, and takes back what only makes sense while configrev follows its trials.
func (r *Executor) skip(ctx context.Context, w *workload.Workload, why string) error {
	if why == scope.UnknownNamespace {
		return nil
	}
	report := &planner.Report{SkipReason: why}
	r.checks.update(w.UID, w.Namespace, noPlace)
	r.passes.set(w.UID, Pass{Report: report, completed: report, template: w.Template})
	if w.Terminating || r.graph.Selection.IsForeign(w.Namespace) {
		return nil
	}
	if r.graph.NamespaceSkipReason(w.Namespace) == "" {
		r.events.Emit(event.Invalid(w, w.Settings.Invalid)...)
	}
	if r.graph.Config().DryRun {
		return nil
	}
	if w.RaisedMinReady() > 0 {
		if _, err := r.patch(ctx, w, workload.Edit{Marks: w.Template.Marks, States: w.States}); err != nil {
			return err
		}
	}
	return r.storeConfigStatus(ctx, w, planner.StatusWhileSkipped(w))
}

// plan gathers and decides. Sources are read no earlier than since.
func (r *Executor) plan(
	ctx context.Context, w *workload.Workload, since time.Time, trigger planner.Trigger,
) (*planner.Facts, *planner.Plan, error) {
	f, err := r.gather(ctx, w, since)
	if err != nil {
		return nil, nil, err
	}
	p, err := r.decide(ctx, f, trigger)
	return f, p, err
}

// decide adds the facts that a plan asks for, until it asks for none.
func (r *Executor) decide(ctx context.Context, f *planner.Facts, trigger planner.Trigger) (*planner.Plan, error) {
	for {
		f.Now = r.clock.Now()
		p, err := planner.Decide(f, trigger)
		if err != nil {
			return nil, err
		}
		if !p.Needs.Any() {
			logDecisions(ctx, f, p, trigger)
			return p, nil
		}
		if err := r.gatherNeeds(ctx, f, p.Needs); err != nil {
			return nil, err
		}
	}
}

func logDecisions(ctx context.Context, f *planner.Facts, p *planner.Plan, trigger planner.Trigger) {
	logger := klog.FromContext(ctx).V(2)
	if !logger.Enabled() {
		return
	}
	logger = logger.WithValues("trigger", reflect.TypeOf(trigger).Name(),
		"namespace", f.Workload.Namespace, "workload", f.Workload.String())
	for _, v := range p.Verdicts {
		t := v.Transition
		logger.Info("Decided", "source", v.Source.String(), "runs", v.Runs, "version", v.Version,
			"phase", t.From.Name(), "observed", t.Observed, "action", t.Action, "next", t.To.Name(),
			"status", v.Status, "why", v.Why, "writesTemplate", p.Stamping != nil, "requeue", p.Requeue)
	}
	if len(p.Verdicts) == 0 {
		logger.Info("Decided", "writesTemplate", p.Stamping != nil)
	}
}
