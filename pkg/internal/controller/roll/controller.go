// Package roll is the controller that gives each workload a pass when it, or something that it reads, changes.
package roll

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/internal/queue"
)

const (
	rollWorkers   = 16
	noticeWorkers = 4
	// podDelay lets the changes of many pods share one list of them.
	podDelay = time.Second
	// freshFor covers the wait for a dead leader's lease.
	freshFor = time.Minute
	// longestYield keeps a stream of rolls from starving the work that yields to them.
	longestYield = 2 * time.Second
)

// target is a workload in the queue. The names are for the log.
type target struct {
	UID             types.UID
	Namespace, Name string
}

func targetOf(w *workload.Workload) target { return target{w.UID, w.Namespace, w.Name} }

// Controller gives each workload a pass when it or something that it reads changes.
type Controller struct {
	executor *executor.Executor
	graph    *graph.Graph
	events   event.Sink
	clock    clock.PassiveClock
	rolls    *queue.Queue[target]
	// notices has sources that changed. Most changes are no news to their
	// readers, and one look at the source spares each of them a pass.
	notices *queue.Queue[notice]
}

// notice is a source in the queue. With OnlyTurn it has not changed, but a reader is done with its staged roll.
type notice struct {
	source.Key
	OnlyTurn bool
}

// NewController makes the controller of an executor.
func NewController(r *executor.Executor, g *graph.Graph, events event.Sink, clock clock.PassiveClock) *Controller {
	return &Controller{
		executor: r, graph: g, events: events, clock: clock,
		rolls: queue.New[target]("attemptToRoll"), notices: queue.New[notice]("attemptToNotice"),
	}
}

// Pending counts the work outstanding.
func (c *Controller) Pending() int { return c.notices.Pending() + c.rolls.Pending() }

// Yield waits briefly for the workloads that are queued.
func (c *Controller) Yield(ctx context.Context) { c.rolls.Yield(ctx, longestYield) }

// Run works until ctx ends. The graph must have synced.
func (c *Controller) Run(ctx context.Context) {
	defer c.graph.Listen(c.changed)()
	var wg sync.WaitGroup
	wg.Go(func() { c.rolls.Run(ctx, rollWorkers, c.attemptToRoll) })
	wg.Go(func() { c.notices.Run(ctx, noticeWorkers, c.attemptToNotice) })
	wg.Wait()
}

func (c *Controller) attemptToRoll(ctx context.Context, t target) error {
	defer c.queueGranted()
	w, ok := c.graph.Node(t.UID).(*workload.Workload)
	if !ok {
		c.executor.Forget(t.UID)
		return nil
	}
	before := c.executor.LastPass(w)
	requeue, err := c.executor.Sync(ctx, w)
	if requeue > 0 {
		c.rolls.AddAfter(t, requeue)
	}
	for _, ref := range c.executor.LastPass(w).StagesReleased(before) {
		c.notices.Add(notice{Key: ref.In(w.Namespace), OnlyTurn: true})
	}
	return err
}

func (c *Controller) attemptToNotice(ctx context.Context, n notice) error {
	key := n.Key
	if n.OnlyTurn {
		if c.graph.NamespaceSkipReason(key.Namespace) != "" {
			return nil
		}
		s, _ := c.executor.ReadSource(ctx, key, time.Time{})
		c.giveTurn(key, s.SourceState)
		return s.Err
	}
	readers := slices.DeleteFunc(c.graph.Readers(key), func(w *workload.Workload) bool {
		return c.graph.WorkloadSkipReason(w) != ""
	})
	if len(readers) == 0 {
		return nil
	}
	s, present := c.executor.ReadSource(ctx, key, time.Time{})
	for _, w := range readers {
		switch report := c.executor.LastPass(w).Report; {
		case report == nil && s.Previous == "":
			// At the start every revision brings a notice. If each queued its readers at once, a user's edit would wait
			// behind them all. So a reader that has had no pass stays in the backlog, unless the source has changed.
			c.rolls.AddBacklog(targetOf(w))
		case report == nil || isOutdated(report.Find(key.Ref), s.SourceState):
			c.rolls.Add(targetOf(w))
		}
	}
	if present.Again > 0 {
		c.notices.AddAfter(n, present.Again)
	}
	c.giveTurn(key, s.SourceState)
	return s.Err
}

// giveTurn wakes the readers whose stage has come, and that have yet to roll. One whose roll is being refused has a
// retry coming, and an earlier pass would defeat the back-off.
func (c *Controller) giveTurn(key source.Key, state planner.SourceState) {
	if state.Method != settings.StagedWhenShared {
		return
	}
	for _, w := range c.executor.Turn(key, state) {
		last := c.executor.LastPass(w)
		v := cmp.Or(last.Report, &planner.Report{}).Find(key.Ref)
		if v == nil || v.Status == planner.Waiting || (!last.Failed() && v.Runs != state.Version) {
			c.rolls.Add(targetOf(w))
		}
	}
}

// isOutdated reports whether a verdict was reached on another state of the source.
func isOutdated(v *planner.Verdict, now planner.SourceState) bool {
	return v == nil || (v.Status != planner.Ignored && v.SourceState != now)
}

func (c *Controller) changed(change graph.Change) {
	switch n := change.Node().(type) {
	case *workload.Workload:
		c.workloadChanged(n, change)
	case *api.Pod:
		c.followPod(n, change)
		c.podChanged(n, change)
	case *api.Source:
		c.pauseMarkerChanged(n, change)
		c.helmRecordChanged(n, change)
		// If a user edits a source while this replica waits for the Lease, its readers must not wait behind the backlog.
		change.Existing = change.Existing && (n.Activity == nil || c.clock.Since(n.Activity.Last) > freshFor)
		c.notice(n.Key(), change)
	case *api.ConfigStatus:
		// The leader makes and updates these itself, and needs a pass only if somebody deletes one or wipes its status.
		if w, ok := c.graph.Node(n.Owner).(*workload.Workload); ok && !change.Existing &&
			(change.New == nil || (change.Old != nil && n.Status.State == "")) {
			c.enqueue(w)
		}
	case *api.Mount:
		c.mountChanged(n, change)
	case *api.Revision:
		c.notice(n.Key(), change)
	case *api.Entry:
		if w, ok := c.graph.Node(n.Owner).(*workload.Workload); ok && !change.Existing {
			c.enqueue(w)
		}
	case *api.Namespace:
		c.allPausedChanged(n, change)
		if old, ok := change.Old.(*api.Namespace); change.New != nil && !change.Existing &&
			(!ok || !reflect.DeepEqual(old.Settings, n.Settings)) {
			for _, w := range c.graph.Workloads(n.Name) {
				c.rolls.Add(targetOf(w))
			}
		}
	}
}

func (c *Controller) notice(key source.Key, change graph.Change) {
	if !change.Existing && c.graph.CountReaders(key) > 0 {
		c.notices.Add(notice{Key: key})
	}
}

// enqueue queues a workload, and the Deployment whose template it borrows.
func (c *Controller) enqueue(w *workload.Workload) {
	c.rolls.Add(targetOf(w))
	if lender := c.graph.Lender(w); lender != nil {
		c.rolls.Add(targetOf(lender))
	}
}

func (c *Controller) workloadChanged(w *workload.Workload, change graph.Change) {
	if change.Existing {
		c.executor.ExpectPass(w)
		c.rolls.AddBacklog(targetOf(w))
		return
	}
	c.enqueue(w)
	old, _ := change.Old.(*workload.Workload)
	if old != nil {
		c.warnOfOtherTool(old, w)
	}
	if old != nil && change.New != nil && workload.ReadAlike(old, w) {
		return
	}
	// Whether a source is shared, and whose turn it is, may have changed.
	for _, state := range []*workload.Workload{old, w} {
		if state == nil {
			continue
		}
		for _, read := range state.Reads {
			c.notice(read.In(w.Namespace), change)
		}
	}
}

// warnOfOtherTool tells when Reloader or Wave has just rolled a workload that configrev rolls too. An undo also changes
// their traces, but to a template that the history already has.
func (c *Controller) warnOfOtherTool(old, w *workload.Workload) {
	if w.Trace == old.Trace || w.Trace.Tool == "" || c.graph.WorkloadSkipReason(w) != "" {
		return
	}
	known := func(e *api.Entry) bool { return e.Template.Base == w.Template.Base }
	if !slices.ContainsFunc(c.graph.Entries(w.Namespace, c.graph.Driver(w).UID), known) {
		c.events.Emit(event.New(w, event.OtherTool, "%[1]s has rolled this workload, and configrev rolls it too, so one "+
			"edit may restart it twice. Uninstall %[1]s.", w.Trace.Tool).Standing())
	}
}

// mountChanged brings a pass for the workload whose pod has had a rotation. At the start every workload gets one
// anyway.
func (c *Controller) mountChanged(m *api.Mount, change graph.Change) {
	if pod, ok := c.graph.Node(m.Pod).(*api.Pod); ok && !change.Existing && !m.Rotated.IsZero() {
		if w := c.workloadOf(pod); w != nil {
			c.enqueue(w)
		}
	}
}

func (c *Controller) workloadOf(pod *api.Pod) *workload.Workload {
	owner := c.graph.Node(pod.Owner)
	switch between := owner.(type) {
	case *api.Entry:
		owner = c.graph.Node(between.Owner)
	case *api.ConfigStatus:
		// The pod runs a check.
		owner = c.graph.Node(between.Owner)
	}
	w, _ := owner.(*workload.Workload)
	return w
}

// followPod brings a pass for a workload whose roll is being watched. A restart need not change the workload's status.
func (c *Controller) followPod(pod *api.Pod, change graph.Change) {
	if change.Existing {
		return
	}
	if w := c.workloadOf(pod); w != nil {
		w = cmp.Or(c.graph.Lender(w), w)
		if report := c.executor.LastPass(w).Report; report != nil && report.WatchesPods {
			c.rolls.AddAfter(targetOf(w), podDelay)
		}
	}
}

func (c *Controller) podChanged(pod *api.Pod, change graph.Change) {
	if change.Old != nil || !pod.Missed || c.clock.Since(pod.Born.Time) > event.Lifetime ||
		c.graph.NamespaceSkipReason(pod.Namespace) != "" {
		return
	}
	subjects := []api.Node{pod}
	if w := c.workloadOf(pod); w != nil {
		subjects = append(subjects, w)
	}
	for _, subject := range subjects {
		c.events.Emit(event.New(subject, event.SnapshotMissed,
			"Pod %s was admitted while snapshot delivery was not available, and mounts the sources themselves. Delete it to "+
				"have it made again.", pod.Name).Standing())
	}
}
