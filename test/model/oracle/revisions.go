package oracle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// stores returns the version of which an object is the revision or the snapshot.
func (o *Oracle) stores(id ID) (version, bool) {
	name, suffix, _ := strings.Cut(id.Name, "-")
	source := ID{strings.TrimPrefix(id.Kind, "Custom"), name}
	return version{source, suffix}, suffix != "" && o.sources[source] != nil
}

func (o *Oracle) storesOf(source ID) []*Object {
	return o.all(func(object *Object) bool {
		v, ok := o.stores(object.ID())
		return ok && v.source == source
	})
}

func (o *Oracle) namers(source, id ID) []*Object {
	return o.all(func(object *Object) bool { return slices.Contains(object.needs(source), id) })
}

// isLost reports whether a version has been missing, at any time since the cluster was quiet, because the collector took it.
func (o *Oracle) isLost(v version) bool { return o.lost[v.revision()] > 0 || o.lost[v.snapshot()] > 0 }

// storeWritten takes a write to a revision or a snapshot.
func (o *Oracle) storeWritten(v version, before, after *Object) error {
	if before.solid() && !after.solid() {
		return o.checkDelete(v, before)
	}
	if after == nil || after.Content == nil {
		return nil
	}
	if earlier, ok := o.contents[v]; ok && !same(earlier, after.Content, "") {
		return fmt.Errorf("%s holds %v, and its name has stood for %v", after.ID(), after.Content, earlier)
	}
	o.contents[v] = after.Content
	if _, ever := o.sources[v.source].first(after.Content, ""); !ever {
		return fmt.Errorf("%s holds %v, which %s never did", after.ID(), after.Content, v.source)
	}
	return nil
}

// checkDelete judges the delete of a revision or snapshot. One whose owners are
// all gone is for Kubernetes' collector to take, even if something has just
// named it: configrev may have had no chance to link the two. It has had that
// chance with every history entry that was there when the cluster was last quiet.
func (o *Oracle) checkDelete(v version, gone *Object) error {
	collected := len(gone.OwnerReferences) > 0 &&
		!slices.ContainsFunc(gone.OwnerReferences, func(owner metav1.OwnerReference) bool { return o.byUID[owner.UID].solid() })
	namers := o.namers(v.source, gone.ID())
	delete(o.lost, gone.ID())
	if collected {
		o.lost[gone.ID()] = o.now
		if i := slices.IndexFunc(namers, func(n *Object) bool { return n.solid() && n.Kind != "Pod" }); i >= 0 {
			o.Tally.Lost = append(o.Tally.Lost, fmt.Sprintf("%s under %s at %d;", gone.ID(), namers[i].ID(), o.now))
		}
		namers = slices.DeleteFunc(namers, func(n *Object) bool {
			linked := gone.ID() == v.revision() && o.settled[gone.UID] && o.settled[n.UID] && n.isEntry() && n.stamp(v.source) == v.name
			return !linked || !n.solid()
		})
	}
	if len(namers) > 0 {
		return fmt.Errorf("wrong delete: %s, with the owners %v, went while %s names it", gone.ID(), owners(gone), namers[0].ID())
	}
	if gone.ID() == v.revision() {
		o.Tally.Prunes++
	}
	return nil
}

// keeps reports whether an entry owns a version's revision, or has owners that stand for it: the source, the entry's
// workload while it names no other version, and another of that workload's entries.
func (o *Oracle) keeps(entry *Object, v version) bool {
	revision := o.objects[v.revision()]
	if owns(entry, revision) {
		return true
	}
	controller := metav1.GetControllerOf(entry)
	if controller == nil {
		return false
	}
	w := o.byUID[controller.UID]
	return owns(o.objects[v.source], revision) && owns(w, revision) && cmp.Or(w.stamp(v.source), v.name) == v.name &&
		len(o.all(func(e *Object) bool { return e.isEntry() && owns(w, e) && owns(e, revision) })) > 0
}

func owns(owner, dependent *Object) bool {
	return owner.solid() && slices.ContainsFunc(dependent.OwnerReferences, func(r metav1.OwnerReference) bool { return r.UID == owner.UID })
}

func owners(object *Object) (ids []ID) {
	for _, owner := range object.OwnerReferences {
		ids = append(ids, ID{owner.Kind, owner.Name})
	}
	return ids
}

// checkNewNames requires that what an object starts to name exists.
func (o *Oracle) checkNewNames(before, after *Object, by Author) error {
	var errs []error
	for source := range o.sources {
		for _, id := range after.needs(source) {
			if o.objects[id].solid() || slices.Contains(before.needs(source), id) {
				continue
			}
			// Others may copy a name that was lost long ago. configrev has to know by now.
			if lostAt := o.lost[id]; lostAt == 0 || lostAt <= o.quietAt && after.isWorkload() && by == Others {
				errs = append(errs, fmt.Errorf("missing revision: %s has begun to name %s, which does not exist", after.ID(), id))
			}
		}
	}
	return errors.Join(errs...)
}

// tracked says whether a source must have a current revision, and whether it may.
func (o *Oracle) tracked(source ID) (must, may bool) {
	s := o.objects[source]
	fewest, most := o.readers(source)
	return s.enabled() && (s.Kind == "ConfigMap" || fewest > 0), s != nil && (s.Kind == "ConfigMap" || most > 0 || s.keep() > 1)
}

func (o *Object) keep() int {
	keep, _ := strconv.Atoi(o.Annotations["configrev.io/keep"])
	return max(keep, 1)
}

// dueRecord requires one current revision, with the source's content.
func (o *Oracle) dueRecord(source ID) error {
	if must, _ := o.tracked(source); !must {
		return nil
	}
	current := slices.DeleteFunc(o.storesOf(source), func(r *Object) bool { return r.Labels["current"] != "true" })
	if len(current) != 1 {
		return fmt.Errorf("%s has %d current revisions", source, len(current))
	}
	v, _ := o.stores(current[0].ID())
	if content := o.objects[source].Content; !same(o.contents[v], content, "") || source.Kind == "Secret" && o.objects[v.snapshot()] == nil {
		return fmt.Errorf("%s holds %v, and its current revision %s does not", source, content, v.name)
	}
	return nil
}

// duePrunes reports what nothing holds.
func (o *Oracle) duePrunes(source ID) error {
	s := o.objects[source]
	if s != nil && !s.enabled() {
		return nil
	}
	_, pinned := o.tracked(source)
	var unheld []ID
	latest, spare := 0, 0
	for _, object := range o.storesOf(source) {
		v, _ := o.stores(object.ID())
		switch {
		case object.ID() == v.snapshot():
			if o.objects[v.revision()] == nil && len(o.namers(source, object.ID())) == 0 {
				return fmt.Errorf("the snapshot %s has outlived its revision", object.ID())
			}
		case pinned && object.Labels["latest"] == "true" && latest == 0:
			latest++
		case pinned && object.Labels["current"] == "true":
		case len(o.namers(source, object.ID())) == 0:
			unheld = append(unheld, object.ID())
		}
	}
	if pinned {
		// The current revision is the first of those kept.
		spare = s.keep() - 1
	}
	if len(unheld) > spare {
		return fmt.Errorf("nothing holds %v, of which %s keeps %d", unheld, source, spare)
	}
	return nil
}

// dueLinks requires each history entry to keep the revision that it stamps, and a ConfigMap's snapshot to be there for whoever mounts it.
func (o *Oracle) dueLinks(source ID) error {
	for _, entry := range o.all(func(e *Object) bool { return e.isEntry() && e.solid() && e.stamp(source) != "" }) {
		v := version{source, entry.stamp(source)}
		revision := o.objects[v.revision()]
		switch {
		case !revision.solid():
		case !o.keeps(entry, v):
			return fmt.Errorf("%s names %s, whose owners are %v", entry.ID(), v.revision(), owners(revision))
		case source.Kind == "ConfigMap" && entry.mounts(v) && o.objects[v.snapshot()] == nil:
			return fmt.Errorf("%s mounts %s, which has not been made again", entry.ID(), v.snapshot())
		}
	}
	return nil
}
