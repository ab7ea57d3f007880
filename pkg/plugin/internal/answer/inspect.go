package answer

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
)

// inspect returns how workloads stand, in the order in which they roll. Among them must be all that their turns in a
// staged roll depend on.
//
// The status and its cause come from the ConfigStatus, since only the leader knows its queue, its rate limits and what
// Prometheus answers, and only it ends a trial. The preview gives the details that no ConfigStatus has, such as the keys
// and the stage, and answers alone for a workload that has none, or one that the leader has yet to bring up to date.
func inspect(ctx context.Context, s *inventory.Inventory, workloads []*workload.Workload) ([]executor.Previewed, error) {
	previews, err := s.Executor.Preview(ctx, workloads)
	for _, p := range previews {
		stored := s.Graph.ConfigStatus(p.Workload)
		if stored == nil || stored.Status.WorkloadGeneration != p.Workload.Generation {
			continue
		}
		for _, item := range stored.Status.Sources {
			ref, _ := source.ParseRef(item.Source)
			if v := p.Find(ref); v != nil && isCurrent(item, v) {
				v.Status, v.Why = statusIn(item, v.HaltedAt == p.Workload.String()), item.Why
			}
		}
	}
	return previews, err
}

// isCurrent reports whether the leader has seen the present content. A retry changes only the revision, so without the
// second test a wait straight after one would fail for the quarantine that has just ended.
func isCurrent(item configrev.SourceStatus, v *planner.Verdict) bool {
	halted := item.State == configrev.StateQuarantined || item.State == string(planner.Halted)
	return item.Present == v.Version && item.Runs == v.Runs && (!halted || v.HaltedAt != "")
}

// statusIn has two words for Quarantined, to tell the workload that failed from those that were spared.
func statusIn(item configrev.SourceStatus, failedHere bool) planner.SyncStatus {
	switch {
	case item.State != configrev.StateQuarantined:
		return planner.SyncStatus(item.State)
	case failedHere:
		return planner.Held
	}
	return planner.Halted
}

// withPeers returns some workloads, and all that share a source with one of them. It may repeat some.
func withPeers(s *inventory.Inventory, workloads ...*workload.Workload) []*workload.Workload {
	all, keys := slices.Clone(workloads), sets.New[source.Key]()
	for _, w := range workloads {
		for _, read := range w.Reads {
			keys.Insert(read.In(w.Namespace))
		}
	}
	for key := range keys {
		all = append(all, s.Graph.Readers(key)...)
	}
	return all
}
