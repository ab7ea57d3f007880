package oracle

import "slices"

// timeline is each content that a source has had, oldest first.
type timeline []moment

type moment struct {
	at      int64
	content Content
}

// since returns the content at a time, and all that followed.
func (t timeline) since(at int64) timeline {
	for len(t) > 1 && t[1].at <= at {
		t = t[1:]
	}
	return t
}

// first returns when a reader of key could first have seen a content.
func (t timeline) first(content Content, key string) (at int64, ever bool) {
	if i := slices.IndexFunc(t, func(m moment) bool { return same(m.content, content, key) }); i >= 0 {
		return t[i].at, true
	}
	return 0, false
}

// lastArrival returns when a reader of key last saw the source change to a content.
func (t timeline) lastArrival(content Content, key string) (at int64) {
	for i := 1; i < len(t); i++ {
		if same(t[i].content, content, key) && !same(t[i-1].content, content, key) {
			at = t[i].at
		}
	}
	return at
}

// pair is what the oracle remembers about one workload and one source.
type pair struct {
	Read

	// causes each allow one roll. A nil one allows a roll to any recent content.
	causes []Content
	// undos each allow one restore, and rechecks one more roll.
	undos    []undo
	rechecks int
	// returns each allow one late start: a roll that leaves the workload on the content that it has.
	returns int
	// adoptions are the versions that the workload's unstamped entries have stood for.
	adoptions []string

	// Each of these excuses lagging behind content that existed by then. They are
	// when the workload was last undone, left behind on a shared source, disabled, and adopted.
	undoneAt, withheldAt, disabledAt, adoptedAt int64

	progress progress
	round    round
}

// round is what has been so at any time since the cluster was last quiet.
type round struct {
	mayRoll, mayRestore bool
	// The opposites.
	withheld, disabled, never, unsourced, unrestorable bool
	// unstaged is set by any method but stagedWhenShared.
	unstaged bool
	// released is set by the user's change of a template, and remade by a new workload.
	released, remade bool
	// relabelled is set by the user's write of the source's metadata, and tookOver by a change of leader.
	relabelled, tookOver bool
	// writes counts the changes to the template, the content and the settings.
	writes int
}

// readers counts a source's readers. Whether one that is disabled or
// terminating counts is open, so it gives both extremes.
func (o *Oracle) readers(source ID) (fewest, most int) {
	for _, p := range o.pairsOf(source) {
		if w := o.objects[p.Workload]; w != nil {
			most++
			if w.solid() && w.enabled() {
				fewest++
			}
		}
	}
	return fewest, most
}

// notePermissions widens both bounds to take in the present state.
func (o *Oracle) notePermissions(p *pair) {
	w, s, r := o.objects[p.Workload], o.objects[p.Source], &p.round
	if w == nil || s == nil {
		r.unsourced, r.unrestorable = true, true
		r.disabled = r.disabled || w != nil && !w.enabled() || s != nil && !s.enabled()
		return
	}
	fewest, most := o.readers(p.Source)
	enabled, ignored, never := w.enabled() && s.enabled(), s.method() == "ignoreWhenShared", s.method() == "never"
	restorable := enabled && !never && s.rewindable()
	// A template with no stamp names no snapshot, so its pods mount the source even if it asks for one.
	mayMountSource := !w.wantsSnapshots() || w.stamp(p.Source) == ""

	r.mayRoll = r.mayRoll || enabled && !never && (!ignored || fewest <= 1)
	r.mayRestore = r.mayRestore || restorable && mayMountSource && fewest <= 1
	r.withheld = r.withheld || ignored && most > 1
	r.disabled = r.disabled || !enabled
	r.never = r.never || never
	r.unstaged = r.unstaged || s.method() != "stagedWhenShared"
	r.unrestorable = r.unrestorable || !restorable || w.wantsSnapshots() || most > 1
}

// closeRound turns the round's obstacles into excuses, and forgets what can explain nothing any more.
func (o *Oracle) closeRound(p *pair) {
	w, s := o.objects[p.Workload], o.objects[p.Source]
	p.undoneAt = o.heldSince(p)
	if p.round.withheld {
		p.withheldAt = o.now
	}
	if p.round.disabled {
		p.disabledAt = o.now
	}
	if p.round.released || p.round.remade || len(p.undos) > 0 || p.adoptedAt == 0 {
		p.adoptedAt = o.now
	}
	p.round = round{}
	if s == nil || !w.solid() {
		p.adoptedAt = 0
		return
	}
	if !w.enabled() || !s.enabled() {
		return
	}
	p.undos, p.rechecks = nil, 0
	if s.method() != "never" && p.withheldAt != o.now {
		p.returns = 0
	}
	if content, stamped := o.stamped(p, w); stamped && same(content, s.Content, p.Key) {
		p.undoneAt, p.withheldAt, p.disabledAt, p.causes = 0, 0, 0, nil
	}
	// Only a staged roll can be waiting for something that is no cause itself.
	if s.method() != "stagedWhenShared" {
		p.causes = nil
	}
}

// stamped returns the content that a template's stamp stands for.
func (o *Oracle) stamped(p *pair, w *Object) (Content, bool) {
	content, ok := o.contents[version{p.Source, w.stamp(p.Source)}]
	return content, ok
}
