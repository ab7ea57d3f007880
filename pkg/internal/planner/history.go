package planner

import (
	"cmp"
	"maps"
	"slices"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// History is a workload's history entries.
type History struct {
	// Entries is oldest first.
	Entries []*api.Entry
	// Current is the entry of the present template, or nil if there is none yet.
	Current *api.Entry
	// Revived means that Current existed before the template became this one.
	Revived bool
	// None means that the workload is of a kind that keeps no history.
	None bool
	// Driver is the kind of the workload that keeps the entries.
	Driver *workload.Kind
}

// HistoryOf finds a workload's place among its entries. Status is that of
// whichever workload runs the template.
func HistoryOf(w *workload.Workload, driver *workload.Kind, status workload.Status, entries []*api.Entry) History {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *api.Entry) bool { return e.Terminating })
	h := History{Entries: entries, Driver: driver, None: driver.Custom() && status.Observed && len(entries) == 0}
	h.Current = h.newest(func(e *api.Entry) bool { return e.Template.Equal(w.Template) })
	exact := h.Current != nil
	// A custom kind's template lacks the defaults that its entries get, and a
	// paused Deployment goes on running its last entry.
	if !exact && status.Observed && (driver.Custom() || status.Manual == workload.Paused) {
		h.Current = h.newest(func(e *api.Entry) bool { return maps.Equal(e.Template.Marks, w.Template.Marks) })
		// If a user writes a new template with old stamps, and the watch has yet to show its entry, then an old entry
		// matches, and the write would pass for an undo. So only the newest entry counts.
		if driver.Custom() && h.Current != nil && h.Current.Number < entries[len(entries)-1].Number {
			h.Current = nil
		}
	}
	if h.Current != nil && (exact || driver.Custom()) {
		h.Revived = h.Current.Promoted || slices.ContainsFunc(entries, func(e *api.Entry) bool {
			// An entry that was made later shows that this one came back, even after it has been renumbered. A ReplicaSet
			// says so itself, which is better, since a restored backup makes entries in any order.
			return e.Number > h.Current.Number || (*e.Kind == workload.ControllerRevision && e.Born.After(h.Current.Born))
		})
	}
	return h
}

func (h History) newest(match func(*api.Entry) bool) *api.Entry {
	for _, entry := range slices.Backward(h.Entries) {
		if match(entry) {
			return entry
		}
	}
	return nil
}

// awaited reports whether the template has no entry yet, and will get one.
func (h History) awaited() bool { return h.Current == nil && !h.None }

// token identifies the current entry in a State.
func (h History) token() string {
	if h.Current == nil {
		return ""
	}
	return object.Token(h.Current.Name)
}

// Previous returns the newest entry but the current one, or nil.
func (h History) Previous() *api.Entry {
	return h.newest(func(e *api.Entry) bool { return e != h.Current })
}

// number is the current entry's place, even if its controller has yet to renumber it.
func (h History) number() int64 {
	if previous := h.Previous(); previous != nil {
		return max(h.Current.Number, previous.Number+1)
	}
	return h.Current.Number
}

// Runs returns the version of a source that an entry runs, or "" if nothing says.
func Runs(entry *api.Entry, ref source.Ref) string {
	if entry == nil {
		return ""
	}
	return cmp.Or(entry.Template.Marks.Stamp(ref), adoptionOf(entry).Runs[ref.StampKey()])
}

func adoptionOf(entry *api.Entry) *format.Adoption {
	if entry == nil || entry.Adoption == nil {
		return &format.Adoption{}
	}
	return entry.Adoption
}

// recorded returns the newest State that the entries show for a source. It serves
// a workload that never had labels, or has lost them.
func (h History) recorded(ref source.Ref) (state format.State, found bool) {
	var newest int64
	for _, entry := range h.Entries {
		adoption := adoptionOf(entry)
		candidate, ok := adoption.States[ref.StampKey()]
		if runs := adoption.Runs[ref.StampKey()]; !ok && runs != "" {
			candidate, ok = format.State{Stamp: format.Unstamped, Seen: runs, Entry: object.Token(entry.Name)}, true
		}
		if ok && (!found || adoption.Number >= newest) {
			state, found, newest = candidate, true, adoption.Number
		}
	}
	if previous := h.Previous(); previous != nil && (!found || previous.Number > newest) {
		if stamp := previous.Template.Marks.Stamp(ref); source.IsNative(stamp) &&
			(h.Current == nil || adoptionOf(h.Current).Number <= previous.Number) {
			return format.State{Stamp: stamp, Seen: stamp}, true
		}
	}
	return state, found
}

// ran returns the version that the template ran when a State was written.
func (h History) ran(ref source.Ref, state format.State) string {
	if state.Stamp != format.Unstamped {
		return state.Stamp
	}
	entry := h.newest(func(e *api.Entry) bool { return object.Token(e.Name) == state.Entry })
	return cmp.Or(Runs(entry, ref), state.Seen)
}

// revivedSince returns the old entry that became current again after the last one that ran the version left, or nil.
// That is the current entry after an undo. If an undo and then a new image both come while configrev is down, it is an
// earlier one, whose stamp the later entries have kept.
func (h History) revivedSince(ref source.Ref, left string) *api.Entry {
	if h.Revived {
		return h.Current
	}
	var first *api.Entry
	for _, entry := range slices.Backward(h.Entries) {
		switch runs := Runs(entry, ref); {
		case runs == Runs(h.Current, ref):
			first = entry
		case runs == left && first != nil && first != h.Current && (first.Promoted || entry.Born.After(first.Born)):
			return first
		default:
			return nil
		}
	}
	return nil
}

// copiedFrom returns the entry whose annotations an undo has copied onto a Deployment. The user may have changed the
// template since. If a later entry has a stamp or an adoption, configrev has dealt with that undo, and this is nil.
func (h History) copiedFrom(name string) *api.Entry {
	if h.Current != nil && h.Current.Name == name {
		return h.Current
	}
	for _, entry := range slices.Backward(h.Entries) {
		if entry.Name == name && entry.Promoted {
			return entry
		}
		if len(entry.Template.Marks) > 0 || entry.Adoption != nil {
			break
		}
	}
	return nil
}
