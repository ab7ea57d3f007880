package revision

import (
	"bytes"
	"context"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/kube"
)

const (
	changeCauseAnnotation = "kubernetes.io/change-cause"
	// admittedFor covers the wait for a source that floods.
	admittedFor = floodPatience + 5*time.Second
	// Values such as "1" or "on" are in most sentences by chance. A longer cause than this is left out unsearched.
	shortestSearchedValue = 4
	longestSearchedCause  = 4 << 10
)

type contentKey struct {
	key    source.Key
	digest source.Digest
}

type admitted struct {
	user string
	at   time.Time
}

// Admitted tells the store which user is writing a content, so that its revision can name them. This is kept in memory
// alone, so it is lost if another replica records the content.
func (s *Store) Admitted(key source.Key, digest source.Digest, user string) {
	s.users.Add(contentKey{key, digest}, admitted{user, time.Now()})
}

func (s *Store) userOf(seen *liveSource) string {
	value, _ := s.users.Get(contentKey{seen.node.Key(), seen.digest})
	if write, ok := value.(admitted); ok && time.Since(write.at) < admittedFor {
		return write.user
	}
	return ""
}

// writeOf says who wrote the content that was seen. Was is the revision that was current until now, or nil.
func (s *Store) writeOf(seen *liveSource, was *api.Revision, when dating) api.Write {
	write := api.Write{Time: when.since, Manager: seen.manager(was, when), User: s.userOf(seen), Cause: seen.cause}
	// Content that came unwatched is dated as late as it can have come. For people, the time of a write says more.
	if when.leeway > 0 && was != nil && seen.written.After(was.Since) {
		write.Time = seen.written
	}
	if seen.node.Kind == source.Secret && mayReveal(write.Cause, seen.content) {
		write.Cause = ""
	}
	return write
}

var commandOption = regexp.MustCompile(`(^|[^\pL\pN-])--?\pL|from-literal`)

// mayReveal reports whether a Secret's change cause may hold one of its values. kubectl --record and scripts put
// command lines there. Any option counts, since the annotation outlasts the values that the command wrote.
func mayReveal(cause string, content source.Content) bool {
	if len(cause) > longestSearchedCause || commandOption.MatchString(cause) {
		return true
	}
	for _, value := range content.Binary {
		text := bytes.TrimSpace(value)
		if len(text) < shortestSearchedValue || len(text) > len(cause) {
			continue
		}
		if strings.Contains(cause, string(text)) || strings.Contains(cause, base64.RawStdEncoding.EncodeToString(value)) {
			return true
		}
	}
	return false
}

// manager returns the field manager that last wrote to the changed keys, or "" rather than a guess.
func (seen *liveSource) manager(was *api.Revision, when dating) string {
	owners := seen.fields.Owners(seen.changedPaths()...)
	// A patch that only removes a key leaves no trace, and must not be put down to whoever wrote before.
	latest := owners.Latest()
	if was != nil && !latest.After(was.Since) && when.since.Sub(latest) > watchLag {
		return ""
	}
	return owners.LastManager()
}

// changedPaths returns the fields of the keys that have changed or, if those are not known, of all the content.
func (seen *liveSource) changedPaths() []ownership.Path {
	if len(seen.content.Text)+len(seen.content.Binary) > mostFingerprinted {
		return ownership.Content
	}
	// Without the earlier content every key counts. The map itself does not, which stays with whoever created it.
	var paths []ownership.Path
	for _, key := range seen.before.fingerprint.changedKeys(fingerprintOf(seen.content)) {
		if _, exists := seen.content.Value(key); !exists {
			return ownership.Content
		}
		for _, section := range ownership.Content {
			paths = append(paths, append(slices.Clone(section), key))
		}
	}
	return paths
}

// noteWriter adds to the patch that makes an older revision current again. After a restore the revision keeps its
// author, and the undo gets the user if admission saw one.
func (s *Store) noteWriter(patch *kube.MetaPatch, seen *liveSource, r, was *api.Revision, when dating) {
	if was == nil || was.Version != r.RestoredOver {
		write := s.writeOf(seen, was, when).After(s.graph.History(r.Key()).Latest())
		patch.Annotate(api.WrittenAnnotation, "", write.Annotation())
		return
	}
	undos := slices.Clone(r.Undos)
	for i, undo := range undos {
		if undo.From == was.Version && undo.FromSequence == was.Sequence {
			undos[i].User = s.userOf(seen)
		}
	}
	patch.Annotate(api.UndosAnnotation, r.Undos.Annotation(), undos.Annotation())
}

// NoteUndo records an undo or a rollback on the revision that it goes back to. If the source is about to be restored,
// the same write sets api.RestoredOverAnnotation, which keeps the content that is being left as the latest revision.
func (s *Store) NoteUndo(ctx context.Context, key source.Key, version string, undo api.Undo, restoring bool) error {
	defer s.lock(key)()
	history := s.graph.History(key)
	r := history.Find(version)
	if r == nil || s.graph.Config().DryRun {
		return nil
	}
	var patch kube.MetaPatch
	if restoring {
		patch.Annotate(api.RestoredOverAnnotation, r.RestoredOver, undo.From)
	}
	if from := history.Find(undo.From); from != nil {
		undo.FromSequence = from.Sequence
		patch.Annotate(api.UndosAnnotation, r.Undos.Annotation(), r.Undos.With(undo).Annotation())
	}
	if patch.Empty() {
		return nil
	}
	_, err := s.Patch(ctx, r, patch)
	return err
}
