package revision

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/kube"
)

// Snapshot returns the name of a version's snapshot, which it makes if need be.
// A template is about to name it, so it also reserves the revision.
func (s *Store) Snapshot(ctx context.Context, key source.Key, version string) (string, error) {
	if version == source.Absent {
		return key.AbsentName(), nil
	}
	if s.graph.Config().DryRun {
		if snapshot := s.graph.Snapshot(key, version); snapshot != nil {
			return snapshot.Name, nil
		}
		return key.SnapshotNames(version)[0], nil
	}
	if err := s.Reserve(ctx, key, version); err != nil {
		return "", err
	}
	return s.EnsureSnapshot(ctx, key, version, key.SnapshotNames(version)...)
}

// EnsureSnapshot returns one of the names under which a version's snapshot exists, and makes it if there is none.
// If other objects have all the names, the error is an event.BlockedError.
func (s *Store) EnsureSnapshot(ctx context.Context, key source.Key, version string, names ...string) (string, error) {
	// Many readers may ask at once, and only the first should read or write.
	defer s.lock(key)()
	r := s.findOrImply(key, version)
	if r != nil {
		for _, snapshot := range s.snapshotsOf(r) {
			if !slices.Contains(names, snapshot.Name) {
				continue
			}
			if ok, err := s.IsSnapshotOf(ctx, r, snapshot); ok || err != nil {
				return snapshot.Name, err
			}
		}
	}
	r = s.graph.History(key).Find(version)
	content, err := s.readContent(ctx, r)
	if err != nil {
		return "", fmt.Errorf("reading version %s of %s: %w", version, key.Ref, err)
	}
	// If the content came from a snapshot under the other name, the seal must fit both.
	sum, _ := s.knownContent(r)
	name, _, err := s.makeSnapshot(ctx, r, names, content, cmp.Or(sum.salt, rand.Text()))
	return name, err
}

// IsSnapshotOf reports whether a snapshot has the content of a revision.
func (s *Store) IsSnapshotOf(ctx context.Context, r *api.Revision, snapshot *api.Snapshot) (bool, error) {
	var err error
	sum, known := s.knownSummary(snapshot.UID)
	if !known {
		_, sum, err = s.readSnapshot(ctx, r, snapshot.Name)
	}
	want := sum.digest
	if err == nil && !r.Detached {
		want, err = s.digestOf(ctx, r)
	}
	if errors.Is(err, ErrLost) {
		return false, nil
	}
	return err == nil && sum.fits(r) && sum.digest == want, err
}

// makeSnapshot takes the first of the names that no other object has. When it
// returns, the API server has shown a snapshot with exactly this content. That
// one has another salt if it was there already.
func (s *Store) makeSnapshot(
	ctx context.Context, r *api.Revision, names []string, content source.Content, salt string,
) (string, summary, error) {
	digest := content.Digest()
	for _, name := range names {
		var sum summary
		live, err := s.client.CreateSnapshot(ctx, r.Source.Kind, snapshotMeta(r, name, salt, content.Type), content)
		if err == nil {
			sum, err = s.summarize(r, live)
			if err != nil || sum.digest != digest {
				return "", sum, event.BlockedError("admission changed the snapshot " + name +
					"; exempt objects with the label " + api.SnapshotLabel + ", and delete it")
			}
		} else if apierrors.IsAlreadyExists(err) {
			live, sum, err = s.readSnapshot(ctx, r, name)
		}
		if err != nil && !errors.Is(err, ErrLost) {
			return "", sum, fmt.Errorf("making the snapshot %s: %w", name, err)
		}
		if err == nil && sum.digest == digest {
			s.graph.Assume(api.SourceOf(r.Source.Kind, live, s.graph.Config()))
			return name, sum, nil
		}
	}
	return "", summary{}, event.BlockedError(fmt.Sprintf(
		"the snapshot of version %s must be named %s, but a %s that is there has other content or lacks the label %s; "+
			"delete it, or put the label back",
		r.Version, strings.Join(names, " or "), r.Source.Kind, api.SnapshotLabel))
}

func snapshotMeta(r *api.Revision, name, salt string, secretType corev1.SecretType) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{
		Namespace: r.Namespace,
		Name:      name,
		Labels:    map[string]string{api.SnapshotLabel: "true"},
		Annotations: map[string]string{
			api.SourceAnnotation: r.Source.Name, api.VersionAnnotation: r.Version, api.SaltAnnotation: salt,
		},
	}
	if secretType != "" {
		meta.Annotations[api.TypeAnnotation] = string(secretType)
	}
	if r.Backup != "" {
		meta.Labels[api.BackupLabel] = r.Backup
	}
	if !r.Terminating {
		meta.OwnerReferences = []metav1.OwnerReference{api.ReferenceTo(r)}
	}
	return meta
}

// storeDetached makes sure that a Detached revision has a snapshot with the source's content, and the seal of it.
// The seal is already right for a new revision. It changes if the snapshot had to be made again, or was there first.
func (s *Store) storeDetached(ctx context.Context, r *api.Revision, content source.Content, salt string) error {
	if _, err := s.digestOf(ctx, r); !errors.Is(err, ErrLost) {
		return err
	}
	_, sum, err := s.makeSnapshot(ctx, r, r.Source.SnapshotNames(r.Version), content, salt)
	if err != nil || sum.seal() == r.Seal {
		return err
	}
	var patch kube.MetaPatch
	patch.Annotate(api.SealAnnotation, r.Seal, sum.seal())
	_, err = s.Patch(ctx, r, patch)
	return err
}

// Detach moves the content that Configurator left in a CustomSecret into a
// snapshot. It clears the original only once the copy has been read back.
func (s *Store) Detach(ctx context.Context, r *api.Revision) error {
	live, err := s.client.GetRevision(ctx, r.Source.Kind, r.Namespace, r.Name)
	if err != nil {
		return fmt.Errorf("reading %s: %w", api.NameOf(r), err)
	}
	if now := api.RevisionOf(r.Source.Kind, live); now != nil && now.UID == r.UID && !now.Detached {
		_, sum, err := s.makeSnapshot(ctx, r, r.Source.SnapshotNames(r.Version), live.Content, rand.Text())
		if err != nil {
			return err
		}
		var patch kube.MetaPatch
		patch.Annotate(api.ContentAnnotation, "", api.InSnapshot)
		patch.Annotate(api.KeysAnnotation, "", keysToken(live.Content))
		patch.Annotate(api.SealAnnotation, now.Seal, sum.seal())
		patch.Annotate(corev1.LastAppliedConfigAnnotation, live.Annotations[corev1.LastAppliedConfigAnnotation], "")
		live, err = s.client.ClearRevision(ctx, live, patch)
		if err != nil {
			return fmt.Errorf("clearing %s: %w", api.NameOf(r), err)
		}
	}
	if now := api.RevisionOf(r.Source.Kind, live); now != nil {
		s.graph.Assume(now)
	}
	return nil
}
