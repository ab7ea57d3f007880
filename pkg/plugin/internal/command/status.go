package command

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/configrev/configrev/pkg/plugin/internal/answer"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// watchPause is the time between two polls of a watch, where the lists are quick.
const watchPause = time.Second

func (p *plugin) status() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [SOURCE | WORKLOAD]",
		Short: "Show which version each workload runs, and why it is behind",
		Example: `  kubectl configrev status
  kubectl configrev status -A --problems
  kubectl configrev status cm/app --watch`,
	}
	f := addFormat(cmd)
	problems := cmd.Flags().Bool("problems", false, "Show only what is failing, or stays behind until a person acts")
	watch := cmd.Flags().BoolP("watch", "w", false, "Go on to show each row that changes")
	return p.overview(cmd, target.Source|target.Workload, func(ctx context.Context, only *target.Target) error {
		if *watch {
			return p.watchStatus(ctx, f, only, *problems)
		}
		return p.read(ctx, f, func(s *inventory.Inventory) (printable, error) {
			status, err := answer.StatusOf(ctx, s, only)
			if err == nil && *problems {
				status = status.OnlyProblems()
			}
			return status, err
		})
	})
}

// watchStatus writes the status, and then what changes: rows, or one JSON or YAML document for each poll that has any.
func (p *plugin) watchStatus(ctx context.Context, f *format, only *target.Target, problems bool) error {
	out := term.New(p.Out)
	var last *answer.Status
	err := p.repeat(ctx, watchPause, func() (bool, error) {
		s, err := p.inventory(ctx, false)
		if err != nil {
			return false, err
		}
		status, err := answer.StatusOf(ctx, s, only)
		if err != nil {
			return false, err
		}
		changed, isFirst := status.Since(last, problems), last == nil
		if last = status; isFirst {
			p.printCaveats(s)
		}
		switch {
		case !isFirst && len(changed.Items) == 0:
		case f.value != "":
			if !isFirst && f.value == "yaml" {
				out.Line("---")
			}
			err = marshal(p.Out, f, changed)
		case isFirst:
			changed.PrintWarnings(term.New(p.ErrOut))
			out.Table(changed.Rows())
		default:
			_, rows := changed.Rows()
			out.MoreRows(rows)
		}
		err = cmp.Or(err, out.Err())
		return err != nil, err
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}
