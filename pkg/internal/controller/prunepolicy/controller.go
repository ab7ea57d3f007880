// Package prunepolicy is the controller "prunepolicy". It deletes what
// PrunePolicies select of other tools' revisions, by the protocol that package
// deletion describes. Package policy makes the decisions.
package prunepolicy

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/controller/prunepolicy/policy"
	"github.com/configrev/configrev/pkg/internal/deletion"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/internal/queue"
)

// Controller applies PrunePolicies. Its queue's keys are namespaces.
type Controller struct {
	client  *kube.Client
	graph   *graph.Graph
	monitor *monitor.Monitor
	deleter deletion.Deleter
	queue   *queue.Queue[string]
	// sawPolicy gets a value when the graph shows a namespace's first policy.
	sawPolicy chan struct{}

	mu         sync.Mutex
	namespaces map[string]*namespaceState // guarded by mu
}

// namespaceState is kept for each namespace that has policies. Apart from
// changes, only the worker that has the namespace's key uses it.
type namespaceState struct {
	name    string
	changes changeTracker
	lists   listCache
	// unusedSince says when each member's grace period began.
	unusedSince map[types.UID]time.Time
}

// failedDeletes has the error of each member whose delete failed.
type failedDeletes map[types.UID]error

// New makes a Controller.
func New(client *kube.Client, g *graph.Graph, m *monitor.Monitor, deleter deletion.Deleter) *Controller {
	return &Controller{
		client: client, graph: g, monitor: m, deleter: deleter, queue: queue.New[string](deletion.QueueName),
		sawPolicy: make(chan struct{}, 1), namespaces: map[string]*namespaceState{},
	}
}

// Run works until ctx ends, and waits for its goroutines. The monitor must have synced.
func (c *Controller) Run(ctx context.Context) {
	defer c.graph.Listen(c.onChange)()
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { c.watch(ctx) })
	c.queue.Run(ctx, deletion.Workers, c.attemptToDelete)
}

// Pending counts the work outstanding.
func (c *Controller) Pending() int { return c.queue.Pending() }

func (c *Controller) attemptToDelete(ctx context.Context, namespace string) error {
	ns := c.stateOf(namespace)
	if ns == nil {
		return nil
	}
	defer ns.changes.beginPass()()
	if c.graph.Selection.IsForeign(namespace) {
		// Another release may be writing the policies' status, and members may come into use unseen.
		ns.unusedSince = nil
		return nil
	}
	var failures failedDeletes
	plan, err := c.plan(ctx, ns, c.graph)
	if err == nil && len(plan.Due) > 0 {
		plan, failures, err = c.confirmAndDelete(ctx, ns)
	}
	if err != nil {
		// While lists fail, a member can come into use and go out of it again unseen.
		// So it is no longer known to have been unused, and its grace period starts again.
		ns.unusedSince = nil
		return errors.Join(err, c.reportReadFailure(ctx, ns, err))
	}
	if len(plan.Due) > len(failures) {
		c.queue.AddAfter(namespace, ns.changes.delay())
	}
	if !plan.Next.IsZero() {
		c.queue.AddAfter(namespace, time.Until(plan.Next))
	}
	return errors.Join(append(slices.Collect(maps.Values(failures)), c.report(ctx, ns, plan, failures))...)
}

// plan repeats the lists that are out of date, and decides. It takes the Namespace object from g.
func (c *Controller) plan(ctx context.Context, ns *namespaceState, g *graph.Graph) (policy.Plan, error) {
	ns.lists.forget(ns.changes.takeOutdated())
	if err := ns.lists.readPolicies(ctx); err != nil {
		return policy.Plan{}, err
	}
	ns.changes.setPolicies(ns.lists.policies)
	facts := &policy.Facts{Unused: ns.unusedSince}
	if why := g.NamespaceSkipReason(ns.name); why != "" {
		facts.Halt = &policy.Verdict{Reason: policy.NamespaceDisabled, Message: why}
	} else if c.graph.Partial() {
		const why = "a kind in --workload-kinds cannot be listed, and may name any member"
		facts.Halt = &policy.Verdict{Reason: policy.ReadFailed, Message: why}
	}
	if err := ns.lists.fill(ctx, facts); err != nil {
		return policy.Plan{}, err
	}
	ns.changes.setUsers(facts.Users)
	plan := policy.Decide(facts, time.Now())
	ns.unusedSince = plan.Unused
	return plan, nil
}

// confirmAndDelete decides again on nothing but new reads, and deletes what is still due.
// It returns the plan for what is left, the deletes that failed, and the error of any read.
func (c *Controller) confirmAndDelete(ctx context.Context, ns *namespaceState) (policy.Plan, failedDeletes, error) {
	ns.changes.invalidate(allLists)
	live := graph.NewFromLists(c.graph.Config())
	if err := monitor.LoadOne(ctx, c.client, live, monitor.Namespaces, "", ns.name); err != nil {
		return policy.Plan{}, nil, err
	}
	plan, err := c.plan(ctx, ns, live)
	if err != nil || len(plan.Due) == 0 {
		return plan, nil, err
	}
	failures, err := c.deleteDue(ctx, ns, plan)
	if err == nil {
		plan, err = c.plan(ctx, ns, c.graph)
	}
	return plan, failures, err
}

// deleteDue carries on past a delete that is refused. Its error is that of a read.
func (c *Controller) deleteDue(ctx context.Context, ns *namespaceState, plan policy.Plan) (failedDeletes, error) {
	due, gone, failures := uidsOf(plan.Due), sets.New[types.UID](), failedDeletes{}
	defer c.recordDeletes(ns, plan, gone)
	defer ns.changes.beginDeletes(plan.Due)()
	deadline := time.Now().Add(deletion.MaxListAge)
	for _, member := range plan.Due {
		// A watch may have shown a change since the lists were taken: a new pod that names this
		// member, say, or the deletion of a newer member. Then the lists concerned are repeated.
		// They are no longer in the order of builtInUsers, so they can only take members out of due.
		for ns.changes.anyOutdated() && time.Now().Before(deadline) {
			latest, err := c.plan(ctx, ns, c.graph)
			if err != nil {
				return failures, err
			}
			due = due.Intersection(uidsOf(latest.Due))
		}
		if !time.Now().Before(deadline) || c.graph.Partial() {
			break
		}
		if !due.Has(member.UID) {
			continue
		}
		node := &api.Source{Meta: member.Meta, Traits: &api.Traits{}, Kind: member.Kind}
		err := c.deleter.Delete(ctx, node, "a PrunePolicy selects it, and it is unused")
		if errors.Is(err, queue.ErrStale) {
			// The list was wrong about this member, and another's fate may hang on it.
			break
		}
		if err != nil {
			failures[member.UID] = err
		} else {
			gone.Insert(member.UID)
		}
	}
	return failures, nil
}

func uidsOf(members []*policy.Object) sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	for _, member := range members {
		uids.Insert(member.UID)
	}
	return uids
}
