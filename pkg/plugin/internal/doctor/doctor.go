// Package doctor checks an installation, and says what would miss it. It changes nothing: its few writes are access
// reviews and dry runs.
package doctor

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes"

	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Result is how a check came out.
type Result string

// The results. Unknown means that the user lacks a right that the check needs, or that it has no result yet.
const (
	OK      Result = "OK"
	Warning Result = "Warning"
	Failed  Result = "Failed"
	Unknown Result = "Unknown"
)

// Finding is the outcome of one check.
type Finding struct {
	Check   string `json:"check"`
	Result  Result `json:"result"`
	Message string `json:"message"`
}

// Report has a finding for each check.
type Report struct {
	Findings []Finding `json:"findings"`
}

// checker has what all checks share. Unlike the inventory's client, its clientset may write, for the reviews and dry runs.
type checker struct {
	*inventory.Inventory
	clientset kubernetes.Interface
}

func outcome(result Result, format string, args ...any) (Finding, error) {
	return Finding{Result: result, Message: fmt.Sprintf(format, args...)}, nil
}

// Check runs every check. Those that need a namespace use that of the options.
func Check(ctx context.Context, s *inventory.Inventory) (*Report, error) {
	clientset, err := kubernetes.NewForConfig(s.REST)
	if err != nil {
		return nil, err
	}
	c, report := &checker{s, clientset}, &Report{}
	for _, check := range []struct {
		name string
		run  func(context.Context) (Finding, error)
	}{
		{"controller", c.controller}, {"rights", c.rights}, {"certificate", c.certificate}, {"webhook", c.webhook},
		{"delivery", c.delivery}, {"other tools", c.otherTools}, {"quota", c.quota},
		{"prometheus", c.fromPublished(prometheus)}, {"notifications", c.fromPublished(c.notifications)},
	} {
		finding, err := check.run(ctx)
		// A policy that refuses a dry run says nothing about configrev either.
		if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
			finding = Finding{Result: Unknown, Message: err.Error()}
		} else if err != nil {
			finding = Finding{Result: Failed, Message: err.Error()}
		}
		finding.Check = check.name
		report.Findings = append(report.Findings, finding)
	}
	return report, nil
}

// Err is not nil if a check has failed.
func (r *Report) Err() error {
	if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Result == Failed }); i >= 0 {
		return fmt.Errorf("the %s check has failed", r.Findings[i].Check)
	}
	return nil
}

// Print writes a table.
func (r *Report) Print(p *term.Printer) {
	var rows []term.Row
	for _, f := range r.Findings {
		style := map[Result]term.Style{Warning: term.Yellow, Unknown: term.Yellow, Failed: term.Red}[f.Result]
		rows = append(rows, term.Row{Style: style, Cells: []string{f.Check, string(f.Result), f.Message}})
	}
	p.Table([]string{"CHECK", "RESULT", "DETAIL"}, rows)
}
