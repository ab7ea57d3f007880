package command

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/configrev/configrev/pkg/plugin/internal/answer"
	"github.com/configrev/configrev/pkg/plugin/internal/change"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

// protection is what protect did, and the coverage that results.
type protection struct {
	*change.Run
	*answer.Coverage
}

func (p *plugin) protect() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "protect [namespace/NAME | -A]",
		Short: "Protect a namespace, and say what a bad change would cost each workload",
		Long: `Protect a namespace, and say what a bad change would cost each workload.

It sets the label configrev.io/protect, which restarts nothing. With --dry-run it
only reads, and works before configrev is installed. -A labels each namespace that
configrev manages now; the chart value protect also covers later ones.

A workload's template gets snapshots with its next roll. --move makes that roll
now, in stages, and waits for each stage to be healthy.`,
		Example: `  kubectl configrev protect -A --dry-run
  kubectl configrev protect ns/shop
  kubectl configrev protect ns/shop --move`,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			var names []string
			for _, name := range p.namespaces(cmd.Context()) {
				if len(args) == 0 {
					names = append(names, "ns/"+name)
				}
			}
			return offer(typed, names)
		},
	}
	w, flags := p.writer(cmd), cmd.Flags()
	flags.BoolVarP(&p.allNamespaces, "all-namespaces", "A", false, "Cover all namespaces")
	move := flags.Bool("move", false, "Also roll the workloads onto snapshots now, in stages")
	timeout := flags.Duration("timeout", defaultTimeout, "How long --move waits for each stage; 0 is for ever")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *timeout < 0 {
			return errors.New("--timeout cannot be negative")
		}
		if len(args) > 0 {
			t, err := target.One(args, target.Workload)
			switch given := *p.kube.Namespace; {
			case err != nil || !t.IsNamespace():
				return fmt.Errorf("cannot use %q: name one namespace, as in ns/NAME, or give -A", strings.Join(args, " "))
			case p.allNamespaces || (given != "" && given != t.Name):
				return errors.New("give only one of a namespace's name, -n and -A")
			}
			*p.kube.Namespace = t.Name
		}
		return w.protect(cmd.Context(), *move, *timeout)
	}
	return cmd
}

func (w writer) protect(ctx context.Context, move bool, timeout time.Duration) error {
	s, err := w.beforeInstall(ctx)
	if err != nil {
		return err
	}
	if s.NotInstalled && w.writes() {
		return errors.New("configrev is not installed, so the label would protect nothing; install it, or use --dry-run")
	}
	run, err := w.begin(s)
	if err == nil {
		err = change.Protect(ctx, s, run)
	}
	if err == nil && move {
		err = w.move(ctx, s, run, timeout)
	}
	result := protection{Run: run}
	if err == nil {
		result.Coverage, err = answer.CoverageOf(ctx, s)
	}
	w.printCaveats(s)
	switch {
	case err == nil && run.Printer != nil:
		run.Printer.Line("")
		result.Print(run.Printer)
		return run.Printer.Err()
	case err == nil || (run.Printer == nil && len(run.Steps) > 0):
		return errors.Join(err, marshal(w.Out, w.format, result))
	}
	return err
}

// move stops at the first stage that does not become healthy.
func (w writer) move(ctx context.Context, s *inventory.Inventory, run *change.Run, timeout time.Duration) error {
	for _, stage := range change.MoveStages(s) {
		if !w.writes() {
			if _, err := change.Move(ctx, s, run, stage); err != nil {
				return err
			}
			continue
		}
		// The stages before this one have taken time, so it gets a fresh inventory.
		options := s.Options
		options.Namespace, options.Write, options.BeforeApply = stage[0].Namespace, true, false
		fresh, err := inventory.Take(ctx, options)
		if err != nil {
			return err
		}
		moved, err := change.Move(ctx, fresh, run, stage)
		if err == nil && len(moved) > 0 {
			options.Write = false
			_, err = w.await(ctx, w.ErrOut, options, moved, nil, timeout)
		}
		if err != nil {
			return fmt.Errorf("the later stages were not moved: %w", err)
		}
	}
	return nil
}
