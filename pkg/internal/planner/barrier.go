package planner

import (
	"slices"
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
)

// checkPods runs when a source is back at the content that the template runs, by a restore, a rollback or an edit.
//
// A kubelet mounts a pod's volumes as soon as the pod has a node, which can be long before a container starts, and
// tells nobody when. So every pod that has a node by now may have read the other content, unless all its containers
// have run since before that content came. If there is such a pod, the workload is rolled once more. That roll may not
// have been needed, but it is cheap, and a pod that stays on bad config is not.
func (p *builder) checkPods(d *decision) {
	left := d.Stored.Seen
	if d.Stored.Phase == format.Checking && !d.Change.moved() {
		left = d.Stored.Detail
	}
	p.accept(d)
	if d.next.Phase == format.Restored && d.next.Detail == "" {
		d.next.Detail = left
	}
	if d.UsesSnapshot || (d.observed == MovedIntoStep && !d.heldOtherContent()) {
		return
	}
	since := p.otherContentSince(d.Source, left)
	if p.History.awaited() {
		// The pods of the template cannot be told from others yet. Its entry will bring another pass.
		d.next.Diverged, d.divergence = format.At(since.Time), d.Divergence
		return
	}
	pods := p.podStatuses()
	i := slices.IndexFunc(pods, func(pod api.PodStatus) bool { return d.mayHaveReadOtherContent(pod, since) })
	if i < 0 {
		return
	}
	d.cause, d.exposedPod = CauseLateStart, pods[i].Name
	// A gate or another source's restore may put the roll off. The stored time makes each later pass look again, until
	// the roll is written or the pod has gone.
	d.next.Diverged, d.divergence = format.At(since.Time), d.Divergence
	p.passGates(d)
}

func (s *Source) mayHaveReadOtherContent(pod api.PodStatus, since object.Moment) bool {
	if given := pod.SnapshotOf(s.Ref); given != "" {
		return pod.Current && given != s.Runs && given != s.Version
	}
	// A container's start is cut to whole seconds, so it may have been up to a second later. But if the pod has not
	// been written to since the other content came, then the start that its status shows was earlier.
	untouched := pod.Order() > 0 && pod.Order() < since.Order
	startedBefore := pod.Started && (untouched || !pod.LastStart.Add(time.Second).After(since.Time))
	return pod.Current && pod.Node != "" && !s.returnedBefore(pod.Born, since.Time) && !startedBefore
}

// returnedBefore reports whether the source, which had other content since some time, was back before a pod was made.
func (s *Source) returnedBefore(born object.Moment, since time.Time) bool {
	switch {
	case !s.Divergence.Until.IsZero():
		return born.Time.After(s.Divergence.Until)
	case s.Since.Order > 0:
		return born.After(s.Since)
	}
	// If the source went from A to B and back in a downtime, no revision shows that, and Since is still when A first
	// came. So Since dates the return only if it is later than the other content.
	return s.Since.Time.After(since) && born.Time.After(s.Since.Time.Add(clockSkew))
}

// otherContentSince is the earliest that a pod can have read other content than the template runs. Left is the last
// such version.
func (p *builder) otherContentSince(s *Source, left string) object.Moment {
	since := s.Divergence.From
	if s.Divergence.Runs == "" {
		if s.Stored.Diverged == "" {
			return object.Moment{Time: p.arrivalOf(s, left)}
		}
		since.Time = format.TimeOf(s.Stored.Diverged)
	}
	if len(s.DiffFromLastHandled.Keys) > 0 || (s.Stored.Phase == format.Checking && s.Stored.Diverged == "") {
		if arrival := p.arrivalOf(s, left); arrival.Before(since.Time) {
			return object.Moment{Time: arrival}
		}
	}
	return since
}

// arrivalOf is the earliest that the source can have stopped holding what the template runs, on its way to a version.
// If the template runs A, and the source went A, B, C, then for C that is when B came. If the version's revision is
// gone, it may have been any time.
func (p *builder) arrivalOf(s *Source, version string) time.Time {
	arrival := time.Unix(0, 0)
	for i, r := range s.Revisions.LeadingTo(version) {
		same, compared := s.SameAsRunning[r.Version]
		if r.Version == s.Runs || same {
			break
		}
		if i > 0 && !compared {
			p.Needs.Comparisons = append(p.Needs.Comparisons, Comparison{s, r.Version})
			break
		}
		arrival = r.Since.Add(-r.Leeway)
	}
	return arrival
}

// allPodStatuses returns the workload's pods, and asks for them if they are not known.
func (p *builder) allPodStatuses() []api.PodStatus {
	p.Needs.PodStatuses = p.Needs.PodStatuses || p.PodStatuses == nil
	return p.PodStatuses
}

// podStatuses leaves out the pods that are being deleted.
func (p *builder) podStatuses() []api.PodStatus {
	return slices.DeleteFunc(slices.Clone(p.allPodStatuses()), func(pod api.PodStatus) bool { return pod.Terminating })
}
