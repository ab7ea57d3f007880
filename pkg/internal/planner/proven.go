package planner

import (
	"cmp"
	"slices"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// This file says what a workload has proven of each source. That is stored in its ConfigStatus, and changes only when a
// trial passes. It is worked out only where there is no such record: when protection begins, after an upgrade from a
// release that kept none, and when the ConfigStatus has been lost.

// Record is what a workload has proven of one source. The fields are those of configrev.SourceStatus.
type Record struct {
	Proven, Initial, Replaces string
	// Known is false if nothing says, so that the record is still to be begun.
	Known bool
	// Predecessor is set if the versions are those of a source with an earlier generated name.
	Predecessor source.Ref
}

// baseline is the version that the workload goes back to if a trial fails, or "".
func (r Record) baseline() string { return cmp.Or(r.Proven, r.Initial) }

// Baseline is the version that the workload goes back to if a trial fails, or "".
func (s *Source) Baseline() string { return s.Record.baseline() }

// RecordOf finds what the workload has proven of a source. States are its labels as they are stored, which during
// admission may be those of other sources.
func (f *Facts) RecordOf(s *Source, states format.States) Record {
	if !f.watchesHealth() {
		return Record{}
	}
	if record, found := f.storedRecord(s.Ref); found {
		return record
	}
	isPredecessor := func(stampKey string) (source.Ref, bool) {
		earlier, ok := source.RefOfStamp(stampKey)
		return earlier, ok && f.tookPlaceOf(s.Ref, earlier)
	}
	state, labelled := states[s.StampKey()]
	for key, earlier := range states {
		if _, is := isPredecessor(key); is && !labelled {
			state = earlier
		}
	}
	// Where a trial is under way, its witness names the last entry that outlived its bake.
	entry := f.History.Current
	if state.InFlight() {
		entry = f.History.newest(func(e *api.Entry) bool { return object.Token(e.Name) == state.Entry })
	}
	record := Record{Proven: Runs(entry, s.Ref), Known: state.InFlight()}
	for _, stamp := range stampsOf(entry) {
		if earlier, is := isPredecessor(stamp.Key); is && record.Proven == "" {
			record = Record{Proven: stamp.Version, Known: true, Predecessor: earlier}
		}
	}
	switch fallback := s.Revisions.Fallback(); {
	case !record.Known:
		return Record{}
	case record.Proven == source.Absent:
		// No revision says whether its pods were ever healthy without the source.
		record.Proven = ""
	case state.Phase == format.Rolled && entry == nil && fallback != nil:
		// That entry has been deleted too.
		record.Proven = fallback.Version
	case record.Predecessor == source.Ref{} && f.cameUnproven(s, record.Proven):
		// It was made on that content, and was rolled before a trial of that had opened.
		record.Proven = ""
	}
	return record
}

// cameUnproven reports whether no reader has proven a version, though the source was protected before the workload was
// made. Had the workload proven it, the revision would say so.
func (f *Facts) cameUnproven(s *Source, version string) bool {
	r, fallback := cmp.Or(s.Revisions.Find(version), &api.Revision{}), s.Revisions.Fallback()
	return r.Proof == nil && fallback != nil && !f.Workload.Born.Time.Before(fallback.Proof.At)
}

func stampsOf(entry *api.Entry) []api.Stamp {
	if entry == nil {
		return nil
	}
	return api.StampsOf(entry)
}

func (f *Facts) storedRecord(ref source.Ref) (record Record, found bool) {
	if f.Stored == nil {
		return record, false
	}
	for _, stored := range f.Stored.Sources {
		earlier, _ := source.ParseRef(stored.Source)
		// A ConfigStatus that was written while the workload was not watched has no record.
		recorded := stored.Proven != "" || f.Stored.Trial != nil
		if !recorded || (earlier != ref && !f.tookPlaceOf(ref, earlier)) {
			continue
		}
		record, found = Record{Proven: stored.Proven, Initial: stored.Initial, Known: true}, true
		if earlier == ref {
			record.Replaces = stored.Replaces
			break
		}
		record.Predecessor = earlier
	}
	return record, found
}

// tookPlaceOf reports whether a source is the next version of one that the workload reads no more.
func (f *Facts) tookPlaceOf(ref, earlier source.Ref) bool {
	_, stillRead := f.Workload.Reads.Find(earlier)
	return !stillRead && ref.Succeeds(earlier)
}

// updateRecord begins a source's record, and follows a person's undo.
func (p *builder) updateRecord(d *decision) {
	runs := d.Revisions.Find(d.runs)
	switch {
	case !d.record.Known:
		p.beginRecord(d)
	case d.Change.isUndo() && runs != nil && runs.Proof != nil && runs.HaltedAt == "":
		// The workload has run this content, and it has outlived a bake.
		d.record = Record{Proven: d.runs, Known: true}
	case d.runs == d.record.Replaces && d.runs == d.Version && p.distrust(d.Source) == nil:
		// The source is back on what the template has run all along.
		d.record = Record{Proven: d.runs, Known: true}
	}
	if d.Required && (d.observed == Appeared || !source.IsReal(d.record.Proven)) {
		// No pod can have started without it.
		d.record.Proven = ""
	}
}

// beginRecord takes what the workload's next pod would have got anyway as proven, so that protection opens no trial.
func (p *builder) beginRecord(d *decision) {
	d.record = Record{Proven: d.runs, Known: true}
	runs := cmp.Or(d.Revisions.Find(d.runs), &api.Revision{})
	staysBehind := d.status.Stale() && (d.gate == nil || d.gate.class == refuses) && d.status != Due
	switch {
	case d.runs == source.Absent && (!p.Status.Healthy || p.Status.Replicas == 0):
		// One apply may make the workload a moment before its optional source, and it may never work without that.
		d.record.Proven = ""
	case runs.Proof != nil && d.DiffFromRunning.Same():
	case runs.HaltedAt != "" && runs.Proof == nil && d.runs == d.Version, p.cameUnproven(d.Source, d.runs):
		// It came by content that is suspect, or on trial elsewhere, while the workload webhook did not answer.
		d.record.Proven = ""
	case staysBehind && !d.UsesSnapshot && source.IsReal(d.Version) && p.distrust(d.Source) == nil &&
		d.revision().FailedAt == "":
		// No roll is coming, and its new pods have been reading the present content.
		d.record.Proven, d.record.Replaces = d.Version, d.runs
	}
	p.convertFailure(d)
}

// convertFailure quarantines content that failed before the workload was protected, or under a release that knew only
// halts and undos. Such a release left the workload that failed held, which a quarantine now does in its place.
func (p *builder) convertFailure(d *decision) {
	failedAt := d.revision().FailedAt
	if failedAt == "" || d.Quarantined || d.Kind != source.ConfigMap || !p.mayHoldBack(d.Source) || d.runs == d.Version {
		return
	}
	p.note(d.Source, d.Version, api.Notes{HaltedAt: failedAt, Quarantine: &api.Quarantine{}})
	if d.next.Phase == format.Held && d.UsesSnapshot {
		d.next = format.State{Stamp: d.next.Stamp, Seen: d.runs}
	}
}

// isUnproven reports whether the template gives its pods content that the workload has yet to prove.
func (d *decision) isUnproven() bool {
	keptFromSource := d.runs == source.Absent && d.UsesSnapshot && source.IsReal(d.Version)
	switch {
	case !d.decided() || (!source.IsReal(d.runs) && !keptFromSource):
		return false
	case d.next.Phase == format.Released || d.next.Phase == format.Created:
		// Even content that it has proven is new to another image.
		return true
	case keptFromSource:
		return false
	case d.runs == d.record.Proven || d.runs == d.record.Replaces:
		return false
	case d.record.Proven == d.Record.Proven && d.record.Proven != "" && d.BaselineFromRunning.Same():
		return false
	}
	// A template that names old content, and no snapshot of it, does not give its pods that content.
	return d.next.InFlight() || d.UsesSnapshot || d.DiffFromRunning.Same()
}

// isOvertaken reports whether the template's pods read the source itself, and it no longer holds what the template runs.
func (d *decision) isOvertaken() bool {
	return d.Mounted && !d.UsesSnapshot && d.Version != source.Absent && !d.DiffFromRunning.Same()
}

// noteProof makes sure that the proven revision says so, and has the snapshot that new pods are given.
func (p *builder) noteProof(d *decision) {
	if r := d.Revisions.Find(d.record.Proven); r != nil && r.Proof == nil && p.mayHoldBack(d.Source) {
		p.Proofs = append(p.Proofs, Proof{d.Ref, r.Version})
	}
}

// versionIn returns the version that contents have of a source, or "".
func versionIn(contents []configrev.Content, ref source.Ref) string {
	if i := slices.IndexFunc(contents, func(c configrev.Content) bool { return c.Source == ref.String() }); i >= 0 {
		return contents[i].Version
	}
	return ""
}

func contentsOf(decisions []*decision) (contents []configrev.Content) {
	for _, d := range decisions {
		contents = append(contents, configrev.Content{Source: d.Ref.String(), Version: d.runs})
	}
	return contents
}
