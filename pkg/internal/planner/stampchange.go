package planner

import (
	"cmp"
	"slices"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// StampChange is what somebody else has done to a stamp since configrev last looked.
type StampChange uint8

const (
	stampUnchanged StampChange = iota
	// StampPending means that nothing can be told until the template has its history entry.
	StampPending
	// stampUndone means that an old entry came back, and with it an old version.
	stampUndone
	// stampMaybeUndone means the same for an entry without stamps, which a replace would bring back too.
	stampMaybeUndone
	// stampReadAgain means that an undo brought back a source that the workload had stopped reading.
	stampReadAgain
	// stampOverwritten means that a manifest or a person set the stamp.
	stampOverwritten
	// stampRemoved means that the template was written without its stamp.
	stampRemoved
	// stampHoldEnded means that the user changed a template that was held after an undo.
	stampHoldEnded
)

func (c StampChange) isUndo() bool { return c == stampUndone || c == stampMaybeUndone }

// moved reports whether the template now names another version than the one that configrev left in it.
func (c StampChange) moved() bool { return c.isUndo() || c == stampReadAgain || c == stampOverwritten }

// StampState compares a template's stamp with what configrev stored about it.
type StampState struct {
	Change StampChange
	// Runs is the version that the template runs, and Left the one that it ran before the change.
	Runs, Left string
	// Stored is the state that was found, with its stamp and entry brought up to date. After a change that ends what
	// it was about, such as a replace, it starts again in the phase Settled.
	Stored format.State
	// undoneTo is the entry that an undo went back to. The user may have changed the template again since.
	undoneTo *api.Entry
}

// ClassifyStamp needs no content. It must be right about an undo, since that is the one thing that makes configrev
// write to a user's config.
func (f *Facts) ClassifyStamp(s *Source) StampState {
	stamp := f.Workload.Template.Marks.Stamp(s.Ref)
	stored, found := f.storedState(s, stamp)
	if !found {
		return f.adopt(s, stamp)
	}
	st := StampState{Runs: stamp, Left: f.History.ran(s.Ref, stored), Stored: stored}
	switch token := f.History.token(); {
	case f.isReadAgain(s, stamp):
		st.Change = stampReadAgain
	case stamp != "" && format.StampField(stamp) == stored.Stamp:
		f.followHold(s, &st)
	case stamp == "" && stored.Stamp == format.Unstamped && token != "" && stored.Entry == token:
		st.Runs = st.Left
	case f.History.awaited():
		st.Change = StampPending
	case stamp == "":
		f.classifyUnstamped(s, &st)
	default:
		st.Change, st.undoneTo = stampOverwritten, f.History.revivedSince(s.Ref, st.Left)
		if stored.Phase == format.Undoing || (st.undoneTo != nil && !f.isDeclared(s)) {
			st.Change = stampUndone
		}
	}
	if st.Change.moved() {
		st.Stored.Stamp, st.Stored.Entry = format.StampField(stamp), f.History.token()
		if stored.Phase == format.Restoring && s.Version == st.Left {
			// An undo's restore has landed, and a second undo came before the label said so. The source then differs from
			// Seen, and that must not pass for a user's edit.
			st.Stored.Seen = s.Version
		}
	}
	return st
}

// isDeclared reports whether an applied manifest sets the stamp.
func (f *Facts) isDeclared(s *Source) bool { return slices.Contains(f.Workload.Declared, s.StampKey()) }

func (f *Facts) isReadAgain(s *Source, stamp string) bool {
	_, labelled := f.Workload.States[s.StampKey()]
	return source.IsNative(stamp) && !labelled && len(f.Workload.States) > 0 && f.History.Revived && !f.isCorrupt(s)
}

// isCorrupt reports whether the place that should hold the source's state holds something that configrev never writes.
func (f *Facts) isCorrupt(s *Source) bool {
	if _, labelled := f.Workload.States[s.StampKey()]; labelled {
		return false
	}
	return slices.Contains(f.Workload.InvalidStates, s.StampKey()) ||
		(f.History.Current != nil && f.History.Current.InvalidAdoption && !f.storesInLabels())
}

// storedState finds a source's state in the workload's labels or, failing that, in its history.
func (f *Facts) storedState(s *Source, stamp string) (format.State, bool) {
	w := f.Workload
	if state, ok := w.States[s.StampKey()]; ok {
		if state.Phase != format.Undoing && slices.Contains(w.Unmoved, s.StampKey()) {
			// The stamp differs from the label, and only configrev has written the stamp. So there was no undo: a manifest
			// with an exported label has put that back.
			state = f.settled(stamp, format.StampField(stamp))
		}
		return state, true
	}
	// If a replace takes the labels, the states go on the entry that it made. If an undo then brings a stamped entry
	// back, they are on the one before. A workload that was made again over orphans looks the same, but has generation 1.
	left := f.History.Previous()
	leftState, recorded := adoptionOf(left).States[s.StampKey()]
	recorded = recorded && w.Generation > 1 && left.Adoption.Number >= left.Number
	switch {
	case f.isCorrupt(s):
		// Nothing says what configrev last did. If the present content counts as handled, nothing is rolled or restored.
		return f.settled(stamp, s.Version), stamp != ""
	case source.IsNative(stamp) && len(w.States) == 0 && f.History.Revived && recorded:
		return leftState, true
	case f.isReadAgain(s, stamp):
		return format.State{Stamp: stamp, Seen: s.Version}, true
	case source.IsNative(stamp):
		return format.State{Stamp: stamp, Seen: stamp}, true
	case len(w.States) > 0:
		return format.State{}, false
	}
	return f.History.recorded(s.Ref)
}

// adopt takes a workload as it finds it, so that an install restarts nothing. There is one exception: if the workload
// is created, and the source is edited before the first pass, then its pods may run the earlier content.
func (f *Facts) adopt(s *Source, stamp string) StampState {
	if f.History.awaited() {
		return StampState{Change: StampPending, Runs: stamp}
	}
	seen := s.Version
	if s.Previous != "" && !s.WasSkipped && !f.isCorrupt(s) && s.Since.After(f.templateCreated()) {
		seen = s.Previous
	}
	return StampState{Runs: cmp.Or(stamp, seen), Stored: f.settled(stamp, seen)}
}

func (f *Facts) settled(stamp, seen string) format.State {
	state := format.State{Stamp: format.StampField(stamp), Seen: seen}
	if stamp == "" && seen != source.Absent {
		state.Entry = f.History.token()
	}
	return state
}

// followHold ends a hold when the user changes the template, which shows as a new current entry.
func (f *Facts) followHold(s *Source, st *StampState) {
	held, token := st.Stored, f.History.token()
	if held.Phase != format.Held || token == "" || token == held.Entry {
		return
	}
	st.Stored.Entry = token
	// If configrev rolls the workload for another source, that makes a new entry too. Such a roll clears the token, so
	// an empty one means that the hold goes on.
	if held.Entry != "" && !f.History.Revived && !f.isDeclared(s) {
		st.Change, st.Stored = stampHoldEnded, format.State{Stamp: held.Stamp, Seen: held.Stamp}
	}
}

// classifyUnstamped handles a new current entry without a stamp.
func (f *Facts) classifyUnstamped(s *Source, st *StampState) {
	w, entry := f.Workload, f.History.Current
	recorded, wasStamped := Runs(entry, s.Ref), st.Stored.Stamp != format.Unstamped
	// Both an undo and a replace can bring back a template without stamps. A Deployment's undo also copies the entry's
	// annotations onto it, which proves it. For other kinds there is only a hint: a replace would have taken the labels.
	proven := f.History.copiedFrom(w.UndoneTo)
	plausible := f.History.Revived && *f.History.Driver != workload.Deployment && w.Owner == ""
	switch {
	case st.Stored.Seen == source.Absent:
	case st.Stored.Phase == format.Undoing || proven != nil:
		st.Change, st.undoneTo = stampUndone, proven
		st.Runs = cmp.Or(Runs(cmp.Or(proven, entry), s.Ref), source.Unknown)
		return
	case plausible && recorded != "" && (!wasStamped || len(w.States) > 0):
		st.Change, st.Runs = stampMaybeUndone, recorded
		return
	}
	st.Runs = cmp.Or(recorded, st.Stored.Seen)
	// Pods that start after the last change read the present content, unless the pod webhook has given them proven
	// content instead. Where it may have, the template counts as behind, and is rolled once.
	given := f.podWebhookSees() && f.mayHoldBack(s)
	if (f.startsOnPresentContent(s) && !given) || (s.Version == source.Absent && !f.History.None) {
		st.Runs = s.Version
	}
	st.Stored = f.settled("", st.Runs)
	if wasStamped {
		st.Change = stampRemoved
	}
}

// startsOnPresentContent reports whether every pod of an unstamped template has started, or will start, after the
// source's last change.
func (f *Facts) startsOnPresentContent(s *Source) bool {
	w := f.Workload
	if !f.History.Revived {
		return f.templateCreated().After(s.Since)
	}
	if !w.TemplateChanged.Time.IsZero() && !w.TemplateChanged.After(s.Since) {
		return false
	}
	// If a roll has just begun, and a replace brings the old template back, then its old pods are still running.
	return !slices.ContainsFunc(f.Pods, func(pod *api.Pod) bool {
		owned := pod.Owner == f.History.Current.UID || pod.Owner == w.UID
		return owned && !pod.Terminating && pod.Stamp(s.Ref) == "" && !pod.Born.After(s.Since)
	})
}
