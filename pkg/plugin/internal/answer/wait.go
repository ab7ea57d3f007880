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
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/manifest"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

// Waiter follows the readers of some sources, and some workloads, from one inventory to the next.
type Waiter struct {
	namespaces []*awaited
	polled     bool
}

// awaited is what a Waiter follows in one namespace.
type awaited struct {
	inventory *inventory.Inventory
	sources   []source.Ref
	workloads []target.Target
	// manifests has what each source should hold, if manifests were given.
	manifests map[source.Ref]manifest.Object
	// first has how each source stood when it was first seen.
	first map[source.Ref]firstSeen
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

// NewWaiter follows the targets, or the sources and workloads of the manifests. It has an inventory for each namespace.
func NewWaiter(inventories []*inventory.Inventory, targets []target.Target, set manifest.Set) *Waiter {
	waiter := &Waiter{}
	for _, s := range inventories {
		a := &awaited{inventory: s, manifests: map[source.Ref]manifest.Object{}, first: map[source.Ref]firstSeen{}}
		for _, t := range targets {
			if t.Class == target.Source {
				a.sources = append(a.sources, t.Ref())
			} else {
				a.workloads = append(a.workloads, t)
			}
		}
		for _, o := range set[s.Namespace] {
			if ref, isSource := o.Source(); isSource {
				a.sources, a.manifests[ref] = append(a.sources, ref), o
			} else if i := slices.IndexFunc(s.Kinds(), o.Is); i >= 0 {
				word := s.Kinds()[i].Resource.GroupResource().String()
				a.workloads = append(a.workloads, target.Target{Class: target.Workload, Word: word, Name: o.GetName()})
			}
		}
		waiter.namespaces = append(waiter.namespaces, a)
	}
	return waiter
}

// Poll says how things stand now. The first call uses the inventories that the waiter was given.
func (w *Waiter) Poll(ctx context.Context) (*Progress, error) {
	progress := &Progress{Items: []ProgressItem{}, manyNamespaces: len(w.namespaces) > 1}
	again := w.polled
	w.polled = true
	for _, a := range w.namespaces {
		if again {
			s, err := inventory.Take(ctx, a.inventory.Options)
			if err != nil {
				return nil, err
			}
			a.inventory = s
		}
		items, err := a.poll(ctx)
		if err != nil {
			return nil, err
		}
		progress.Items = append(progress.Items, items...)
	}
	slices.SortStableFunc(progress.Items, func(a, b ProgressItem) int { return cmp.Compare(a.Stage, b.Stage) })
	return progress, nil
}

func (a *awaited) poll(ctx context.Context) ([]ProgressItem, error) {
	s := a.inventory
	followed, err := a.find()
	if err != nil {
		return nil, finalError{err}
	}
	previews, err := inspect(ctx, s, withPeers(s, slices.Collect(maps.Keys(followed))...))
	if err != nil {
		return nil, err
	}
	var items []ProgressItem
	for _, p := range previews {
		if refs, ok := followed[p.Workload]; ok {
			more, err := a.judgeWorkload(ctx, p.Workload, refs, p.Report)
			if err != nil {
				return nil, err
			}
			items = append(items, more...)
		}
	}
	for _, ref := range a.sources {
		// That an undo took a source back says more than that it differs.
		explained := func(i ProgressItem) bool { return i.Source == ref.String() && i.Status == undone }
		keys, err := a.keysNotApplied(ctx, ref)
		if err != nil {
			return nil, err
		}
		if len(keys) > 0 && !slices.ContainsFunc(items, explained) {
			item := ProgressItem{Namespace: s.Namespace, Source: ref.String()}
			item.set(outcomeFailed, differs, "it does not hold what the manifest says (keys: "+source.ListKeys(keys)+
				"); that was not applied, or has been undone or overwritten")
			items = append(items, item)
		}
	}
	return items, nil
}

// find returns the workloads to wait for, each with the sources that matter. It fails if the user cannot see enough to
// tell a success.
func (a *awaited) find() (map[*workload.Workload][]source.Ref, error) {
	s, followed := a.inventory, map[*workload.Workload][]source.Ref{}
	for _, ref := range a.sources {
		_, inManifest := a.manifests[ref]
		if !inManifest || ref.Kind == source.ConfigMap || s.Graph.Config().Secrets {
			key, err := s.FindSource(target.Target{Class: target.Source, Kind: ref.Kind, Name: ref.Name})
			if err = cmp.Or(err, s.Need(s.Workloads()...), s.NeedAllKinds()); err != nil {
				return nil, err
			}
			if s.Graph.Source(key) == nil {
				return nil, fmt.Errorf("%s has been deleted", ref)
			}
		}
		for _, w := range s.Graph.Readers(ref.In(s.Namespace)) {
			followed[w] = append(followed[w], ref)
		}
	}
	for _, t := range a.workloads {
		w, err := s.FindWorkload(t)
		if err != nil {
			return nil, err
		}
		followed[w] = nil
		for _, read := range w.Reads {
			followed[w] = append(followed[w], read.Ref)
		}
	}
	for w, refs := range followed {
		err := s.Need(inventory.EntriesOf(w), monitor.Pods.Resource)
		for _, ref := range refs {
			err = cmp.Or(err, s.Need(inventory.ContentOf(ref.Kind)...))
		}
		if err != nil {
			return nil, fmt.Errorf("cannot tell what %s runs, since %w", w, err)
		}
	}
	return followed, nil
}

func (a *awaited) judgeWorkload(
	ctx context.Context, w *workload.Workload, refs []source.Ref, report planner.Report,
) ([]ProgressItem, error) {
	s, whole := a.inventory, ProgressItem{Namespace: w.Namespace, Workload: w.String()}
	if report.SkipReason != "" {
		whole.set(outcomeSkipped, unmanaged, report.SkipReason)
		return []ProgressItem{whole}, nil
	}
	history, status := s.Executor.History(w)
	hasOldPods := (history.Current == nil && status.Manual == workload.Paused) || hasOldStamps(s, w)
	var items []ProgressItem
	for _, ref := range refs {
		item, v := whole, report.Find(ref)
		item.Source, item.Stage = ref.String(), v.Stage
		if v.Status == planner.Unrecorded {
			// The store has the cause as an error, which may be for want of a right.
			if _, err := s.Store.Current(ctx, ref.In(w.Namespace)); err != nil {
				return nil, err
			}
		}
		item.judgeVerdict(v)
		if item.Outcome == outcomeDone || (v.Status == planner.Pending && status.Manual != "") {
			item.judgePods(status, hasOldPods, v.Since.Time)
		}
		if v.Status == planner.Untested {
			item.judgeUntested(status)
		}
		// Until the controller has adopted a workload, it passes for running whatever the source holds.
		adopted := len(w.States) > 0 || planner.Runs(history.Current, ref) != ""
		if item.Outcome == outcomeDone && v.Status == planner.InStep && !adopted {
			item.set(outcomeWaiting, planner.Pending, "the controller has not seen it yet")
		}
		if v.Excluded == "" && v.Version != source.Absent {
			a.judgeSource(ctx, &item, v)
		}
		if item.Outcome == outcomeFailed {
			item.Why += failureOf(ctx, s, w, a.first[ref].since)
		}
		items = append(items, item)
	}
	if slices.ContainsFunc(items, func(i ProgressItem) bool { return i.Status == planner.Untested }) {
		// That it is in step with its other sources does not make it healthy.
		return slices.DeleteFunc(items, func(i ProgressItem) bool { return i.Outcome == outcomeDone }), nil
	}
	if !slices.ContainsFunc(items, func(i ProgressItem) bool { return i.Outcome != outcomeSkipped }) &&
		(len(refs) == 0 || len(a.workloads) > 0) {
		whole.set(outcomeDone, planner.InStep, "")
		whole.judgePods(status, hasOldPods, time.Time{})
		items = append(items, whole)
	}
	return items, nil
}

func hasOldStamps(s *inventory.Inventory, w *workload.Workload) bool {
	return slices.ContainsFunc(s.Graph.Pods(w), func(pod *api.Pod) bool {
		return !pod.Terminating && slices.ContainsFunc(w.Reads, func(read workload.Read) bool {
			return pod.Stamp(read.Ref) != w.Template.Marks.Stamp(read.Ref)
		})
	})
}

// judgeSource overrules a verdict that is about other content than the user means.
func (a *awaited) judgeSource(ctx context.Context, item *ProgressItem, v *planner.Verdict) {
	s := a.inventory
	history := s.Graph.History(v.Source.In(s.Namespace))
	first, seen := a.first[v.Source]
	if !seen {
		first = firstSeen{history, v.Version, v.Since.Time}
		a.first[v.Source] = first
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
// keysNotApplied misses that if the manifest only removed keys.
func (a *awaited) wasRestoredFromManifest(ctx context.Context, v *planner.Verdict, left *api.Revision) bool {
	o, inManifest := a.manifests[v.Source]
	if !inManifest || (v.Transition.From != format.Checking && v.Transition.From != format.Restored) {
		return false
	}
	content, err := a.inventory.Store.Content(ctx, left.Key(), left.Version)
	return err == nil && o.Equals(content)
}

// failureOf tells of a roll that has failed since a time. After an undo the verdict no longer has the cause.
func failureOf(ctx context.Context, s *inventory.Inventory, w *workload.Workload, since time.Time) string {
	if stored := s.Graph.ConfigStatus(w); stored != nil {
		if trial := lastFailed(stored.Status); trial != nil && !trial.Failure.At.Time.Before(since.Truncate(time.Second)) {
			// A CI log is no place for the termination message, which may quote a Secret.
			return fmt.Sprintf(". The roll to %s %s; see kubectl configrev why %s -n %s", describeContents(trial.Contents),
				trial.Failure.Summary, w, w.Namespace)
		}
	}
	// Without the events, the failure is still reported.
	events, _ := eventsOf(ctx, s, &w.Meta)
	for _, e := range slices.Backward(events) {
		if e.Reason == string(event.RollFailed) && !e.Time.Before(since.Truncate(time.Second)) {
			return ". " + e.Message
		}
	}
	return ""
}

// keysNotApplied compares a source with its manifest, if it has one.
func (a *awaited) keysNotApplied(ctx context.Context, ref source.Ref) ([]string, error) {
	o, inManifest := a.manifests[ref]
	key := ref.In(a.inventory.Namespace)
	if !inManifest || a.inventory.Graph.Source(key) == nil || a.inventory.Graph.CountReaders(key) == 0 {
		return nil, nil
	}
	live, err := a.inventory.Client.GetSource(ctx, key)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", ref, err)
	}
	return o.KeysNotIn(live), nil
}
