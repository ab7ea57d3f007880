package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/internal/revision"
	"github.com/configrev/configrev/pkg/internal/scope"
)

// History returns a workload's history entries, and its place among them.
func (r *Executor) History(w *workload.Workload) (planner.History, workload.Status) {
	driver := r.graph.Driver(w)
	status := driver.Status
	if driver != w && status.Borrowed < w.Generation {
		status = workload.Status{Manual: status.Manual}
	}
	return planner.HistoryOf(w, driver.Kind, status, r.graph.Entries(w.Namespace, driver.UID)), status
}

// newFacts drops a request for snapshots that nothing would carry out, since an undo must then restore the source.
func (r *Executor) newFacts(w *workload.Workload) *planner.Facts {
	config, namespace := r.graph.Config(), r.graph.NamespaceSettings(w.Namespace)
	if config.OnlyLive {
		w = w.AsLive()
	}
	policy := settings.PolicyOf(w.Settings.Protection, namespace.Protection, config)
	policy.WatchesPods = policy.WatchesPods || w.Settings.FailWhen != "" || w.Settings.Check != nil
	f := &planner.Facts{Config: config, Workload: w, Namespace: namespace, Policy: policy, Pauses: r.pausesOf(w)}
	if r.readsHook(w) {
		f.HelmRecords = r.helmRecordsOf(w)
	}
	if stored := r.graph.ConfigStatus(w); stored != nil {
		f.Stored = stored.Status
	}
	return f
}

// gather reads the facts that every pass needs. Sources are read no earlier than since.
func (r *Executor) gather(ctx context.Context, w *workload.Workload, since time.Time) (*planner.Facts, error) {
	f, last := r.newFacts(w), r.passes.get(w.UID)
	w, f.Timers = f.Workload, last.timers
	if len(w.Reads)+len(w.ProviderClasses) == 0 {
		return f, nil
	}
	f.History, f.Status = r.History(w)
	if !f.Status.Healthy || f.History.Revived || f.History.Driver.Custom() {
		f.Pods = r.graph.Pods(w)
	}
	// What may have happened in the downtime is looked into once.
	var downtime planner.Downtime
	if known := r.downtime.Load(); known != nil && last.completed == nil {
		downtime = *known
	}
	for _, read := range w.Reads {
		s, lastRead := r.readSource(ctx, w, read, since)
		switch phase := w.States[read.StampKey()].Phase; {
		// If the plugin restores the source, and its label arrives before the watch shows the restore, then the restore
		// would look overwritten. So the source is read again.
		case phase == format.Restoring || phase == format.Checking:
			s, _ = r.readSource(ctx, w, read, r.clock.Now())
		// Likewise, another replica's webhook may have stamped content that this replica's watch has not shown yet.
		case s.Excluded == "" && s.Version != w.Template.Marks.Stamp(read.Ref) && lastRead.Before(w.TemplateSeen):
			s, _ = r.readSource(ctx, w, read, w.TemplateSeen)
		}
		s.WasSkipped = last.skipped(w, read.Ref) || f.StoredAsSkipped(read.Ref)
		if s.Version == source.Absent && f.Config.RollOnDelete {
			r.recallDeleted(w, s, last)
		}
		f.Sources = append(f.Sources, s)
		if err := r.compare(ctx, f, s); err != nil {
			return nil, err
		}
		s.Divergence = f.DivergenceOf(s, downtime)
	}
	isBehind := func(s *planner.Source) bool { return len(s.DiffFromRunning.Keys) > 0 }
	if f.HelmRecords == nil && f.Policy.Guarded() && slices.ContainsFunc(f.Sources, isBehind) {
		f.HelmRecords = r.helmRecordsOf(w)
	}
	for _, class := range w.ProviderClasses {
		if s := f.RotationOf(class, r.graph.Pods(w), r.graph.Mounts); s != nil {
			f.Rotations = append(f.Rotations, s)
		}
	}
	return f, nil
}

// recallDeleted gives an absent source the update method that it had at the last pass, and the time since which the
// passes have missed it. After a restart those are the method that its revisions have, and now.
func (r *Executor) recallDeleted(w *workload.Workload, s *planner.Source, last Pass) {
	key := s.In(w.Namespace)
	s.Method, _ = r.graph.Method(withoutSettings(key))
	s.MethodIsDefault = true
	if len(s.Revisions) > 0 && s.Revisions[0].Method != "" {
		s.Method, s.MethodIsDefault = s.Revisions[0].Method, false
	}
	s.Shared, s.Since = r.graph.CountReaders(key) > 1, object.Moment{Time: r.clock.Now()}
	if v := cmp.Or(last.Report, &planner.Report{}).Find(s.Ref); v != nil && v.Excluded == "" {
		s.Method, s.MethodIsDefault = v.Method, v.MethodIsDefault
		if v.Version == source.Absent && !v.Terminating {
			s.Since = v.Since
		}
	}
	s.Paused = r.IsPaused(key)
}

// withoutSettings stands in for a source that the graph lacks.
func withoutSettings(key source.Key) *api.Source {
	meta := object.Meta{Namespace: key.Namespace, Name: key.Name}
	return &api.Source{Meta: meta, Traits: &api.Traits{}, Kind: key.Kind, MethodIsDefault: true}
}

func (r *Executor) gatherNeeds(ctx context.Context, f *planner.Facts, needs planner.Needs) (err error) {
	if needs.Sources {
		return r.readSourcesNow(ctx, f, needs.Before)
	}
	for _, s := range needs.Turns {
		if s.WaitsFor, err = r.askOtherReaders(ctx, f.Workload, s); err != nil {
			return err
		}
		s.TurnKnown = true
	}
	for _, s := range needs.Restores {
		if s.Restore, err = r.gatherRestore(ctx, f, s); err != nil {
			return err
		}
	}
	for _, c := range needs.Comparisons {
		s := c.Source
		diff, err := r.diff(ctx, s.In(f.Workload.Namespace), s.Read, c.Version, s.Runs)
		if err != nil {
			return err
		}
		s.SameAsRunning[c.Version] = diff.Same()
	}
	if needs.CheckPod != "" {
		if f.CheckResult, err = r.readCheckPod(ctx, f.Workload, needs.CheckPod); err != nil {
			return err
		}
	}
	if needs.Query {
		f.Query = r.runQuery(ctx, f)
	}
	if needs.PodStatuses {
		f.PodStatuses, err = r.listPods(ctx, f)
	}
	return err
}

// readSource returns what does not depend on the workload's past, and when the source was last read.
func (r *Executor) readSource(
	ctx context.Context, w *workload.Workload, read workload.Read, since time.Time,
) (*planner.Source, time.Time) {
	_, usesSnapshot := w.Snapshots()[read.Ref]
	// Pods cannot reload a snapshot, so it takes one more roll to leave it.
	if read.Ignored && !usesSnapshot {
		return &planner.Source{Read: read, SourceState: planner.SourceState{Excluded: planner.Ignored}}, since
	}
	key, stamp := read.In(w.Namespace), w.Template.Marks.Stamp(read.Ref)
	s, present := r.ReadSource(ctx, key, since)
	s.Read, s.UsesSnapshot = read, usesSnapshot
	if usesSnapshot && source.IsReal(stamp) && stamp != s.Version && r.graph.Snapshot(key, stamp) == nil {
		named := s.Revisions.Find(stamp)
		s.SnapshotLost = named == nil || named.Detached
	}
	return s, present.Read
}

// ReadSource returns the facts about a source that are the same for all its readers.
func (r *Executor) ReadSource(ctx context.Context, key source.Key, since time.Time) (*planner.Source, revision.Present) {
	config, s := r.graph.Config(), &planner.Source{}
	switch node := r.graph.Source(key); {
	case node != nil && node.Terminating:
		s.Version, s.Revisions, s.Terminating = source.Absent, r.graph.History(key), true
		return s, revision.Present{}
	case (key.Kind == source.Secret && !config.Secrets) || (node != nil && r.graph.TrackingIfRead(node) != scope.Tracked):
		s.Excluded = planner.Untracked
		return s, revision.Present{}
	}
	present, err := r.store.ReadSince(ctx, key, since)
	s.Version, s.Since, s.Previous = present.Version, present.Since, present.Previous
	s.Written, s.MetadataWritten = present.Written, present.MetadataWritten
	s.Object, s.Revisions = r.graph.Source(key), r.graph.History(key)
	switch {
	case err != nil:
	case s.Object == nil || s.Version == source.Absent:
		s.Version, s.Object = source.Absent, nil
	default:
		r.readSettings(s)
		current := cmp.Or(s.Revisions.Find(s.Version), &api.Revision{})
		s.Paused, s.RolledBack, s.Replaced = r.IsPaused(key), current.RolledBack, current.Replaced
		if present.Again > 0 && s.Object.Activity != nil {
			s.LastWrite = s.Object.Activity.Last
		}
		err = r.readNotes(ctx, key, s)
	}
	if errors.Is(err, revision.ErrUntracked) {
		s.Excluded = planner.Untracked
	} else if err != nil {
		s.Excluded, s.Err = planner.Unrecorded, err
	}
	return s, present
}

func (r *Executor) readSettings(s *planner.Source) {
	s.Method, s.Protected = r.graph.Method(s.Object)
	s.Shared, s.Rewindable = r.graph.CountReaders(s.Object.Key()) > 1, s.Object.Rewindable()
	s.MethodIsDefault, s.Validation = s.Object.MethodIsDefault, s.Object.Settings.Validation
	s.Formats = s.Object.Settings.Formats.String()
}

// compare classifies the stamp, and compares the versions that this names with the present content.
func (r *Executor) compare(ctx context.Context, f *planner.Facts, s *planner.Source) (err error) {
	if s.Record = f.RecordOf(s, f.Workload.States); s.Excluded != "" {
		return nil
	}
	key := s.In(f.Workload.Namespace)
	s.StampState, s.SameAsRunning = f.ClassifyStamp(s), map[string]bool{}
	if err := r.gatherProven(ctx, f, s); err != nil {
		return err
	}
	absent := s.Version == source.Absent
	if (absent && !f.Config.RollOnDelete) || s.Change == planner.StampPending {
		return nil
	}
	if s.DiffFromRunning, err = r.diff(ctx, key, s.Read, s.Runs, s.Version); err != nil || absent {
		return err
	}
	if s.DiffFromLastHandled, err = r.diff(ctx, key, s.Read, s.Stored.Seen, s.Version); err != nil {
		return err
	}
	if err := r.validate(ctx, f, s, s.Runs); err != nil {
		return err
	}
	if runs := s.Revisions.Find(s.Runs); runs != nil && runs.InheritedFrom != "" && s.Method == settings.StagedWhenShared {
		s.OnOldName = r.earlierReader(f.Workload, source.Ref{Kind: s.Kind, Name: runs.InheritedFrom})
		// A reader that has changed names since the readers were counted must be found under one of them.
		s.Shared = s.Shared || r.graph.CountReaders(key) > 1
	}
	if s.Staged() && (!s.DiffFromRunning.Same() || s.Stored.InFlight()) {
		s.Stage, s.WaitsFor = r.placeOf(key, s.SourceState, f.Workload.UID)
		// A reader writes its halt before it stops holding up the others, so the halt is read second.
		s.Revisions = r.graph.History(key)
		err = r.readNotes(ctx, key, s)
	}
	if err == nil && !s.DiffFromRunning.Same() && !s.Withheld && (!s.Shared || s.Staged()) {
		s.Withheld, err = r.wasWithheld(ctx, key, s)
	}
	return err
}

func (r *Executor) diff(ctx context.Context, key source.Key, read workload.Read, from, to string) (planner.Diff, error) {
	keys, err := r.store.Changed(ctx, key, from, to)
	if errors.Is(err, revision.ErrLost) {
		return planner.Diff{}, nil
	}
	return planner.Diff{Known: true, Keys: read.Among(keys)}, err
}
