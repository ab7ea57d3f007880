package oracle

import (
	"fmt"
	"slices"
)

// undo is a move of one stamp by `kubectl rollout undo`. "" is no stamp.
type undo struct {
	from, to string
	// spent is set once it has accounted for a restore.
	spent bool
}

func (p *pair) undone(at int64, before, after *Object) {
	u := undo{from: before.stamp(p.Source), to: after.stamp(p.Source)}
	p.undoneAt, p.progress.stoppedAt, p.undos = at, at, append(p.undos, u)
	// A template that its controller never saw has no entry to leave, and only
	// a Deployment proves an undo to an entry with no stamp.
	if !before.Observed || u.to == "" && after.Kind != "Deployment" {
		p.doubtUndo()
	}
}

// doubtUndo lets configrev take an undo for a reverted stamp, and roll forward.
func (p *pair) doubtUndo() {
	p.causes = append(p.causes, nil)
	p.round.unrestorable = true
}

// noteReturn allows one more roll once a source holds what an undo went back to,
// since a pod may have started before it did.
func (o *Oracle) noteReturn(p *pair) (allowed bool) {
	w, s := o.objects[p.Workload], o.objects[p.Source]
	if p.undoneAt > 0 && w != nil && s != nil && o.standsFor(p, w.stamp(p.Source), s.Content, p.Key) {
		p.rechecks++
		return true
	}
	return false
}

// mayStartLate reports whether a source has just returned to what a template of the workload runs, and
// its pods mount the source itself. One of them may then have started on the content that came between.
// Pods' times have whole seconds, and configrev must roll when in doubt, so the oracle does not ask if one did.
func (o *Oracle) mayStartLate(p *pair, source *Object) bool {
	w := o.objects[p.Workload]
	return w != nil && slices.ContainsFunc(append(o.entriesOf(p.Workload), w), func(t *Object) bool {
		stamp := t.stamp(p.Source)
		live := stamp == "" || !t.wantsSnapshots() || !source.rewindable()
		return live && o.standsFor(p, stamp, source.Content, p.Key)
	})
}

func (o *Oracle) sourceWritten(id ID, before, after *Object, by Author) error {
	var old, content Content
	if before != nil {
		old = before.Content
	}
	if after != nil {
		content = after.Content
	}
	edited := !same(old, content, "")
	if edited {
		*o.sources[id] = append(*o.sources[id], moment{o.now, content})
	}
	configured := after != nil && (before == nil || before.method() != after.method() || before.enabled() != after.enabled())
	for _, p := range o.pairsOf(id) {
		if edited && content != nil {
			p.causes = append(p.causes, content)
			allowed := o.noteReturn(p)
			if !allowed && !same(old, content, p.Key) && o.mayStartLate(p, after) {
				p.returns++
			}
		}
		if !edited && by == User && after != nil && o.mayStartLate(p, after) {
			p.round.relabelled = true
		}
		if configured {
			p.causes = append(p.causes, nil)
		}
		if edited || configured {
			p.round.writes++
		}
	}
	switch {
	case !edited || by != Others:
		return nil
	case before == nil || after == nil:
		return fmt.Errorf("%s was created or deleted, and not by the user", id)
	}
	o.Tally.Restores++
	if !slices.ContainsFunc(o.pairsOf(id), func(p *pair) bool { return o.spendUndo(p, old, content) }) {
		return fmt.Errorf("wrong overwrite: %s went from %v to %v, and no undo allows that", id, old, content)
	}
	return nil
}

// spendUndo looks for an undo to the new content, at or after one that left the old.
func (o *Oracle) spendUndo(p *pair, old, content Content) bool {
	left := false
	for i, u := range p.undos {
		left = left || o.standsFor(p, u.from, old, "")
		if p.round.mayRestore && left && !u.spent && o.standsFor(p, u.to, content, "") {
			p.undos[i].spent = true
			return true
		}
	}
	return false
}

// standsFor reports whether a template with this stamp, or with none, may have run a
// content: one key of it, or all if key is empty.
func (o *Oracle) standsFor(p *pair, stamp string, content Content, key string) bool {
	names := p.adoptions
	if stamp != "" {
		names = []string{stamp}
	}
	return slices.ContainsFunc(names, func(name string) bool { return same(o.contents[version{p.Source, name}], content, key) })
}

// dueRestore reports an undo that nothing else interfered with, and that left the source as it was.
func (o *Oracle) dueRestore(p *pair) error {
	if len(p.undos) != 1 || p.undoneAt <= o.quietAt || p.round.writes != 1 || p.round.unrestorable || !o.objects[p.Workload].solid() {
		return nil
	}
	u, content := p.undos[0], o.objects[p.Source].Content
	target := version{p.Source, u.to}
	if u.from == "" || u.to == "" || !o.standsFor(p, u.from, content, "") || same(o.contents[target], content, p.Key) || o.isLost(target) {
		return nil
	}
	return fmt.Errorf("missed restore: %s was undone to %v, and %s still holds %v", p.Workload, o.contents[target], p.Source, content)
}

// CheckStart judges what a pod read of a source when it started, and from which object.
// It reads one key, or all if key is empty.
func (o *Oracle) CheckStart(pod *Object, source ID, key string, content Content, from string) error {
	v := version{source, pod.stamp(source)}
	if !pod.wantsSnapshots() || v.name == "" {
		return nil
	}
	o.Tally.SnapshotReads++
	if from == source.Name || !same(o.contents[v], content, key) {
		return fmt.Errorf("wrong content: %s has the stamp %s, which is %v, and read %v from %q", pod.ID(), v.revision(), o.contents[v], content, from)
	}
	return nil
}
