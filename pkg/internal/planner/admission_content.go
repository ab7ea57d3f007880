package planner

import (
	"cmp"
	"slices"

	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// This file says which content a user's write of a template gets. The write is named by the witness that it leaves:
// Created, Released or, if it only restarts the pods as a checksum or `kubectl rollout restart` does, Rolled.

// stampAtAdmission stamps each source. w has the marks and labels from before the write.
func (p *builder) stampAtAdmission(w *workload.Workload, write format.Phase) {
	if p.Sources == nil && len(w.Reads) > 0 {
		p.Needs.Sources, p.Needs.Before = true, w
		return
	}
	// Sources that changed together may work only together, so a restart takes all of them or none.
	waits := write == format.Rolled && slices.ContainsFunc(p.Sources, p.mustWait)
	b := p.newStamper(w)
	for _, s := range p.Sources {
		had := w.States[s.StampKey()]
		switch {
		case s.Ignored || s.Excluded == Untracked:
		case s.Version == source.Absent && s.Runs == "":
			b.keep(s, format.State{Stamp: format.Unstamped, Seen: source.Absent})
		case s.Version == source.Absent && p.Config.RollOnDelete && !s.Required && !s.Terminating:
			// The new pods start without it, which saves the roll for its deletion.
			b.set(s, source.Absent, format.State{Seen: source.Absent})
		case s.Version == source.Absent || s.Excluded != "":
			b.keep(s, had)
		default:
			version := p.versionAtAdmission(s, had, write, waits)
			b.set(s, version, b.witness(version, p.phaseAtAdmission(s, version, had, write)))
		}
	}
	if len(b.Marks) == 0 && !p.Policy.Snapshots {
		// With nothing to stamp, it is adopted like any other.
		clear(b.states)
	}
	p.finishStamping(b, "")
}

// mustWait reports whether a restart would bring a source's new content out of turn.
func (p *builder) mustWait(s *Source) bool {
	if !p.mayHoldBack(s) || s.Excluded != "" || s.Baseline() == "" || s.DiffFromRunning.Same() ||
		s.BaselineFromPresent.Same() || p.distrust(s) != nil {
		return false
	}
	if !s.TurnKnown && s.Method == settings.StagedWhenShared {
		p.Needs.Turns = append(p.Needs.Turns, s)
	}
	g, _ := p.firstObjection(s, func(g *gate) bool { return g.asked&onRestart != 0 })
	return g != nil
}

// versionAtAdmission returns the present version, unless the pods are to stay on an earlier one.
func (p *builder) versionAtAdmission(s *Source, had format.State, write format.Phase, waits bool) string {
	held, distrusted := p.mayHoldBack(s), p.distrust(s) != nil
	var stay string
	switch {
	case held && s.DiffFromRunning.Same() && (!distrusted || !p.leavesFailedContent(s, had, write)):
		if p.wantsSnapshot(s) {
			stay = s.Runs
		}
	case held && s.Baseline() != "" && (distrusted || waits):
		stay = s.Baseline()
	case distrusted:
		stay = cmp.Or(s.Runs, p.versionToStartOn(s))
	}
	if !p.canRun(s, stay) || s.Unfit[stay] {
		return s.Version
	}
	return stay
}

// leavesFailedContent is for a template that runs distrusted content. It goes on with that if it has proven it, and
// through a restart if a release or a person brought it. After a release that failed on its own new content, the next
// release does too, since the image may have been at fault. In any other case it starts from the baseline.
func (p *builder) leavesFailedContent(s *Source, had format.State, write format.Phase) bool {
	ownRelease := s.HaltedAt == p.Workload.String() && (s.Quarantine == nil || s.Quarantine.Release) &&
		had.Phase == format.Released
	chosen := write == format.Rolled && had.InFlight() && had.Phase != format.Rolled
	return s.Baseline() != "" && !s.BaselineFromPresent.Same() && !ownRelease && !chosen
}

// versionToStartOn returns what a new workload gets in the place of distrusted content, or "". That is the fallback or,
// where no reader has proven anything, the newest revision that is valid and was not halted. Failing that, it does
// without an optional source.
func (f *Facts) versionToStartOn(s *Source) string {
	if fallback := s.Revisions.Fallback(); fallback != nil && f.mayHoldBack(s) {
		return fallback.Version
	}
	for _, r := range s.Revisions {
		trusted := r.HaltedAt == "" && r.InheritedFrom == "" && !slices.Contains(s.InvalidVersions, r.Version)
		if f.MayStartOnOlder(s) && r.Version != s.Version && trusted {
			return r.Version
		}
	}
	if f.canRun(s, source.Absent) {
		return source.Absent
	}
	return ""
}

// phaseAtAdmission returns the witness that goes with a version. It is Settled where nobody waits for a result.
func (p *builder) phaseAtAdmission(s *Source, version string, had format.State, write format.Phase) format.Phase {
	isNew := source.IsReal(s.Runs) && version != s.Runs && !s.DiffFromRunning.Same()
	if !p.watchesHealth() {
		if had.InFlight() && version == s.Runs || (isNew && s.Method == settings.StagedWhenShared) {
			return format.Released
		}
		return format.Settled
	}
	proven := version == s.Record.Proven || (s.Record.Proven != "" && version == s.Version && s.BaselineFromPresent.Same())
	switch keptBack := version != s.Version && !s.BaselineFromPresent.Same() && p.distrust(s) != nil; {
	case proven && keptBack && (write == format.Released || had.Phase == format.Released):
		// The new image may need the content that it is kept from, which only a trial can show.
		return format.Released
	case proven:
		return format.Settled
	case write == format.Released && (s.Record.Proven != "" || s.Runs == ""):
		return format.Released
	case had.InFlight() && (had.Phase == format.Released || version == s.Runs):
		return had.Phase
	case s.Baseline() == "" && s.Runs == "":
		return format.Created
	}
	return write
}
