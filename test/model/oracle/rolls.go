package oracle

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (o *Oracle) workloadWritten(id ID, before, after *Object, by Author) error {
	if after == nil {
		return nil
	}
	pairs := o.pairsOf(id)
	changed := before != nil && !equality.Semantic.DeepEqual(before.Template, after.Template)
	if changed && by == Others {
		return o.checkRoll(pairs, before, after)
	}
	for _, p := range pairs {
		if before == nil || changed {
			p.progress.begin(false)
		}
		switch {
		case before == nil:
			p.round.remade = true
			// It takes over the history that an earlier workload of its name left behind.
			if len(o.entriesOf(id)) > 0 {
				p.causes = append(p.causes, nil)
			}
		case changed && by == UserUndo:
			p.undone(o.now, before, after)
			o.noteReturn(p)
		case changed:
			p.round.released = true
			p.causes = append(p.causes, nil)
		case before.enabled() != after.enabled():
			p.causes = append(p.causes, nil)
		default:
			continue
		}
		p.round.writes++
	}
	return nil
}

// checkRoll requires a reason for configrev's change of a template. One is
// enough, since a roll may carry along the stamps of other sources.
func (o *Oracle) checkRoll(pairs []*pair, before, after *Object) error {
	o.Tally.Rolls++
	if !equality.Semantic.DeepEqual(before.Template.Spec, after.Template.Spec) {
		return fmt.Errorf("configrev changed the pod spec of %s", after.ID())
	}
	if p := pairs[0]; len(pairs) == 1 {
		// Another source's roll could carry this one's stamp along, so these rules are for a workload that has only one.
		if o.isAutomaticUndo(p, before, after) {
			return o.checkAutomaticUndo(p, before, after)
		}
		if err := o.checkStage(p, before, after); err != nil {
			return err
		}
	}
	var objections []error
	for _, p := range pairs {
		p.round.writes++
		if objection := o.spendCause(p, before, after); objection != nil {
			objections = append(objections, fmt.Errorf("%s: %w", p.Source, objection))
		}
	}
	for _, p := range pairs {
		p.progress.begin(len(objections) < len(pairs))
	}
	if len(objections) < len(pairs) {
		return nil
	}
	o.Tally.LateStarts++
	if i := slices.IndexFunc(pairs, func(p *pair) bool { return p.returns > 0 && !o.movesContent(p, before, after) }); i >= 0 {
		pairs[i].returns--
		return nil
	}
	// To a new leader, a label that the content's writer set while nobody led looks like an edit that came and went.
	inDoubt := func(p *pair) bool { return p.round.relabelled && p.round.tookOver && !o.movesContent(p, before, after) }
	if i := slices.IndexFunc(pairs, inDoubt); i >= 0 {
		pairs[i].round.relabelled = false
		return nil
	}
	if i := slices.IndexFunc(pairs, func(p *pair) bool { return p.rechecks > 0 }); i >= 0 {
		pairs[i].rechecks--
		return nil
	}
	return fmt.Errorf("needless roll of %s from %v to %v:\n%w", after.ID(), before.Template.Annotations, after.Template.Annotations, errors.Join(objections...))
}

// movesContent reports whether a change of the template is known to change what the workload reads of a source.
func (o *Oracle) movesContent(p *pair, before, after *Object) bool {
	from, stamped := o.stamped(p, before)
	to, _ := o.stamped(p, after)
	return stamped && !same(from, to, p.Key)
}

// spendCause uses up what allows a roll for this source, or says why nothing does.
func (o *Oracle) spendCause(p *pair, before, after *Object) error {
	from, stamped := o.stamped(p, before)
	to, known := o.stamped(p, after)
	history := *o.sources[p.Source]
	switch _, recent := history.since(o.quietAt).first(to, p.Key); {
	case !known || before.stamp(p.Source) == after.stamp(p.Source):
		return errors.New("its stamp did not move to a revision")
	case !recent:
		return fmt.Errorf("it has not held %v since the cluster was quiet", to)
	case !p.round.mayRoll:
		return errors.New("its settings and readers forbid a roll")
	case stamped && same(from, to, p.Key) && !o.isLost(version{p.Source, before.stamp(p.Source)}):
		return fmt.Errorf("the workload reads %v of it before and after", to.only(p.Key))
	}
	if i := slices.IndexFunc(p.causes, func(c Content) bool { return c != nil && same(c, to, p.Key) }); i >= 0 {
		// The edits before this one are overtaken.
		p.causes = slices.Concat(slices.DeleteFunc(p.causes[:i], func(c Content) bool { return c != nil }), p.causes[i+1:])
		return nil
	}
	if i := slices.IndexFunc(p.causes, func(c Content) bool { return c == nil }); i >= 0 {
		p.causes = slices.Delete(p.causes, i, i+1)
		return nil
	}
	return errors.New("no edit, release or setting is left to account for it")
}

// heldSince returns when the workload was undone, unless the user has released it since.
func (o *Oracle) heldSince(p *pair) int64 {
	r := p.round
	if r.released && p.undoneAt <= o.quietAt && len(p.undos) == 0 && !r.never && !r.withheld && !r.disabled && !r.unsourced {
		return 0
	}
	return p.undoneAt
}

// dueRoll reports a workload that lags behind a source with no excuse.
func (o *Oracle) dueRoll(p *pair) error {
	w, s := o.objects[p.Workload], o.objects[p.Source]
	if !w.solid() || s == nil || !w.enabled() || !s.enabled() || s.method() == "never" || p.round.disabled {
		return nil
	}
	excusedUntil := max(o.heldSince(p), p.disabledAt)
	runs, stamped := o.stamped(p, w)
	switch {
	case stamped && same(runs, s.Content, p.Key):
		return nil
	case stamped:
	case p.adoptedAt == 0 || p.round.released || p.round.remade || len(p.undos) > 0:
		// Nothing tells what its new pods read.
		return nil
	default:
		excusedUntil = max(excusedUntil, p.adoptedAt)
	}
	switch s.method() {
	case "ignoreWhenShared":
		if p.round.withheld {
			return nil
		}
		excusedUntil = max(excusedUntil, p.withheldAt)
	case "stagedWhenShared":
		if slices.ContainsFunc(o.pairsOf(p.Source), func(other *pair) bool {
			reader := o.objects[other.Workload]
			return other != p && (reader != nil && !reader.RolledOut || o.mayHalt(other))
		}) {
			return nil
		}
	}
	// Only content that is new is sure to differ from what configrev last acted on.
	if appeared, _ := o.sources[p.Source].first(s.Content, p.Key); appeared <= excusedUntil {
		return nil
	}
	return fmt.Errorf("missed roll: %s holds %v, and %s has the stamp %q, which is %v", p.Source, s.Content, p.Workload, w.stamp(p.Source), runs)
}

func (o *Oracle) entriesOf(workload ID) []*Object {
	return o.all(func(e *Object) bool { return e.isEntry() && e.Template.Labels["app"] == workload.Name })
}

// entryWritten notes adoptions, and undos that did not make an old entry current again.
func (o *Oracle) entryWritten(before, after *Object) {
	owner := metav1.GetControllerOf(after)
	if !after.isEntry() || owner == nil {
		return
	}
	for _, p := range o.pairsOf(ID{owner.Kind, owner.Name}) {
		if name := after.adopted(p.Source); name != "" && !slices.Contains(p.adoptions, name) {
			p.adoptions = append(p.adoptions, name)
		}
		if before == nil && slices.ContainsFunc(p.undos, func(u undo) bool { return u.to == after.stamp(p.Source) }) {
			p.doubtUndo()
		}
	}
}
