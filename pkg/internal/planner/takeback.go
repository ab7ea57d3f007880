package planner

import (
	"cmp"
	"maps"
	"slices"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// This file has the writes that follow a failure. They change configrev's own marks and nothing else, so a GitOps tool
// has nothing to revert, and the same manifest applied again changes nothing.

// takeBack sends sources back to earlier versions, and reports whether there are any.
func (p *builder) takeBack(trial *configrev.Trial, versions map[*decision]string) bool {
	if len(versions) == 0 {
		return false
	}
	trial.TakenBackTo = nil
	for _, d := range p.decisions {
		if version, goes := versions[d]; goes {
			trial.TakenBackTo = append(trial.TakenBackTo, configrev.Content{Source: d.Ref.String(), Version: version})
		}
	}
	p.sendTo(versions, format.Settled, CauseFailure)
	if entry := p.entryToReturnTo(versions); entry != nil {
		p.returnTo(entry)
	}
	return true
}

// sendTo plans a roll of some sources to the given versions, whatever the gates say. The phase is their witness.
func (p *builder) sendTo(versions map[*decision]string, phase format.Phase, cause Cause) {
	b := p.newStamper(p.Workload)
	var moved []*decision
	for _, d := range p.decisions {
		version, moves := versions[d]
		switch {
		case moves && (p.mayHoldBack(d.Source) || version == source.Absent):
			b.set(d.Source, version, b.witness(version, phase))
		case moves:
			// The label keeps the stamp that is being left, so the next pass finds an undo, and restores the source.
			b.set(d.Source, version, format.State{})
			state := d.next
			state.Phase, state.Detail, state.Entry = format.Undoing, "", ""
			b.states[d.StampKey()] = state
		case d.Excluded == Ignored || d.Excluded == Untracked:
		case d.decided():
			b.keep(d.Source, d.next)
		default:
			b.keep(d.Source, p.Workload.States[d.StampKey()])
		}
		if moves {
			moved = append(moved, d)
		}
	}
	p.finishStamping(b, cause)
	p.done(p.sentEvent(moved, versions, cause))
}

// entryToReturnTo returns an earlier entry whose pods would get the very content that the plan's template gives, or
// nil. Going back to it spares those pods a restart, which could fail as well if the cause is not the config.
func (p *builder) entryToReturnTo(versions map[*decision]string) *api.Entry {
	if p.History.Current == nil {
		return nil
	}
	return p.History.newest(func(entry *api.Entry) bool {
		if entry == p.History.Current || entry.Template.Base != p.History.Current.Template.Base {
			return false
		}
		hasPods := p.hasPods(entry)
		return !slices.ContainsFunc(p.decisions, func(d *decision) bool {
			want, moves := versions[d]
			if !moves {
				want = d.runs
			}
			_, hasSnapshot := entry.Template.Marks.Snapshots()[d.Ref]
			ran := Runs(entry, d.Ref)
			switch {
			case !d.decided() || (!moves && !source.IsReal(want) && !p.canRun(d.Source, want)):
				return false
			case hasSnapshot || !p.needsSnapshot(d.Source, want):
				return ran != want || hasSnapshot != p.needsSnapshot(d.Source, want)
			}
			// Its pods would get their snapshot from the pod webhook, which fails open. That is worth it only to keep pods.
			given := p.wantsSnapshot(d.Source) && p.newPodsGet(d) == want
			return !hasPods || !given || (ran != want && ran != d.record.Replaces)
		})
	})
}

func (f *Facts) hasPods(entry *api.Entry) bool {
	return slices.ContainsFunc(f.Pods, func(pod *api.Pod) bool { return !pod.Terminating && pod.IsOf(entry) })
}

// returnTo replaces the plan's marks by those of an entry.
func (p *builder) returnTo(entry *api.Entry) {
	p.Stamping.Marks, p.Stamping.Snapshots = workload.Marks{}, nil
	maps.Copy(p.Stamping.Marks, entry.Template.Marks)
	for _, d := range p.decisions {
		state, ok := p.States[d.StampKey()]
		if ok && state.Phase != format.Undoing && state.Stamp != format.Unstamped && entry.Template.Marks.Stamp(d.Ref) == "" {
			// Only its stamp goes, which must pass neither for a replace nor for an undo.
			p.States[d.StampKey()] = format.State{
				Stamp: format.Unstamped, Seen: cmp.Or(Runs(entry, d.Ref), state.Seen), Entry: object.Token(entry.Name),
			}
		}
	}
}
