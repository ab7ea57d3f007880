package planner

import (
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// Observation says in one word what has happened between a workload and a source since configrev last acted.
type Observation string

// The template runs the present content.
const (
	// Unchanged means that nothing has happened.
	Unchanged Observation = "Unchanged"
	// Returned means that the source held other content for a while, and is back.
	Returned Observation = "Returned"
	// MovedIntoStep means that somebody else moved the stamp to the present content.
	MovedIntoStep Observation = "MovedIntoStep"
	// Appeared means that a source without which no pod could start now exists.
	Appeared Observation = "Appeared"
)

// The template runs other content than the source has.
const (
	// Changed means that a key which the workload reads has changed.
	Changed Observation = "Changed"
	// StillBehind means that neither the stamp nor those keys have changed.
	StillBehind Observation = "StillBehind"
	// Restorable means that the workload was undone, and nothing speaks against restoring the source.
	Restorable Observation = "Restorable"
	// Undone means that the workload was undone, and the source is to stay as it is.
	Undone Observation = "Undone"
	// Overwritten means that something which is no undo moved the stamp.
	Overwritten Observation = "Overwritten"
	// MovedAndChanged means that the stamp moved, and that the source changed later or in no known order.
	MovedAndChanged Observation = "MovedAndChanged"
	// Rotated means that the CSI driver has given a running pod other objects of a SecretProviderClass.
	Rotated Observation = "Rotated"
)

// The source does not exist.
const (
	// Absent means that the stamp is as configrev left it.
	Absent Observation = "Absent"
	// Deleted means the same for an optional source that the pods have read, under --roll-on-delete.
	Deleted Observation = "Deleted"
	// MovedWhileAbsent means that somebody else has moved it.
	MovedWhileAbsent Observation = "MovedWhileAbsent"
)

func (p *builder) observe(s *Source) Observation {
	moved := s.Change.moved()
	switch {
	case s.Kind == source.ProviderClass:
		return Rotated
	case s.Version == source.Absent && moved:
		return MovedWhileAbsent
	case s.Version == source.Absent && p.Config.RollOnDelete && s.wasRead():
		return Deleted
	case s.Version == source.Absent:
		return Absent
	// Pods that waited for a required source start on it by themselves. But if the template asks for snapshots and has
	// other stamps, they would mount this one live until the next roll, so then it counts as a change.
	// It also counts as one if the pods were pointed away from the source while it was optional, and so cannot see it.
	case s.Runs == source.Absent && s.Required && !s.UsesSnapshot && (!p.wantsSnapshot(s) || !p.storesInLabels()):
		return Appeared
	case s.DiffFromRunning.Same() && moved:
		return MovedIntoStep
	case s.DiffFromRunning.Same() && s.heldOtherContent():
		return Returned
	case s.DiffFromRunning.Same():
		return Unchanged
	}

	changed := p.hasChanged(s)
	// If the source was edited and then the workload undone, the undo stands. If the edit came second, or the order is
	// not known, the workload rolls for it.
	undone := moved && s.Change != stampOverwritten && (!changed || p.Workload.TemplateChanged.After(s.Since))
	restoring := !moved && !changed && s.Stored.Phase == format.Restoring
	switch {
	case (undone || restoring) && !s.UsesSnapshot && p.restoreBlocker(s) == noBlocker:
		return Restorable
	case undone:
		return Undone
	case changed && moved:
		return MovedAndChanged
	case changed:
		return Changed
	case moved:
		return Overwritten
	}
	return StillBehind
}

// wasRead reports whether the pods run content of an absent source, and new pods would start without it.
func (s *Source) wasRead() bool {
	return !s.Required && !s.Terminating && source.IsReal(s.Runs) && s.Stored.Seen != source.Absent &&
		!s.DiffFromRunning.Same()
}

// hasChanged reports whether the source has changed since configrev last acted.
func (f *Facts) hasChanged(s *Source) bool {
	seen := s.Stored.Seen
	switch {
	case s.DiffFromLastHandled.Known:
		return len(s.DiffFromLastHandled.Keys) > 0
	case seen == source.Unknown:
		return true
	case s.Kind.DerivesVersion() && source.IsNative(seen) && source.IsNative(s.Version):
		return true
	}
	// The old content is lost, as when a backup left out the revisions, and a Secret's version says nothing of its
	// content. So the source counts as changed if it was written after the template's pods can have started.
	return s.Since.After(f.templateCreated())
}

// heldOtherContent reports whether pods that mount the source itself may have read other content than it has now.
func (s *Source) heldOtherContent() bool {
	return !s.UsesSnapshot && (len(s.DiffFromLastHandled.Keys) > 0 || s.Stored.Diverged != "" || s.Divergence.Runs != "")
}
