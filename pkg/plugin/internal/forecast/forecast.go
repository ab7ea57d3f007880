// Package forecast says whether a workload will roll, going by the executor's preview. Every command that promises a
// roll asks here, so that no two of them disagree.
package forecast

import (
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/planner"
)

// Of says whether a workload will roll for a source with no further step by a person. The clause says why not, or what
// is special about the roll. The driver is the workload that runs the pods.
func Of(report planner.Report, ref source.Ref, driver *workload.Workload) (rolls bool, why string) {
	v := report.Find(ref)
	switch {
	case v == nil:
		return false, report.SkipReason
	case v.Status == planner.Due && v.ExposedPod != "":
		return true, "pod " + v.ExposedPod + " may have read the content that is being left"
	case v.Status == planner.Due:
		return true, Manual(driver.Status)
	case v.Delayed && !BlocksForGood(v) && v.Status != planner.Paused:
		return true, v.Why
	case v.Behind || v.Excluded != "" || v.Status == planner.Pending:
		return false, v.Why
	case v.Transition.Observed == planner.Appeared:
		return false, "its pods are waiting for the source, and start on it"
	case v.Runs == v.Version:
		return false, "it runs that version already"
	}
	return false, "the keys that it reads stay as it runs them"
}

// BlocksForGood reports whether a roll is kept back until somebody changes the source, or a setting.
func BlocksForGood(v *planner.Verdict) bool {
	// No time mends invalid content, even if another gate objects first.
	stalled := v.Status.Outlook() == planner.Stalled || v.Status == planner.Shared || v.Status == planner.Never
	return len(v.Problems) > 0 || (v.Behind && stalled)
}

// Manual is the clause for a workload whose rolls wait for a person, and is empty for any other.
func Manual(status workload.Status) string {
	if status.Manual == "" {
		return ""
	}
	return "it is " + status.Manual + ", so its pods change only when you let them"
}
