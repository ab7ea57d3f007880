package planner

import (
	"cmp"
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
			if o.until = f.nextCure(s); !o.until.After(f.Now) {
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

// cureInterval is how long a workload that is down on both Secrets stays on the old one.
const cureInterval = 10 * time.Minute

// mayBeRevoked reports whether a workload is down on an old Secret, and may try the new one although that has failed
// elsewhere. The cause may as well be an outage, so it must be possible to send it back.
func (f *Facts) mayBeRevoked(s *Source) bool {
	return s.Kind == source.Secret && f.awaitsCure() && f.mayHoldBack(s) && f.Policy.UndoOnFailure && s.HaltedAt != f.Workload.String()
}

// nextCure is when such a workload may try the new Secret again. While an outage lasts, nothing shows which one will work
// afterwards, so it comes to rest on neither. Its pods are all down, and lose nothing by a restart.
func (f *Facts) nextCure(s *Source) (at time.Time) {
	for _, t := range append(slices.Clone(f.Stored.Trials), *cmp.Or(f.Stored.Trial, &configrev.Trial{})) {
		if t.Failure != nil && versionIn(t.Contents, s.Ref) == s.Version {
			at = latest(at, t.Failure.At.Add(cureInterval))
		}
	}
	return at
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
	failedOnIt := func(t configrev.Trial) bool {
		return t.Cause == configrev.CauseCreation && t.Failure != nil && versionIn(t.Contents, s.Ref) == s.Version
	}
	trial := f.openTrial()
	if s.Record.Proven != "" || trial == nil || !f.mayHoldBack(s) ||
		(!failedOnIt(*trial) && !slices.ContainsFunc(f.Stored.Trials, failedOnIt)) {
		return nil
	}
	return &objection{why: "it failed on that content when it was created, and has yet to prove the earlier one", status: Held}
}
