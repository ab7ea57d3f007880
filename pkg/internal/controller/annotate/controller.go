// Package annotate writes on each source which version it holds and who reads it. These marks are for people.
package annotate

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"k8s.io/utils/lru"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/queue"
	"github.com/configrev/configrev/pkg/internal/revision"
	"github.com/configrev/configrev/pkg/internal/scope"
)

const (
	workers = 2
	// delay batches readers that come and go together.
	delay = time.Second
	// mostRepeats ends a fight with something that resets a source's annotations.
	mostRepeats       = 3
	rememberedPatches = 1024
)

// Controller works the attemptToMark queue.
type Controller struct {
	client  *kube.Client
	graph   *graph.Graph
	store   *revision.Store
	events  event.Sink
	queue   *queue.Queue[source.Key]
	patched *lru.Cache // a source's UID to its lastPatch
}

// New makes the controller.
func New(client *kube.Client, g *graph.Graph, store *revision.Store, events event.Sink) *Controller {
	return &Controller{
		client: client, graph: g, store: store, events: events,
		queue: queue.New[source.Key]("attemptToMark"), patched: lru.New(rememberedPatches),
	}
}

// Pending counts the work outstanding.
func (c *Controller) Pending() int { return c.queue.Pending() }

// Run works until ctx ends. The graph must have synced.
// Each attempt calls yield first, so that it does not slow a roll.
func (c *Controller) Run(ctx context.Context, yield func(context.Context)) {
	defer c.graph.Listen(c.enqueue)()
	c.queue.Run(ctx, workers, func(ctx context.Context, key source.Key) error {
		yield(ctx)
		return c.attemptToMark(ctx, key)
	})
}

func (c *Controller) enqueue(change graph.Change) {
	for _, key := range revision.Affected(c.graph, change) {
		if !isBacklog(c.graph, change, key) {
			c.queue.AddAfter(key, delay)
		} else if c.graph.History(key) != nil || c.graph.Tracking(c.graph.Source(key)) == scope.Idle {
			// A source that is yet to be recorded is left to the record queue. Its revision then leads back here.
			c.queue.AddBacklog(key)
		}
	}
	old, wasWorkload := change.Old.(*workload.Workload)
	now, isWorkload := change.New.(*workload.Workload)
	if !wasWorkload || !isWorkload {
		return
	}
	for _, read := range now.Reads {
		if restores(old, read.Ref) && !restores(now, read.Ref) {
			c.queue.AddAfter(read.In(now.Namespace), delay)
		}
	}
}

// isBacklog also holds for the first revision of a source that was there before configrev.
func isBacklog(g *graph.Graph, change graph.Change, key source.Key) bool {
	_, isRevision := change.New.(*api.Revision)
	node := g.Source(key)
	return change.Existing || (isRevision && change.Old == nil && node != nil && node.Activity == nil)
}

// attemptToMark writes a source's version and readers on it, for people to read.
func (c *Controller) attemptToMark(ctx context.Context, key source.Key) error {
	config, node := c.graph.Config(), c.graph.Source(key)
	if node == nil || node.Terminating || node.Controlled || node.Kapp || !config.AnnotateSources || config.DryRun {
		return nil
	}
	readers := c.graph.Readers(key)
	// A restore is announced with the source's resourceVersion. If we moved that, and the controller
	// then crashed, the restore would look as if it had landed and been overwritten.
	if slices.ContainsFunc(readers, func(w *workload.Workload) bool { return restores(w, key.Ref) }) {
		return nil
	}
	var current *api.Revision
	switch c.graph.Tracking(node) {
	case scope.Disabled:
		return nil
	case scope.Idle:
		if c.graph.Partial() {
			return nil
		}
	case scope.Tracked:
		present, err := c.store.Current(ctx, key)
		current = c.graph.History(key).Find(present.Version)
		if present.Again > 0 {
			c.queue.AddAfter(key, present.Again)
		}
		// When the revision is made at last, its watch event queues this source again.
		if err != nil || current == nil || present.Again > 0 {
			return nil //nolint:nilerr // attemptToRecord reports and retries it
		}
	}
	patch := planMarks(node, current, readers, config.DefaultMethod)
	var err error
	switch last := c.repeating(node, patch); {
	case last.times >= mostRepeats:
		c.events.Emit(event.New(node, event.StampReverted,
			"Something keeps resetting configrev's annotations of %s, so they are no longer kept up to date. "+
				"Revisions and rolls do not depend on them.", key.Ref).Standing())
	case !patch.Empty():
		err = c.store.AnnotateSource(ctx, node, patch)
		if err == nil {
			c.patched.Add(node.UID, lastPatch{last.patch, last.times + 1})
		}
	case node.Unreleased:
		// The controller stopped between the two writes of AnnotateSource, or an applier has come since.
		err = c.client.RewriteFields(ctx, node.Kind.Names().Resource, &node.Meta,
			func(f ownership.Fields) ownership.Fields { return f.Release(node.Released()...) })
	}
	c.events.Emit(event.Refusal(node, "annotate "+key.Ref.String(), err)...)
	return err
}

func restores(w *workload.Workload, ref source.Ref) bool {
	return w.States[ref.StampKey()].Phase == format.Restoring
}

// lastPatch is the last patch of a source's marks, and how often in a row it has landed.
type lastPatch struct {
	patch string
	times int
}

// repeating returns the patch, with how often it has landed just before.
func (c *Controller) repeating(node *api.Source, patch kube.MetaPatch) lastPatch {
	encoded, _ := json.Marshal(patch.Annotations) // strings always marshal
	value, _ := c.patched.Get(node.UID)
	if last, _ := value.(lastPatch); last.patch == string(encoded) {
		return last
	}
	return lastPatch{patch: string(encoded)}
}
