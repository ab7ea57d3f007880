package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
)

// This file has all that the planner says to users, but for trials and the clause that each gate gives.

// The clauses that explain a status.
const (
	whyPending       = "the template has no history entry yet"
	whyMissing       = "the source does not exist"
	whyDue           = "its roll is due"
	whyDeclared      = "a manifest sets its stamp"
	whyUndone        = "it was undone, and stays so until the source or the template changes"
	whyAdoptedBehind = "it was behind when configrev adopted it, and stays so until the source changes"
	whyRestoring     = "it was undone, and the source is being restored"
	whySettling      = "it waits a moment for further changes"
	whyRolling       = "its pods are being replaced"
)

func whyExcluded(s *Source) string {
	switch s.Excluded {
	case Unrecorded:
		return s.Err.Error()
	case Ignored:
		return WhyIgnored(s.Read)
	}
	return "configrev keeps no revisions of it"
}

// WhyIgnored says why a source that a workload reads never rolls it.
func WhyIgnored(read workload.Read) string {
	switch {
	case read.By == settings.IgnoreKey:
		return "the workload reloads it by itself"
	case read.By == "" || read.Selected:
		return "the workload's annotations do not select it"
	}
	return read.By + " leaves it out"
}

func whyManual(manual string) string {
	return "the workload is " + manual + ", and some pods are from before its roll"
}

func whyBlocked(pod string) string {
	return "pod " + pod + " of an earlier template is not ready, and is not replaced until you delete it"
}

var blockerClauses = map[RestoreBlocker]string{
	undoNotProven: "the template went back to an entry without stamps, which for this kind does not prove an undo " +
		"(kubectl configrev undo does)",
	notReadMeanwhile:   "it changed while the workload did not read it",
	undoneWhileSkipped: "the undo was made while configrev was to leave it or the workload alone",
	undoneLongAgo:      "the undo was made more than an hour before configrev saw it",
	sourceAbsent:       "it does not exist",
	versionUnknown:     "configrev has no revision of what that template ran",
	notOptedIn: "the workload has asked only to be rolled; " + settings.EnabledKey +
		`: "true" on it allows a restore`,
	notRewindable:       "it is not rewindable; " + settings.RewindKey + `: "true" on it allows that`,
	methodNever:         "its " + settings.MethodKey + " is never",
	overwrittenTooOften: "something keeps overwriting the restore; revert the change where it comes from, such as Git",
	mayHaveLanded:       "it was written to during the restore, which is not repeated",
	revisionDeleted:     "that revision has been deleted",
	inherited:           "that revision came from a source with an earlier generated name",
	changedSince:        "it has changed since the revision that the workload left, and a restore would overwrite that",
	immutable:           "it is immutable",
	typeChanged:         "its type has changed",
	notUTF8:             "its data is not UTF-8, which a patch would damage",
	writeRefused:        "the API server refuses the write, and another change is due",
}

func (b RestoreBlocker) String() string { return blockerClauses[b] }

type haltCause string

const (
	haltedByUndo    haltCause = "was undone"
	haltedByFailure haltCause = "failed"
)

// command is a command of the plugin that works as it is printed.
func (f *Facts) command(words string, args ...any) string {
	return "kubectl configrev " + fmt.Sprintf(words, args...) + " -n " + f.Workload.Namespace
}

func adviseIgnoring(ref source.Ref) string {
	return fmt.Sprintf("remove the annotation %s and the label %s from its manifest, "+
		"or have the tool that writes it ignore them", ref.StampKey(), format.LabelPrefix+ref.StampKey())
}

func describe(ref source.Ref, from, to string, diff Diff) string {
	text := fmt.Sprintf("%s from %s to %s", ref, from, to)
	if len(diff.Keys) > 0 {
		text += " (keys: " + source.ListKeys(diff.Keys) + ")"
	}
	return text
}

// describeCause says what a roll is for.
func (d *decision) describeCause() string {
	switch {
	case d.cause == CauseRotation:
		return "a rotation of " + d.Ref.String()
	case d.cause == CauseDeletion:
		return "the deletion of " + d.Ref.String()
	case d.exposedPod != "":
		return fmt.Sprintf("pod %s, which may have read %s before it was back at %s", d.exposedPod, d.Ref, d.Version)
	case d.DiffFromRunning.Same():
		return "a snapshot of " + versionsOf([]*decision{d})
	}
	return describe(d.Ref, d.Runs, d.Version, d.DiffFromRunning)
}

func describeRoll(due, along []*decision) string {
	var parts []string
	for _, d := range due {
		parts = append(parts, d.describeCause())
	}
	for _, d := range along {
		parts = append(parts, "its new pods also read "+describe(d.Ref, d.Runs, d.Version, d.DiffFromRunning))
	}
	return strings.Join(parts, "; ")
}

// about makes an event on the workload that concerns one source, and is told once for each pair of versions.
func (f *Facts) about(s *Source, reason event.Reason, message string, args ...any) event.Event {
	e := event.New(f.Workload, reason, message, args...).Once(fmt.Sprint(s.Ref, s.Runs, s.Version))
	e.Source, e.Version = s.Ref, s.Version
	return e
}

// undoOccasion is the same for the plugin and the controller, which may both report one undo.
func (f *Facts) undoOccasion(s *Source) string {
	number := f.Workload.Generation
	if f.History.Current != nil {
		number = f.History.number()
	}
	return fmt.Sprint(s.Ref, s.Runs, number)
}

// rolledEvent names the newest of the changes that are due as its source. Those that came with it make the same roll.
func (p *builder) rolledEvent(due []*decision) event.Event {
	newest := slices.MaxFunc(due, func(a, b *decision) int { return a.Since.Time.Compare(b.Since.Time) })
	e := event.New(p.Workload, event.Rolled, "Rolled for %s%s", p.Change, p.describeAuthors())
	e.Cause, e.Source, e.Version = string(p.Stamping.Cause), newest.Ref, newest.Version
	return e
}

func (f *Facts) objectionEvents(d *decision, o *objection) []event.Event {
	occasion := fmt.Sprint(d.Ref, d.Version, d.revision().Sequence, d.status)
	if o.outlastsChanges {
		occasion = fmt.Sprint(d.Ref, d.runs, d.status)
	}
	change := d.describeCause()
	events := []event.Event{f.about(d.Source, o.reason, "Not rolled for %s: %s.", change, o.why).Once(occasion)}
	if o.onSource && d.cause == CauseChange {
		onSource := event.New(d.Object, o.reason, "Its readers are not rolled for %s: %s.", change, o.why)
		events = append(events, onSource.Once(occasion))
	}
	return events
}

func (f *Facts) undoneEvent(d *decision) event.Event {
	change := describe(d.Ref, d.Left, d.Runs, d.DiffFromRunning)
	if d.UsesSnapshot {
		change += "; its pods mount that snapshot, and the source stays as it is"
	}
	return f.about(d.Source, event.Undone, "An undo took %s", change).Once(f.undoOccasion(d.Source))
}

func (f *Facts) restoreRefusedEvent(d *decision, blocker RestoreBlocker) event.Event {
	reason, why, advice := event.RestoreRefused, blocker.String(), "Edit the source by hand."
	switch {
	case blocker == mayHaveLanded:
		reason = event.RestoreOverwritten
	case blocker == otherReaders:
		why = "it is also read by " + source.ListKeys(d.Restore.Others) +
			"; under snapshot delivery each workload can be undone alone"
	case blocker == invalidSetting && f.Workload.Settings.Frozen:
		why = "the workload's " + f.Workload.Settings.Invalid[0].Key + " is not valid"
	case blocker == invalidSetting:
		why = "its " + d.Object.Settings.Invalid[0].Key + " is not valid"
	}
	writable := blocker != immutable && blocker != typeChanged && blocker != notUTF8
	if writable && source.IsReal(d.Runs) && d.DiffFromRunning.Known {
		advice = "To restore it anyway: " + f.command("rollback %s --to %s", d.Ref, d.Runs)
	}
	return f.about(d.Source, reason, "%s was not restored to %s: %s. New pods read %s. %s",
		d.Ref, d.Runs, why, d.Version, advice).Once(f.undoOccasion(d.Source))
}

// restoredEvents tell of the restore that a state announced, once, whichever pass finds that it has landed.
func (f *Facts) restoredEvents(s *Source, announced format.State, diff Diff) []event.Event {
	change, occasion := describe(s.Ref, announced.Seen, s.Runs, diff), s.StampKey()+announced.Detail
	return []event.Event{
		f.about(s, event.Restored, "Restored %s", change).Once(occasion),
		event.New(s.Object, event.Restored, "Restored %s for an undo of %s. The content that it had stays as revision %s.",
			change, f.Workload, announced.Seen).Once(occasion),
	}
}

func keysLeftBehindEvent(s *Source, keys []string) event.Event {
	return event.New(s.Object, event.KeysLeftBehind, "The restore brought back the keys %s of %s. A client-side apply "+
		"does not know of them and will leave them; remove them by hand, or apply with --server-side.",
		strings.Join(keys, ", "), s.Ref)
}

func (f *Facts) overwroteRestoreEvent(d *decision) event.Event {
	return f.about(d.Source, event.RestoreOverwritten, "%s was set to %s again after an undo had restored %s. "+
		"The restore is not repeated: revert the change where it comes from, such as Git.",
		d.Ref, d.Version, d.Runs).Once(fmt.Sprint(d.Ref, d.Since.Time.Unix()))
}

func (f *Facts) stampOverwrittenEvent(d *decision) event.Event {
	return f.about(d.Source, event.StampReverted, "Something that is no undo moved the stamp of %s. The source stays "+
		"at %s, and the workload is not rolled back and forth. To end this, %s.",
		describe(d.Ref, d.Left, d.Runs, d.DiffFromRunning), d.Version, adviseIgnoring(d.Ref))
}

func (f *Facts) stampRemovedEvent(d *decision) event.Event {
	return f.about(d.Source, event.StampReverted, "The template lost its stamp for %s, as it does in a replace. That "+
		"is no undo, so the source stays at %s. If a tool removes the stamp, have it ignore the annotation %s.",
		d.Ref, d.Version, d.StampKey())
}

func stampLeftOutEvent(w *workload.Workload, ref source.Ref, stamp string) event.Event {
	return event.New(w, event.StampReverted, "A write that is no undo tried to set the stamp of %s to %s, and that "+
		"was left out. To end this, %s.", ref, format.StampField(stamp), adviseIgnoring(ref)).Standing()
}

func (f *Facts) invalidStateEvent(d *decision) event.Event {
	place := "The label " + format.LabelPrefix + d.StampKey()
	if !slices.Contains(f.Workload.InvalidStates, d.StampKey()) {
		place = "The annotation " + format.AdoptionAnnotation + " of " + api.NameOf(f.History.Current)
	}
	return f.about(d.Source, event.InvalidState, "%s holds a value that configrev does not write, and is replaced. "+
		"Nothing is rolled or restored because of it.", place)
}

func (f *Facts) revisionLostEvent(d *decision) event.Event {
	return f.about(d.Source, event.RevisionLost, "Revision %s of %s was deleted, so new pods cannot start. "+
		"Roll to the current one: %s", d.Runs, d.Ref, f.command("roll %s %s", d.Ref, f.Workload))
}

func (f *Facts) snapshotMissedEvent(d *decision) event.Event {
	return f.about(d.Source, event.SnapshotMissed, "Its pods mount %s itself until their next roll, since the workload "+
		"webhook did not see this template. To roll now: %s", d.Ref, f.command("roll %s %s", d.Ref, f.Workload))
}

func (f *Facts) passedOverEvent(rolling []*decision) event.Event {
	return event.New(f.Workload, event.PassedOver, "Stamped with %s. The workload is %s, so its pods may run the old "+
		"config until you let them change; nothing waits for them.", versionsOf(rolling), f.Status.Manual).Standing()
}

func (f *Facts) haltedEvent(d *decision, cause haltCause) event.Event {
	e := event.New(d.Object, event.RollHalted, "The staged roll of %s to %s halted, since %s %s. It stays halted "+
		"until a key changes that this workload reads.", d.Ref, d.Version, f.Workload, cause)
	e.Source, e.Version = d.Ref, d.Version
	return e.Once(fmt.Sprint(d.Version, d.revision().Sequence))
}

func (f *Facts) leftoverEvents() (events []event.Event) {
	for _, leftover := range f.Workload.Leftovers {
		events = append(events, event.New(f.Workload, event.OtherTool, "Another tool has left something behind: %s.",
			leftover).Standing())
	}
	return events
}
