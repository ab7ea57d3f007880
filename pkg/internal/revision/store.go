// Package revision keeps a revision of each content that a source has held.
//
// The Store is the one place that turns content into a version. Whatever version
// it returns has a revision by then, so a template may name it after a call of
// Reserve. It remembers hashes and the names of changed keys, and never content.
//
// Revisions and snapshots live in their users' namespaces, where others can make
// look-alikes. So the Store checks all content against its revision before use.
package revision

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/utils/lru"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
)

const (
	// A source floods once it has changed more than floodBurst times without a
	// pause. It is then recorded at the next pause, or after floodPatience.
	floodBurst    = 5
	floodPatience = 25 * time.Second
	// failureMemory keeps each of a source's readers from repeating a refused write.
	failureMemory = time.Second

	mostFingerprinted = 64
	rememberedDigests = 16384
	rememberedDiffs   = 1024
)

// ErrUntracked means that configrev keeps no revisions of the source.
var ErrUntracked = errors.New("the source is not tracked")

// Present is what a source holds now.
type Present struct {
	// Version is source.Absent if the source does not exist.
	Version string
	// Since is when this content arrived. Previous is the version before it, and
	// is empty unless this process knows that there was a change.
	Since    object.Moment
	Previous string
	// Written is when a writer of the content last changed the source, in whole seconds. MetadataWritten is the same for
	// the writers of its labels and annotations.
	Written, MetadataWritten time.Time
	// leeway is how long before Since the content may have come.
	leeway time.Duration
	// Unstored is the refusal that leaves the version without its content. Its readers roll all the same.
	Unstored error
	// Read is when the source was last read.
	Read time.Time
	// Again is set if the source floods. Version is then behind, and worth
	// asking for again after this long.
	Again time.Duration
}

type keyLock struct {
	sync.Mutex
	users int // guarded by Store.mu
}

// Store finds, makes and reads revisions.
type Store struct {
	client *kube.Client
	graph  *graph.Graph
	events event.Sink
	// started is about when the watches began.
	started time.Time

	// These have their own locks.
	summaries   *lru.Cache // the UID of a revision or snapshot to its summary
	diffs       *lru.Cache // a versionPair to its changed keys
	regressions *lru.Cache // a versionPair to its validate.Problems
	users       *lru.Cache // a contentKey to who was admitted to write it
	// unwritten has the fingerprints of the revisions that a dry run did not make, so that Changed can answer for them.
	unwritten *lru.Cache // a versionKey to its fingerprint

	mu    sync.Mutex
	memos map[source.Key]*memo    // guarded by mu; a memo is replaced, never changed
	locks map[source.Key]*keyLock // guarded by mu
}

// NewStore makes a store. Under the graph's DryRun it writes nothing, and
// returns the versions that it would have made.
func NewStore(client *kube.Client, g *graph.Graph, events event.Sink) *Store {
	return &Store{
		client: client, graph: g, events: events, started: time.Now(),
		summaries: lru.New(rememberedDigests), diffs: lru.New(rememberedDiffs), unwritten: lru.New(rememberedDigests),
		regressions: lru.New(rememberedDiffs), users: lru.New(rememberedDiffs),
		memos: map[source.Key]*memo{}, locks: map[source.Key]*keyLock{},
	}
}

// Current returns what a source holds, as far as the graph knows of its changes.
func (s *Store) Current(ctx context.Context, key source.Key) (Present, error) {
	return s.ReadSince(ctx, key, time.Time{})
}

// ReadSince is Current for a caller that cannot trust the watch: the answer
// comes from a read of the source that began no earlier than since.
func (s *Store) ReadSince(ctx context.Context, key source.Key, since time.Time) (Present, error) {
	if present, ok, err := s.recall(key, since); ok {
		return present, err
	}
	defer s.lock(key)()
	if present, ok, err := s.recall(key, since); ok {
		return present, err
	}
	return s.observeLocked(ctx, key)
}

func (s *Store) recall(key source.Key, since time.Time) (Present, bool, error) {
	node, m := s.graph.Source(key), s.memo(key)
	switch {
	case node == nil && (since.IsZero() || (m.Version == source.Absent && !m.Read.Before(since))):
		return Present{Version: source.Absent, Read: m.Read}, true, nil
	case node == nil || m.uid != node.UID:
		return Present{}, false, nil
	case m.failure != nil:
		return Present{}, time.Since(m.failure.at) < failureMemory && !m.failure.at.Before(since), m.failure.err
	case m.Read.Before(since) ||
		(!s.isStored(key, m.Version) && (m.Unstored == nil || time.Since(m.Read) > failureMemory)):
		return Present{}, false, nil
	case m.resourceVersion == node.ResourceVersion || object.OrderOf(m.resourceVersion) > node.Order():
		return m.Present, true, nil
	}
	present := m.Present
	if activity := node.Activity; activity != nil && activity.Burst > floodBurst {
		pause := time.Until(activity.Last.Add(api.BurstGap(s.graph.Config().Settle)))
		present.Again = min(pause, time.Until(m.Read.Add(floodPatience)))
	}
	return present, present.Again > 0, nil
}

// isStored reports whether a version is the source's current revision, and its content is known to be there.
func (s *Store) isStored(key source.Key, version string) bool {
	if s.graph.Config().DryRun {
		return true
	}
	current := s.graph.History(key).Current()
	if current == nil || current.Version != version {
		return false
	}
	_, known := s.knownContent(current)
	return known || !current.Detached
}

// lock makes the requests about one source take turns. Methods whose names end
// in Locked need it.
func (s *Store) lock(key source.Key) (unlock func()) {
	s.mu.Lock()
	l := s.locks[key]
	if l == nil {
		l = &keyLock{}
		s.locks[key] = l
	}
	l.users++
	s.mu.Unlock()
	l.Lock()
	return func() {
		l.Unlock()
		s.mu.Lock()
		defer s.mu.Unlock()
		l.users--
		if l.users == 0 {
			delete(s.locks, key)
		}
	}
}
