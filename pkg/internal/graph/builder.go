package graph

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// Change is one step of the graph. Old is nil for an addition, and New for a removal.
type Change struct {
	Old, New api.Node
	// Existing means that the node was there before the listener was.
	Existing bool
}

// Node returns the newest state of what changed.
func (c Change) Node() api.Node {
	if c.New != nil {
		return c.New
	}
	return c.Old
}

type listener struct{ notify func(Change) }

// origin is how a node reached the graph. Only a watch shows every write.
type origin uint8

const (
	firstListed origin = iota
	relisted
	watched
	fetched
)

// New makes a graph that Run keeps current.
func New(config *settings.Config) *Graph {
	g := NewFromLists(config)
	g.steps, g.stopped = make(chan func(), 256), make(chan struct{})
	return g
}

// Run applies changes, in the order they were given, until ctx ends.
func (g *Graph) Run(ctx context.Context) {
	defer close(g.stopped)
	for {
		select {
		case step := <-g.steps:
			step()
		case <-ctx.Done():
			return
		}
	}
}

// Backlog counts the changes that wait for Run.
func (g *Graph) Backlog() int { return len(g.steps) }

func (g *Graph) enqueue(step func()) {
	if g.steps == nil {
		step()
		return
	}
	select {
	case g.steps <- step:
	case <-g.stopped:
	}
}

func (g *Graph) await(step func()) {
	done := make(chan struct{})
	g.enqueue(func() { step(); close(done) })
	select {
	case <-done:
	case <-g.stopped:
	}
}

// Listen calls notify for every node there is, and then for every change until
// stop is called. Notify runs on the graph's goroutine: it may read the graph
// and enqueue work, and nothing else.
func (g *Graph) Listen(notify func(Change)) (stop func()) {
	l := &listener{notify}
	g.await(func() {
		g.listeners = append(g.listeners, l)
		for _, node := range g.nodes {
			notify(Change{New: node, Existing: true})
		}
	})
	return func() {
		g.await(func() { g.listeners = slices.DeleteFunc(g.listeners, func(o *listener) bool { return o == l }) })
	}
}

// Watched takes an addition or an update from a watch.
func (g *Graph) Watched(node api.Node) { g.enqueue(func() { g.put(node, watched) }) }

// Deleted takes a deletion from a watch.
func (g *Graph) Deleted(uid types.UID) { g.enqueue(func() { g.remove(uid) }) }

// Assume takes an object from the API server's reply, ahead of the watch, so
// that a worker's next decision builds on its own write.
func (g *Graph) Assume(node api.Node) {
	g.confirmed.Add(node.Identity().UID, time.Now())
	g.await(func() { g.put(node, fetched) })
}

// Confirmed returns when a reply of the API server last showed an object, if
// that was lately.
func (g *Graph) Confirmed(uid types.UID) time.Time {
	value, _ := g.confirmed.Get(uid)
	at, _ := value.(time.Time)
	return at
}

// AssumeDeleted is Assume for an object that the API server no longer has.
func (g *Graph) AssumeDeleted(uid types.UID) { g.await(func() { g.remove(uid) }) }

// Listing is a complete list of one resource, in one namespace or in all.
type Listing struct {
	Resource  schema.GroupResource
	Namespace string
	Nodes     []api.Node
	// Order is the list's resourceVersion, or 0 if nothing can be newer.
	Order uint64
	First bool
	// Skipped has the namespaces whose objects were left out, because the graph dropped them at the time.
	Skipped sets.Set[string]
}

// Replace takes a listing, and removes what it lacks. It refuses one that shows the cluster to have gone back in time,
// and reports that.
func (g *Graph) Replace(listing Listing) (wentBack bool) {
	var refused atomic.Bool
	g.await(func() {
		if refused.Store(g.contradicts(listing)); refused.Load() {
			return
		}
		how := firstListed
		if !listing.First {
			how = relisted
			g.removeMissing(listing)
			// The watch has missed deletions, and a load that began before this list may bring those objects back.
			clear(g.Selection.loads)
		}
		for _, node := range listing.Nodes {
			g.put(node, how)
		}
	})
	return refused.Load()
}

// contradicts reports whether a listing lacks a write that came before it. Only a restore of etcd does that.
func (g *Graph) contradicts(listing Listing) bool {
	return !listing.First && slices.ContainsFunc(listing.Nodes, func(node api.Node) bool {
		listed, known := node.Identity(), g.nodes[node.Identity().UID]
		return known != nil && listed.Order() > 0 &&
			listed.Order() < known.Identity().Order() && known.Identity().Order() <= listing.Order
	})
}

func (g *Graph) removeMissing(listing Listing) {
	listed := make(map[types.UID]bool, len(listing.Nodes))
	for _, node := range listing.Nodes {
		listed[node.Identity().UID] = true
	}
	for uid, node := range g.nodes {
		meta := node.Identity()
		// A worker may have made an object, and assumed it, since the list was taken.
		newer := listing.Order > 0 && meta.Order() > listing.Order
		skipped := listing.Skipped.Has(meta.Namespace) && !isHelmRecord(node)
		if !listed[uid] && !newer && !skipped && (listing.Namespace == "" || listing.Namespace == meta.Namespace) &&
			api.KindOf(node).Resource.GroupResource() == listing.Resource {
			g.remove(uid)
		}
	}
}

// SetHidden records that a kind of workload exists but cannot be listed.
func (g *Graph) SetHidden(resource schema.GroupResource, hidden bool) {
	g.await(func() {
		g.mu.Lock()
		was := g.hidden[resource]
		delete(g.hidden, resource)
		if hidden {
			g.hidden[resource] = true
		}
		g.mu.Unlock()
		if was && !hidden {
			// Listeners put work off while the graph was partial, so have them look at everything again.
			for _, node := range g.nodes {
				g.publish(Change{New: node, Existing: true})
			}
		}
	})
}

func (g *Graph) put(node api.Node, how origin) {
	meta := node.Identity()
	old := g.nodes[meta.UID]
	// A reply may arrive after the watch has shown the object's deletion.
	if !g.config.Watches(meta.Namespace) || (old == nil && how != relisted && g.deleted.has(meta.UID)) {
		return
	}
	if old != nil && meta.Order() > 0 && meta.Order() <= old.Identity().Order() {
		return
	}
	switch n, isNamespace := node.(*api.Namespace); {
	case isNamespace:
		n.ClaimedBy = g.Selection.claimantOf(n)
	case g.Selection.coverage[meta.Namespace] == dropped && !isHelmRecord(node):
		return
	case g.Selection.coverage[meta.Namespace] == loading:
		// Without its earlier state, an update would pass for a creation.
		how = firstListed
	}
	g.dedupe(old, node)
	g.inherit(old, node, how)
	if w, ok := node.(*workload.Workload); ok {
		node = g.Translate(w)
	}
	g.apply(Change{Old: old, New: node})
}

func (g *Graph) remove(uid types.UID) {
	g.deleted.add(uid)
	if old := g.nodes[uid]; old != nil {
		g.apply(Change{Old: old})
	}
}

// apply makes a change, and those that follow from it.
func (g *Graph) apply(change Change) {
	g.swap(change)
	g.translator.translateAgain(change)
	g.Selection.follow(change)
}

func (g *Graph) swap(change Change) {
	g.mu.Lock()
	g.replaceLocked(change)
	g.Selection.reclaimLocked(change.Node().Identity().Namespace)
	g.translator.followLocked(change)
	g.mu.Unlock()
	g.publish(change)
}

func (g *Graph) publish(change Change) {
	// What a load brings is announced when it is complete.
	_, isNamespace := change.Node().(*api.Namespace)
	if !isNamespace && change.New != nil && g.Selection.coverage[change.New.Identity().Namespace] == loading {
		return
	}
	for _, l := range g.listeners {
		l.notify(change)
	}
}

// inherit fills in the fields that the object itself does not have. They come from
// the node's previous state, and from whether a watch or a list delivered it.
func (g *Graph) inherit(old, node api.Node, how origin) {
	meta, now := node.Identity(), time.Now()
	if old != nil {
		meta.Born = old.Identity().Born
	} else if how == watched {
		meta.Born.Order = meta.Order()
	}
	switch n := node.(type) {
	case *api.Source:
		if previous, _ := old.(*api.Source); how != firstListed {
			n.Activity = n.ActivityAfter(previous, now, g.config.Settle)
		}
	case *api.Revision:
		n.Seen = now
	case *workload.Workload:
		if previous, ok := old.(*workload.Workload); ok && previous.Template.Equal(n.Template) {
			n.TemplateChanged, n.TemplateSeen = previous.TemplateChanged, previous.TemplateSeen
			return
		}
		n.TemplateSeen = now
		if how == watched {
			n.TemplateChanged = object.Moment{Time: now, Order: n.Order()}
		}
	case *api.Pod:
		// What a pod mounts never changes.
		if previous, ok := old.(*api.Pod); ok && previous.SpecRead && n.Unmarked {
			n.Given, n.SpecRead = previous.Given, true
		}
	case *api.Mount:
		if previous, ok := old.(*api.Mount); ok {
			n.Follow(previous, now)
		}
	case *api.Entry:
		// A ReplicaSet says itself whether it has been renumbered.
		if previous, ok := old.(*api.Entry); ok && *n.Kind == workload.ControllerRevision {
			n.Promoted = n.Promoted || previous.Promoted || n.Number > previous.Number
		}
	}
}
