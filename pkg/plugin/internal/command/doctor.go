package command

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/configrev/configrev/pkg/plugin/internal/change"
	"github.com/configrev/configrev/pkg/plugin/internal/doctor"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
)

func (p *plugin) doctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [--uninstall]",
		Short: "Check the installation, or say what depends on it",
		Long: `Check the installation, or say what depends on it.

It checks the leader, its rights, the webhook and its certificate, snapshot
delivery, other reloaders and quotas, as they apply to one namespace. It changes
nothing, and exits with 1 if a check fails.

With --uninstall it lists what would behave differently without configrev, and
prints the commands that remove it and its marks without restarting a pod.`,
		Example: `  kubectl configrev doctor -n shop
  kubectl configrev doctor --uninstall`,
		Args: cobra.NoArgs,
	}
	f, uninstall := addFormat(cmd),
		cmd.Flags().Bool("uninstall", false, "Say what depends on configrev, and how to leave it")
	cmd.Flags().BoolVarP(&p.allNamespaces, "all-namespaces", "A", false, "Implied by --uninstall")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		if *uninstall {
			// An uninstall takes configrev from all of them.
			p.allNamespaces = true
			return p.read(ctx, f, func(s *inventory.Inventory) (printable, error) { return doctor.PlanUninstall(ctx, s) })
		}
		if p.allNamespaces {
			return errors.New("the checks apply to one namespace; use -n, or give --uninstall")
		}
		s, err := p.beforeInstall(ctx)
		if err != nil {
			return err
		}
		report, err := doctor.Check(ctx, s)
		if p.printCaveats(s); err != nil {
			return err
		}
		return errors.Join(p.print(f, report), report.Err())
	}
	return cmd
}

func (p *plugin) unmark() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unmark",
		Short: "After an uninstall, remove configrev's marks from workloads and sources",
		Long: `After an uninstall, remove configrev's marks from workloads and sources.

It covers every namespace of the release, gives Deployments their own
minReadySeconds back, and restarts nothing. It refuses while configrev runs.
kubectl configrev doctor --uninstall has the steps before and after it.`,
		Example: `  kubectl configrev unmark --dry-run`,
		Args:    cobra.NoArgs,
	}
	w := p.writer(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *p.kube.Namespace != "" {
			return errors.New("unmark covers every namespace of the release; leave out -n")
		}
		p.allNamespaces = true
		return w.run(cmd.Context(), w.writes(), func(s *inventory.Inventory, run *change.Run) error {
			if w.writes() {
				if err := doctor.NeedStopped(cmd.Context(), s); err != nil {
					return err
				}
			}
			return change.Unmark(cmd.Context(), s, run)
		})
	}
	return cmd
}
