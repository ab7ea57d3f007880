package graph

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// Node returns the node with a UID, or nil.
func (g *Graph) Node(uid types.UID) api.Node {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.nodes[uid]
}

// Nodes returns every node, in no order.
func (g *Graph) Nodes() []api.Node {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return slices.AppendSeq(make([]api.Node, 0, len(g.nodes)), maps.Values(g.nodes))
}

// All returns the nodes of one type in a namespace, or in all if it is empty,
// by name. It visits the whole graph.
func All[N api.Node](g *Graph, namespace string) []N {
	all := slices.DeleteFunc(pick[N](g.Nodes()), func(n N) bool {
		return namespace != "" && n.Identity().Namespace != namespace
	})
	slices.SortFunc(all, byName)
	return all
}

// Workloads returns those of a namespace by name or, if it is empty, those of all in no order.
func (g *Graph) Workloads(namespace string) []*workload.Workload {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if namespace != "" {
		return pick[*workload.Workload](g.edgesLocked(namespace).workloads)
	}
	var all []*workload.Workload
	for _, edges := range g.namespaces {
		all = append(all, pick[*workload.Workload](edges.workloads)...)
	}
	return all
}

// Revisions returns those of a namespace, in no order.
func (g *Graph) Revisions(namespace string) []*api.Revision {
	g.mu.RLock()
	defer g.mu.RUnlock()
	var all []*api.Revision
	for _, stored := range g.edgesLocked(namespace).stored {
		all = append(all, pick[*api.Revision](stored)...)
	}
	return all
}

// Source returns a source, or nil.
func (g *Graph) Source(key source.Key) *api.Source {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.edgesLocked(key.Namespace).sources[key.Ref]
}

// Sources returns the sources in a namespace, in no order.
func (g *Graph) Sources(namespace string) []*api.Source {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return slices.Collect(maps.Values(g.edgesLocked(namespace).sources))
}

// SourceOfStamp returns the source that a stamp's key stands for, if the graph
// has a revision or a snapshot of it.
func (g *Graph) SourceOfStamp(namespace, stampKey string) (source.Key, bool) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for _, node := range g.edgesLocked(namespace).stored[stampKey] {
		switch n := node.(type) {
		case *api.Revision:
			return n.Source.In(namespace), true
		case *api.Snapshot:
			return n.Source.In(namespace), true
		}
	}
	return source.Key{}, false
}

// History returns a source's revisions, whether or not the source exists.
func (g *Graph) History(key source.Key) api.History {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.historyLocked(key)
}

func (g *Graph) historyLocked(key source.Key) api.History {
	history := pick[*api.Revision](g.edgesLocked(key.Namespace).stored[key.StampKey()])
	slices.SortFunc(history, api.NewestFirst)
	return history
}

// Snapshots returns a source's snapshots.
func (g *Graph) Snapshots(key source.Key) []*api.Snapshot {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return pick[*api.Snapshot](g.edgesLocked(key.Namespace).stored[key.StampKey()])
}

// Snapshot returns the snapshot of one version, or nil.
func (g *Graph) Snapshot(key source.Key, version string) *api.Snapshot {
	for _, snapshot := range g.Snapshots(key) {
		if snapshot.Version == version && !snapshot.Terminating {
			return snapshot
		}
	}
	return nil
}

// Readers returns every workload that reads a source, managed or not, by name.
func (g *Graph) Readers(key source.Key) []*workload.Workload {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return pick[*workload.Workload](g.edgesLocked(key.Namespace).readers[key.Ref])
}

// ReadersVersion returns a number that stays the same for as long as a namespace's workloads read the same sources, in
// the same stages, and the same ones are managed.
func (g *Graph) ReadersVersion(namespace string) uint64 {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.edgesLocked(namespace).readersVersion
}

// CountReaders counts Readers, but not one whose controller is a reader too.
// A source with more than one is shared.
func (g *Graph) CountReaders(key source.Key) int {
	g.mu.RLock()
	defer g.mu.RUnlock()
	s := g.edgesLocked(key.Namespace)
	readers := s.readers[key.Ref]
	count := len(readers)
	for _, node := range s.controlled[key.Ref] {
		if readers.has(g.nodes[node.(*workload.Workload).Owner]) {
			count--
		}
	}
	// If forged ownerReferences form a ring, every reader has been subtracted.
	return max(count, min(len(readers), 1))
}

// Entries returns the history entries of a workload, oldest first. With no UID
// it returns those that nothing controls.
func (g *Graph) Entries(namespace string, owner types.UID) []*api.Entry {
	g.mu.RLock()
	defer g.mu.RUnlock()
	entries := pick[*api.Entry](g.edgesLocked(namespace).owned[owner])
	slices.SortStableFunc(entries, func(a, b *api.Entry) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), a.Born.Time.Compare(b.Born.Time))
	})
	return entries
}

// ConfigStatus returns that of a workload, or nil.
func (g *Graph) ConfigStatus(w *workload.Workload) *api.ConfigStatus {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for _, node := range g.edgesLocked(w.Namespace).owned[w.UID] {
		if status, ok := node.(*api.ConfigStatus); ok && !status.Terminating {
			return status
		}
	}
	return nil
}

// Driver returns the workload that runs w's pods: one that borrows its
// template, or else w itself.
func (g *Graph) Driver(w *workload.Workload) *workload.Workload {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.driverLocked(w)
}

func (g *Graph) driverLocked(w *workload.Workload) *workload.Workload {
	if *w.Kind == workload.Deployment {
		borrowers := pick[*workload.Workload](g.edgesLocked(w.Namespace).borrowers[w.Name])
		if len(borrowers) > 0 {
			return borrowers[0]
		}
	}
	return w
}

// Lender returns the Deployment whose template a workload borrows, or nil.
func (g *Graph) Lender(w *workload.Workload) *workload.Workload {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.lenderLocked(w)
}

func (g *Graph) lenderLocked(w *workload.Workload) *workload.Workload {
	if w.Borrows == "" {
		return nil
	}
	for _, node := range g.edgesLocked(w.Namespace).deployments[w.Borrows] {
		return node.(*workload.Workload)
	}
	return nil
}

// Pods returns the pods that run a workload's template, past or present.
func (g *Graph) Pods(w *workload.Workload) []*api.Pod {
	g.mu.RLock()
	defer g.mu.RUnlock()
	owned := g.edgesLocked(w.Namespace).owned
	var pods []*api.Pod
	for _, owner := range slices.Compact([]types.UID{w.UID, g.driverLocked(w).UID}) {
		pods = append(pods, pick[*api.Pod](owned[owner])...)
		for _, entry := range pick[*api.Entry](owned[owner]) {
			pods = append(pods, pick[*api.Pod](owned[entry.UID])...)
		}
	}
	return pods
}

// PodsOwnedBy returns the pods that a node controls itself.
func (g *Graph) PodsOwnedBy(owner api.Node) []*api.Pod {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return pick[*api.Pod](g.edgesLocked(owner.Identity().Namespace).owned[owner.Identity().UID])
}

// Mounts returns what the Secrets Store CSI driver has mounted in a pod.
func (g *Graph) Mounts(pod *api.Pod) []*api.Mount {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return pick[*api.Mount](g.edgesLocked(pod.Namespace).owned[pod.UID])
}

// Others returns the Other nodes of one resource in a namespace.
func (g *Graph) Others(namespace string, resource schema.GroupResource) []*api.Other {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return pick[*api.Other](g.edgesLocked(namespace).others[resource])
}

// Partial reports whether some kind of workload is hidden from the graph, which
// may then lack holders.
func (g *Graph) Partial() bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return len(g.hidden) > 0
}
