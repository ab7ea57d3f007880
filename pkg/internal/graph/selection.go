package graph

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
)

// Of a namespace that its release does not serve, a running graph keeps only the Namespace object and Helm's records, so
// that a release's memory follows its share of the cluster. The API server cannot select objects by their namespace's
// labels, so the watches still deliver everything.

// coverage says why the graph has only part of a namespace, and is zero if it has all of it. That is assumed of a
// namespace that is not known yet, since it may be a new one whose watch lags.
type coverage uint8

const (
	// dropped namespaces have no other objects in the graph.
	dropped coverage = iota + 1
	// loading ones were dropped. The graph takes their changes again, and waits for lists of the rest.
	loading
)

// dropDelay outlasts any attempt that began while the namespace was served. To such an attempt, objects that leave the
// graph would look deleted.
const dropDelay = 3 * time.Minute

// Selection tracks which namespaces this release serves, and how much of each the graph has.
type Selection struct {
	g        *Graph
	coverage map[string]coverage  // guarded by g.mu
	loadedAt map[string]time.Time // guarded by g.mu
	// Only the goroutine that changes the graph uses the rest.
	claims []Claim
	// leaving has the namespaces that are waiting to be dropped.
	leaving map[string]*time.Timer
	// loads has, for each load that is still valid, the count of deletions when it began.
	loads map[string]int
}

func newSelection(g *Graph) *Selection {
	return &Selection{
		g: g, coverage: map[string]coverage{}, loadedAt: map[string]time.Time{},
		leaving: map[string]*time.Timer{}, loads: map[string]int{},
	}
}

// Claim is another release that goes before this one wherever both select a namespace.
type Claim struct {
	Release string
	Config  *settings.Config
}

// SetClaims replaces the claims. Where several apply, the first counts.
func (s *Selection) SetClaims(claims []Claim) {
	s.g.await(func() {
		s.claims = claims
		for _, n := range All[*api.Namespace](s.g, "") {
			if claimant := s.claimantOf(n); claimant != n.ClaimedBy {
				claimed := *n
				claimed.ClaimedBy = claimant
				s.g.apply(Change{Old: n, New: &claimed})
			}
		}
	})
}

func (s *Selection) claimantOf(n *api.Namespace) string {
	i := slices.IndexFunc(s.claims, func(c Claim) bool {
		return c.Config.Watches(n.Name) && c.Config.NamespaceSelector.Matches(n.Labels)
	})
	if i < 0 || n.Settings.Unselected {
		return ""
	}
	return s.claims[i].Release
}

// Drops reports whether the graph has no use for the objects in a namespace, other than Helm's records.
func (s *Selection) Drops(namespace string) bool { return s.coverageOf(namespace) == dropped }

// NeedsLoad reports whether the graph waits for a load of a namespace.
func (s *Selection) NeedsLoad(namespace string) bool { return s.coverageOf(namespace) == loading }

func (s *Selection) coverageOf(namespace string) coverage {
	s.g.mu.RLock()
	defer s.g.mu.RUnlock()
	return s.coverage[namespace]
}

// LoadedAt returns when a namespace was last loaded, or zero if the graph has followed it from the start.
func (s *Selection) LoadedAt(namespace string) time.Time {
	s.g.mu.RLock()
	defer s.g.mu.RUnlock()
	return s.loadedAt[namespace]
}

// IsForeign reports whether a namespace is known, and is not this release's to serve.
func (s *Selection) IsForeign(namespace string) bool {
	s.g.mu.RLock()
	defer s.g.mu.RUnlock()
	return s.isForeignLocked(namespace)
}

// isHelmRecord holds for what is kept even in a dropped namespace. A Helm release may have workloads in other namespaces
// than its own, whose rolls wait for it.
func isHelmRecord(node api.Node) bool {
	s, is := node.(*api.Source)
	return is && s.HelmRecord != nil
}

func (s *Selection) isForeignLocked(namespace string) bool {
	n := s.g.edgesLocked(namespace).namespace
	return n != nil && !n.Served()
}

// reclaimLocked must be part of each change, so that no worker finds a namespace served and empty. A deleted namespace
// is loaded too, since objects of a new one with its name may have been dropped.
func (s *Selection) reclaimLocked(namespace string) {
	if s.coverage[namespace] == dropped && !s.isForeignLocked(namespace) {
		s.coverage[namespace] = loading
	}
	if s.g.namespaces[namespace] == nil {
		delete(s.loadedAt, namespace)
	}
}

// follow acts on a change of who serves a namespace.
func (s *Selection) follow(change Change) {
	n, ok := change.Node().(*api.Namespace)
	if !ok || s.g.steps == nil {
		return
	}
	switch timer := s.leaving[n.Name]; {
	case !s.isForeignLocked(n.Name):
		if timer != nil {
			timer.Stop()
			delete(s.leaving, n.Name)
			s.announce(n.Name)
		}
	case timer != nil || s.coverage[n.Name] == dropped:
	case change.Old == nil || s.coverage[n.Name] == loading:
		// No worker has been given anything in this namespace, so there is no attempt to wait for.
		s.drop(n.Name)
	default:
		timer = time.AfterFunc(dropDelay, func() {
			s.g.enqueue(func() {
				if s.leaving[n.Name] == timer {
					s.drop(n.Name)
				}
			})
		})
		s.leaving[n.Name] = timer
	}
}

func (s *Selection) drop(namespace string) {
	delete(s.leaving, namespace)
	delete(s.loads, namespace)
	s.g.mu.Lock()
	s.coverage[namespace] = dropped
	s.g.mu.Unlock()
	for _, uid := range s.uidsIn(namespace) {
		if _, isNamespace := s.g.nodes[uid].(*api.Namespace); !isNamespace && !isHelmRecord(s.g.nodes[uid]) {
			s.g.swap(Change{Old: s.g.nodes[uid]})
		}
	}
}

// announce has the listeners take a namespace as they take the whole graph at the start.
func (s *Selection) announce(namespace string) {
	for _, uid := range s.uidsIn(namespace) {
		s.g.publish(Change{New: s.g.nodes[uid], Existing: true})
	}
}

// uidsIn returns the nodes in a namespace. If the Namespace object is the only one, it returns none, which spares a
// search of the whole graph.
func (s *Selection) uidsIn(namespace string) (uids []types.UID) {
	if s.g.edgesLocked(namespace).size <= 1 {
		return nil
	}
	for uid, node := range s.g.nodes {
		if node.Identity().Namespace == namespace {
			uids = append(uids, uid)
		}
	}
	return uids
}

// BeginLoad must come before the lists for FinishLoad. It reports whether the namespace needs them.
func (s *Selection) BeginLoad(namespace string) bool {
	s.g.await(func() {
		if s.coverage[namespace] == loading {
			s.loads[namespace] = s.g.deleted.count
		}
	})
	return s.NeedsLoad(namespace)
}

// FinishLoad takes all that was listed in a namespace. If the graph may have missed or forgotten the deletion of one of
// those objects, it takes nothing, and the namespace still NeedsLoad.
func (s *Selection) FinishLoad(namespace string, nodes []api.Node) {
	s.g.await(func() {
		deletionsBefore, valid := s.loads[namespace]
		delete(s.loads, namespace)
		if !valid || s.g.deleted.count-deletionsBefore > rememberedDeletions {
			return
		}
		for _, node := range nodes {
			s.g.put(node, firstListed)
		}
		s.g.mu.Lock()
		delete(s.coverage, namespace)
		if edges := s.g.namespaces[namespace]; edges != nil {
			s.g.lastReadersVersion++
			s.loadedAt[namespace], edges.readersVersion = time.Now(), s.g.lastReadersVersion
		}
		s.g.mu.Unlock()
		s.announce(namespace)
	})
}
