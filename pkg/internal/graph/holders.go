package graph

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/scope"
)

// Role is how something holds a revision.
type Role string

// The roles. In the first four, the holder is the source.
const (
	PinCurrent Role = "current"
	PinLatest  Role = "latest"
	// PinFallback is the newest content of a protected source that some reader has proven.
	PinFallback Role = "fallback"
	Keep        Role = "keep"
	// Names is a history entry, workload, ConfigStatus or pod that names the revision.
	Names Role = "names"
	// Delivers is a snapshot-delivery workload whose history names it. That
	// reference keeps the snapshot if an entry is deleted and made again while
	// configrev is down.
	Delivers Role = "delivers"
)

// Holder is something that keeps a revision alive.
type Holder struct {
	Node api.Node
	Role Role
}

// Holders returns all that keeps a revision alive, as far as the graph knows.
func (g *Graph) Holders(revision *api.Revision) []Holder {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return append(g.pinsLocked(revision), g.namersLocked(revision.Namespace, revision.Stamp())...)
}

// RealHolders returns the real objects that hold a revision, whether or not it exists.
func (g *Graph) RealHolders(namespace string, stamp api.Stamp) []Holder {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.namersLocked(namespace, stamp)
}

// IsHeld reports whether a revision has Holders, without visiting them.
func (g *Graph) IsHeld(revision *api.Revision) bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return len(g.edgesLocked(revision.Namespace).named[revision.Stamp()]) > 0 || len(g.pinsLocked(revision)) > 0
}

// IsNamed reports whether a revision has RealHolders, without visiting them.
func (g *Graph) IsNamed(namespace string, stamp api.Stamp) bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return len(g.edgesLocked(namespace).named[stamp]) > 0
}

// Names reports whether a workload, history entry or pod names a revision.
func (g *Graph) Names(node api.Node, stamp api.Stamp) bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.edgesLocked(node.Identity().Namespace).named[stamp].has(node)
}

func (g *Graph) pinsLocked(revision *api.Revision) []Holder {
	s := g.edgesLocked(revision.Namespace).sources[revision.Source]
	if g.trackingLocked(s) == scope.Idle {
		return nil
	}
	history := g.historyLocked(revision.Key())
	is := func(r *api.Revision) bool { return r != nil && r.UID == revision.UID }
	var pins []Holder
	if is(history.Current()) {
		pins = append(pins, Holder{s, PinCurrent})
	}
	if is(history.Latest()) {
		pins = append(pins, Holder{s, PinLatest})
	}
	if pins == nil && is(history.Fallback()) && g.isProtectedLocked(s) {
		pins = append(pins, Holder{s, PinFallback})
	}
	keep := s.Settings.Keeps(s.Kind, g.isProtectedLocked(s))
	if pins == nil && slices.ContainsFunc(history[:min(keep, len(history))], is) {
		pins = append(pins, Holder{s, Keep})
	}
	return pins
}

func (g *Graph) namersLocked(namespace string, stamp api.Stamp) []Holder {
	named := g.edgesLocked(namespace).named[stamp]
	var holders []Holder
	var pods []*api.Pod
	// covered has the owners whose pods need not hold the revision themselves.
	covered := map[types.UID]bool{}
	for _, node := range named {
		if pod, ok := node.(*api.Pod); ok {
			pods = append(pods, pod)
			continue
		}
		holders = append(holders, Holder{node, Names})
		covered[node.Identity().UID] = true
		entry, ok := node.(*api.Entry)
		if !ok {
			continue
		}
		w, ok := g.nodes[entry.Owner].(*workload.Workload)
		if !ok || w.Namespace != namespace || covered[w.UID] {
			continue
		}
		covered[w.UID] = true
		if cmp.Or(g.lenderLocked(w), w).AsksForSnapshots() && !named.has(w) {
			holders = append(holders, Holder{w, Delivers})
		}
	}
	for _, pod := range pods {
		if !covered[pod.Owner] {
			holders = append(holders, Holder{pod, Names})
		}
	}
	slices.SortFunc(holders, func(a, b Holder) int { return byName(a.Node, b.Node) })
	return holders
}
