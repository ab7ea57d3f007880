package ownerref

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/internal/revision"
)

// confirmedFor is how long a reply that showed a holder alive stands in for a read.
const confirmedFor = 2 * time.Second

// attemptToLink makes a source's revisions and snapshots say what the graph knows.
func (c *Controller) attemptToLink(ctx context.Context, key source.Key) error {
	if c.graph.NamespaceSkipReason(key.Namespace) != "" || c.graph.Config().DryRun {
		return nil
	}
	// After a restart, a pod that is an owner would lose its reference if its spec were not read first.
	if len(c.graph.Snapshots(key)) > 0 {
		if err := monitor.ReadPods(ctx, c.client, c.graph, c.graph.UnreadPods(key.Namespace)); err != nil {
			return err
		}
	}
	var errs []error
	for _, r := range c.graph.History(key) {
		if !r.Terminating {
			err := c.link(ctx, r)
			c.events.Emit(event.Refusal(r, "keep "+api.NameOf(r)+" and its snapshot up to date", err)...)
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (c *Controller) link(ctx context.Context, r *api.Revision) error {
	node, holders := c.graph.Source(r.Key()), c.graph.Holders(r)
	if len(r.Repairs) > 0 {
		c.events.Emit(event.New(r, event.InvalidState,
			"These annotations of %s were missing or invalid, and are reset: %s",
			api.NameOf(r), strings.Join(slices.Sorted(maps.Keys(r.Repairs)), ", ")).Standing())
	}
	var method settings.Method
	if node != nil {
		method, _ = c.graph.Method(node)
	}
	patch := planMetadata(r, c.graph.History(r.Key()), node, method == settings.StagedWhenShared, c.graph.Config())
	patch.ResourceVersion = r.ResourceVersion
	var err error
	// A template may be about to name a revision that has no owners: see revision.Store.Reserve.
	if wait := revision.Reservation - time.Since(r.Seen); wait > 0 && len(r.Owners) == 0 && isOnlyPinned(holders) {
		c.queue.AddAfter(r.Key(), wait)
	} else {
		patch.OwnerReferences, err = c.owners(ctx, r.Owners, chooseOwners(r, holders, c.graph.Node), r.Seen)
	}
	if err != nil {
		return err
	}
	if patch.OwnerReferences != nil {
		// Once it has had a holder, its stamp may be copied, and the pruner must look for the copies.
		patch.Annotate(api.NeverNamedAnnotation, "true", "")
	}
	if !patch.Empty() {
		r, err = c.store.Patch(ctx, r, patch)
	}
	switch {
	case err != nil || len(holders) == 0:
		return err
	case r.Source.Kind == source.Secret && !r.Detached:
		return c.store.Detach(ctx, r)
	}
	return c.linkSnapshots(ctx, r, holders)
}

// owners returns the references to write, or nil for no change.
//
// When a holder is deleted with its dependents orphaned, Kubernetes takes its
// reference away, and the holder's watch may show the deletion later. Putting the
// reference back would have the orphan collected. So a new holder must have
// been seen alive since the object last changed. One is enough, since the collector
// only removes the references to the others if they are gone. A source does not
// count as that one, because its pin may end at any moment.
func (c *Controller) owners(
	ctx context.Context, have []metav1.OwnerReference, holders []graph.Holder, changed time.Time,
) (*[]metav1.OwnerReference, error) {
	plan := planOwners(have, holders, c.graph.Partial())
	witnesses := plan.added
	if len(witnesses) > 1 {
		witnesses = slices.DeleteFunc(slices.Clone(witnesses), isSource)
	}
	confirmed := func(node api.Node) bool {
		at := c.graph.Confirmed(node.Identity().UID)
		return !at.Before(changed) && time.Since(at) <= confirmedFor
	}
	if len(witnesses) > 0 && !slices.ContainsFunc(witnesses, confirmed) {
		// A holder that has gone may have left orphans, which the graph does not show yet.
		if alive, err := c.isAlive(ctx, witnesses[0]); !alive {
			return nil, err
		}
	}
	return plan.result(have), nil
}

func (c *Controller) isAlive(ctx context.Context, node api.Node) (bool, error) {
	meta := node.Identity()
	client := c.client.Metadata.Resource(api.KindOf(node).Resource).Namespace(meta.Namespace)
	live, err := client.Get(ctx, meta.Name, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return false, fmt.Errorf("reading %s: %w", api.NameOf(node), err)
	}
	return err == nil && live.UID == meta.UID && live.DeletionTimestamp == nil, nil
}

// linkSnapshots has the revision own its snapshots, and makes again those that holders mount.
func (c *Controller) linkSnapshots(ctx context.Context, r *api.Revision, holders []graph.Holder) error {
	for _, snapshot := range c.graph.Snapshots(r.Key()) {
		if snapshot.Version != r.Version || snapshot.Terminating {
			continue
		}
		if err := c.linkSnapshot(ctx, r, snapshot); err != nil {
			return err
		}
	}
	for _, name := range mountedAs(r, holders) {
		_, err := c.store.EnsureSnapshot(ctx, r.Key(), r.Version, name)
		// The roll controller warns of content that is lost.
		if err != nil && !errors.Is(err, revision.ErrLost) {
			return err
		}
	}
	return nil
}

func (c *Controller) linkSnapshot(ctx context.Context, r *api.Revision, snapshot *api.Snapshot) error {
	patch := kube.MetaPatch{ResourceVersion: snapshot.ResourceVersion}
	patch.Label(api.BackupLabel, snapshot.Backup, r.Backup)
	var err error
	patch.OwnerReferences, err = c.owners(ctx, snapshot.Owners, []graph.Holder{{Node: r}}, time.Now())
	if err != nil || patch.Empty() {
		return err
	}
	if genuine, err := c.store.IsSnapshotOf(ctx, r, snapshot); !genuine {
		return err
	}
	patched, err := c.client.PatchMeta(ctx, r.Source.Kind.Names().Resource, &snapshot.Meta, patch)
	if apierrors.IsNotFound(err) {
		c.graph.AssumeDeleted(snapshot.UID)
		return nil
	}
	if err != nil {
		return fmt.Errorf("updating %s: %w", api.NameOf(snapshot), err)
	}
	c.graph.Assume(api.SourceOf(r.Source.Kind, patched, c.graph.Config()))
	return nil
}
