package planner

import (
	"cmp"
	"slices"
	"time"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/validate"
)

// Facts is all that a decision about one workload depends on.
type Facts struct {
	Now      time.Time
	Config   *settings.Config
	Workload *workload.Workload
	// Namespace has the settings of its namespace, and Policy what it inherits from those.
	Namespace settings.Namespace
	Policy    settings.Policy
	Pauses    Pauses
	// HelmRecords are those of the workload's release, newest first. They are left out unless a gate may need them.
	HelmRecords []*api.Source
	// HasPlace means that the leader has given it a place under --max-concurrent-rolls.
	HasPlace bool
	// Stored is the status in its ConfigStatus, or nil. It must not be changed.
	Stored *configrev.WorkloadConfig
	// Status is that of whichever workload runs the template.
	Status  workload.Status
	History History
	// Pods has the metadata of the workload's pods. It is left out when they are all updated and available.
	Pods    []*api.Pod
	Sources []*Source
	// Rotations has each SecretProviderClass that has rotated under a pod of the present template.
	Rotations []*Source
	Timers    Timers
	// PodStatuses is nil until a plan has asked for it.
	PodStatuses []api.PodStatus
	// So is Query.
	Query *QueryResult
	// And CheckResult.
	CheckResult *CheckResult
}

// Needs names facts that cost requests to the API server, and so are gathered only when a decision turns on them. A
// plan that has any is not to be carried out: the caller adds them to the facts, and decides again.
type Needs struct {
	Sources     bool
	PodStatuses bool
	Query       bool
	Restores    []*Source
	Comparisons []Comparison
	// CheckPod is the name of the pod whose CheckResult is needed.
	CheckPod string
	// Turns are the sources of which it must be known whose turn it is.
	Turns []*Source
	// Before goes with Sources, and has the marks and labels from before the write that is being admitted.
	Before *workload.Workload
}

// Comparison asks for a version to be entered in a source's SameAsRunning.
type Comparison struct {
	Source  *Source
	Version string
}

// Any reports whether a fact is missing.
func (n Needs) Any() bool {
	return n.Sources || n.PodStatuses || n.Query || n.CheckPod != "" || len(n.Restores)+len(n.Comparisons)+len(n.Turns) > 0
}

// Source is what is known of one source that the workload reads.
type Source struct {
	workload.Read
	SourceState
	// Object is nil if the source is absent. Revisions has its revisions all the same.
	Object    *api.Source
	Revisions api.History
	// Err is why the source is Unrecorded.
	Err error
	// Previous is the version before the present one, if this process knows that there was a change.
	Previous string
	// Written and MetadataWritten are when a writer of its content, and one of its metadata, last changed the source.
	Written, MetadataWritten time.Time
	// LastWrite is later than Since while the source changes faster than it is recorded.
	LastWrite time.Time
	// UsesSnapshot means that the template's pods mount a snapshot of the source. SnapshotLost means that neither that
	// snapshot nor a revision to make it from is left.
	UsesSnapshot, SnapshotLost bool
	// WasSkipped means that the last pass left this workload or source alone, as when one of them was disabled. It only
	// ever prevents a write: what happened in that time is not acted on afterwards.
	WasSkipped bool

	// StampState is from Facts.ClassifyStamp. The two diffs compare the present content with the versions that it names.
	StampState
	DiffFromRunning, DiffFromLastHandled Diff
	// Record is from Facts.RecordOf. The diffs compare its baseline with the version that the template runs, and with the
	// present content.
	Record                                   Record
	BaselineFromRunning, BaselineFromPresent Diff
	// FallbackDiffers means that there is a fallback, and the workload would read other content there than at present.
	FallbackDiffers bool
	// Unfit has the earlier versions that lack a key which the pod's spec names, and which the present content has.
	Unfit map[string]bool
	// MustStayLive means that the pods' ServiceAccount admits no snapshot of this Secret, or that the certificate
	// which the workload has proven is about to expire.
	MustStayLive bool
	// Quarantine is set with Quarantined. QuarantineEnded means that the present revision has a note which no longer
	// holds, since another source of the combination that failed has changed.
	Quarantine      *api.Quarantine
	QuarantineEnded bool
	// Problems has the keys that the workload reads, and that have broken since the version that it runs. For a new
	// workload, InvalidVersions has those that it must not start on. Both are gathered only if Facts.Validates.
	Problems        []validate.Problem
	InvalidVersions []string
	// RemovesKeys means that all the Problems are keys which the pod's spec names, and which the edit has removed.
	RemovesKeys bool
	// Stage is the workload's in a staged roll, counted from 1. WaitsFor names an earlier reader that is not done.
	Stage    int
	WaitsFor string
	// OnOldName names a reader of the source's earlier generated name that would go before this one.
	OnOldName string
	// TurnKnown is false during admission until a plan has asked for WaitsFor.
	TurnKnown bool
	// SameAsRunning says whether earlier versions equal the one that the template runs, as far as a plan has asked.
	SameAsRunning map[string]bool
	// Divergence is from Facts.DivergenceOf.
	Divergence Divergence
	// Restore is nil until a plan has asked for it.
	Restore *RestoreFacts
}

// SourceState is the part of a Source that is the same for all its readers. While it does not change, the source gives
// them no cause to decide again.
type SourceState struct {
	// Excluded is set if the source cannot roll anybody.
	Excluded SyncStatus
	// Version is the present content, which came at Since.
	Version string
	Since   object.Moment
	Method  settings.Method
	// MethodIsDefault means that no user has chosen it for this source.
	MethodIsDefault bool
	// Terminating means that the source counts as absent, though pods can still mount it.
	Terminating bool
	// Protected means that its namespace, or one of its readers, is.
	Protected bool
	Shared    bool
	// Withheld means that the content came while the source was shared, under ignoreWhenShared.
	Withheld bool
	// HaltedAt names the workload at which a roll of the content stopped. Quarantined means that its trial failed.
	HaltedAt    string
	Quarantined bool
	Rewindable  bool
	// Validation and Formats are the source's own settings.
	Validation settings.Validation
	Formats    string
	// RolledBack means that an undo or a rollback brought the content.
	Paused, RolledBack bool
	// Replaced means that the content came after that of an immutable source.
	Replaced bool
}

// Staged reports whether the source's readers take turns.
func (s *SourceState) Staged() bool { return s.Method == settings.StagedWhenShared && s.Shared }

// allSources returns the sources and the SecretProviderClasses that have rotated.
func (f *Facts) allSources() []*Source { return slices.Concat(f.Sources, f.Rotations) }

// Diff is how two versions differ in the keys that the workload reads.
type Diff struct {
	// Known is false if the content of either is lost.
	Known bool
	Keys  []string
}

// Same reports whether the versions are known to be equal.
func (d Diff) Same() bool { return d.Known && len(d.Keys) == 0 }

// revision returns the revision of the present content. A dry run has made none, and gets a blank one.
func (s *Source) revision() *api.Revision {
	return cmp.Or(s.Revisions.Find(s.Version), &api.Revision{})
}

// methodFor is the update method for this workload. One that is not protected itself does not begin to roll because
// its namespace or another reader is.
func (f *Facts) methodFor(s *Source) settings.Method {
	method := s.Method
	if s.Protected && !f.Policy.Protected {
		method = s.Object.Method(f.Config)
	}
	if f.overridesDefault(s) && method != settings.StagedWhenShared {
		return settings.UpdateWhenShared
	}
	return method
}

// overridesDefault reports whether the workload has asked to roll for the source, and no user has said otherwise.
// Earlier content does not count, or turning on --compat would restart every reader that was once left behind.
func (f *Facts) overridesDefault(s *Source) bool {
	return s.Selected && s.MethodIsDefault && !s.Since.Time.Before(f.Config.Compat.Since.Truncate(time.Second))
}

// templateCreated is the earliest that a pod of the present template can have started.
func (f *Facts) templateCreated() object.Moment {
	w, entry := f.Workload, f.History.Current
	switch {
	case entry != nil && (!f.History.Revived || w.TemplateChanged.Time.IsZero()):
		return entry.Born
	case !w.TemplateChanged.Time.IsZero():
		return w.TemplateChanged
	}
	return w.Born
}

// storesInLabels reports whether the workload's states are in its labels. Until its first roll they are on its current
// history entry, so that installing configrev writes to no workload.
func (f *Facts) storesInLabels() bool {
	labelled := len(f.Workload.States)+len(f.Workload.InvalidStates) > 0
	return labelled || f.History.None || slices.ContainsFunc(f.Sources, func(s *Source) bool {
		return source.IsNative(f.Workload.Template.Marks.Stamp(s.Ref))
	})
}

// isRecent reports whether an event from that time would still exist. A standing condition that began earlier is not
// told again, so that a restart on a settled cluster writes nothing.
func (f *Facts) isRecent(t time.Time) bool { return f.Now.Sub(t) < event.Lifetime }

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
