package planner

import (
	"slices"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// Suppose that a user disables a workload or its source, undoes the workload, and enables it again while configrev is
// down. The next leader would find a stamp that differs from its label, take that for a new undo, and restore the
// source. configrev may not correct the label of what it is to leave alone, so it keeps a ConfigStatus meanwhile.

// Unmanaged is the status of a workload that configrev leaves alone.
const Unmanaged SyncStatus = "Unmanaged"

// StatusWhileSkipped returns the ConfigStatus of a workload that configrev leaves alone, or nil if it needs none.
func StatusWhileSkipped(w *workload.Workload) *configrev.WorkloadConfig {
	if !w.Copied && !slices.ContainsFunc(w.Reads, func(read workload.Read) bool { return differsFromLabel(w, read.Ref) }) {
		return nil
	}
	return &configrev.WorkloadConfig{State: string(Unmanaged)}
}

// StoredAsSkipped reports whether the ConfigStatus says that the workload or the source was left alone.
func (f *Facts) StoredAsSkipped(ref source.Ref) bool {
	skipped := func(s configrev.SourceStatus) bool {
		return s.Source == ref.String() && SyncStatus(s.State).IsSkipped()
	}
	return f.Stored != nil && (SyncStatus(f.Stored.State) == Unmanaged || slices.ContainsFunc(f.Stored.Sources, skipped))
}

// IsSkipped reports whether a user has told configrev to leave the source alone.
func (s SyncStatus) IsSkipped() bool { return s == Untracked || s == Ignored }

// movedWhileSkipped reports whether the ConfigStatus must go on saying that a source was left alone. That includes the
// first pass after it is enabled, which writes the ConfigStatus first, and may then fail to write the label.
func (f *Facts) movedWhileSkipped(s *Source) bool {
	return (s.Excluded.IsSkipped() || s.WasSkipped) && (s.Change == stampUndone || differsFromLabel(f.Workload, s.Ref))
}

func differsFromLabel(w *workload.Workload, ref source.Ref) bool {
	state, labelled := w.States[ref.StampKey()]
	return labelled && state.Stamp != format.StampField(w.Template.Marks.Stamp(ref))
}
