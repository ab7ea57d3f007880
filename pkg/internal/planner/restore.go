package planner

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
)

// mostOverwrites is how many restores in a row may be overwritten before configrev stops trying. The first may have
// been a person's next apply.
const mostOverwrites = 2

// oldestUndo is the age beyond which an undo restores nothing. If configrev was uninstalled or down for longer, the
// pods have run on the source as it is for all that time, and nobody expects it to change now.
const oldestUndo = time.Hour

// RestoreFacts is what a restore depends on. All of it was read live.
type RestoreFacts struct {
	Live *api.Object
	// Target is the content to put back. It is nil if that is lost.
	Target *source.Content
	// Untouched means that Live wholly equals the version that RestoresFrom names.
	Untouched bool
	// Others names whatever else reads the source.
	Others []string
	// Refused means that the API server has just refused this restore.
	Refused bool
}

// Restore is a write of older content to a source. It is the only write to a user's content.
type Restore struct {
	*Source
	// Announced is the state that must be stored before the write, and Landed the one to store after it.
	Announced, Landed format.State
	// Events are for when it has landed.
	Events []event.Event
	// Undo is the record of who asked for it.
	Undo api.Undo
}

// RestoresFrom is the version that the source must still hold for a restore.
func (s *Source) RestoresFrom() string {
	if s.Change.moved() {
		return s.Left
	}
	return s.Stored.Seen
}

func (p *builder) planRestore(d *decision) Restore {
	live, target := d.Restore.Live, *d.Restore.Target
	landed := d.next
	landed.Phase, landed.Detail, landed.Seen = format.Checking, d.Version, d.Runs
	events := p.restoredEvents(d.Source, d.next, Diff{Keys: source.ChangedKeys(live.Content, target)})
	if keys := KeysLeftBehind(live, target); len(keys) > 0 {
		events = append(events, keysLeftBehindEvent(d.Source, keys))
	}
	undo := p.undoOf(d.Source, d.Version)
	return Restore{Source: d.Source, Announced: d.next, Landed: landed, Events: events, Undo: undo}
}

// RestoreBlocker is a reason not to restore a source. messages.go has the words for each.
type RestoreBlocker uint8

const (
	noBlocker RestoreBlocker = iota
	undoNotProven
	notReadMeanwhile
	undoneWhileSkipped
	undoneLongAgo
	sourceAbsent
	versionUnknown
	invalidSetting
	notOptedIn
	notRewindable
	methodNever
	overwrittenTooOften
	factsMissing
	mayHaveLanded
	otherReaders
	revisionDeleted
	inherited
	changedSince
	immutable
	typeChanged
	notUTF8
	writeRefused
)

// restoreBlocker returns the first reason against restoring a source. Those that need no live read come first.
func (p *builder) restoreBlocker(s *Source) RestoreBlocker {
	switch {
	case s.Change == stampMaybeUndone:
		return undoNotProven
	case s.Change == stampReadAgain:
		return notReadMeanwhile
	case s.Change == stampUndone && s.Stored.Phase != format.Undoing && s.WasSkipped:
		return undoneWhileSkipped
	case s.Change == stampUndone && !p.Workload.Moved.IsZero() && p.Now.Sub(p.Workload.Moved) > oldestUndo:
		return undoneLongAgo
	case s.Version == source.Absent:
		return sourceAbsent
	case !source.IsReal(s.Runs):
		return versionUnknown
	case p.Workload.Settings.Frozen || len(s.Object.Settings.Invalid) > 0:
		return invalidSetting
	case p.Workload.Settings.RollOnly && !p.Policy.Protected && s.Object.Settings.Rewind != settings.On &&
		s.Object.Settings.Enabled != settings.On:
		return notOptedIn
	case !s.Rewindable:
		return notRewindable
	case s.Method == settings.Never:
		return methodNever
	case s.Stored.Overwrites >= mostOverwrites:
		return overwrittenTooOften
	case s.Restore == nil:
		if !slices.Contains(p.Needs.Restores, s) {
			p.Needs.Restores = append(p.Needs.Restores, s)
		}
		return factsMissing
	}
	// Suppose that a restore was announced and landed, configrev crashed, and a tool put the newer content back. Only
	// the resourceVersion then differs from a restore that was never sent, and repeating it would start a fight.
	r, announced := s.Restore, s.Stored.Detail
	switch {
	case !s.Change.moved() && announced != "" && announced != object.Token(r.Live.ResourceVersion):
		return mayHaveLanded
	case len(r.Others) > 0:
		return otherReaders
	case r.Target == nil:
		return revisionDeleted
	case cmp.Or(s.Revisions.Find(s.Runs), &api.Revision{}).InheritedFrom != "":
		// Whoever wrote that source need not have had the right to write this one.
		return inherited
	case !r.Untouched:
		return changedSince
	case r.Refused:
		return writeRefused
	}
	return WriteBlocker(r.Live, *r.Target)
}

// WriteBlocker returns the reason why a source cannot be given a content by anybody, or zero.
func WriteBlocker(live *api.Object, content source.Content) RestoreBlocker {
	switch {
	case live.Immutable:
		return immutable
	case live.Content.Type != content.Type:
		return typeChanged
	case !live.Content.FitsJSON() || !content.FitsJSON():
		return notUTF8
	}
	return noBlocker
}

// helmRelease marks an object of Helm's, which merges on the client before version 4.
const helmRelease = "meta.helm.sh/release-name"

// KeysLeftBehind returns the keys that putting content back would add, and that the source's next client-side apply
// would not remove.
func KeysLeftBehind(live *api.Object, target source.Content) []string {
	_, applied := live.Annotations[corev1.LastAppliedConfigAnnotation]
	if ownership.Fields(live.ManagedFields).Applied() || (!applied && live.Annotations[helmRelease] == "") {
		return nil
	}
	return slices.DeleteFunc(target.Keys(), func(key string) bool {
		_, has := live.Content.Value(key)
		return has
	})
}
