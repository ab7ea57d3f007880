package planner

import (
	"cmp"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// This file answers which content a pod gets. A template that names a snapshot decides by itself. For any other pod of
// a protected workload, the leader stores the answer in the ConfigStatus, and the pod webhook reads it from there.

// canMountSnapshot reports whether the workload's pods can be given a snapshot in the place of a source.
func (f *Facts) canMountSnapshot(s *Source) bool {
	// A program that reloads its own files would be frozen on a snapshot. A typo in the method also reads as never, and
	// must not cost the protection.
	reloads := f.Policy.Protected && s.Method == settings.Never && s.Object != nil && len(s.Object.Settings.Invalid) == 0
	return f.Policy.Snapshots && s.Mounted && !s.Ignored && !reloads && !s.MustStayLive && s.Version != source.Absent
}

// wantsSnapshot reports whether the next roll gives the pods a snapshot of the source, whichever version it is to.
func (f *Facts) wantsSnapshot(s *Source) bool { return s.Rewindable && f.canMountSnapshot(s) }

// mayHoldBack reports whether the workload may be kept on what it has proven while the source has other content. A
// Secret is otherwise live, so that a rotation reaches running pods.
func (f *Facts) mayHoldBack(s *Source) bool {
	byDefault := s.Kind == source.Secret && s.Object != nil && s.Object.Settings.Rewind == settings.Unset &&
		!s.Object.Controlled
	return f.Policy.Guarded() && (s.Rewindable || byDefault) && f.canMountSnapshot(s)
}

// canRun reports whether the pods can be given a version: one that has a revision or, in the place of an optional source
// that has appeared, nothing at all.
func (f *Facts) canRun(s *Source, version string) bool {
	return s.Revisions.Find(version) != nil || (version == source.Absent && !s.Required && f.mayHoldBack(s))
}

// needsSnapshot reports whether a template that is stamped with a version must name its snapshot. Where an
// immutable source was made again, a kubelet may go on serving the old content, and a trial would prove the new one unread.
func (f *Facts) needsSnapshot(s *Source, version string) bool {
	return f.wantsSnapshot(s) || (f.mayHoldBack(s) && (version != s.Version || s.Replaced))
}

// podWebhookSees reports whether the workload's pods can be given snapshots that their template does not name.
func (f *Facts) podWebhookSees() bool {
	return f.Config.PodWebhook && f.Policy.Protected && (f.Config.Protect || f.Namespace.Labelled)
}

// newPodsGet returns the version that the pod webhook gives a pod whose template names no snapshot, or "".
func (f *Facts) newPodsGet(d *decision) string {
	heldBack := d.isSuspect() || d.failedOn == configrev.FailedOnPresent
	if !f.podWebhookSees() || !f.mayHoldBack(d.Source) || (!f.wantsSnapshot(d.Source) && !heldBack) ||
		d.record.Proven == source.Unknown {
		return ""
	}
	return d.record.Proven
}

// nextPodReads returns the version that a new pod of the present template reads.
func (f *Facts) nextPodReads(d *decision) string {
	if d.UsesSnapshot || d.runs == d.Version {
		return d.runs
	}
	return cmp.Or(f.newPodsGet(d), d.Version)
}

// NewPod is what is known of a pod that is being admitted, and of one source that it reads itself.
type NewPod struct {
	workload.Read
	Revisions api.History
	// Status is how the pod's workload stands with the source, and Ran the version that the pod's template runs.
	Status configrev.SourceStatus
	Ran    string
	// Trial is the workload's open one, if any.
	Trial *configrev.Trial
}

// Snapshot returns the proven revision whose snapshot a workload's pod is to mount, or nil.
func (p NewPod) Snapshot() *api.Revision {
	r, present := p.Revisions.Find(p.Ran), p.Revisions.Current()
	switch {
	case p.Status.NewPods == "":
		return nil
	case r != nil && r == present && p.Ran != p.Status.Proven && r.Version != p.Status.Replaces:
		// Its template is on trial, and the ConfigStatus may not show that yet.
		return nil
	case p.Status.PodsFailedOn != "" && p.isOnTrial():
		// Only the pods of older templates are kept from the content. A trial's must read what they are to prove.
		return nil
	case r == nil || r.Proof == nil || r.HaltedAt != "" || p.Ran == p.Status.Replaces:
		r = p.orAbsent(p.Revisions.Find(p.Status.NewPods))
	}
	if r == present && p.Kind == source.Secret {
		return nil
	}
	return p.ifItFits(r)
}

func (p NewPod) isOnTrial() bool {
	return p.Trial != nil && p.Ran != "" && p.Ran != p.Status.Proven && p.Ran == versionIn(p.Trial.Contents, p.Ref)
}

// Fallback returns the revision whose snapshot a CronJob's pod is to mount, or nil. Status is that of any workload which
// is kept from the present content, if there is one.
func (p NewPod) Fallback() *api.Revision {
	present := cmp.Or(p.Revisions.Current(), &api.Revision{})
	invalid := p.Status.State == string(Invalid) && p.Status.Present == present.Version && p.Status.NewPods != ""
	if present.Quarantine == nil && !invalid {
		return nil
	}
	return p.ifItFits(p.orAbsent(p.Revisions.Fallback()))
}

// orAbsent stands in for the revision of an optional source of which nothing but its absence is proven.
func (p NewPod) orAbsent(r *api.Revision) *api.Revision {
	if r != nil || p.Required || p.Status.NewPods != source.Absent {
		return r
	}
	return &api.Revision{Source: p.Ref, Version: source.Absent, Proof: &api.Proof{Snapshot: p.AbsentName()}}
}

// ifItFits keeps a pod from a snapshot on which it could not start.
func (p NewPod) ifItFits(r *api.Revision) *api.Revision {
	if r == nil || r.Proof == nil || (r.Version != source.Absent && !r.Proof.HasKeys(p.Named)) {
		return nil
	}
	return r
}
