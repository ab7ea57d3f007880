package oracle

import (
	"fmt"
	"slices"
)

// progress is how a workload has fared on a source's content.
type progress struct {
	// rolled means that configrev wrote the present template for an edit, and
	// failed that the workload has shown a missed deadline while it had that template.
	rolled, failed bool
	// healthyOn has each content on which the workload has ever been rolled out.
	healthyOn []Content
	// stoppedAt is when it last failed or was undone. Either halts a staged roll.
	stoppedAt int64
	// undoneFrom is the content that its last automatic undo left, at undoneAt.
	undoneFrom Content
	undoneAt   int64
}

// begin notes a new template.
func (p *progress) begin(rolled bool) { p.rolled, p.failed = rolled, false }

func (o *Oracle) noteProgress(p *pair) {
	w := o.objects[p.Workload]
	if w == nil {
		return
	}
	p.progress.failed = p.progress.failed || w.Failed
	if w.Failed && w.Observed {
		p.progress.stoppedAt = o.now
	}
	if content, stamped := o.stamped(p, w); stamped && !p.wasHealthyOn(content) && (w.RolledOut || o.hasOnlyReadyPods(p, w)) {
		p.progress.healthyOn = append(p.progress.healthyOn, content)
	}
}

// hasOnlyReadyPods reports whether a workload has the pods that it wants, all ready on its template's stamp. A trial
// goes by the pods, and the workload's status can lag many seconds behind them after a restart of the API server.
func (o *Oracle) hasOnlyReadyPods(p *pair, w *Object) bool {
	if !w.undoesOnFailure() {
		return false
	}
	pods := o.all(func(pod *Object) bool { return pod.Kind == "Pod" && pod.Labels["app"] == w.Name && pod.solid() })
	return len(pods) >= max(int(w.Replicas), 1) &&
		!slices.ContainsFunc(pods, func(pod *Object) bool { return !pod.Ready || pod.stamp(p.Source) != w.stamp(p.Source) })
}

func (p *pair) wasHealthyOn(content Content) bool {
	return slices.ContainsFunc(p.progress.healthyOn, func(c Content) bool { return same(c, content, p.Key) })
}

// mayHalt reports whether a reader has failed or been undone, and no key that it reads has changed since.
func (o *Oracle) mayHalt(p *pair) bool {
	return o.sources[p.Source].lastArrival(o.objects[p.Source].Content, p.Key) < p.progress.stoppedAt
}

// checkStage requires that a staged roll gives a reader no content on which an earlier one has not become healthy.
// That covers one that is still rolling, one that has failed, and a halt that an edit of some other key has ended.
func (o *Oracle) checkStage(p *pair, before, after *Object) error {
	to, known := o.stamped(p, after)
	if !known || p.round.unstaged || p.round.unsourced || !o.movesContent(p, before, after) {
		return nil
	}
	for _, earlier := range o.pairsOf(p.Source) {
		if earlier.Workload.Name >= p.Workload.Name || !o.mustGoFirst(earlier) {
			continue
		}
		if !earlier.wasHealthyOn(to) {
			return fmt.Errorf("roll out of turn: %s was given %v, on which %s has not been healthy",
				p.Workload, to, earlier.Workload)
		}
		o.Tally.LaterStages++
	}
	return nil
}

// mustGoFirst reports whether nothing that the user did lets a staged roll pass over a reader.
func (o *Oracle) mustGoFirst(p *pair) bool {
	w, r := o.objects[p.Workload], p.round
	undoneByUser := p.undoneAt > p.progress.undoneAt
	return w.solid() && w.stamp(p.Source) != "" && !undoneByUser && p.withheldAt == 0 && p.disabledAt == 0 &&
		!r.disabled && !r.unsourced && !r.released && !r.remade
}

// isAutomaticUndo reports whether configrev has taken a workload back to a history entry, and away from its source.
func (o *Oracle) isAutomaticUndo(p *pair, before, after *Object) bool {
	s, stamp := o.objects[p.Source], after.stamp(p.Source)
	return before.undoesOnFailure() && s != nil && o.movesContent(p, before, after) &&
		!o.standsFor(p, stamp, s.Content, p.Key) &&
		slices.ContainsFunc(o.entriesOf(p.Workload), func(e *Object) bool { return e.stamp(p.Source) == stamp })
}

// checkAutomaticUndo allows one undo for an edit whose roll has failed.
func (o *Oracle) checkAutomaticUndo(p *pair, before, after *Object) error {
	o.Tally.AutomaticUndos++
	from, _ := o.stamped(p, before)
	was := p.progress
	switch {
	case !was.rolled:
		return fmt.Errorf("wrong undo: the template of %s was not configrev's roll for an edit", p.Workload)
	case !was.failed && (o.NeverReady == nil || !o.NeverReady(from)):
		return fmt.Errorf("wrong undo: the roll of %s to %v has not failed", p.Workload, from)
	case same(from, was.undoneFrom, p.Key) && o.sources[p.Source].lastArrival(from, p.Key) < was.undoneAt:
		return fmt.Errorf("wrong undo: %s was undone twice for the one edit to %v", p.Workload, from)
	}
	p.progress.begin(false)
	p.progress.undoneFrom, p.progress.undoneAt = from, o.now
	p.undone(o.now, before, after)
	// The edit and its roll led to this undo, so they do not count as interfering with its restore.
	p.round.writes = 1
	return nil
}

// dueUndo reports a roll that is to be undone if it fails, until it is either healthy or undone.
func (o *Oracle) dueUndo(p *pair) error {
	w := o.objects[p.Workload]
	if !w.solid() || !w.undoesOnFailure() || !p.progress.rolled {
		return nil
	}
	if content, _ := o.stamped(p, w); p.wasHealthyOn(content) {
		return nil
	}
	return fmt.Errorf("missed undo: %s is not healthy on the stamp %q (failed: %t)", p.Workload, w.stamp(p.Source), w.Failed)
}
