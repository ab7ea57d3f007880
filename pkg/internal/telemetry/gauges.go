package telemetry

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-base/metrics"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/planner"
)

type gauges struct {
	metrics.BaseStableCollector
	graph    *graph.Graph
	executor *executor.Executor
	pending  func() int

	all                                                          []*metrics.Desc
	stale, failed, halted, missed, revisions, bytes, nodes, work *metrics.Desc
}

// RegisterGauges registers the gauges. Pending counts the work outstanding.
func RegisterGauges(registry metrics.KubeRegistry, g *graph.Graph, r *executor.Executor, pending func() int) {
	c := &gauges{graph: g, executor: r, pending: pending}
	describe := func(name, help string, labels ...string) *metrics.Desc {
		desc := metrics.NewDesc(name, help, labels, nil, metrics.ALPHA, "")
		c.all = append(c.all, desc)
		return desc
	}
	c.stale = describe("configrev_workload_stale_seconds", "How long a workload has been behind a source, and why.",
		"namespace", "kind", "name", "source", "reason")
	c.failed = describe("configrev_workload_roll_failed", "1 for a workload whose last config roll has failed.",
		"namespace", "kind", "name")
	c.halted = describe("configrev_staged_roll_halted", "1 for a source whose staged roll is halted.", "namespace",
		"source")
	c.missed = describe("configrev_pods_missed_snapshot", "Pods that were to mount snapshots, and mount the sources.",
		"namespace")
	c.revisions = describe("configrev_revisions", "Revisions that exist.", "namespace", "kind")
	c.bytes = describe("configrev_revision_bytes", "The size of their content. A Secret's is rounded up to a KiB.",
		"namespace", "kind")
	c.nodes = describe("configrev_graph_nodes", "Objects in the graph.", "kind")
	c.work = describe("configrev_pending_work", "Changes, keys and events that are queued, in hand or due within seconds.")
	registry.CustomMustRegister(c)
}

func (c *gauges) DescribeWithStability(out chan<- *metrics.Desc) {
	for _, desc := range c.all {
		out <- desc
	}
}

// series sums values by their labels.
type series map[*metrics.Desc]map[[5]string]float64

func (s series) add(desc *metrics.Desc, value float64, labels ...string) {
	if s[desc] == nil {
		s[desc] = map[[5]string]float64{}
	}
	var key [5]string
	copy(key[:], labels)
	s[desc][key] += value
}

func (c *gauges) CollectWithStability(out chan<- metrics.Metric) {
	// Values are summed first, since two equal series would fail the scrape. A workload that was made again may be in
	// the graph twice for a moment.
	s := series{}
	s.add(c.work, float64(c.pending()))
	c.countNodes(s)
	for _, w := range c.executor.StaleOrFailed() {
		last := c.executor.LastPass(w)
		report := cmp.Or(last.Report, &planner.Report{})
		if report.Failed {
			s.add(c.failed, 1, w.Namespace, w.Kind.Name, w.Name)
		}
		for _, v := range report.Verdicts {
			if v.Status.Stale() {
				s.add(c.stale, time.Since(last.StaleSince[v.Source]).Seconds(), w.Namespace, w.Kind.Name, w.Name, v.Source.String(),
					string(v.Status))
			}
		}
	}
	for desc, values := range s {
		for key, value := range values {
			labels := key[:]
			for len(labels) > 0 && labels[len(labels)-1] == "" {
				labels = labels[:len(labels)-1]
			}
			out <- metrics.NewLazyConstMetric(desc, metrics.GaugeValue, value, labels...)
		}
	}
}

// countNodes works on a copy of the graph's pointers, so that the graph is not locked meanwhile.
func (c *gauges) countNodes(s series) {
	kinds, halted := map[string]int{}, sets.New[source.Key]()
	for _, node := range c.graph.Nodes() {
		kinds[api.KindOf(node).Name]++
		switch n := node.(type) {
		case *api.Revision:
			s.add(c.revisions, 1, n.Namespace, n.Source.Kind.String())
			s.add(c.bytes, float64(n.Bytes), n.Namespace, n.Source.Kind.String())
			if n.HaltedAt == "" {
				continue
			}
			if current := c.graph.History(n.Key()).Current(); current != nil && current.UID == n.UID {
				halted.Insert(n.Key())
			}
		case *api.Pod:
			if n.Missed {
				s.add(c.missed, 1, n.Namespace)
			}
		}
	}
	for kind, count := range kinds {
		s.add(c.nodes, float64(count), kind)
	}
	for key := range halted {
		s.add(c.halted, 1, key.Namespace, key.Ref.String())
	}
}
