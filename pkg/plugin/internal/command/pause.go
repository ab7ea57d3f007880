package command

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/configrev/configrev/pkg/plugin/internal/change"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

func (p *plugin) pause() *cobra.Command {
	return p.pauseOrResume(false, &cobra.Command{
		Use:   "pause (SOURCE | WORKLOAD | namespace/NAME | --all)",
		Short: "Keep recording config changes, and start no roll for them",
		Long: `Keep recording config changes, and start no roll for them until resume.

It restarts nothing. A rollout that has begun goes on, and so do undo, rollback and
your own changes of a template. A pod that mounts the source itself still reads
its present content.`,
		Example: `  kubectl configrev pause cm/app
  kubectl configrev pause ns/shop
  kubectl configrev pause --all`,
	})
}

func (p *plugin) resume() *cobra.Command {
	return p.pauseOrResume(true, &cobra.Command{
		Use:   "resume (SOURCE | WORKLOAD | namespace/NAME | --all)",
		Short: "Lift a pause, and say who will roll",
		Long: `Lift a pause, and say who will roll. Each rolls once, to the last content.

Only the pause that you name is lifted: --all lifts that of pause --all, and leaves
those of single namespaces, workloads and sources.`,
		Example: `  kubectl configrev resume deploy/web
  kubectl configrev resume ns/shop --dry-run`,
	})
}

func (p *plugin) pauseOrResume(resume bool, cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgsFunction = p.completeTarget(target.Source|target.Workload, nil)
	w, all := p.writer(cmd), cmd.Flags().Bool("all", false, "The whole installation, in every namespace")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *all == (len(args) > 0) {
			return errors.New("name a source, a workload or a namespace, as in cm/NAME, deploy/NAME or ns/NAME, or give --all")
		}
		if *all && *p.kube.Namespace != "" {
			return errors.New("--all is for every namespace; for one, name it: ns/" + *p.kube.Namespace)
		}
		var t target.Target
		var err error
		p.allNamespaces = *all
		if !*all {
			t, err = target.One(args, target.Source|target.Workload)
		}
		if err != nil {
			return err
		}
		if t.IsNamespace() {
			*p.kube.Namespace = t.Name
		}
		return w.run(cmd.Context(), false, func(s *inventory.Inventory, run *change.Run) error {
			pauser := change.Pauser{Inventory: s, Run: run, Resume: resume}
			switch {
			case *all:
				return pauser.All(cmd.Context())
			case t.IsNamespace():
				return pauser.Namespace(cmd.Context())
			case t.Class == target.Source:
				return pauser.Source(cmd.Context(), t)
			}
			return pauser.Workload(cmd.Context(), t)
		})
	}
	return cmd
}
