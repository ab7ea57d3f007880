// Package record has the revision store record each source as it changes, and warns of invalid settings, of invalid
// content that pods read live, and of a namespace that two releases select.
package record

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/klog/v2"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/queue"
	"github.com/configrev/configrev/pkg/internal/revision"
	"github.com/configrev/configrev/pkg/internal/scope"
)

const workers = 8

// Controller works the attemptToRecord queue.
type Controller struct {
	graph  *graph.Graph
	store  *revision.Store
	events event.Sink
	queue  *queue.Queue[source.Key]
}

// New makes the controller.
func New(g *graph.Graph, store *revision.Store, events event.Sink) *Controller {
	return &Controller{graph: g, store: store, events: events, queue: queue.New[source.Key]("attemptToRecord")}
}

// Pending counts the work outstanding.
func (c *Controller) Pending() int { return c.queue.Pending() }

// Run works until ctx ends. The graph must have synced.
func (c *Controller) Run(ctx context.Context) {
	defer c.graph.Listen(c.enqueue)()
	c.queue.Run(ctx, workers, c.attemptToRecord)
}

func (c *Controller) enqueue(change graph.Change) {
	if n, ok := change.New.(*api.Namespace); ok && c.graph.Config().Watches(n.Name) && !n.Terminating {
		c.events.Emit(event.Invalid(n, n.Settings.Invalid)...)
		if n.ClaimedBy != "" {
			c.events.Emit(event.New(n, event.SelectorsOverlap, "Release %s serves this namespace, so the release in namespace "+
				"%s leaves it alone, though its selector %q matches too. Change the selectors, or the namespace's labels.",
				n.ClaimedBy, c.graph.Config().Namespace, c.graph.Config().NamespaceSelector).Standing())
		}
	}
	for _, key := range revision.Affected(c.graph, change) {
		if change.Existing {
			c.queue.AddBacklog(key)
		} else {
			c.queue.Add(key)
		}
	}
}

func (c *Controller) attemptToRecord(ctx context.Context, key source.Key) error {
	node := c.graph.Source(key)
	if node == nil || c.graph.NamespaceSkipReason(key.Namespace) != "" {
		return nil
	}
	c.events.Emit(event.Invalid(node, node.Settings.Invalid)...)
	if c.graph.Tracking(node) != scope.Tracked {
		return nil
	}
	present, err := c.store.Current(ctx, key)
	if errors.Is(err, revision.ErrUntracked) {
		return nil
	}
	if present.Again > 0 {
		c.queue.AddAfter(key, present.Again)
	}
	if c.graph.Config().DryRun && source.IsReal(present.Version) && c.graph.History(key).Find(present.Version) == nil {
		klog.FromContext(ctx).Info("Would record a revision", "source", key.String(), "version", present.Version)
	}
	if err == nil {
		err = c.warnOfLiveReads(ctx, key, present)
	}
	// The queue's retries store the content once there is room.
	return cmp.Or(err, present.Unstored)
}
