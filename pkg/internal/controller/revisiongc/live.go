package revisiongc

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/internal/queue"
	"github.com/configrev/configrev/pkg/internal/scope"
)

// liveNamespace is all that can hold a revision, as the API server has it.
type liveNamespace struct {
	client    *kube.Client
	namespace string
	// graph holds the lists, if any were needed. Snapshots are not listed, so they are looked up in watched, the
	// running graph.
	graph, watched *graph.Graph

	// last is the source that was read last. Its content is nil if it does not exist.
	last    source.Ref
	content *source.Content
}

// readLive reads what must confirm the deletes that are due. If none of them needs lists, the namespace and the sources
// are read into the running graph, so that a setting which has just changed still counts.
func (c *Controller) readLive(ctx context.Context, namespace string, due []api.Node) (*liveNamespace, error) {
	live := &liveNamespace{client: c.client, namespace: namespace, graph: c.graph, watched: c.graph}
	if !c.monitor.Connected() || slices.ContainsFunc(due, func(node api.Node) bool { return needsLists(c.graph, node) }) {
		var err error
		if live.graph, err = c.listHolders(ctx, namespace, due); err != nil {
			return nil, err
		}
	}
	return live, monitor.LoadOne(ctx, c.client, live.graph, monitor.Namespaces, "", namespace)
}

// needsLists reports whether a revision or a snapshot may have a holder that a lagging watch has yet to show.
//
// Every replica writes to a revision before it lets a template name it, which ends NeverNamed and fails the delete's
// precondition. Later holders take their stamps from that template. That leaves a stamp which a person copies past the
// webhook. Its pods read the source itself, since the revision has no snapshot, so at worst an undo is refused.
func needsLists(g *graph.Graph, node api.Node) bool {
	r, isRevision := node.(*api.Revision)
	return !isRevision || !r.NeverNamed || r.Detached || len(g.Snapshots(r.Key())) > 0 || g.CountReaders(r.Key()) > 0
}

// listHolders lists holders first and revisions second, and shouldKeep reads sources
// last. Suppose that a workload is stamped with a revision just after the workloads
// were listed. Then that revision was current, or its source held its content, at
// that moment, and the later reads show one or the other.
func (c *Controller) listHolders(ctx context.Context, namespace string, due []api.Node) (*graph.Graph, error) {
	feeds, err := monitor.WorkloadFeeds(ctx, c.client, c.graph.Config())
	if err != nil {
		return nil, err
	}
	feeds = append(feeds, monitor.HistoryFeeds()...)
	for _, kind := range source.Kinds {
		if slices.ContainsFunc(due, func(node api.Node) bool { return versionOf(node).source.Kind == kind }) {
			feeds = append(feeds, monitor.Revisions(kind))
		}
	}
	listed := graph.NewFromLists(c.graph.Config())
	if err := monitor.Load(ctx, c.client, listed, namespace, feeds...); err != nil {
		return nil, err
	}
	// The lists do not show what these pods mount. A delete needs the consent of the running graph too, so that one is
	// told, and remembers it for the next time.
	return listed, monitor.ReadPods(ctx, c.client, c.graph, listed.UnreadPods(namespace))
}

// shouldKeep reads a revision's source into the graph, and reports whether the
// revision must be left alone though nothing may hold it: it is gone, or the
// source has gone back to its content and that is not recorded yet.
func (l *liveNamespace) shouldKeep(ctx context.Context, revision *api.Revision) (bool, error) {
	listed := l.graph.Node(revision.UID)
	if listed == nil {
		return true, nil
	}
	if listed.Identity().ResourceVersion != revision.ResourceVersion {
		return false, queue.ErrStale
	}
	if err := l.readSource(ctx, revision.Source); err != nil {
		return false, err
	}
	if l.content == nil || l.graph.Tracking(l.graph.Source(revision.Key())) == scope.Idle {
		return false, nil
	}
	present, err := l.matchesSource(ctx, revision)
	current := l.graph.History(revision.Key()).Current()
	if err != nil || !present || current == nil || current.UID == revision.UID {
		return present, err
	}
	// Configurator made a new revision at every edit, so two may have one content.
	recorded, err := l.matchesSource(ctx, current)
	return !recorded, err
}

func (l *liveNamespace) readSource(ctx context.Context, ref source.Ref) error {
	if l.last == ref {
		return nil
	}
	switch o, err := l.client.GetSource(ctx, ref.In(l.namespace)); {
	case apierrors.IsNotFound(err):
		l.last, l.content = ref, nil
	case err != nil:
		return fmt.Errorf("reading %s: %w", ref, err)
	default:
		l.last, l.content = ref, &o.Content
		l.graph.Assume(api.SourceOf(ref.Kind, o, l.graph.Config()))
	}
	return nil
}

// matchesSource reports whether a revision has the content of the source that was read last.
func (l *liveNamespace) matchesSource(ctx context.Context, revision *api.Revision) (bool, error) {
	kind := revision.Source.Kind
	if kind.DerivesVersion() && source.IsNative(revision.Version) {
		return !kind.Contradicts(revision.Version, l.content.Digest()), nil
	}
	var stored *api.Object
	var err error
	if snapshot := l.watched.Snapshot(revision.Key(), revision.Version); snapshot != nil {
		stored, err = l.client.GetSource(ctx, source.Ref{Kind: kind, Name: snapshot.Name}.In(l.namespace))
	} else {
		stored, err = l.client.GetRevision(ctx, kind, l.namespace, revision.Name)
	}
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("reading the content of %s: %w", api.NameOf(revision), err)
	}
	return len(source.ChangedKeys(stored.Content, *l.content)) == 0, nil
}
