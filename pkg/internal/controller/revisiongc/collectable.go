package revisiongc

import (
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/graph"
)

// How long something must have had no holder before it is deleted.
const (
	// If the webhook has stamped a workload that the API server has not stored yet,
	// no list shows that it holds the revision. revisionGrace gives it time to appear.
	revisionGrace = 4 * time.Second
	// snapshotGrace leaves the snapshot of a deleted revision to Kubernetes'
	// collector, which needs no lists for it.
	snapshotGrace = 1500 * time.Millisecond
	// A restore from a backup strips owners, and may bring back all objects of one kind
	// before the first of the next. A snapshot then waits for its revision, and a revision
	// for its history entries, and both look abandoned. restoreGrace gives the rest time to follow.
	restoreGrace = 6 * time.Hour
)

// version names a revision and its snapshots within a namespace.
type version struct {
	source source.Ref
	name   string
}

// versionOf takes a revision or a snapshot.
func versionOf(node api.Node) version {
	switch n := node.(type) {
	case *api.Revision:
		return version{n.Source, n.Version}
	case *api.Snapshot:
		return version{n.Source, n.Version}
	}
	return version{}
}

// isCollectable reports whether a graph knows of nothing that keeps a revision or
// a snapshot. What is being deleted already is left to its finalizers.
func isCollectable(g *graph.Graph, node api.Node) bool {
	switch n := node.(type) {
	case *api.Revision:
		return !n.Terminating && !g.IsHeld(n)
	case *api.Snapshot:
		return !n.Terminating && g.History(n.Source.In(n.Namespace)).Find(n.Version) == nil &&
			!g.IsNamed(n.Namespace, n.Stamp())
	}
	return false
}

func gracePeriodOf(node api.Node) time.Duration {
	switch n := node.(type) {
	case *api.Revision:
		if !n.FromBackup {
			return revisionGrace
		}
	case *api.Snapshot:
		if len(n.Owners) > 0 {
			return snapshotGrace
		}
	}
	return restoreGrace
}
