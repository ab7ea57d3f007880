// Package graph keeps configrev's picture of the cluster: every watched object,
// trimmed and keyed by UID, and the edges between them.
//
// One goroutine, Run, changes a running graph. Nodes are never changed once the
// graph has them, so readers take pointers under one private lock and use them
// after it. Nothing here does I/O.
package graph

import (
	"cmp"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"k8s.io/utils/ptr"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/compat"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// Graph is a picture of the cluster, or of a part of it: nodes, the edges between them, and the holders that follow from
// those.
type Graph struct {
	// Selection knows which namespaces this release serves, and translator which workloads have other tools' rules.
	// Both change under the graph's lock, so that no reader sees them disagree with the nodes.
	Selection  *Selection
	translator *translator

	config *settings.Config
	// steps is nil in a graph from lists, which its one user changes directly.
	steps   chan func()
	stopped chan struct{}
	// Only the goroutine that changes the graph uses these.
	listeners []*listener
	deleted   deletions
	// confirmed has the time of the last Assume of a UID. It has its own lock.
	confirmed *lru.Cache

	mu         sync.RWMutex
	nodes      map[types.UID]api.Node        // guarded by mu
	namespaces map[string]*namespaceEdges    // guarded by mu
	hidden     map[schema.GroupResource]bool // guarded by mu
	// lastReadersVersion is the highest that any namespace has had.
	lastReadersVersion uint64 // guarded by mu
}

// namespaceEdges is the edges within one namespace. None crosses its border.
type namespaceEdges struct {
	name      string
	namespace *api.Namespace
	size      int
	// readersVersion changes whenever it may have changed who reads what, or who is managed.
	readersVersion uint64
	sources        map[source.Ref]*api.Source
	// stored has the revisions and snapshots of each stamp key.
	stored  index[string]
	named   index[api.Stamp]
	readers index[source.Ref]
	// controlled has those of the readers that have a controller.
	controlled index[source.Ref]
	// protected has those of the readers that ask for protection themselves.
	protected index[source.Ref]
	owned     index[types.UID]
	// These two are by the name of a Deployment.
	deployments, borrowers index[string]
	series                 index[string]
	others                 index[schema.GroupResource]
	workloads              nodeSet
	// unread has the unmarked pods whose spec has yet to be read.
	unread nodeSet
}

// rememberedConfirmations is small, since a confirmation is of use for only a few seconds.
const rememberedConfirmations = 1024

// NewFromLists makes a graph for one use by one goroutine, to be filled from lists.
func NewFromLists(config *settings.Config) *Graph {
	g := &Graph{
		config:     config,
		confirmed:  lru.New(rememberedConfirmations),
		nodes:      map[types.UID]api.Node{},
		namespaces: map[string]*namespaceEdges{},
		hidden:     map[schema.GroupResource]bool{},
	}
	g.Selection, g.translator = newSelection(g), &translator{g: g, lastMarks: map[source.Key]compat.Marks{}}
	return g
}

// Config returns the flags that the graph decides by.
func (g *Graph) Config() *settings.Config { return g.config }

// replaceLocked puts a node in the place of the old one. Either may be nil.
func (g *Graph) replaceLocked(change Change) {
	if change.Old != nil {
		g.linkLocked(change.Old, false)
	}
	if change.New != nil {
		g.linkLocked(change.New, true)
	}
	name := change.Node().Identity().Namespace
	s := g.namespaces[name]
	if changesReaders(change) {
		g.lastReadersVersion++
		s.readersVersion = g.lastReadersVersion
	}
	if s.size == 0 {
		delete(g.namespaces, name)
	}
}

func changesReaders(change Change) bool {
	switch n := change.Node().(type) {
	case *api.Namespace:
		return true
	case *workload.Workload:
		old, _ := change.Old.(*workload.Workload)
		return old == nil || change.New == nil || !workload.ReadAlike(old, n) || !ptr.Equal(old.Series, n.Series)
	}
	return false
}

// linkLocked adds a node's edges, or removes them.
func (g *Graph) linkLocked(node api.Node, present bool) {
	meta := node.Identity()
	s := g.namespaces[meta.Namespace]
	if s == nil {
		s = &namespaceEdges{name: meta.Namespace, sources: map[source.Ref]*api.Source{}}
		g.namespaces[meta.Namespace] = s
	}
	for _, stamp := range api.StampsOf(node) {
		s.named.set(stamp, node, present)
	}
	switch n := node.(type) {
	case *api.Namespace:
		if present {
			s.namespace = n
		} else if s.namespace == n {
			s.namespace = nil
		}
	case *api.Source:
		// If a source is made again and a worker reads the new one, the watch may deliver the old one after that.
		if known := s.sources[n.Key().Ref]; present && (known == nil || known.Order() <= n.Order()) {
			s.sources[n.Key().Ref] = n
		} else if !present && known == n {
			delete(s.sources, n.Key().Ref)
		}
	case *api.Revision:
		s.stored.set(n.Source.StampKey(), n, present)
	case *api.Snapshot:
		s.stored.set(n.Source.StampKey(), n, present)
	case *workload.Workload:
		s.workloads.set(n, present)
		for _, read := range n.Reads {
			s.readers.set(read.Ref, n, present && !n.Terminating)
			s.protected.set(read.Ref, n, present && !n.Terminating && n.Settings.Protect == settings.On)
			s.controlled.set(read.Ref, n, present && !n.Terminating && n.Owner != "")
		}
		if n.Series != nil {
			s.series.set(n.Series.Name, n, present && !n.Terminating)
		}
		s.deployments.set(n.Name, n, present && *n.Kind == workload.Deployment)
		s.borrowers.set(n.Borrows, n, present && n.Borrows != "")
	case *api.Entry:
		s.owned.set(n.Owner, n, present)
	case *api.Pod:
		s.unread.set(n, present && n.Unmarked && !n.SpecRead)
		s.owned.set(n.Owner, n, present && n.Owner != "")
	case *api.ConfigStatus:
		s.owned.set(n.Owner, n, present && n.Owner != "")
	case *api.Mount:
		s.owned.set(n.Pod, n, present && n.Pod != "")
	case *api.Other:
		s.others.set(n.Kind.Resource.GroupResource(), n, present)
	}
	if present {
		g.nodes[meta.UID] = node
		s.size++
	} else {
		delete(g.nodes, meta.UID)
		s.size--
	}
}

var noEdges = &namespaceEdges{}

func (g *Graph) edgesLocked(namespace string) *namespaceEdges {
	return cmp.Or(g.namespaces[namespace], noEdges)
}
