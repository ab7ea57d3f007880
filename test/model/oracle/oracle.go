// Package oracle judges configrev by the history of one namespace: every write,
// in the order in which etcd stored it, and whether the user made it.
//
// It imports nothing of the product, and does not predict what configrev will
// do. configrev may act on any state that the cluster has been in since it was
// last quiet, so the oracle keeps two bounds: what it may do on any of those
// states, checked at each write, and what it must have done on all of them,
// checked once it is quiet again. Anything in between is accepted.
//
// Oracle judges rolls, undos and pruning in a namespace that is not protected.
// Protection judges which content the pods of a protected namespace get.
package oracle

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Author says who made a write.
type Author int

// The authors. Of the others, only configrev changes a template or a source.
const (
	Others Author = iota
	User
	// UserUndo is the user running `kubectl rollout undo`.
	UserUndo
)

// Write is one change to one object.
type Write struct {
	// At is etcd's revision, which is also the object's resourceVersion.
	At      int64
	Object  *Object
	Deleted bool
	By      Author
	// Seen is some time after the write.
	Seen time.Time
	// Unguarded means that the write may have been admitted without an answer from configrev's webhook.
	Unguarded bool
}

// Read is a workload's use of a source: of one key, or of all if Key is empty.
type Read struct {
	Workload, Source ID
	Key              string
}

// Tally counts what the oracle has judged, which shows that a run was not vacuous.
type Tally struct {
	Rolls, Restores, Prunes, SnapshotReads int
	// These count among Rolls too. LaterStages are the rolls that had to wait for an earlier reader.
	AutomaticUndos, LaterStages, LateStarts int
	// Lost has what Kubernetes' collector took before configrev had linked it to a new holder.
	Lost []string
}

// Oracle holds the history so far, boiled down.
type Oracle struct {
	Tally Tally
	// NeverReady, if it is set, reports whether pods stay unready on a content. A trial judges the pods itself, and may
	// fail a moment before the Deployment shows that it has missed its deadline.
	NeverReady func(Content) bool

	// now is the last write, and quietAt the last before the cluster was last quiet.
	now, quietAt int64
	objects      map[ID]*Object
	byUID        map[types.UID]*Object
	sources      map[ID]*timeline
	pairs        []*pair
	// contents has what each revision ever seen stands for.
	contents map[version]Content
	// lost says when Kubernetes' collector took a revision or snapshot.
	lost map[ID]int64
	// settled has the objects that existed when the cluster was last quiet.
	settled map[types.UID]bool
}

// New makes an oracle for a namespace that has only these sources and reads.
// No source's name may contain a hyphen.
func New(sources []ID, reads []Read) *Oracle {
	o := &Oracle{
		objects: map[ID]*Object{}, byUID: map[types.UID]*Object{}, sources: map[ID]*timeline{},
		contents: map[version]Content{}, lost: map[ID]int64{},
	}
	for _, id := range sources {
		o.sources[id] = &timeline{{}}
	}
	for _, read := range reads {
		o.pairs = append(o.pairs, &pair{Read: read})
	}
	return o
}

// Observe takes the next write, and reports it if it was not allowed.
func (o *Oracle) Observe(w Write) error {
	o.now = w.At
	id := w.Object.ID()
	before, after := o.objects[id], w.Object
	if w.Deleted {
		after = nil
		delete(o.objects, id)
		delete(o.byUID, w.Object.UID)
	} else {
		o.objects[id], o.byUID[after.UID] = after, after
	}

	var err error
	switch v, stored := o.stores(id); {
	case o.sources[id] != nil:
		err = o.sourceWritten(id, before, after, w.By)
	case stored:
		err = o.storeWritten(v, before, after)
	case w.Object.isWorkload():
		err = errors.Join(o.checkNewNames(before, after, w.By), o.workloadWritten(id, before, after, w.By))
	case after != nil:
		err = o.checkNewNames(before, after, w.By)
		o.entryWritten(before, after)
	}
	for _, p := range o.pairs {
		o.notePermissions(p)
		o.noteProgress(p)
	}
	if err != nil {
		return fmt.Errorf("at resourceVersion %d: %w", w.At, err)
	}
	return nil
}

// Outstanding lists what must still happen before the cluster counts as quiet.
func (o *Oracle) Outstanding() error {
	var errs []error
	for _, p := range o.pairs {
		errs = append(errs, o.dueRoll(p), o.dueRestore(p), o.dueUndo(p))
	}
	for _, id := range slices.SortedFunc(maps.Keys(o.sources), ID.compare) {
		errs = append(errs, o.dueRecord(id), o.duePrunes(id), o.dueLinks(id))
	}
	return errors.Join(errs...)
}

// TookOver tells the oracle that a replica has begun to lead in the place of another.
func (o *Oracle) TookOver() {
	for _, p := range o.pairs {
		p.round.tookOver = true
	}
}

// Quiet tells the oracle that configrev has seen all writes so far and has done
// all that it will about them, so that none can explain a later action.
func (o *Oracle) Quiet() {
	for _, p := range o.pairs {
		o.closeRound(p)
	}
	o.quietAt = o.now
	o.settled = map[types.UID]bool{}
	for uid, object := range o.byUID {
		o.settled[uid] = true
		delete(o.lost, object.ID())
	}
	for _, p := range o.pairs {
		o.notePermissions(p)
	}
}

// all returns the objects that match, in a fixed order.
func (o *Oracle) all(match func(*Object) bool) []*Object {
	var found []*Object
	for _, object := range o.objects {
		if match(object) {
			found = append(found, object)
		}
	}
	slices.SortFunc(found, func(a, b *Object) int { return a.ID().compare(b.ID()) })
	return found
}

func (o *Oracle) pairsOf(id ID) []*pair {
	return slices.DeleteFunc(slices.Clone(o.pairs), func(p *pair) bool { return p.Source != id && p.Workload != id })
}
