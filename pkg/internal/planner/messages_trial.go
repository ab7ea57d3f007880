package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
)

// This file has what the planner says to users about trials, failures and pods. None of it quotes a termination
// message, which may hold a Secret's text.

const (
	whyStillFiring = "its " + settings.FailWhenKey + " query returned a series before the roll, and still does"
	whySilentNode  = "its roll waits for a node that does not answer"
)

// The clauses that say why a roll failed.
const (
	faultDeadline = "made no progress in time"
	faultQuery    = "failed, since its " + settings.FailWhenKey + " query returned a series"
)

func faultRestarts(pod api.PodStatus) string {
	return fmt.Sprintf("failed, since a container of pod %s has restarted %d times", pod.Name, pod.Restarts)
}

func faultMissingKey(pod api.PodStatus) string {
	return "failed, since pod " + pod.Name + " cannot start for a missing key"
}

func faultUnready(pod api.PodStatus, deadline time.Duration) string {
	return fmt.Sprintf("%s, since pod %s ran for %s without being ready", faultDeadline, pod.Name, deadline)
}

func faultElsewhere(haltedAt string) string {
	return "was stopped, since " + haltedAt + " has failed on the same content"
}

func whyBaking(bake time.Duration) string { return "its pods must stay healthy for " + bake.String() }

func whyUnanswered(err error) string {
	return "its " + settings.FailWhenKey + " query has no answer: " + err.Error()
}

func whyUntested(status workload.Status) string {
	if status.Manual != "" {
		return "the workload is " + status.Manual + ", so no pod has run this content yet"
	}
	return "it has no replicas, so no pod has run this content yet"
}

func whyFailed(trial *configrev.Trial) string {
	why := "its roll " + trial.Failure.Summary
	switch {
	case trial.TakenBackTo != nil:
		return why + ", and it is going back to " + describeContents(trial.TakenBackTo)
	case trial.Cause == configrev.CauseRelease:
		return why + "; it came with a release, which configrev does not take back"
	case trial.Blameless:
		return why + "; it was failing before the change too, so nothing is taken back"
	}
	return why
}

func whyFailing(pod api.PodStatus, d *decision) string {
	why := "pod " + pod.Name + " is failing"
	if d.status == InStep {
		return why + ", though no change of config is on trial"
	}
	return why + ", and " + d.why
}

func (f *Facts) whyQuarantined(s *Source) string {
	return fmt.Sprintf("version %s is quarantined, since %s failed on it; correct the source or, if that was not the cause, run %s",
		s.Version, s.HaltedAt, f.command("retry %s", s.Ref))
}

func (f *Facts) warnNotOnSnapshot(d *decision) string {
	return fmt.Sprintf("its pods mount %s itself until their next roll, so a bad edit can still reach them; "+
		"to move them to a snapshot now, run %s", d.Ref, f.command("roll %s %s", d.Ref, f.Workload))
}

// warnOfGaps says where a policy cannot keep its promise.
func (p *builder) warnOfGaps() {
	for _, d := range p.decisions {
		if p.Workload.Settings.Snapshots == settings.Unset && p.wantsSnapshot(d.Source) && !d.UsesSnapshot &&
			!p.podWebhookSees() {
			p.Warnings = append(p.Warnings, p.warnNotOnSnapshot(d))
		}
	}
}

func describeContents(contents []configrev.Content) string {
	var parts []string
	for _, c := range contents {
		parts = append(parts, c.Source+" at "+c.Version)
	}
	return strings.Join(parts, ", ")
}

func versionsOf(decisions []*decision) string { return describeContents(contentsOf(decisions)) }

func describeEvidence(e *configrev.Evidence) string {
	if e == nil || e.ExitCode == nil {
		return ""
	}
	return fmt.Sprintf(" Container %s last exited with code %d (%s).", e.Container, *e.ExitCode, cmp.Or(e.Reason, "no reason"))
}

// occasionOf tells a trial from an earlier one of the same contents.
func occasionOf(trial *configrev.Trial) string {
	return fmt.Sprint(trial.Contents, trial.StartedAt.Unix())
}

func (p *builder) trialFailedEvent(trial *configrev.Trial, unproven []*decision) event.Event {
	var next string
	switch {
	case trial.TakenBackTo != nil:
		next = "Undoing it."
	case p.Stamping != nil:
		next = "Trying other content."
	case trial.Blameless:
		next = "The workload was failing before, so nothing is taken back."
	case trial.Cause == configrev.CauseCreation:
		next = "The workload is new, and has no earlier config."
	case trial.Cause == configrev.CauseRelease:
		next = "It came with a release, which configrev does not take back."
	default:
		next = p.adviseGoingBack(unproven, cmp.Or(p.entryThatRan(unproven), p.History.Previous()))
	}
	e := event.New(p.Workload, event.RollFailed, "The roll to %s %s.%s %s", describeContents(trial.Contents),
		trial.Failure.Summary, describeEvidence(trial.Failure.Evidence), next)
	e.Source, e.Version = unproven[0].Ref, versionIn(trial.Contents, unproven[0].Ref)
	return e.Once(occasionOf(trial))
}

// entryThatRan returns the newest entry that ran the baselines, or nil.
func (f *Facts) entryThatRan(decisions []*decision) *api.Entry {
	return f.History.newest(func(e *api.Entry) bool {
		return !slices.ContainsFunc(decisions, func(d *decision) bool { return Runs(e, d.Ref) != d.record.baseline() })
	})
}

func (f *Facts) stalledEvent(rolling []*decision) event.Event {
	e := event.New(f.Workload, event.RollFailed, "The roll to %s %s. %s", versionsOf(rolling), faultDeadline,
		f.adviseGoingBack(rolling, f.History.Previous()))
	e.Source, e.Version = rolling[0].Ref, rolling[0].runs
	return e.Once(fmt.Sprint(versionsOf(rolling), rolling[0].revision().Sequence))
}

// adviseGoingBack gives the commands that bring back the config of an entry. An undo does that for snapshots. For a
// source that pods mount itself it may be refused, as when the source is shared or a Secret, and a rollback is not.
func (f *Facts) adviseGoingBack(rolling []*decision, target *api.Entry) string {
	var commands []string
	for _, d := range rolling {
		version := Runs(target, d.Ref)
		switch {
		case d.Revisions.Find(version) == nil || version == d.runs:
			return "configrev has no earlier config of this workload, so correct the source by hand."
		case d.UsesSnapshot && len(target.Template.Marks.Snapshots()) > 0:
			commands = append(commands, f.command("undo %s --to-revision %d", f.Workload, target.Number))
			continue
		}
		commands = append(commands, f.command("rollback %s --to %s", d.Ref, version))
		if f.Refusal(d.Source) != "" {
			commands = append(commands, f.command("roll %s %s", d.Ref, f.Workload))
		}
	}
	return "To go back: " + strings.Join(slices.Compact(commands), " && ")
}

func (f *Facts) quarantinedEvent(trial *configrev.Trial, s *Source, version string) event.Event {
	e := event.New(s.Object, event.RollHalted, "The roll of %s to %s halted, since %s failed, and that content is "+
		"quarantined. Correct the source or, if it was not the cause, run %s.", s.Ref, version, f.Workload,
		f.command("retry %s", s.Ref))
	if s.Shared {
		e.Message += " Give readers that must change together the same " + settings.StageKey + "."
	}
	e.Source, e.Version = s.Ref, version
	return e.Once(occasionOf(trial))
}

// sentEvent tells of a roll that follows a failure.
func (f *Facts) sentEvent(moved []*decision, versions map[*decision]string, cause Cause) event.Event {
	to := contentsOf(moved)
	for i, d := range moved {
		to[i].Version = versions[d]
	}
	message := "Rolled back to %s, since the roll to %s failed"
	switch {
	case cause == CauseLateStart:
		message = "Rolled to %s, which its pods were given, since they show nothing about %s"
	case cause != CauseFailure:
		message = "Rolled to %s, for which it may have been made, since it failed on %s"
	case slices.Equal(to, contentsOf(moved)):
		message = "Rolled onto a snapshot of %[1]s, since a pod is failing on the source's present content%.0[2]s"
	}
	e := event.New(f.Workload, event.Rolled, message, describeContents(to), versionsOf(moved))
	e.Cause, e.Source, e.Version = string(cause), moved[0].Ref, moved[0].runs
	return e
}

func (f *Facts) takenBackEvent(trial *configrev.Trial, d *decision) event.Event {
	left := versionIn(trial.Contents, d.Ref)
	return f.about(d.Source, event.Undone, "An undo took %s, and the workload is healthy again; the source stays as it is",
		describe(d.Ref, left, versionIn(trial.TakenBackTo, d.Ref), d.DiffFromRunning)).Once(d.StampKey() + occasionOf(trial))
}

func (f *Facts) queryFailedEvent(rolling []*decision, err error) event.Event {
	return event.New(f.Workload, event.QueryFailed, "The roll to %s does not count as good, since %s. Later stages "+
		"wait, and nothing is undone.", versionsOf(rolling), whyUnanswered(err)).Once(versionsOf(rolling))
}

func (f *Facts) podBlocksEvent(pod api.PodStatus) event.Event {
	return event.New(f.Workload, event.PodBlocksUndo, "Pod %s has other config than a new one would get, and is not "+
		"replaced while it is not ready. Delete it: kubectl delete pod -n %s %s", pod.Name, f.Workload.Namespace,
		pod.Name).Once(string(pod.UID))
}

func (f *Facts) podDeletedEvent(pod api.PodStatus) event.Event {
	return event.New(f.Workload, event.PodDeleted, "Deleted pod %s, which was failing, had other config than a new one "+
		"gets, and would not have been replaced.", pod.Name).Once(string(pod.UID))
}

func (f *Facts) partitionSetEvent(stuck api.PodStatus) event.Event {
	return event.New(f.Workload, event.PartitionSet, "Set spec.updateStrategy.rollingUpdate.partition to its default, 0. "+
		"Without it, the failing pod %s would be made again from the earlier template.", stuck.Name)
}

func (f *Facts) replacementMissedEvent(pod api.PodStatus, deleted *configrev.DeletedPod) event.Event {
	return event.New(f.Workload, event.PodBlocksUndo, "Pod %s got the same config as pod %s, which was deleted to be rid "+
		"of it, so no further pod is deleted. The API server may not be reaching the pod webhook: run kubectl configrev "+
		"doctor, and then delete the pod.", pod.Name, deleted.Name).Once(deleted.UID)
}
