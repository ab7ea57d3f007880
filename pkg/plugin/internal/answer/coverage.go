package answer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Coverage is what a bad change of config would cost each workload.
type Coverage struct {
	Workloads []Covered `json:"workloads"`
	Warnings  []string  `json:"warnings,omitempty"`

	where         string
	allNamespaces bool
}

// Covered is the coverage of one workload.
type Covered struct {
	Namespace string `json:"namespace"`
	Workload  string `json:"workload"`
	Cost      Cost   `json:"cost"`
	Why       string `json:"why"`
	// Setting is the one that would improve it most, if any does.
	Setting string `json:"setting,omitempty"`
}

// Cost is what a bad change costs a workload.
type Cost string

// The costs, from the best to the worst.
const (
	costNoPod      Cost = "NoPod"
	costSomePods   Cost = "SomePods"
	costOutage     Cost = "Outage"
	costNotCovered Cost = "NotCovered"
)

// CoverageOf goes by the settings of each workload that reads config. It reads no content.
func CoverageOf(ctx context.Context, s *inventory.Inventory) (*Coverage, error) {
	c := &Coverage{Workloads: []Covered{}, where: s.Where(), allNamespaces: s.Namespace == ""}
	for _, w := range graph.All[*workload.Workload](s.Graph, s.Namespace) {
		if len(w.Reads) > 0 {
			row := c.cover(s, w)
			row.Namespace, row.Workload = w.Namespace, w.String()
			c.Workloads = append(c.Workloads, row)
		}
	}
	jobs, err := s.Jobs(ctx, inventory.CronJobKind)
	for _, job := range jobs {
		if len(job.Reads) > 0 {
			c.Workloads = append(c.Workloads, Covered{
				Namespace: job.Namespace, Workload: job.String(), Cost: costNotCovered,
				Why: "it has no trial, and is kept only from content that another reader was kept from",
			})
		}
	}
	slices.SortStableFunc(c.Workloads, func(a, b Covered) int { return cmp.Compare(a.Namespace, b.Namespace) })
	return c, err
}

// cover returns a workload's row, and adds its warnings.
func (c *Coverage) cover(s *inventory.Inventory, w *workload.Workload) Covered {
	if why := s.Graph.WorkloadSkipReason(w); why != "" {
		row := Covered{Cost: costNotCovered}
		row.Why, _, _ = strings.Cut(why, ", and it has not opted in")
		if strings.Contains(why, settings.EnabledKey) {
			row.Setting = settings.EnabledKey + `: "true"`
		}
		return row
	}
	var gaps []planner.Coverage
	var snapshots, gapWarnings []string
	for _, read := range w.Reads {
		switch coverage := s.Executor.Coverage(w, read); {
		case coverage.Gap != "":
			warning := fmt.Sprintf("%s (%s): not covered, since %s.", s.NameOf(w), read.Ref, coverage.Gap)
			if coverage.Setting != "" {
				warning += " To cover it, set " + coverage.Setting + "."
			}
			gaps, gapWarnings = append(gaps, coverage), append(gapWarnings, warning)
		case coverage.Snapshot:
			snapshots = append(snapshots, read.Ref.String())
		}
	}
	if len(gaps) == len(w.Reads) {
		return Covered{Cost: costNotCovered, Why: gaps[0].Gap, Setting: gaps[0].Setting}
	}
	warn := func(format string, args ...any) {
		c.Warnings = append(c.Warnings, s.NameOf(w)+": "+fmt.Sprintf(format, args...))
	}
	c.Warnings = append(c.Warnings, gapWarnings...)
	if w.Settings.Check != nil && !s.Graph.Config().Checks {
		warn("it has %s, and is not rolled for any change until the chart value checks is set.", settings.CheckKey)
	}
	if sidecar := w.Advice.ReloadSidecar; sidecar != "" && len(snapshots) > 0 {
		warn("container %s seems to reload config, but protection restarts the pods for each edit of %s. To keep "+
			"reloading, set %s: never there, which leaves that source uncovered.", sidecar, source.ListKeys(snapshots),
			settings.MethodKey)
	}
	if !s.Graph.Config().PodWebhook && len(snapshots) > 0 && len(w.Snapshots()) == 0 {
		warn("without the pod webhook, a bad edit can reach its new pods until its next roll. Use --move to roll it now.")
	}
	return costOfRoll(s.Graph.Driver(w), w.Settings.Check != nil, s.Graph.Config())
}

// costOfRoll says what it costs a workload if no pod of a roll works.
func costOfRoll(w *workload.Workload, hasCheck bool, config *settings.Config) Covered {
	check := settings.CheckKey
	if !config.Checks {
		check += ", with the chart value checks"
	}
	status, row := w.Status, Covered{Cost: costSomePods, Why: "a roll stops some old pods before a new one is healthy"}
	if status.Outage == workload.AllPods {
		row = Covered{Cost: costOutage, Why: "a roll stops all its pods before a new one is healthy"}
	}
	switch {
	case status.Manual != "" && !status.Phased:
		row = Covered{Cost: costNotCovered, Why: "it is " + status.Manual + ", so a change starts no pod to judge by"}
		if status.Manual != workload.Paused && !w.Kind.Custom() {
			row.Setting = "updateStrategy: RollingUpdate, with no partition"
		}
		return row
	case status.Replicas == 0:
		return Covered{Cost: costNoPod, Why: "it has no pods now, and its next ones are the trial"}
	case w.Kind.Custom():
		row.Why, row.Setting = "its own controller decides how many pods a roll stops at once", check
	case status.Outage == workload.NoOutage:
		return Covered{Cost: costNoPod, Why: "old pods serve until new ones are healthy"}
	case w.Advice.Recreates:
		row.Why, row.Setting = "Recreate stops all its pods before a new one starts", check
	case *w.Kind == workload.Deployment:
		row.Setting = "maxUnavailable: 0, with maxSurge above 0"
	case *w.Kind == workload.DaemonSet:
		row.Setting = "maxSurge: 1, with maxUnavailable: 0"
	case status.Ordered && !config.DeleteFailingPods && !config.DeleteStuckPods:
		row.Why, row.Setting = row.Why+", and configrev may not delete the pod that fails", "the chart value deleteStuckPods"
	default:
		row.Setting = check
	}
	if hasCheck && row.Setting == check {
		row.Why, row.Setting = row.Why+", for a change that passes its check", ""
	}
	return row
}

// Print writes a table, and then the warnings.
func (c *Coverage) Print(p *term.Printer) {
	if len(c.Workloads) == 0 {
		p.Line("No workload %s reads a ConfigMap or Secret.", c.where)
		return
	}
	words := map[Cost]string{
		costNoPod: "no pod", costSomePods: "some pods", costOutage: "an outage until the undo", costNotCovered: "not covered",
	}
	styles := map[Cost]term.Style{costNoPod: term.Green, costOutage: term.Yellow, costNotCovered: term.Red}
	var rows []term.Row
	for _, w := range c.Workloads {
		cells := []string{w.Namespace, w.Workload, words[w.Cost], w.Why, cmp.Or(w.Setting, none)}
		rows = append(rows, term.Row{Style: styles[w.Cost], Cells: cells})
	}
	p.Table([]string{namespaceHeader(c.allNamespaces), "WORKLOAD", "A BAD CHANGE COSTS", "WHY", "IMPROVE IT WITH"}, rows)
	printWarnings(p, c.Warnings)
}
