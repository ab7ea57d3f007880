package answer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/internal/revision"
	"github.com/configrev/configrev/pkg/plugin/internal/diff"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// WorkloadDiff is how the config of two rollouts differs, in the keys that the workload reads.
type WorkloadDiff struct {
	Workload string       `json:"workload"`
	From     int64        `json:"from"`
	To       int64        `json:"to"`
	Sources  []*diff.Diff `json:"sources"`
}

// WorkloadDiffOf compares two rollouts, given by their revision numbers. The second defaults to the current one, and
// the first to the one before it.
func WorkloadDiffOf(
	ctx context.Context, s *inventory.Inventory, w *workload.Workload, numbers []string, showSecrets bool,
) (*WorkloadDiff, error) {
	if err := s.Need(inventory.EntriesOf(w)); err != nil {
		return nil, err
	}
	history, _ := s.Executor.History(w)
	pair := [2]*api.Entry{history.Previous(), history.Current}
	var err error
	for i, number := range numbers {
		if pair[i], err = s.FindEntry(w, number); err != nil {
			return nil, err
		}
	}
	if len(numbers) < len(pair) {
		noteBehind(s, w, history.Current)
	}
	if pair[0] == nil || pair[1] == nil {
		return nil, fmt.Errorf("%s has no two rollouts to compare; kubectl configrev history %[1]s lists them", w)
	}
	all := &WorkloadDiff{Workload: w.String(), From: pair[0].Number, To: pair[1].Number, Sources: []*diff.Diff{}}
	for _, c := range sourceChanges(s, w, pair[0], pair[1]) {
		ref, from, to := c.toRef, c.from, c.to
		if from == "" || to == "" {
			s.Caveat("only one of the two rollouts names a version of %s", ref)
			continue
		}
		if err := s.Need(inventory.ContentOf(ref.Kind)...); err != nil {
			s.Caveat("this leaves out %s, which went from %s to %s", ref, from, to)
			continue
		}
		before, after, err := c.contents(ctx, s, w.Namespace)
		if errors.Is(err, revision.ErrLost) {
			s.Caveat("%v", err)
			continue
		} else if err != nil {
			return nil, err
		}
		d := diff.Of(ref, diff.Side{Version: from, Content: before}, diff.Side{Version: to, Content: after}, showSecrets)
		if d.Direction = c.direction(s, w.Namespace); c.fromRef != ref {
			d.FromSource = c.fromRef.String()
		}
		read, _ := w.Reads.Find(ref)
		d.Keys = slices.DeleteFunc(d.Keys, func(key diff.Key) bool { return len(read.Among([]string{key.Key})) == 0 })
		if len(d.Keys) > 0 {
			all.Sources = append(all.Sources, d)
		}
	}
	return all, nil
}

// noteBehind points to the diff that somebody may have meant instead: what the workload has not rolled to.
func noteBehind(s *inventory.Inventory, w *workload.Workload, entry *api.Entry) {
	for _, read := range w.Reads {
		runs, current := planner.Runs(entry, read.Ref), s.Graph.History(read.In(w.Namespace)).Current()
		if source.IsReal(runs) && current != nil && current.Version != runs {
			s.Caveat("%s has changed since the current rollout; see kubectl configrev diff %[1]s %s", read.Ref, runs)
		}
	}
}

// Print writes a diff for each source.
func (d *WorkloadDiff) Print(p *term.Printer) {
	if len(d.Sources) == 0 {
		p.Line("No key that %s reads is known to differ between its revisions %d and %d.", d.Workload, d.From, d.To)
		return
	}
	p.Line("%s, from its revision %d to %d.", d.Workload, d.From, d.To)
	for _, one := range d.Sources {
		one.Print(p)
	}
}
