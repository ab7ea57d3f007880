package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
)

// A check runs the program's own test of its config, in a pod of its own, before any serving pod is touched.
//
//	Testing ── exit 0 ──> Passed, and the roll goes on
//	   └─ any other ──> Comparing, on proven content ── exit 0 ──> the new content is quarantined
//	                        └─ any other ──> Inconclusive, as is a pod that cannot run
//
// The ConfigStatus has the phase, and the pod's name follows from that, so a new leader finds the same pod.

// CheckPod is the pod that should exist for a check.
type CheckPod struct {
	Name string
	// Changed are the sources that the check is about. Versions has those of which the pod mounts a snapshot.
	Changed  []source.Ref
	Versions map[source.Ref]string
	// Exists is false if the pod is still to be created.
	Exists bool
}

// CheckResult is what a check's pod shows.
type CheckResult struct {
	Name string
	// Born is zero if there is no such pod.
	Born time.Time
	// Exit is set once the container has ended by itself. Its exit decides, since an injected sidecar may never end.
	Exit *configrev.Evidence
	// Trouble says why the container has not run, if the pod's status does. Ended means that it never will.
	Trouble string
	Ended   bool
}

// followCheck takes the check of the sources that wait for one a step further.
func (p *builder) followCheck() {
	waiting := slices.DeleteFunc(slices.Clone(p.decisions), func(d *decision) bool {
		return !d.isStoppedBy(Checking) || d.status == Held
	})
	check := p.status.Check
	if p.storedCheck() == nil || (check.Phase == configrev.CheckInconclusive && p.isTimeToRepeat(check)) ||
		slices.ContainsFunc(check.Contents, p.isOutdated) {
		check = nil
	}
	if p.status.Check = check; len(waiting) == 0 || !p.Config.Checks {
		// A verdict stays while another gate keeps the roll back. A pod must not.
		if check != nil && check.Phase != configrev.CheckPassed && check.Phase != configrev.CheckInconclusive {
			p.status.Check = nil
		}
		return
	}
	if check == nil || slices.ContainsFunc(waiting, func(d *decision) bool { return versionIn(check.Contents, d.Ref) == "" }) {
		check = &configrev.Check{Phase: configrev.CheckTesting, Subject: p.checkSubject(), StartedAt: *seconds(p.Now)}
		// Sources that have passed and are still to roll go with these, so the pod sees what the roll will bring.
		for _, d := range slices.Concat(waiting, p.with(Due)) {
			check.Contents = append(check.Contents, configrev.Content{Source: d.Ref.String(), Version: d.Version})
		}
		p.status.Check = check
	}
	for _, d := range p.with(Due) {
		d.gate = waiting[0].gate
		d.setStatus(waiting[0].status, waiting[0].why)
	}
	if check.Phase == configrev.CheckTesting || check.Phase == configrev.CheckComparing {
		p.runCheck(check)
	}
}

// isOutdated reports whether a source no longer holds a content, or the workload has rolled to it.
func (p *builder) isOutdated(c configrev.Content) bool {
	return !slices.ContainsFunc(p.decisions, func(d *decision) bool {
		return d.Ref.String() == c.Source && d.Version == c.Version && d.runs != d.Version
	})
}

func (p *builder) runCheck(check *configrev.Check) {
	pod, result := p.checkPodOf(check), cmp.Or(p.CheckResult, &CheckResult{})
	if result.Name != pod.Name {
		p.Needs.CheckPod = pod.Name
		return
	}
	overdue := result.Born.Add(CheckTime)
	switch comparing := check.Phase == configrev.CheckComparing; {
	case result.Exit == nil && (result.Born.IsZero() || (!result.Ended && overdue.After(p.Now))):
		pod.Exists, p.CheckPod, p.WatchesPods = !result.Born.IsZero(), pod, true
		if pod.Exists {
			p.requeueAt(overdue)
		}
		return
	case result.Exit == nil:
		check.Phase, check.RepeatAt = configrev.CheckInconclusive, seconds(p.Now.Add(repeatAfter))
		check.Why = "its check could not run: " + cmp.Or(result.Trouble, "it did not end within "+CheckTime.String())
	case *result.Exit.ExitCode == 0 && !comparing:
		check.Phase = configrev.CheckPassed
	case *result.Exit.ExitCode == 0:
		p.failCheck(check)
	case !comparing && p.hasBaselines(check):
		check.Phase, check.Evidence = configrev.CheckComparing, result.Exit
	default:
		check.Phase, check.Evidence = configrev.CheckInconclusive, cmp.Or(check.Evidence, result.Exit)
		check.Why = "its check fails, and does not pass on earlier content either, so it says nothing about the change; " +
			"see " + p.command("why %s", p.Workload)
	}
	// The gates were asked before this was known.
	p.requeueAt(p.Now)
}

// checked returns the sources that a check is about.
func (p *builder) checked(check *configrev.Check) []*decision {
	return slices.DeleteFunc(slices.Clone(p.decisions), func(d *decision) bool { return versionIn(check.Contents, d.Ref) == "" })
}

func (p *builder) hasBaselines(check *configrev.Check) bool {
	return !slices.ContainsFunc(p.checked(check), func(d *decision) bool {
		return !p.canRun(d.Source, d.record.baseline()) || d.MustStayLive
	})
}

func (p *builder) checkPodOf(check *configrev.Check) *CheckPod {
	token := object.Token(fmt.Sprint(check.Subject, check.Contents, check.Phase, check.StartedAt.Unix()))
	pod := &CheckPod{
		Name:     source.ObjectName(strings.ToLower(p.Workload.Kind.Name) + "-" + p.Workload.Name + "-check-" + token),
		Versions: map[source.Ref]string{},
	}
	for _, d := range p.decisions {
		version := versionIn(check.Contents, d.Ref)
		if version != "" {
			pod.Changed = append(pod.Changed, d.Ref)
		}
		switch {
		case version != "" && check.Phase == configrev.CheckComparing:
			version = d.record.baseline()
		case version == "" && d.decided() && d.status.Stale() && p.needsSnapshot(d.Source, d.runs):
			// The roll will leave this source behind.
			version = d.runs
		}
		if p.canRun(d.Source, version) && !d.MustStayLive {
			pod.Versions[d.Ref] = version
		}
	}
	return pod
}

// failCheck quarantines content that fails a check which proven content passes. It counts as a trial that has failed.
func (p *builder) failCheck(check *configrev.Check) {
	trial := configrev.Trial{
		Cause: configrev.CauseChange, Contents: check.Contents, StartedAt: check.StartedAt,
		Failure: &configrev.Failure{At: *seconds(p.Now), Summary: "failed the workload's own check", Evidence: check.Evidence},
		Outcome: configrev.OutcomeRefused, EndedAt: seconds(p.Now),
	}
	checked := p.checked(check)
	for _, d := range configMapsFirst(checked) {
		p.quarantine(&trial, d.Source, d.Version)
	}
	e := event.New(p.Workload, event.RollFailed, "The roll to %s %s.%s No serving pod was touched. For its message, run %s",
		describeContents(trial.Contents), trial.Failure.Summary, describeEvidence(check.Evidence), p.command("why %s", p.Workload))
	e.Source, e.Version = checked[0].Ref, checked[0].Version
	p.standing(e.Once(occasionOf(&trial)))
	p.rememberTrial(trial)
	p.status.Check = nil
}
