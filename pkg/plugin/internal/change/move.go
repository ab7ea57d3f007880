package change

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

// MoveStages returns the workloads whose templates lack the snapshots that protection would give them. Each stage is
// within one namespace, and they are ordered as those of a staged roll.
func MoveStages(s *inventory.Inventory) (stages [][]*workload.Workload) {
	byNamespace := map[string][]*workload.Workload{}
	for _, w := range graph.All[*workload.Workload](s.Graph, s.Namespace) {
		if _, lacks := lacksSnapshot(s, w); lacks {
			byNamespace[w.Namespace] = append(byNamespace[w.Namespace], w)
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		workloads := s.Executor.InStageOrder(byNamespace[namespace])
		order := planner.NewStages(workloads, true, func(*workload.Workload) planner.Part { return planner.HoldingUp })
		last := 0
		for _, w := range workloads {
			if stage, _ := order.PlaceOf(w.UID); stage != last {
				stages, last = append(stages, nil), stage
			}
			stages[len(stages)-1] = append(stages[len(stages)-1], w)
		}
	}
	return stages
}

func lacksSnapshot(s *inventory.Inventory, w *workload.Workload) (source.Ref, bool) {
	if s.Graph.WorkloadSkipReason(w) != "" {
		return source.Ref{}, false
	}
	for _, read := range w.Reads {
		if _, has := w.Snapshots()[read.Ref]; !has && s.Graph.Source(read.In(w.Namespace)) != nil &&
			s.Executor.Coverage(w, read).Snapshot {
			return read.Ref, true
		}
	}
	return source.Ref{}, false
}

// Move rolls the workloads of one stage onto snapshots of the content that they run, and returns those that it rolled.
// The stage may come from an earlier inventory.
func Move(ctx context.Context, s *inventory.Inventory, run *Run, stage []*workload.Workload) (moved []target.Target, err error) {
	for _, planned := range stage {
		w, exists := s.Graph.Node(planned.UID).(*workload.Workload)
		if !exists {
			continue
		}
		ref, lacks := lacksSnapshot(s, w)
		if !lacks {
			continue
		}
		if err := needWhole(s, w); err != nil {
			return moved, err
		}
		report, err := s.Executor.Inspect(ctx, w)
		if err != nil {
			return moved, err
		}
		name := w.String() + " in namespace " + w.Namespace
		if why := whyNotMoved(s, w, report); why != "" {
			run.add(name, NotRolled, why)
			continue
		}
		if _, err := rollOne(ctx, s, run, w, ref); err != nil {
			return moved, err
		}
		run.add(name, Rolled, "onto snapshots")
		moved = append(moved, target.OfWorkload(w.Kind, w.Name))
	}
	return moved, nil
}

// whyNotMoved keeps a move from bringing other content past the gates, and from restarting pods that must not be.
func whyNotMoved(s *inventory.Inventory, w *workload.Workload, report planner.Report) string {
	for _, v := range report.Verdicts {
		if v.Behind || v.Status.Outlook() != planner.Ready || (v.Status == planner.Missing && v.Runs != source.Absent) {
			return fmt.Sprintf("its status for %s is %s", v.Source, v.Status)
		}
	}
	status := s.Graph.Driver(w).Status
	switch {
	case s.Executor.IsWorkloadPaused(w):
		return "its config rolls are paused"
	case status.Manual != "":
		return "it is " + status.Manual
	case !status.Healthy:
		return "not all of its pods are updated and available"
	}
	return ""
}
