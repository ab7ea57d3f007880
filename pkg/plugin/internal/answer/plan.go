package answer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/plugin/internal/diff"
	"github.com/configrev/configrev/pkg/plugin/internal/forecast"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Plan is a forecast of who would roll.
type Plan struct {
	// Changes is what an apply would do to each source and workload. It is empty without manifests.
	Changes   []PlannedChange `json:"changes,omitempty"`
	Forecasts []Forecast      `json:"forecasts"`
	Warnings  []string        `json:"warnings,omitempty"`

	manyNamespaces bool
}

// PlannedChange is what an apply would do to one object.
type PlannedChange struct {
	Namespace string `json:"namespace"`
	Object    string `json:"object"`
	Effect    Effect `json:"effect"`
	// Keys has no values.
	Keys []diff.Key `json:"keys,omitempty"`
	// Problems are the keys that pass validation now, and would fail.
	Problems []string `json:"problems,omitempty"`
	// Refused says why the API server would not accept the change.
	Refused string `json:"refused,omitempty"`
}

// Effect is what happens to a source's content, or to a workload's pod template.
type Effect string

// The effects.
const (
	effectCreated   Effect = "created"
	effectChanged   Effect = "changed"
	effectUnchanged Effect = "unchanged"
)

// Forecast is what a change of a source would do to one reader.
type Forecast struct {
	Namespace string `json:"namespace"`
	Source    string `json:"source"`
	Workload  string `json:"workload"`
	Rolls     bool   `json:"rolls"`
	Stage     int    `json:"stage,omitempty"`
	// NotBefore is set if a gate keeps the roll back until a known time.
	NotBefore time.Time `json:"notBefore,omitzero"`
	// Status is what status would show once the change has settled.
	Status planner.SyncStatus `json:"status,omitempty"`
	Why    string             `json:"why,omitempty"`

	invalid bool
}

// PlanEdits forecasts an edit of every key of a source or, if only is nil, of each source that has readers in turn.
func PlanEdits(ctx context.Context, s *inventory.Inventory, only *target.Target) (*Plan, error) {
	plan := &Plan{Forecasts: []Forecast{}, manyNamespaces: s.Namespace == ""}
	jobs, err := s.Jobs(ctx, inventory.CronJobKind)
	if err != nil {
		return nil, err
	}
	var keys []source.Key
	if only != nil {
		key, err := s.FindSource(*only)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	} else {
		keys = sourcesRead(s, jobs)
	}
	for _, key := range keys {
		// A source that is missing, or that the user may not list, has no edit.
		node := s.Graph.Source(key)
		if node == nil {
			continue
		}
		live, err := s.Client.GetSource(ctx, key)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", key.Ref, err)
		}
		edit := executor.Edit{Object: node, Before: live.Content, After: live.Content, EveryKey: true}
		if err := plan.addReaders(ctx, s, []executor.Edit{edit}, nil, jobs); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func sourcesRead(s *inventory.Inventory, jobs []*workload.Workload) []source.Key {
	var keys []source.Key
	for _, w := range slices.Concat(graph.All[*workload.Workload](s.Graph, s.Namespace), jobs) {
		for _, read := range w.Reads {
			keys = append(keys, read.In(w.Namespace))
		}
	}
	slices.SortFunc(keys, func(a, b source.Key) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), a.Compare(b.Ref))
	})
	return slices.Compact(keys)
}

// addReaders adds the readers of sources that are edited together. Templates says what the same apply does to workloads.
func (p *Plan) addReaders(
	ctx context.Context, s *inventory.Inventory, edits []executor.Edit, templates map[string]Effect,
	jobs []*workload.Workload,
) error {
	var changes []executor.Change
	var readers []*workload.Workload
	for _, edit := range edits {
		changes, readers = append(changes, edit), append(readers, s.Graph.Readers(edit.Object.Key())...)
	}
	previews, err := s.Executor.Preview(ctx, readers, changes...)
	if err != nil {
		return err
	}
	for _, edit := range edits {
		key, first := edit.Object.Key(), len(p.Forecasts)
		for _, preview := range previews {
			w, report := preview.Workload, preview.Report
			if _, reads := w.Reads.Find(key.Ref); !reads {
				continue
			}
			f := Forecast{Namespace: key.Namespace, Source: key.Ref.String(), Workload: w.String()}
			if lacking := s.Need(inventory.EntriesOf(w)); lacking != nil {
				f.Status, f.Why = hidden, lacking.Error()
			} else {
				f.fill(report, key.Ref, s.Graph.Driver(w), templates[w.String()])
			}
			// If only the source's settings change, a reader is listed only if that lets it roll.
			if !f.Rolls && !changesContent(edit) {
				continue
			}
			p.Forecasts = append(p.Forecasts, f)
			if f.Rolls {
				p.warn(warningsOf(ctx, s, w, report)...)
			}
		}
		// Those that roll come first, in the order in which they do.
		rank := map[bool]int{true: 0, false: 1}
		slices.SortStableFunc(p.Forecasts[first:], func(a, b Forecast) int {
			return cmp.Or(rank[a.Rolls]-rank[b.Rolls], a.Stage-b.Stage)
		})
		for _, job := range jobs {
			if _, reads := job.Reads.Find(key.Ref); reads && job.Namespace == key.Namespace && changesContent(edit) {
				p.Forecasts = append(p.Forecasts, Forecast{
					Namespace: key.Namespace, Source: key.Ref.String(), Workload: job.String(), Status: unmanaged, Why: whyCronJob,
				})
			}
		}
		for _, invalid := range edit.Object.Settings.Invalid {
			p.warn(fmt.Sprintf("%s: %s", key.Ref, invalid))
		}
	}
	return nil
}

func changesContent(edit executor.Edit) bool {
	return edit.EveryKey || edit.Before.Digest() != edit.After.Digest()
}

func (p *Plan) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(p.Warnings, warning) {
			p.Warnings = append(p.Warnings, warning)
		}
	}
}

func (f *Forecast) fill(report planner.Report, ref source.Ref, driver *workload.Workload, template Effect) {
	v := report.Find(ref)
	f.Status = unmanaged
	if v != nil {
		f.Status, f.invalid = v.Status, len(v.Problems) > 0
	}
	switch template {
	case effectCreated:
		f.Status, f.Why = "", "the manifests create it"
	case effectChanged:
		f.Rolls, f.Status, f.Why = true, "", "the manifests change its pod template"
	default:
		if f.Rolls, f.Why = forecast.Of(report, ref, driver); f.Rolls {
			f.Stage, f.NotBefore = v.Stage, v.Until
		}
	}
}

// Err says why the manifests should not be applied as they are, or is nil.
func (p *Plan) Err() error {
	for _, change := range p.Changes {
		if change.Refused != "" {
			return errors.New(term.Escape(change.Object + " would be refused: " + change.Refused))
		}
	}
	for _, f := range p.Forecasts {
		if f.invalid {
			return errors.New(term.Escape(f.Source + " would fail validation, and be kept from " + f.Workload))
		}
	}
	return nil
}

// Print writes the changes, a table of the readers, and the warnings.
func (p *Plan) Print(out *term.Printer) {
	for _, change := range p.Changes {
		change.print(out, p.manyNamespaces)
	}
	if len(p.Changes) > 0 {
		out.Line("")
	}
	if len(p.Forecasts) == 0 {
		out.Line("configrev would roll no workload.")
		printWarnings(out, p.Warnings)
		return
	}
	var rows []term.Row
	for _, f := range p.Forecasts {
		style, stage := term.Plain, none
		switch {
		case f.invalid || f.Status == planner.Halted:
			style = term.Red
		case f.Rolls:
			style = term.Yellow
		}
		if f.Stage > 0 {
			stage = strconv.Itoa(f.Stage)
		}
		why, _, _ := strings.Cut(f.Why, "; ")
		cells := []string{f.Namespace, f.Source, f.Workload, f.when(), stage, why}
		rows = append(rows, term.Row{Style: style, Cells: cells})
	}
	out.Table([]string{namespaceHeader(p.manyNamespaces), "SOURCE", "READER", "ROLLS", "STAGE", "WHY"}, rows)
	printWarnings(out, p.Warnings)
}

func (f Forecast) when() string {
	switch {
	case f.Status == hidden:
		return "unknown"
	case !f.Rolls:
		return "no"
	case !f.NotBefore.IsZero():
		return f.NotBefore.Local().Format("Mon 15:04:05 MST")
	case f.Status == planner.Due || f.Status == "":
		return "at once"
	}
	return "later"
}

func (c PlannedChange) print(out *term.Printer, withNamespace bool) {
	line := c.Object
	if withNamespace {
		line += " in namespace " + c.Namespace
	}
	out.Line("%s: %s", line, c.Effect)
	marks := map[diff.Change]string{diff.Added: "+", diff.Removed: "-", diff.Changed: "~"}
	styles := map[diff.Change]term.Style{diff.Added: term.Green, diff.Removed: term.Red, diff.Changed: term.Yellow}
	for _, key := range c.Keys {
		out.Styled(styles[key.Change], "  %s %s", marks[key.Change], key.Key)
	}
	for _, problem := range c.Problems {
		out.Styled(term.Red, "  Validation fails for %s", problem)
	}
	if c.Refused != "" {
		out.Styled(term.Red, "  The apply would be refused: %s.", c.Refused)
	}
}
