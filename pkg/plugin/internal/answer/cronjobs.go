package answer

import (
	"context"
	"slices"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/graph/view"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

const whyCronJob = "each of its Jobs starts on the content of that moment"

// cronJobReadings covers every CronJob, or only those that read a source.
func cronJobReadings(ctx context.Context, s *inventory.Inventory, only *target.Target) ([]Reading, error) {
	if only != nil && only.Class != target.Source {
		return nil, nil
	}
	jobs, err := s.Jobs(ctx, inventory.CronJobKind)
	var readings []Reading
	for _, job := range jobs {
		for _, read := range job.Reads {
			if only != nil && only.Ref() != read.Ref {
				continue
			}
			r := Reading{Namespace: job.Namespace, Workload: job.String(), Source: read.Ref.String()}
			r.Status, r.Why = unmanaged, whyCronJob
			if current := s.Graph.History(read.In(job.Namespace)).Current(); current != nil {
				r.Current = current.Version
			}
			readings = append(readings, r)
		}
	}
	return readings, err
}

// addCronJobs adds an edge from each CronJob to each source that it reads.
func addCronJobs(ctx context.Context, s *inventory.Inventory, v *view.View) error {
	jobs, err := s.Jobs(ctx, inventory.CronJobKind)
	add := func(node api.Node) {
		meta := node.Identity()
		if !slices.ContainsFunc(v.Vertices, func(x view.Vertex) bool { return x.ID == meta.UID }) {
			v.Vertices = append(v.Vertices, view.Vertex{ID: meta.UID, Namespace: meta.Namespace, Name: api.NameOf(node)})
		}
	}
	for _, job := range jobs {
		node := &api.Other{Meta: job.Meta, Kind: inventory.CronJobKind}
		s.Graph.Assume(node)
		for _, read := range job.Reads {
			if source := s.Graph.Source(read.In(job.Namespace)); source != nil {
				add(node)
				add(source)
				v.Edges = append(v.Edges, view.Edge{From: job.UID, To: source.UID, Label: "reads"})
			}
		}
	}
	return err
}
