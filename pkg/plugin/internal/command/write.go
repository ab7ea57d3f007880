package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/plugin/internal/change"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// writer has the flags of a command that writes.
type writer struct {
	*plugin
	format *format
	dryRun *dryRun
}

func (p *plugin) writer(cmd *cobra.Command) writer { return writer{p, addFormat(cmd), addDryRun(cmd)} }

func (w writer) writes() bool { return *w.dryRun == dryRunNone }

// begin returns a run that prints its steps as they happen, unless they are to be marshalled.
func (w writer) begin(s *inventory.Inventory) (run *change.Run, err error) {
	run = &change.Run{DryRun: !w.writes(), Steps: []change.Step{}}
	if w.format.value == "" {
		run.Printer = term.New(w.Out)
	}
	if *w.dryRun != dryRunClient {
		run.Client, err = kube.New(s.REST, false)
	}
	return run, err
}

// run tells what the inventory lacks before anything is done, and what was done even after an error.
func (w writer) run(ctx context.Context, write bool, do func(*inventory.Inventory, *change.Run) error) error {
	s, err := w.inventory(ctx, write)
	if err != nil {
		return err
	}
	w.printCaveats(s)
	run, err := w.begin(s)
	if err != nil {
		return err
	}
	switch err := do(s, run); {
	case run.Printer != nil:
		return errors.Join(err, run.Printer.Err())
	case len(run.Steps) == 0:
		return err
	default:
		return errors.Join(err, marshal(w.Out, w.format, run))
	}
}

// runOn is run for a command that acts on one source.
func (w writer) runOn(
	ctx context.Context, args []string, do func(context.Context, *inventory.Inventory, *change.Run, source.Key) error,
) error {
	t, err := target.One(args, target.Source)
	if err != nil {
		return err
	}
	return w.run(ctx, w.writes(), func(s *inventory.Inventory, run *change.Run) error {
		key, err := s.FindSource(t)
		if err != nil {
			return err
		}
		return do(ctx, s, run, key)
	})
}

func (p *plugin) rollback() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback SOURCE [--to VERSION]",
		Short: "Put an earlier content back in a source, saying first who will roll",
		Long: `Put an earlier content back in a source, saying first who will roll.

The controller treats that as any other edit, except that no pause or window delays
it. The content that a user wrote last stays as the source's latest revision, so a
rollback can be rolled back.

A source that has been deleted is made again. Without --to it gets the last content
that it held and that has not failed.`,
		Example: `  kubectl configrev history cm/app
  kubectl configrev rollback cm/app --to 4k7d2m9x1b --dry-run
  kubectl configrev rollback cm/app --to previous`,
		ValidArgsFunction: p.completeTarget(target.Source, nil),
	}
	w, to := p.writer(cmd), cmd.Flags().String("to", "", "The version to put back, as history lists it, or previous")
	complete(cmd, "to", p.completeFlag(target.Source, versionsOf))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return w.runOn(cmd.Context(), args, func(ctx context.Context, s *inventory.Inventory, run *change.Run, key source.Key) error {
			return change.Rollback(ctx, s, run, key, *to)
		})
	}
	return cmd
}

func (p *plugin) undo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo WORKLOAD [--to-revision N]",
		Short: "Take a workload back to an earlier rollout, and its config with it",
		Long: `Take a workload back to an earlier rollout, and its config with it.

A source is restored by the same rules as after kubectl rollout undo. If one has to
stay, as when another workload reads it, the workload still goes back, and the
command says why and fails. --dry-run shows that beforehand.`,
		Example: `  kubectl configrev undo deploy/web
  kubectl configrev undo sts/db --to-revision 3 --dry-run`,
		ValidArgsFunction: p.completeTarget(target.Workload, nil),
	}
	w, number := p.writer(cmd),
		cmd.Flags().Int64("to-revision", 0, "The revision to go back to, as history lists it; 0 is the previous one")
	complete(cmd, "to-revision", p.completeFlag(target.Workload, entryNumbers))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := target.One(args, target.Workload)
		if err != nil {
			return err
		}
		return w.run(cmd.Context(), false, func(s *inventory.Inventory, run *change.Run) error {
			return change.Undo(cmd.Context(), s, run, t, *number)
		})
	}
	return cmd
}

func (p *plugin) roll() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "roll SOURCE [WORKLOAD...]",
		Short: "Roll the readers of a source that were left behind",
		Long: `Roll the readers of a source that were left behind, whatever its updateMethod.

A reader that was undone, that a staged roll has not reached, that waits as for a
pause or a window, or that has an invalid setting is rolled only if you name it. One
that is up to date is not restarted, unless you name it and its pods lack the snapshots
that it asks for.`,
		Example: `  kubectl configrev roll cm/app
  kubectl configrev roll cm/app deploy/web sts/db`,
		ValidArgsFunction: p.completeTarget(target.Source, readersOf),
	}
	w := p.writer(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		_, rest, err := target.Take(args, target.Source)
		if err != nil {
			return err
		}
		named, err := target.List(rest, target.Workload)
		if err != nil {
			return err
		}
		args = args[:len(args)-len(rest)]
		return w.runOn(cmd.Context(), args, func(ctx context.Context, s *inventory.Inventory, run *change.Run, key source.Key) error {
			return change.Roll(ctx, s, run, key, named)
		})
	}
	return cmd
}

func (p *plugin) retry() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retry SOURCE",
		Short: "End the quarantine of a source's content, and start its stages again",
		Long: `End the quarantine of a source's content, and start its stages again.

Use it when a trial failed for another cause than the content, and that cause is gone.
The content is tried on one reader first, and is taken back if it fails again.`,
		Example:           `  kubectl configrev retry cm/app`,
		ValidArgsFunction: p.completeTarget(target.Source, nil),
	}
	w := p.writer(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return w.runOn(cmd.Context(), args, change.Retry) }
	return cmd
}
