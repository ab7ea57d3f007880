package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/configrev/configrev/pkg/plugin/internal/answer"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/manifest"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// ErrTimeout means that wait ran out of time.
var ErrTimeout = errors.New("timed out")

const (
	defaultTimeout = 30 * time.Minute
	longestPause   = 5 * time.Second
	// A failure counts once it has stood for this long. An inventory is several lists, and a write between two of them
	// can show a state that never was. And after a change of settings, the leader needs a moment to update a ConfigStatus.
	confirmTime = 2 * time.Second
)

func (p *plugin) wait() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wait (SOURCE... | WORKLOAD... | -f FILE | -k DIR)",
		Short: "Wait until every reader runs the present content, healthy and baked",
		Long: `Wait until every reader runs the present content, healthy and baked.

It exits with 0 then. It exits with 1 as soon as a roll has failed, halted or been
undone, or will not come, and with 2 when the time is up. Given the manifests that
you applied, it also fails if a source no longer holds what they say.`,
		Example: `  kubectl apply -f app.yaml && kubectl configrev wait -f app.yaml
  kubectl configrev wait cm/app --timeout 10m
  kubectl configrev wait deploy/web`,
		ValidArgsFunction: p.completeTarget(target.Source|target.Workload, nil),
	}
	f, files := addFormat(cmd), addFiles(cmd)
	timeout := cmd.Flags().Duration("timeout", defaultTimeout, "How long to wait, such as 90s or 10m; 0 is for ever")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		targets, err := target.List(args, target.Source|target.Workload)
		switch {
		case err != nil:
			return err
		case len(targets) == 0 && !files.given():
			return errors.New("name a source or a workload, as in configmap/NAME, or give manifests with -f or -k")
		case *timeout < 0:
			return errors.New("--timeout cannot be negative")
		}
		o, err := p.inventoryOptions()
		if err != nil {
			return err
		}
		set, err := p.readManifests(files, len(args) > 0)
		if err != nil {
			return err
		}
		if f.value == "" {
			_, err := p.await(cmd.Context(), p.Out, o, targets, set, *timeout)
			return err
		}
		progress, err := p.await(cmd.Context(), p.ErrOut, o, targets, set, *timeout)
		if progress == nil {
			return err
		}
		return errors.Join(err, marshal(p.Out, f, progress))
	}
	return cmd
}

// await polls until there is an outcome, and returns the last progress that it saw. A timeout of 0 is for ever.
func (p *plugin) await(
	ctx context.Context, to io.Writer, o inventory.Options, targets []target.Target, set manifest.Set, timeout time.Duration,
) (last *answer.Progress, err error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w after %s", ErrTimeout, timeout))
		defer cancel()
	}
	out, waiter, began := term.New(to), answer.NewWaiter(targets, set), time.Now()
	var failingSince time.Time
	err = p.repeat(ctx, longestPause, func() (bool, error) {
		inventories, err := inventoriesFor(ctx, o, set)
		if err != nil {
			return false, err
		}
		progress, err := waiter.Poll(ctx, inventories)
		if last == nil {
			p.printCaveats(inventories...)
		}
		if err != nil {
			return false, err
		}
		progress.PrintChanges(out, last, time.Since(began))
		if last == nil || last.Failure() == nil {
			failingSince = time.Now()
		}
		if last = progress; progress.Failure() != nil {
			return time.Since(failingSince) >= confirmTime, nil
		}
		return progress.Outstanding() == "", nil
	})
	switch {
	case last == nil || (err != nil && ctx.Err() == nil):
		return last, err
	case last.Failure() != nil:
		return last, last.Failure()
	case err != nil:
		return last, fmt.Errorf("%w: %s", err, last.Outstanding())
	}
	last.PrintDone(out)
	return last, out.Err()
}
