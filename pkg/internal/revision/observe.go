package revision

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/queue"
	"github.com/configrev/configrev/pkg/internal/scope"
)

const (
	// recordTries covers a revision that another replica makes or changes meanwhile.
	recordTries = 4
	// watchLag is how much later than its write a watch may show a change, before that counts as a stall.
	watchLag = 2 * time.Second
)

// liveSource is one live read of a source.
type liveSource struct {
	node      *api.Source
	content   source.Content
	digest    source.Digest
	written   time.Time
	fields    ownership.Fields
	cause     string
	immutable bool
	// before is what was remembered until this read.
	before memo
}

// observeLocked reads a source, records its content, and remembers what it found.
func (s *Store) observeLocked(ctx context.Context, key source.Key) (Present, error) {
	began := time.Now()
	seen, err := s.read(ctx, key)
	if err != nil {
		return Present{}, err
	}
	if seen == nil {
		absent := Present{Version: source.Absent, Read: began}
		s.remember(key, memo{Present: absent})
		return absent, nil
	}
	if s.graph.TrackingIfRead(seen.node) != scope.Tracked {
		return Present{}, ErrUntracked
	}
	was := s.graph.History(key).Current()
	watchedSince := slices.MaxFunc([]time.Time{s.started, s.graph.Selection.LoadedAt(key.Namespace)}, time.Time.Compare)
	present := seen.arrival(was, watchedSince)
	present.Read, present.Written = began, seen.written
	present.MetadataWritten = seen.fields.Owners(ownership.Path{"metadata"}).Latest()
	present.Version, err = s.recordLocked(ctx, seen, dating{present.Since.Time, present.leeway})
	if errors.Is(err, errOverQuota) {
		// A rotated credential that reaches no pod is worse than a gap in the history.
		s.events.Emit(event.New(seen.node, event.WriteRefused, "Version %s of %s has no history, so nothing can go back "+
			"to it; its readers roll all the same: %v", present.Version, key.Ref, err).Once(present.Version))
		present.Unstored, err = err, nil
	}
	if err != nil {
		return Present{}, s.failed(key, seen, err)
	}
	if seen.before.Version == "" && was != nil && was.Version == present.Version {
		present.asRecorded(was, seen)
	}
	m := memo{Present: present, uid: seen.node.UID, resourceVersion: seen.node.ResourceVersion, digest: seen.digest}
	if s.graph.CountReaders(key) > 0 && len(seen.content.Text)+len(seen.content.Binary) <= mostFingerprinted {
		m.fingerprint = fingerprintOf(seen.content)
	}
	// The readers will ask which keys changed. Working that out now spares reading both revisions then.
	if earlier := seen.before.fingerprint; earlier != nil && m.fingerprint != nil && seen.before.Version != m.Version {
		s.diffs.Add(versionPair{key, seen.before.Version, m.Version}, earlier.changedKeys(m.fingerprint))
	}
	s.remember(key, m)
	return present, nil
}

// asRecorded dates content that another process has recorded already. The first read of this one would otherwise date
// it at its own start, and every restart would make it look new.
func (p *Present) asRecorded(r *api.Revision, seen *liveSource) {
	switch {
	case !seen.node.Born.Time.After(r.Since):
		p.Since, p.leeway, p.Previous = object.Moment{Time: r.Since}, r.Leeway, ""
	case seen.node.Activity == nil:
		// The source has been made again since, with the same content.
		p.Since = object.Moment{Time: seen.written}
	}
}

// read returns nil if there is no such source. It brings the graph up to date.
func (s *Store) read(ctx context.Context, key source.Key) (*liveSource, error) {
	known, before := s.graph.Source(key), s.memo(key)
	live, err := s.client.GetSource(ctx, key)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("reading %s: %w", key.Ref, err)
	}
	if known != nil && (err != nil || live.UID != known.UID) {
		s.graph.AssumeDeleted(known.UID)
	}
	if err != nil {
		return nil, nil
	}
	node, isSource := api.SourceOf(key.Kind, live, s.graph.Config()).(*api.Source)
	if !isSource {
		return nil, nil
	}
	s.graph.Assume(node)
	if watched := s.graph.Source(key); watched != nil && watched.UID == node.UID &&
		watched.ResourceVersion == node.ResourceVersion {
		// The graph's node has the Activity, which says when a watch showed the change.
		node = watched
	}
	return &liveSource{
		node: node, content: live.Content, digest: live.Content.Digest(), written: writtenAt(live), before: before,
		fields: live.ManagedFields, cause: live.Annotations[changeCauseAnnotation], immutable: live.Immutable,
	}, nil
}

func writtenAt(live *api.Object) time.Time {
	written := ownership.Fields(live.ManagedFields).Owners(ownership.Content...).Latest()
	if written.After(live.CreationTimestamp.Time) {
		return written
	}
	return live.CreationTimestamp.Time
}

// arrival says when the content came, and after what. Was is the revision that was current until now, and started is
// when this process began to watch the namespace.
func (seen *liveSource) arrival(was *api.Revision, started time.Time) Present {
	before, activity := seen.before, seen.node.Activity
	if source.IsReal(before.Version) && before.digest == seen.digest {
		return Present{Since: before.Since, Previous: before.Previous, leeway: before.leeway}
	}
	present := Present{Since: object.Moment{Time: seen.written}, Previous: before.Version}
	if present.Previous == "" && was != nil && source.IsNative(was.Version) {
		// A revision of Configurator's does not count: an edit from before configrev's install must roll nothing.
		present.Previous = was.Version
	}
	switch {
	case activity == nil && was != nil:
		// No watch showed the change, so it came at any time between the revision before and the start of this process.
		// managedFields cannot narrow that down. Suppose that a key is edited, then a template changes, and then a patch
		// removes a key, which leaves no time. The template would pass for newer than the content, and miss its roll.
		// So the change counts as late as it can have been.
		present.Since.Time = slices.MaxFunc([]time.Time{started, seen.written}, time.Time.Compare)
		present.leeway = max(present.Since.Time.Sub(was.Since), 0)
		return present
	case activity == nil:
	case activity.Edited.Order > object.OrderOf(before.resourceVersion):
		present.Since = activity.Edited
		if activity.Created && !source.IsReal(present.Previous) {
			present.Previous = source.Absent
		} else if present.Previous == "" {
			present.Previous = source.Unknown
		}
	case present.Previous != "":
		present.Since = object.Moment{Time: activity.Last, Order: seen.node.Order()}
	}
	if lag := present.Since.Time.Sub(seen.written); lag > watchLag && was != nil && seen.written.After(was.Since) {
		present.leeway = lag
	}
	return present
}

func (s *Store) recordLocked(ctx context.Context, seen *liveSource, when dating) (version string, err error) {
	for range recordTries {
		if version, err = s.ensureLocked(ctx, seen, when); !errors.Is(err, queue.ErrStale) {
			break
		}
	}
	return version, err
}

func (s *Store) failed(key source.Key, seen *liveSource, err error) error {
	err = fmt.Errorf("recording %s: %w", key.Ref, err)
	refusal := event.Refusal(seen.node, "record a revision of "+key.Ref.String(), err)
	if len(refusal) > 0 {
		s.events.Emit(refusal...)
		m := seen.before
		m.uid, m.failure = seen.node.UID, &failure{err, time.Now()}
		s.remember(key, m)
	}
	return err
}
