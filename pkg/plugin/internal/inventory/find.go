package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/internal/revision"
	"github.com/configrev/configrev/pkg/internal/scope"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

const mostListed = 30

// Names returns the names of the objects of a target's kind, sorted. A source
// that was deleted counts while it has revisions.
func (s *Inventory) Names(t target.Target) []string {
	var names []string
	for _, node := range graph.All[api.Node](s.Graph, s.Namespace) {
		switch n := node.(type) {
		case *api.Source:
			if t.Class == target.Source && n.Kind == t.Kind && !n.Machinery {
				names = append(names, n.Name)
			}
		case *api.Revision:
			if t.Class == target.Source && n.Source.Kind == t.Kind {
				names = append(names, n.Source.Name)
			} else if t.Class == target.Revision && n.Source.Kind == t.Kind {
				names = append(names, n.Name)
			}
		case *workload.Workload:
			if t.Is(n.Kind) {
				names = append(names, n.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Inventory) notFound(kind string, t target.Target) error {
	names := s.Names(t)
	if len(names) == 0 {
		return fmt.Errorf("there is no %s/%s %s, nor any other of its kind", kind, t.Name, s.Where())
	}
	if len(names) > mostListed {
		// Those that sort next to the name are the likeliest to be meant.
		at, _ := slices.BinarySearch(names, t.Name)
		from := min(max(at-mostListed/2, 0), len(names)-mostListed)
		names = append(names[from:from+mostListed:from+mostListed], fmt.Sprintf("and %d more", len(names)-mostListed))
	}
	return fmt.Errorf("there is no %s/%s %s; these exist: %s", kind, t.Name, s.Where(), strings.Join(names, ", "))
}

// FindWorkload returns the workload that a target names.
func (s *Inventory) FindWorkload(t target.Target) (*workload.Workload, error) {
	i := slices.IndexFunc(s.Kinds, t.Is)
	if i < 0 {
		return nil, fmt.Errorf("%q is no kind that configrev works with; its workloads are %s", t.Word,
			resourceNames(s.Workloads()))
	}
	kind := s.Kinds[i]
	for _, w := range graph.All[*workload.Workload](s.Graph, s.Namespace) {
		if *w.Kind == *kind && w.Name == t.Name {
			// That Deployment has the template, and so the stamps.
			if lender := s.Graph.Lender(w); lender != nil {
				return lender, nil
			}
			return w, nil
		}
	}
	if err := s.Need(kind.Resource); err != nil {
		return nil, err
	}
	return nil, s.notFound(strings.ToLower(kind.Name), t)
}

// FindSource returns the key of a source that exists, or has left revisions.
func (s *Inventory) FindSource(t target.Target) (source.Key, error) {
	key := t.Ref().In(s.Namespace)
	if err := s.needKind(t.Kind); err != nil {
		return key, err
	}
	if s.Graph.Source(key) == nil && len(s.Graph.History(key)) == 0 {
		return key, s.notFound(strings.ToLower(t.Kind.String()), t)
	}
	return key, nil
}

// FindRevision returns the revision that a target names.
func (s *Inventory) FindRevision(t target.Target) (*api.Revision, error) {
	if err := s.needKind(t.Kind); err != nil {
		return nil, err
	}
	for _, r := range graph.All[*api.Revision](s.Graph, s.Namespace) {
		if r.Source.Kind == t.Kind && r.Name == t.Name {
			return r, nil
		}
	}
	return nil, s.notFound(t.Kind.Names().RevisionShort, t)
}

func (s *Inventory) needKind(kind source.Kind) error {
	if kind == source.Secret && !s.Graph.Config().Secrets {
		return errors.New("configrev runs with --secrets=false, and keeps no revisions of Secrets")
	}
	return s.Need(ContentOf(kind)...)
}

// History returns a source's revisions, or says why it has none.
func (s *Inventory) History(key source.Key) (api.History, error) {
	if history := s.Graph.History(key); len(history) > 0 {
		return history, nil
	}
	why := `it is skipped by default, or no managed workload reads it; configrev.io/enabled: "true" on it opts it in`
	switch tracking := s.Graph.Tracking(s.Graph.Source(key)); {
	case s.Graph.NamespaceSkipReason(key.Namespace) != "":
		why = s.Graph.NamespaceSkipReason(key.Namespace)
	case tracking == scope.Disabled:
		why = "it is disabled by configrev.io/enabled"
	case tracking == scope.Tracked:
		why = "the controller has not recorded it yet; is it running?"
	}
	return nil, fmt.Errorf("%s has no revisions: %s", key.Ref, why)
}

// Present returns what a source holds. Unlike the store, which serves readers, it
// gives revision.ErrUntracked for a source that lacks the reader it needs to be recorded.
func (s *Inventory) Present(ctx context.Context, key source.Key) (revision.Present, error) {
	if node := s.Graph.Source(key); node != nil && !s.Hides(s.Workloads()...) && s.Graph.Tracking(node) != scope.Tracked {
		return revision.Present{}, revision.ErrUntracked
	}
	return s.Store.Current(ctx, key)
}

// SourcesOf returns the sources of which an entry names a version. The workload
// may no longer read them all.
func (s *Inventory) SourcesOf(w *workload.Workload, entry *api.Entry) []source.Ref {
	var refs []source.Ref
	for _, read := range w.Reads {
		refs = append(refs, read.Ref)
	}
	for _, stamp := range api.StampsOf(entry) {
		if key, ok := s.Graph.SourceOfStamp(w.Namespace, stamp.Key); ok {
			refs = append(refs, key.Ref)
		}
	}
	slices.SortFunc(refs, source.Ref.Compare)
	return slices.DeleteFunc(slices.Compact(refs), func(ref source.Ref) bool { return planner.Runs(entry, ref) == "" })
}

// EntryNumbers returns the revision numbers of a workload's history.
func (s *Inventory) EntryNumbers(w *workload.Workload) (numbers []string) {
	history, _ := s.Executor.History(w)
	for _, entry := range history.Entries {
		numbers = append(numbers, strconv.FormatInt(entry.Number, 10))
	}
	return numbers
}

// FindEntry returns the history entry with one of those numbers.
func (s *Inventory) FindEntry(w *workload.Workload, number string) (*api.Entry, error) {
	history, _ := s.Executor.History(w)
	numbers := s.EntryNumbers(w)
	if i := slices.Index(numbers, number); i >= 0 {
		return history.Entries[i], nil
	}
	return nil, fmt.Errorf("%s has no revision %s; these exist: %s", w, number, cmp.Or(strings.Join(numbers, ", "), "none"))
}

// FindVersion returns a revision by its version or by its name.
func (s *Inventory) FindVersion(key source.Key, word string) (*api.Revision, error) {
	history, err := s.History(key)
	if err != nil {
		return nil, err
	}
	var versions []string
	for _, r := range history {
		if word == r.Version || word == r.Name || word == ShortName(r) {
			return r, nil
		}
		if r == history.Current() {
			versions = append(versions, r.Version+" (current)")
		} else {
			versions = append(versions, r.Version)
		}
	}
	return nil, fmt.Errorf("%s has no version %q; these exist, newest first: %s", key.Ref, word,
		strings.Join(versions, ", "))
}

// FindPrevious returns the revision of what a source held before its present content. Straight after an edit, that is
// still the one labelled current.
func (s *Inventory) FindPrevious(ctx context.Context, key source.Key) (*api.Revision, error) {
	history, err := s.History(key)
	if err != nil {
		return nil, err
	}
	present, err := s.Present(ctx, key)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which version of %s is the previous one: %w", key.Ref, err)
	}
	for _, r := range history {
		if r.Version != present.Version {
			return r, nil
		}
	}
	return nil, fmt.Errorf("%s has no revision before %s; one stays only while something holds it, or %s says so",
		key.Ref, present.Version, settings.KeepKey)
}

// ShortName is api.NameOf, with the short name of a revision's kind.
func ShortName(node api.Node) string {
	if r, ok := node.(*api.Revision); ok {
		return r.Source.Kind.Names().RevisionShort + "/" + r.Name
	}
	return api.NameOf(node)
}
