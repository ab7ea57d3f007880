// Package revisiongc is the controller "prune". It deletes the revisions and
// snapshots that nothing holds and that Kubernetes' garbage collector has not
// taken, by the protocol that package deletion describes.
package revisiongc

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/deletion"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/internal/queue"
)

// Controller collects revisions and snapshots. Its queue's keys are namespaces.
type Controller struct {
	client  *kube.Client
	graph   *graph.Graph
	monitor *monitor.Monitor
	deleter deletion.Deleter
	queue   *queue.Queue[string]

	mu sync.Mutex
	// dirty carries changes from the graph to the workers, and candidates carries
	// the workers' findings from one pass to the next. Both are keyed by namespace.
	dirty      map[string]dirtyVersions // guarded by mu
	candidates map[string]candidates    // guarded by mu
}

// New makes a Controller.
func New(client *kube.Client, g *graph.Graph, m *monitor.Monitor, deleter deletion.Deleter) *Controller {
	return &Controller{
		client: client, graph: g, monitor: m, deleter: deleter, queue: queue.New[string](deletion.QueueName),
		dirty: map[string]dirtyVersions{}, candidates: map[string]candidates{},
	}
}

// Run works until ctx ends, and waits for its goroutines. The monitor must have synced.
func (c *Controller) Run(ctx context.Context) {
	defer c.graph.Listen(c.onChange)()
	c.queue.Run(ctx, deletion.Workers, c.attemptToDelete)
}

// Pending counts the work outstanding.
func (c *Controller) Pending() int { return c.queue.Pending() }

// attemptToDelete makes no request until a candidate's grace period is over. By
// then Kubernetes' collector has deleted most candidates, since their owners are gone.
func (c *Controller) attemptToDelete(ctx context.Context, namespace string) error {
	found, dirty := c.take(namespace)
	defer c.putBack(namespace, found)
	now := time.Now()
	found.update(c.graph, namespace, dirty, now)
	if mustSkip(c.graph, namespace) {
		// The graph announces the namespace when that ends, and onChange queues it again.
		return nil
	}
	defer func() {
		if next := found.nextDeadline(now); !next.IsZero() {
			c.queue.AddAfter(namespace, time.Until(next)+deletion.BatchDelay)
		}
	}()
	return c.confirmAndDelete(ctx, namespace, found, found.due(now))
}

// mustSkip reports whether a graph may lack holders, or shows a namespace that configrev leaves alone.
func mustSkip(g *graph.Graph, namespace string) bool {
	return g.Partial() || g.NamespaceSkipReason(namespace) != ""
}

// confirmAndDelete carries on past a failure, so that a delete which is refused holds up no other.
func (c *Controller) confirmAndDelete(ctx context.Context, namespace string, found candidates, due []api.Node) error {
	if len(due) == 0 {
		return nil
	}
	live, err := c.readLive(ctx, namespace, due)
	if err != nil {
		return err
	}
	listed := time.Now()
	var errs []error
	for _, node := range due {
		if time.Since(listed) > deletion.MaxListAge {
			c.queue.Add(namespace)
			break
		}
		err := c.deleteIfConfirmed(ctx, live, node)
		switch {
		case err == nil:
			delete(found, node.Identity().UID)
		case errors.Is(err, queue.ErrStale):
			// The lists may have shown a holder that a lagging watch has not. If that holder is deleted, and the watch
			// then starts again from a list, the graph never learns of it, and nothing would bring the node up again.
			// So it stays a candidate, for another grace period.
			found[node.Identity().UID] = candidate{node, time.Now()}
		default:
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// deleteIfConfirmed returns nil if there is no more to do about a node until
// its source or one of that source's revisions changes.
func (c *Controller) deleteIfConfirmed(ctx context.Context, live *liveNamespace, node api.Node) error {
	why := "its revision is gone"
	if revision, ok := node.(*api.Revision); ok {
		why = "nothing holds it"
		keep, err := live.shouldKeep(ctx, revision)
		if keep || err != nil {
			return err
		}
	}
	// Only the lists can show a holder that a lagging watch has not delivered, and only the watches one that came
	// after the lists, so both must agree.
	for _, g := range []*graph.Graph{live.graph, c.graph} {
		if mustSkip(g, live.namespace) || !isCollectable(g, node) {
			return queue.ErrStale
		}
	}
	return c.deleter.Delete(ctx, node, why)
}
