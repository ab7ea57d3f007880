package revision

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/graph"
)

// memo ties a Present to the state of the source that it was read from. Every tracked source has one.
type memo struct {
	Present
	uid             types.UID
	resourceVersion string
	digest          source.Digest
	// fingerprint is set for a source that has readers, and few keys.
	fingerprint fingerprint
	failure     *failure
}

// failure is a write of a revision that was refused.
type failure struct {
	err error
	at  time.Time
}

func (s *Store) memo(key source.Key) memo {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.memos[key]; m != nil {
		return *m
	}
	return memo{}
}

func (s *Store) remember(key source.Key, m memo) {
	s.mu.Lock()
	s.memos[key] = &m
	s.mu.Unlock()
	// The source may have been deleted, and Forget told, while it was being read.
	s.forgetIfUnused(key)
}

func (s *Store) forgetIfUnused(key source.Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.memos[key] != nil && s.graph.Source(key) == nil && s.graph.CountReaders(key) == 0 {
		delete(s.memos, key)
	}
}

// Forget is a listener of the graph. It drops what is remembered of objects that have left it.
func (s *Store) Forget(change graph.Change) {
	if old, ok := change.Old.(*workload.Workload); ok {
		for _, read := range old.Reads {
			s.forgetIfUnused(read.In(old.Namespace))
		}
	}
	if change.New != nil {
		return
	}
	s.summaries.Remove(change.Old.Identity().UID)
	if old, ok := change.Old.(*api.Source); ok {
		s.mu.Lock()
		if m := s.memos[old.Key()]; m != nil && m.uid == old.UID {
			delete(s.memos, old.Key())
		}
		s.mu.Unlock()
		s.forgetIfUnused(old.Key())
	}
}
