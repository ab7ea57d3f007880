package change

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

// Undo takes a workload back to the history entry with a number, or for 0 to the
// previous one, and its config with it. It fails if some config has to stay.
//
// It rehearses the undo on an inventory that may not write, which finds a missing right to read before the first write.
// The rehearsal also gives the reasons why a source must stay: in the real undo the controller may get there first, and
// this process would then see none.
func Undo(ctx context.Context, rehearsal *inventory.Inventory, run *Run, t target.Target, number int64) error {
	u, err := prepareUndo(ctx, rehearsal, t, number)
	if err != nil {
		return err
	}
	if u.entry == u.current {
		run.add(u.w.String(), Unchanged, fmt.Sprintf("it is at revision %d already", u.entry.Number))
		return nil
	}
	if err := rehearsal.Executor.Undo(ctx, u.w, u.entry); err != nil {
		return plain(u.w, err)
	}
	told := rehearsal.Told()
	written := []api.Node{u.w}
	for _, e := range told {
		if restored := u.Graph.Source(e.Source.In(u.w.Namespace)); restored != nil && e.Reason == event.Restored {
			written = append(written, restored, u.Graph.History(restored.Key())[0])
		}
	}
	if err := run.check(ctx, written...); err != nil {
		return err
	}
	if !run.DryRun {
		s, err := rehearsal.Again(ctx, true)
		if err != nil {
			return err
		}
		// The patch is guarded by the generation that the rehearsal saw.
		err = s.Executor.Undo(ctx, u.w, u.entry)
		done := s.Told()
		publish(ctx, s, done)
		if err != nil {
			return plain(u.w, err)
		}
		told = append(told, done...)
	}
	run.add(u.w.String(), Undone, fmt.Sprintf("back to revision %d (%s)", u.entry.Number, api.NameOf(u.entry)))
	return u.report(ctx, run, told)
}

// undo is an undo as it stood before any write.
type undo struct {
	*inventory.Inventory
	w              *workload.Workload
	current, entry *api.Entry
	// had has the version that each source held.
	had map[source.Ref]string
}

func prepareUndo(ctx context.Context, s *inventory.Inventory, t target.Target, number int64) (*undo, error) {
	w, err := s.FindWorkload(t)
	if err != nil {
		return nil, err
	}
	if err := needWhole(s, w); err != nil {
		return nil, err
	}
	history, status := s.Executor.History(w)
	if status.Manual == workload.Paused && !s.Graph.Driver(w).Kind.Custom() {
		return nil, fmt.Errorf("%s is paused, so its pods would not follow its config back; resume it first: kubectl "+
			"rollout resume %s", w, w)
	}
	u := &undo{Inventory: s, w: w, current: history.Current, entry: history.Previous(), had: map[source.Ref]string{}}
	if number != 0 {
		if u.entry, err = s.FindEntry(w, strconv.FormatInt(number, 10)); err != nil {
			return nil, err
		}
	}
	if u.entry == nil {
		return nil, fmt.Errorf("%s has no earlier revision to go back to", w)
	}
	report, err := s.Executor.Inspect(ctx, w)
	for _, v := range report.Verdicts {
		if v.Excluded == "" {
			u.had[v.Source] = v.Version
		}
	}
	return u, err
}

// report says what became of each source. The controller may have done part of
// the work, so after a real undo it goes by what the source holds now.
func (u *undo) report(ctx context.Context, run *Run, told []event.Event) error {
	var stayed []string
	about := func(ref source.Ref, reason event.Reason) bool {
		return slices.ContainsFunc(told, func(e event.Event) bool { return e.Reason == reason && e.Source == ref })
	}
	// The workload no longer reads these sources, but the entry that it goes back to does.
	for _, ref := range u.SourcesOf(u.w, u.entry) {
		if u.had[ref] == "" && about(ref, event.RestoreRefused) {
			stayed = append(stayed, ref.String())
		}
	}
	for _, read := range u.w.Reads {
		ref, key := read.Ref, read.In(u.w.Namespace)
		had, wanted := u.had[ref], planner.Runs(u.entry, ref)
		if had == "" || had == wanted {
			continue
		}
		restored := about(ref, event.Restored)
		if restored && !run.DryRun {
			present, err := u.Store.ReadSince(ctx, key, time.Now())
			if err != nil {
				return err
			}
			restored = present.Version == wanted
		}
		_, usesSnapshot := u.entry.Template.Marks.Snapshots()[ref]
		keys, _ := u.Store.Changed(ctx, key, had, wanted)
		switch {
		case restored:
			run.add(ref.String(), Restored, fmt.Sprintf("from %s to %s (keys: %s)", had, wanted, source.ListKeys(keys)))
		case about(ref, event.RestoreRefused) || about(ref, event.Restored):
			stayed = append(stayed, ref.String())
		case usesSnapshot:
			run.add(ref.String(), Unchanged, "the pods mount the snapshot of "+wanted)
		case len(read.Among(keys)) > 0:
			run.add(ref.String(), Unchanged,
				fmt.Sprintf("the workload was behind it already, so new pods read %s where that revision ran %s", had, wanted))
		}
	}
	for _, e := range told {
		if e.Cause == string(planner.CauseLateStart) {
			run.add(u.w.String(), Rolled, "once more, since a pod had a node before the config was back")
		}
	}
	run.warn(told)
	switch {
	case len(stayed) == 0:
		return nil
	case run.DryRun:
		return fmt.Errorf("%s would go back without %s", u.w, strings.Join(stayed, ", "))
	}
	return fmt.Errorf("%s went back without %s", u.w, strings.Join(stayed, ", "))
}
