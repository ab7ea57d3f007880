package revision

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/queue"
)

var (
	errNameTaken = errors.New("the name stands for something else")
	// errOverQuota comes with a version whose revision exists, and whose snapshot does not.
	errOverQuota = errors.New("the namespace has no room for its content")
)

// dating is what a revision keeps of its content's arrival.
type dating struct {
	since  time.Time
	leeway time.Duration
}

// ensureLocked makes sure that the content has a revision, with a snapshot if it needs one, and makes it current.
func (s *Store) ensureLocked(ctx context.Context, seen *liveSource, when dating) (string, error) {
	key := seen.node.Key()
	history := s.graph.History(key)
	version, err := s.match(ctx, seen, history)
	if err != nil {
		return "", err
	}
	if s.graph.Config().DryRun {
		version = cmp.Or(version, seen.versions()[0])
		s.unwritten.Add(versionKey{key, version}, fingerprintOf(seen.content))
		return version, nil
	}
	sum := summary{digest: seen.digest, salt: rand.Text()}
	r := history.Find(version)
	switch {
	case r == nil:
		r, err = s.createCurrent(ctx, seen, history, version, when, sum)
	case r != history.Current():
		r, err = s.promote(ctx, seen, r, history, when)
	}
	if err == nil && seen.immutable && !r.Immutable {
		var patch kube.MetaPatch
		patch.Annotate(api.ImmutableAnnotation, "", "true")
		r, err = s.Patch(ctx, r, patch)
	}
	if err != nil {
		return "", err
	}
	if r.Detached {
		err = s.storeDetached(ctx, r, seen.content, sum.salt)
	}
	if apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota") {
		err = fmt.Errorf("%w: %w", errOverQuota, err)
	}
	return r.Version, err
}

func (s *Store) createCurrent(
	ctx context.Context, seen *liveSource, history api.History, matched string, when dating, sum summary,
) (*api.Revision, error) {
	versions := seen.versions()
	if matched != "" {
		versions = slices.Insert(versions, 0, matched)
	}
	for _, version := range versions {
		if history.Find(version) != nil {
			continue
		}
		meta := revisionMeta(seen.node.Key(), version, seen.node.Backup, when)
		meta.Labels[api.CurrentLabel], meta.Labels[api.LatestLabel] = "true", "true"
		meta.Annotations[api.SequenceAnnotation] = strconv.FormatInt(history.NextSequence(), 10)
		meta.Annotations[api.WrittenAnnotation] = s.writeOf(seen, history.Current(), when).After(history.Latest()).Annotation()
		if seen.immutable {
			meta.Annotations[api.ImmutableAnnotation] = "true"
		}
		if mayBeCached(history.Current()) {
			meta.Annotations[api.ReplacedAnnotation] = "true"
		}
		// With a reader, a stamp is likely to follow, and Reserve would only remove the reference again.
		if s.graph.CountReaders(seen.node.Key()) == 0 {
			meta.OwnerReferences = []metav1.OwnerReference{api.ReferenceTo(seen.node)}
			meta.Annotations[api.NeverNamedAnnotation] = "true"
		}
		r, err := s.create(ctx, seen.node.Key(), meta, seen.content, sum)
		if !errors.Is(err, errNameTaken) {
			return r, err
		}
	}
	return nil, event.BlockedError("other objects have every name that its revision may take, such as " +
		seen.node.Key().RevisionName(versions[0]))
}

// mayBeCached reports whether a kubelet may go on serving this revision, or an earlier one, after the source has moved
// on.
func mayBeCached(r *api.Revision) bool { return r != nil && (r.Immutable || r.Replaced) }

func revisionMeta(key source.Key, version, backup string, when dating) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{
		Namespace: key.Namespace,
		Name:      key.RevisionName(version),
		Labels:    map[string]string{api.NameLabel: key.LabelValue()},
		Annotations: map[string]string{
			key.Kind.Names().VersionAnnotation: version,
			api.SourceAnnotation:               key.Name,
			api.SinceAnnotation:                formatTime(when.since),
		},
	}
	if leeway := formatLeeway(when.leeway); leeway != "" {
		meta.Annotations[api.LeewayAnnotation] = leeway
	}
	if backup != "" {
		meta.Labels[api.BackupLabel] = backup
	}
	return meta
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

func formatLeeway(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return d.String()
}

// create makes a revision. If another replica has made it first, the graph gets
// that one, and the error is queue.ErrStale.
func (s *Store) create(
	ctx context.Context, key source.Key, meta metav1.ObjectMeta, content source.Content, sum summary,
) (*api.Revision, error) {
	meta.Annotations[api.BytesAnnotation] = strconv.Itoa(reportedSize(key.Kind, content))
	if !key.Kind.DerivesVersion() {
		meta.Annotations[api.KeysAnnotation] = keysToken(content)
	}
	var created *metav1.PartialObjectMetadata
	var err error
	inSpec := fitsSpec(key.Kind, content)
	if inSpec {
		created, err = s.client.CreateRevision(ctx, key.Ref, meta, content)
	}
	if !inSpec || isTooLarge(err) {
		meta.Annotations[api.ContentAnnotation], meta.Annotations[api.SealAnnotation] = api.InSnapshot, sum.seal()
		created, err = s.client.CreateRevision(ctx, key.Ref, meta, source.Content{Type: content.Type})
	}
	if apierrors.IsAlreadyExists(err) {
		return nil, s.refresh(ctx, key, meta.Name)
	}
	if err != nil {
		return nil, err
	}
	r := api.RevisionOf(key.Kind, created)
	if r == nil {
		return nil, event.BlockedError("admission removed the annotations and labels of " + meta.Name)
	}

	s.graph.Assume(r)
	return r, nil
}

// refresh reads a revision that the graph had wrong. It returns queue.ErrStale,
// unless the object is no revision of this source.
func (s *Store) refresh(ctx context.Context, key source.Key, name string) error {
	// The history is taken first. If the revision is made again while a NotFound is on its way
	// to us, the new one is not in it, and so is not removed from the graph.
	history := s.graph.History(key)
	revisions := s.client.Metadata.Resource(key.Kind.Names().RevisionResource).Namespace(key.Namespace)
	live, err := revisions.Get(ctx, name, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	for _, known := range history {
		if known.Name == name && (err != nil || known.UID != live.UID) {
			s.graph.AssumeDeleted(known.UID)
		}
	}
	if err == nil {
		r := api.RevisionOf(key.Kind, live)
		if r == nil || r.Source != key.Ref {
			return errNameTaken
		}
		s.graph.Assume(r)
	}
	return queue.ErrStale
}

// promote makes an older revision current again.
func (s *Store) promote(
	ctx context.Context, seen *liveSource, r *api.Revision, history api.History, when dating,
) (*api.Revision, error) {
	patch := kube.MetaPatch{ResourceVersion: r.ResourceVersion}
	// After an undo, what the user last wrote stays the latest.
	was := history.Current()
	restored := was != nil && was.Version == r.RestoredOver
	patch.Label(api.CurrentLabel, api.Flag(r.Current), "true")
	patch.Label(api.LatestLabel, api.Flag(r.Latest), api.Flag(!restored || r == history.Latest()))
	patch.Annotate(api.SequenceAnnotation, "", strconv.FormatInt(history.NextSequence(), 10))
	patch.Annotate(api.SinceAnnotation, "", formatTime(when.since))
	patch.Annotate(api.LeewayAnnotation, formatLeeway(r.Leeway), formatLeeway(when.leeway))
	patch.Annotate(api.RestoredOverAnnotation, r.RestoredOver, "")
	// A sync that brings quarantined content back gets no second trial. A person's rollback to it does.
	if r.Quarantine == nil || restored {
		clearFailure(&patch, r)
	}
	patch.Annotate(api.InheritedAnnotation, r.InheritedFrom, "")
	patch.Annotate(api.WithheldAnnotation, api.Flag(r.Withheld), "")
	patch.Annotate(api.ReplacedAnnotation, api.Flag(r.Replaced), api.Flag(mayBeCached(was)))
	s.noteWriter(&patch, seen, r, was, when)
	patch.Annotate(api.RolledBackAnnotation, api.Flag(r.RolledBack), api.Flag(restored))
	// If its last history entry is deleted before the pin is written, Kubernetes' collector takes it.
	if pin := api.ReferenceTo(seen.node); len(r.Owners) > 0 && !api.References(r.Owners, pin.UID) {
		patch.OwnerReferences = new(append(slices.Clone(r.Owners), pin))
	}
	return s.Patch(ctx, r, patch)
}

// Patch changes a revision's metadata, and tells the graph.
func (s *Store) Patch(ctx context.Context, r *api.Revision, patch kube.MetaPatch) (*api.Revision, error) {
	patched, err := s.client.PatchMeta(ctx, r.Source.Kind.Names().RevisionResource, &r.Meta, patch)
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		err = s.refresh(ctx, r.Key(), r.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("updating %s: %w", api.NameOf(r), err)
	}
	r = api.RevisionOf(r.Source.Kind, patched)
	if r == nil {
		return nil, queue.ErrStale
	}
	s.graph.Assume(r)
	return r, nil
}
