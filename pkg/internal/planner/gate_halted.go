package planner

import (
	"slices"
	"time"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
)

// checkHalted lets content go no further once a reader has failed on it, or was undone.
func checkHalted(f *Facts, s *Source) *objection {
	switch {
	case s.HaltedAt == "" || (!s.Quarantined && s.Method != settings.StagedWhenShared):
		return nil
	case !s.Quarantined:
		why := "the staged roll halted at " + s.HaltedAt + ", and stays so until a key that it reads changes"
		o := &objection{why: why, reason: event.RollSkipped}
		if f.mayBeRevoked(s) {
			if o.until = f.nextTryOfSecret(s); !o.until.After(f.Now) {
				return nil
			}
		}
		return o
	case s.Kind == source.Secret && f.Policy.Guarded() && !f.mayHoldBack(s):
		// The old certificate is about to expire, or the Secret is no longer rewindable. The new one is all there is.
		return nil
	}
	o := &objection{why: f.whyQuarantined(s), reason: event.RollSkipped, until: s.expiring()}
	if s.HaltedAt == f.Workload.String() {
		o.status = Held
	}
	return o
}

// secretRetryInterval is how long a workload that has failed on the old Secret and the new one stays on the old one.
const secretRetryInterval = 10 * time.Minute

// mayBeRevoked reports whether a workload is down on an old Secret, and may try the new one although that has failed
// elsewhere. The cause may as well be an outage, so it must be possible to send it back.
func (f *Facts) mayBeRevoked(s *Source) bool {
	return s.Kind == source.Secret && f.awaitsCure() && f.mayHoldBack(s) && f.Policy.UndoOnFailure && s.HaltedAt != f.Workload.String()
}

// nextTryOfSecret is when such a workload may try the new Secret again. While an outage lasts, nothing shows which Secret
// will work afterwards, so the workload tries each in turn. Its pods are all down, and lose nothing by a restart.
func (f *Facts) nextTryOfSecret(s *Source) (at time.Time) {
	for _, t := range f.failedTrialsOf(s) {
		at = latest(at, t.Failure.At.Add(secretRetryInterval))
	}
	return at
}

// failedTrialsOf returns the workload's trials, ended or open, that failed on a source's present content.
func (f *Facts) failedTrialsOf(s *Source) []configrev.Trial {
	trials := slices.Clone(f.Stored.Trials)
	if open := f.openTrial(); open != nil {
		trials = append(trials, *open)
	}
	return slices.DeleteFunc(trials, func(t configrev.Trial) bool {
		return t.Failure == nil || versionIn(t.Contents, s.Ref) != s.Version
	})
}

// expiring is when the workload may no longer be held on the certificate that it has proven, if that is to come.
func (s *Source) expiring() time.Time {
	if r := s.Revisions.Find(s.Record.baseline()); r != nil && r.Proof != nil && !s.MustStayLive {
		return r.Proof.Expiring
	}
	return time.Time{}
}

// checkTakenBack keeps a workload on the old Secret that it was taken back to. The new one is quarantined only once the
// workload is healthy there, since the old credential may have been revoked.
func checkTakenBack(f *Facts, s *Source) *objection {
	trial := f.openTrial()
	if s.Kind != source.Secret || trial == nil || !f.mayHoldBack(s) ||
		versionIn(trial.TakenBackTo, s.Ref) == "" || versionIn(trial.Contents, s.Ref) != s.Version {
		return nil
	}
	return &objection{why: "its trial failed, and it has yet to be healthy on the earlier content", status: Held}
}

// checkFirstTrial keeps a new workload off the content that it failed on when it was created, until it has proven the
// fallback. Nothing is quarantined for such a failure, but from there a trial can show whether the content was the cause.
func checkFirstTrial(f *Facts, s *Source) *objection {
	atCreation := func(t configrev.Trial) bool { return t.Cause == configrev.CauseCreation }
	if s.Record.Proven != "" || f.openTrial() == nil || !f.mayHoldBack(s) || !slices.ContainsFunc(f.failedTrialsOf(s), atCreation) {
		return nil
	}
	return &objection{why: "it failed on that content when it was created, and has yet to prove the earlier one", status: Held}
}
