package command

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/configrev/configrev/pkg/plugin/internal/answer"
	"github.com/configrev/configrev/pkg/plugin/internal/manifest"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

func (p *plugin) plan() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [SOURCE | -f FILE | -k DIR]",
		Short: "Forecast who an apply or an edit would roll, and write nothing",
		Long: `Forecast who an apply or an edit would roll, and write nothing.

Given manifests, it shows the keys that change, what fails validation, who would
roll and when, and who would not and why. It exits with 1 if a source would be
refused, or held for failing validation. Without manifests, it forecasts an edit
of every key of each source. It works before configrev is installed.`,
		Example: `  kubectl configrev plan -f app.yaml
  kubectl configrev plan -k overlays/prod --server-side
  kubectl configrev plan cm/app
  kubectl configrev plan -A`,
		ValidArgsFunction: p.completeTarget(target.Source, nil),
	}
	f, files, flags := addFormat(cmd), addFiles(cmd), cmd.Flags()
	var applier manifest.Applier
	flags.BoolVar(&applier.ServerSide, "server-side", false, "Forecast a server-side apply")
	flags.StringVar(&applier.FieldManager, "field-manager", "kubectl", "The field manager of a server-side apply")
	flags.BoolVarP(&p.allNamespaces, "all-namespaces", "A", false, "Cover all namespaces")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		set, err := p.readManifests(files, args)
		if err != nil {
			return err
		}
		var only *target.Target
		if len(args) > 0 {
			if p.allNamespaces {
				return errors.New("an object cannot be named across all namespaces; use -n")
			}
			t, err := target.One(args, target.Source)
			if err != nil {
				return err
			}
			only = &t
		}
		inventories, err := p.beforeApply(cmd.Context(), set)
		if err != nil {
			return err
		}
		var plan *answer.Plan
		if set != nil {
			plan, err = answer.PlanApply(cmd.Context(), inventories, set, applier)
		} else {
			plan, err = answer.PlanEdits(cmd.Context(), inventories[0], only)
		}
		p.printCaveats(inventories...)
		if err != nil {
			return err
		}
		return errors.Join(p.print(f, plan), plan.Err())
	}
	return cmd
}
