// Package answer has the commands that only read. Each makes a value from an
// inventory, which is printed as text or marshalled as it is.
package answer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// The standings that only the plugin has.
const (
	unmanaged planner.SyncStatus = "Unmanaged"
	hidden    planner.SyncStatus = "Hidden"
	// gone is for a watch, when a workload has been deleted or reads the source no more.
	gone planner.SyncStatus = "Gone"
)

// none fills a cell that has nothing to say.
const none = "-"

// namespaceHeader leaves the column of namespaces out of a table that is about one.
func namespaceHeader(several bool) string {
	if several {
		return "NAMESPACE"
	}
	return ""
}

// Status is how workloads stand with their sources.
type Status struct {
	Items    []Reading `json:"items"`
	Warnings []string  `json:"warnings,omitempty"`

	where                       string
	allNamespaces, onlyProblems bool
}

// Reading is how one workload stands with one source.
type Reading struct {
	Namespace string `json:"namespace"`
	Workload  string `json:"workload"`
	Source    string `json:"source"`
	// Ready counts the pods that are ready and those that are wanted, as in "2/3". A CronJob has none.
	Ready   string             `json:"ready,omitempty"`
	Runs    string             `json:"runs,omitempty"`
	Current string             `json:"current,omitempty"`
	Status  planner.SyncStatus `json:"status"`
	Why     string             `json:"why,omitempty"`
	// Keys are those that the workload reads, and that differ between the two versions.
	Keys        []string  `json:"keys,omitempty"`
	BehindSince time.Time `json:"behindSince,omitzero"`
	Snapshot    bool      `json:"snapshot,omitempty"`
	// Stage is the workload's stage in a staged roll that is under way.
	Stage int `json:"stage,omitempty"`
	// Problem means that it is failing, or stays behind until a person acts.
	Problem bool `json:"problem,omitempty"`
}

// StatusOf covers every workload, or only a workload or the readers of a source.
func StatusOf(ctx context.Context, s *inventory.Inventory, only *target.Target) (*Status, error) {
	keep := func(Reading) bool { return true }
	workloads := graph.All[*workload.Workload](s.Graph, s.Namespace)
	switch {
	case only == nil:
	case only.Class == target.Source:
		workloads = s.Graph.Readers(only.Ref().In(s.Namespace))
		keep = func(r Reading) bool { return r.Source == only.Ref().String() }
		if _, err := s.FindSource(*only); err != nil && len(workloads) == 0 {
			return nil, err
		}
	default:
		w, err := s.FindWorkload(*only)
		if err != nil {
			return nil, err
		}
		workloads, keep = withPeers(s, w), func(r Reading) bool { return r.Workload == w.String() }
	}
	status := &Status{Items: []Reading{}, where: s.Where(), allNamespaces: s.Namespace == ""}
	if only != nil {
		status.where = "that fits"
	}
	previews, err := inspect(ctx, s, workloads)
	if err != nil {
		return nil, err
	}
	for _, p := range previews {
		readings := slices.DeleteFunc(readingsOf(s, p.Workload, p.Report), func(r Reading) bool { return !keep(r) })
		if status.Items = append(status.Items, readings...); len(readings) > 0 || only == nil {
			status.Warnings = append(status.Warnings, warningsOf(ctx, s, p.Workload, p.Report)...)
		}
	}
	status.Warnings = append(status.Warnings, s.Inert(func(node api.Node) bool {
		if src, isSource := node.(*api.Source); isSource && only != nil {
			return slices.ContainsFunc(status.Items, func(r Reading) bool { return r.Source == src.Key().Ref.String() })
		}
		w, isWorkload := node.(*workload.Workload)
		return only == nil || !isWorkload ||
			slices.ContainsFunc(status.Items, func(r Reading) bool { return r.Workload == w.String() })
	})...)
	jobs, err := cronJobReadings(ctx, s, only)
	if err != nil {
		return nil, err
	}
	status.Items = append(status.Items, jobs...)
	slices.SortStableFunc(status.Items, func(a, b Reading) int { return cmp.Compare(a.Namespace, b.Namespace) })
	return status, nil
}

// OnlyProblems returns the status without the items that need nobody's attention.
func (s *Status) OnlyProblems() *Status {
	problems := *s
	problems.Items = slices.DeleteFunc(slices.Clone(s.Items), func(r Reading) bool { return !r.Problem })
	problems.onlyProblems = true
	return &problems
}

func readingsOf(s *inventory.Inventory, w *workload.Workload, report planner.Report) []Reading {
	driver := s.Graph.Driver(w)
	var readings []Reading
	for _, read := range w.Reads {
		r := Reading{
			Namespace: w.Namespace, Workload: w.String(), Source: read.Ref.String(), Runs: w.Template.Marks.Stamp(read.Ref),
		}
		if current := s.Graph.History(read.In(w.Namespace)).Current(); current != nil {
			r.Current = current.Version
		}
		lacking := s.Need(append(inventory.ContentOf(read.Kind), inventory.EntriesOf(w))...)
		switch v := report.Find(read.Ref); {
		case v == nil:
			r.Status, r.Why = unmanaged, report.SkipReason
		case lacking != nil && v.Status != planner.Ignored:
			r.Status, r.Why = hidden, lacking.Error()
		default:
			r.Runs, r.Current, r.Status, r.Why = cmp.Or(v.Runs, r.Runs), cmp.Or(v.Version, r.Current), v.Status, v.Why
			r.Keys, r.BehindSince, r.Snapshot = v.Keys, s.Executor.LastPass(w).StaleSince[read.Ref], v.UsesSnapshot
			r.Stage = v.Stage
			if r.Status == planner.InStep && r.Why == "" {
				r.Why = remarkOn(driver, v)
			}
			if r.Status == planner.Missing && len(s.Graph.History(read.In(w.Namespace))) > 0 {
				r.Why = fmt.Sprintf("the source has been deleted; make it again with kubectl configrev rollback %s -n %s",
					read.Ref, w.Namespace)
			}
			r.Problem = isProblem(v, read, driver.Status)
		}
		readings = append(readings, r)
	}
	for _, class := range w.ProviderClasses {
		r := Reading{Namespace: w.Namespace, Workload: w.String(), Source: class.Ref.String(), Status: planner.InStep}
		switch v := report.Find(class.Ref); {
		case v != nil:
			r.Status, r.Why, r.Problem = v.Status, v.Why, isProblem(v, class, driver.Status)
		case report.SkipReason != "":
			r.Status, r.Why = unmanaged, report.SkipReason
		case class.Ignored:
			r.Status, r.Why = planner.Ignored, planner.WhyIgnored(class)
		case s.HidesMounts():
			r.Status, r.Why = hidden, "you may not list "+api.MountResource.Resource
		}
		readings = append(readings, r)
	}
	for i := range readings {
		readings[i].Ready = fmt.Sprintf("%d/%d", driver.Status.Ready, driver.Status.Replicas)
	}
	return readings
}

// isProblem leaves out what passes by itself, such as a roll or a window, and what a user has asked for with never.
func isProblem(v *planner.Verdict, read workload.Read, pods workload.Status) bool {
	switch v.Status {
	case planner.Shared, planner.Paused, planner.Unrecorded:
		return true
	case planner.Missing:
		return read.Required
	case planner.InStep:
		return pods.Ready < pods.Replicas
	}
	return v.Status.Outlook() == planner.Stalled
}

// remarkOn says what could mislead about a workload that is in step.
func remarkOn(driver *workload.Workload, v *planner.Verdict) string {
	switch {
	case !driver.Status.Healthy && driver.Status.Manual == "" && !driver.Kind.Custom():
		return "not all of its pods are updated and available"
	case v.Runs != v.Version && source.IsReal(v.Runs):
		return "no key that it reads has changed"
	}
	return ""
}

func warningsOf(ctx context.Context, s *inventory.Inventory, w *workload.Workload, report planner.Report) []string {
	name := s.NameOf(w)
	warnings := otherToolWarnings(ctx, s, w, name)
	for _, warning := range report.Warnings {
		warnings = append(warnings, name+": "+warning)
	}
	for _, invalid := range w.Settings.Invalid {
		warnings = append(warnings, fmt.Sprintf("%s: %s", name, invalid))
	}
	return warnings
}

func (r Reading) style() term.Style {
	switch {
	case r.Status == planner.Failed || r.Status == planner.Failing || r.Status == planner.Halted ||
		r.Status == planner.Invalid || r.Status == planner.Unrecorded:
		return term.Red
	case r.Status != unmanaged && r.Status != hidden && r.Status != gone && r.Status.Stale():
		return term.Yellow
	}
	return term.Plain
}

// Print writes a table, and then the warnings.
func (s *Status) Print(p *term.Printer) {
	switch {
	case len(s.Items) > 0:
		p.Table(s.Rows())
	case s.onlyProblems:
		p.Line("No workload %s has a problem with its config.", s.where)
	default:
		p.Line("No workload %s reads a ConfigMap or Secret.", s.where)
	}
	s.PrintWarnings(p)
}

// PrintWarnings writes the warnings alone.
func (s *Status) PrintWarnings(p *term.Printer) { printWarnings(p, s.Warnings) }

// Rows returns the table of the items.
func (s *Status) Rows() (header []string, rows []term.Row) {
	for _, r := range s.Items {
		// What to do about it follows a semicolon, and is too long for a table.
		why, _, _ := strings.Cut(r.Why, "; ")
		cells := []string{r.Namespace, r.Workload, cmp.Or(r.Ready, none), r.Source, cmp.Or(r.Runs, none),
			cmp.Or(r.Current, none), string(r.Status), why}
		rows = append(rows, term.Row{Style: r.style(), Cells: cells})
	}
	return []string{namespaceHeader(s.allNamespaces), "WORKLOAD", "READY", "SOURCE", "RUNS", "CURRENT", "STATUS", "WHY"}, rows
}

// Since returns the items that differ from an earlier status, and those that have gone. With onlyProblems, an item must
// be a problem now or have been one then. If there is no earlier status, it has the warnings too.
func (s *Status) Since(before *Status, onlyProblems bool) *Status {
	changed := &Status{Items: []Reading{}, allNamespaces: s.allNamespaces}
	if before == nil {
		before, changed.Warnings = &Status{}, s.Warnings
	}
	type key struct{ namespace, workload, source string }
	earlier := map[key]Reading{}
	for _, r := range before.Items {
		earlier[key{r.Namespace, r.Workload, r.Source}] = r
	}
	for _, r := range s.Items {
		old := earlier[key{r.Namespace, r.Workload, r.Source}]
		delete(earlier, key{r.Namespace, r.Workload, r.Source})
		// A cause may count the seconds, which is not worth a line.
		same := old.Status == r.Status && old.Ready == r.Ready && old.Runs == r.Runs && old.Current == r.Current
		if !same && (!onlyProblems || r.Problem || old.Problem) {
			changed.Items = append(changed.Items, r)
		}
	}
	for _, r := range before.Items {
		if _, left := earlier[key{r.Namespace, r.Workload, r.Source}]; left && (!onlyProblems || r.Problem) {
			changed.Items = append(changed.Items,
				Reading{Namespace: r.Namespace, Workload: r.Workload, Source: r.Source, Status: gone})
		}
	}
	return changed
}
