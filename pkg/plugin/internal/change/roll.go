package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/internal/queue"
	"github.com/configrev/configrev/pkg/internal/validate"
	"github.com/configrev/configrev/pkg/plugin/internal/forecast"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

// Roll moves the named readers of a source to its present content or, if none
// is named, those that were left behind. One that fails does not stop the others.
func Roll(ctx context.Context, s *inventory.Inventory, run *Run, key source.Key, named []target.Target) error {
	readers, err := chooseReaders(ctx, s, run, key, named)
	if err != nil {
		return err
	}
	for _, w := range readers {
		if err := needWhole(s, w); err != nil {
			return err
		}
	}
	var errs []error
	for _, w := range readers {
		switch change, err := rollOne(ctx, s, run, w, key.Ref); {
		case err != nil:
			errs = append(errs, err)
		case change == "":
			run.add(w.String(), NotRolled, upToDate)
		default:
			run.add(w.String(), Rolled, strings.TrimSuffix(change+"; "+forecast.Manual(s.Graph.Driver(w).Status), "; "))
		}
	}
	return errors.Join(errs...)
}

// rollOne returns what it rolled a workload for, which is empty if there was nothing to do.
func rollOne(ctx context.Context, s *inventory.Inventory, run *Run, w *workload.Workload, ref source.Ref) (string, error) {
	change, err := s.Executor.Roll(ctx, w, ref)
	told := s.Told()
	run.warn(told)
	if publish(ctx, s, told); err == nil && change != "" {
		err = run.check(ctx, w)
	}
	return change, plain(w, err)
}

const upToDate = "it is up to date"

func chooseReaders(
	ctx context.Context, s *inventory.Inventory, run *Run, key source.Key, named []target.Target,
) ([]*workload.Workload, error) {
	if len(named) == 0 {
		return leftBehind(ctx, s, run, key)
	}
	var names []string
	for _, reader := range s.Graph.Readers(key) {
		names = append(names, reader.String())
	}
	var chosen []*workload.Workload
	for _, t := range named {
		w, err := s.FindWorkload(t)
		if err != nil {
			return nil, err
		}
		if _, reads := w.Reads.Find(key.Ref); !reads {
			return nil, fmt.Errorf("%s does not read %s; its readers are: %s", w, key.Ref,
				cmp.Or(source.ListKeys(names), "none"))
		}
		if !slices.Contains(chosen, w) {
			chosen = append(chosen, w)
		}
	}
	return chosen, nil
}

// leftBehind passes over readers that are kept from content which may be broken.
func leftBehind(ctx context.Context, s *inventory.Inventory, run *Run, key source.Key) ([]*workload.Workload, error) {
	if err := s.Need(s.Holders()...); err != nil {
		return nil, fmt.Errorf("cannot tell who is behind %s, since %w", key.Ref, err)
	}
	previews, err := s.Executor.Preview(ctx, s.Graph.Readers(key))
	if err != nil {
		return nil, err
	}
	if len(previews) == 0 {
		run.add(key.Ref.String(), Unchanged, "no workload reads it")
	}
	var behind []*workload.Workload
	for _, preview := range previews {
		w, report := preview.Workload, preview.Report
		staged := slices.IndexFunc(report.Verdicts, func(v planner.Verdict) bool {
			return !v.UsesSnapshot && v.WaitsLong
		})
		switch v := report.Find(key.Ref); {
		case v == nil:
			run.add(w.String(), NotRolled, report.SkipReason)
		case v.Status == planner.Unrecorded:
			return nil, errors.New(v.Why)
		case len(v.Problems) > 0:
			why := "validation fails for " + validate.Summary(v.Problems)
			run.add(w.String(), NotRolled, why+"; name it to roll it anyway")
		case v.WaitsLong || (v.Behind && v.Quarantined) || v.Status == planner.Held || v.Status == planner.Frozen:
			run.add(w.String(), NotRolled, v.Why+"; name it to roll it anyway")
		case v.Behind && staged >= 0:
			other := report.Verdicts[staged]
			run.add(w.String(), NotRolled,
				fmt.Sprintf("its new pods would also read %s, and %s; name it to roll it anyway", other.Source, other.Why))
		case v.Behind && v.Status != planner.Restoring:
			behind = append(behind, w)
		default:
			run.add(w.String(), NotRolled, cmp.Or(v.Why, upToDate))
		}
	}
	return behind, nil
}

// plain rewords the error on which the controller would quietly try again.
func plain(w *workload.Workload, err error) error {
	if errors.Is(err, queue.ErrStale) && !errors.Is(err, executor.ErrHalfUndone) {
		return changedMeanwhile(w)
	}
	return err
}
