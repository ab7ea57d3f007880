package answer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/manifest"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

// Waiter follows the readers of some sources, and some workloads, from one poll to the next.
type Waiter struct {
	targets   []target.Target
	manifests manifest.Set
	// first has how each source stood when it was first seen.
	first map[source.Key]firstSeen
}

// awaited is one poll of one namespace.
type awaited struct {
	*Waiter
	inventory *inventory.Inventory
}

type firstSeen struct {
	history api.History
	version string
	since   time.Time
}

// finalError is an error of a poll that the next one would meet too.
type finalError struct{ error }

// IsFinal reports whether there is no use in polling again after an error.
func IsFinal(err error) bool {
	_, final := errors.AsType[finalError](err)
	return final || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
}

// NewWaiter follows the targets, or the sources and workloads of the manifests.
func NewWaiter(targets []target.Target, set manifest.Set) *Waiter {
	return &Waiter{targets: targets, manifests: set, first: map[source.Key]firstSeen{}}
}

// Poll says how things stand. It takes a fresh inventory of each namespace.
func (w *Waiter) Poll(ctx context.Context, inventories []*inventory.Inventory) (*Progress, error) {
	progress := &Progress{Items: []ProgressItem{}, manyNamespaces: len(inventories) > 1}
	for _, s := range inventories {
		items, err := awaited{w, s}.poll(ctx)
		if err != nil {
			return nil, err
		}
		progress.Items = append(progress.Items, items...)
	}
	slices.SortStableFunc(progress.Items, func(a, b ProgressItem) int { return cmp.Compare(a.Stage, b.Stage) })
	return progress, nil
}

func (a awaited) poll(ctx context.Context) ([]ProgressItem, error) {
	s := a.inventory
	found, err := a.find()
	if err != nil {
		return nil, finalError{err}
	}
	previews, err := inspect(ctx, s, withPeers(s, slices.Collect(maps.Keys(found))...))
	if err != nil {
		return nil, err
	}
	var items []ProgressItem
	for _, p := range previews {
		if f, ok := found[p.Workload]; ok {
			more, err := a.judgeWorkload(ctx, p, f)
			if err != nil {
				return nil, err
			}
			items = append(items, more...)
		}
	}
	for _, o := range a.manifests[s.Namespace] {
		ref, isSource := o.Source()
		// A source that an undo took back differs from its manifest too, and is reported once.
		explained := slices.ContainsFunc(items, func(i ProgressItem) bool { return i.Source == o.String() && i.Status == undone })
		if key := ref.In(s.Namespace); !isSource || explained || s.Graph.Source(key) == nil || s.Graph.CountReaders(key) == 0 {
			continue
		}
		live, err := s.Client.GetSource(ctx, ref.In(s.Namespace))
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", ref, err)
		}
		if keys := o.KeysNotIn(live); len(keys) > 0 {
			item := ProgressItem{Namespace: s.Namespace, Source: ref.String()}
			item.set(outcomeFailed, differs, "it does not hold what the manifest says (keys: "+source.ListKeys(keys)+
				"); that was not applied, or has been undone or overwritten")
			items = append(items, item)
		}
	}
	return items, nil
}

// named returns the targets, and the sources and workloads of the manifests.
func (a awaited) named() []target.Target {
	s, targets := a.inventory, slices.Clone(a.targets)
	for _, o := range a.manifests[s.Namespace] {
		if ref, isSource := o.Source(); isSource {
			targets = append(targets, target.Target{Class: target.Source, Kind: ref.Kind, Name: ref.Name})
		} else if i := slices.IndexFunc(s.Kinds, o.Is); i >= 0 {
			targets = append(targets, target.OfWorkload(s.Kinds[i], o.GetName()))
		}
	}
	return targets
}

// followed is what matters of one workload: some of its sources or, if it is named itself, all of them and its rollout.
type followed struct {
	whole   bool
	sources []source.Ref
}

func (f followed) reads(w *workload.Workload) workload.Reads {
	return slices.DeleteFunc(slices.Clone(w.Reads), func(read workload.Read) bool {
		return !f.whole && !slices.Contains(f.sources, read.Ref)
	})
}

// find returns the workloads to wait for. It fails if the user cannot see enough to tell a success.
func (a awaited) find() (map[*workload.Workload]followed, error) {
	s, found := a.inventory, map[*workload.Workload]followed{}
	for _, t := range a.named() {
		if t.Class == target.Workload {
			w, err := s.FindWorkload(t)
			if err != nil {
				return nil, err
			}
			found[w] = followed{whole: true}
			continue
		}
		key, err := s.FindSource(t)
		switch err = cmp.Or(err, s.Need(s.Workloads()...), s.NeedAllKinds()); {
		case a.manifests != nil && t.Kind == source.Secret && !s.Graph.Config().Secrets:
			// A Secret that is merely among the manifests is no mistake. Its readers are passed over.
		case err != nil:
			return nil, err
		case s.Graph.Source(key) == nil:
			return nil, fmt.Errorf("%s has been deleted", key.Ref)
		}
		for _, w := range s.Graph.Readers(key) {
			found[w] = followed{found[w].whole, append(found[w].sources, key.Ref)}
		}
	}
	for w, f := range found {
		if err := s.Need(inventory.Needed(w, f.reads(w))...); err != nil {
			return nil, fmt.Errorf("cannot tell what %s runs, since %w", w, err)
		}
	}
	return found, nil
}

func (a awaited) judgeWorkload(ctx context.Context, p executor.Previewed, f followed) ([]ProgressItem, error) {
	s, w := a.inventory, p.Workload
	whole := ProgressItem{Namespace: w.Namespace, Workload: w.String()}
	if p.SkipReason != "" {
		whole.set(outcomeSkipped, unmanaged, p.SkipReason)
		return []ProgressItem{whole}, nil
	}
	history, status := s.Executor.History(w)
	var items []ProgressItem
	for _, read := range f.reads(w) {
		item, v, key := whole, p.Find(read.Ref), read.In(w.Namespace)
		item.Source, item.Stage = read.Ref.String(), v.Stage
		if v.Status == planner.Unrecorded {
			// The store has the cause as an error, which may be for want of a right.
			if _, err := s.Store.Current(ctx, key); err != nil {
				return nil, err
			}
		}
		item.judge(v, status)
		// A preview takes a workload that the controller has not adopted yet to run whatever the source holds. If the
		// controller is down, that would be a false success.
		adopted := len(w.States) > 0 || planner.Runs(history.Current, read.Ref) != ""
		if item.Outcome == outcomeDone && v.Status == planner.InStep && !adopted {
			item.set(outcomeWaiting, planner.Pending, "the controller has not seen it yet")
		}
		if v.Excluded == "" && v.Version != source.Absent {
			a.judgeSource(ctx, &item, v)
		}
		if item.Outcome == outcomeFailed {
			item.Why += failureOf(s, w, a.first[key].since)
		}
		items = append(items, item)
	}
	if slices.ContainsFunc(items, func(i ProgressItem) bool { return i.Status == planner.Untested }) {
		// No pod has run this template. Its other sources would still count as done, and the workload as healthy.
		return slices.DeleteFunc(items, func(i ProgressItem) bool { return i.Outcome == outcomeDone }), nil
	}
	if f.whole && !slices.ContainsFunc(items, func(i ProgressItem) bool { return i.Outcome != outcomeSkipped }) {
		whole.set(outcomeDone, planner.InStep, "")
		whole.judgeRollout(status, time.Time{})
		items = append(items, whole)
	}
	return items, nil
}

// judgeSource overrules a verdict that is about other content than the user means.
func (a awaited) judgeSource(ctx context.Context, item *ProgressItem, v *planner.Verdict) {
	key := v.Source.In(a.inventory.Namespace)
	history := a.inventory.Graph.History(key)
	first, seen := a.first[key]
	if !seen {
		first = firstSeen{history, v.Version, v.Since.Time}
		a.first[key] = first
	}
	current, latest := history.Current(), history.Latest()
	switch {
	// If the roll fails between two polls, and the undo restores the source, then every reader is healthy on the
	// present content. But that is the content from before the apply.
	case v.Version != first.version && first.history.Find(v.Version) != nil:
		item.set(outcomeFailed, undone, fmt.Sprintf("the source went back from %s to %s", first.version, v.Version))
	// The verdict comes from the live content. Until the controller has recorded that, the notes on the revisions,
	// such as a halt, are still about the content before.
	case current == nil || current.Version != v.Version:
		item.set(outcomeWaiting, planner.Unrecorded, "the controller has not recorded the present content yet")
	case latest != nil && latest != current && a.wasRestoredFromManifest(ctx, v, latest):
		item.set(outcomeFailed, undone,
			fmt.Sprintf("an undo took the source back from %s, its last edit, to %s", latest.Version, v.Version))
	}
}

// wasRestoredFromManifest reports whether an undo has restored a source, and left the very content of its manifest.
// If that manifest only removed keys, the restored source has all that it asks for, and would not count as differing.
func (a awaited) wasRestoredFromManifest(ctx context.Context, v *planner.Verdict, left *api.Revision) bool {
	manifests := a.manifests[a.inventory.Namespace]
	i := slices.IndexFunc(manifests, func(o manifest.Object) bool { return o.String() == v.Source.String() })
	if i < 0 || (v.Transition.From != format.Checking && v.Transition.From != format.Restored) {
		return false
	}
	content, err := a.inventory.Store.Content(ctx, left.Key(), left.Version)
	return err == nil && manifests[i].Equals(content)
}

// failureOf tells of a trial that has failed since a time. After an undo the status no longer has the cause.
func failureOf(s *inventory.Inventory, w *workload.Workload, since time.Time) string {
	trial := lastFailed(trialsOf(s, w))
	if trial == nil || trial.Failure.At.Time.Before(since.Truncate(time.Second)) {
		return ""
	}
	// A CI log is no place for the termination message, which may quote a Secret.
	return fmt.Sprintf(". The roll to %s %s; see kubectl configrev why %s -n %s", describeContents(trial.Contents),
		trial.Failure.Summary, w, w.Namespace)
}
