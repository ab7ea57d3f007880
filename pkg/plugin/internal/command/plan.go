package command

import (
	"context"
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
	}
	f, files, flags := addFormat(cmd), addFiles(cmd), cmd.Flags()
	var applier manifest.Applier
	flags.BoolVar(&applier.ServerSide, "server-side", false, "Forecast a server-side apply")
	flags.StringVar(&applier.FieldManager, "field-manager", "kubectl", "The field manager of a server-side apply")
	return p.overview(cmd, target.Source, func(ctx context.Context, only *target.Target) error {
		o, err := p.inventoryOptions()
		if err != nil {
			return err
		}
		set, err := p.readManifests(files, only != nil)
		if err != nil {
			return err
		}
		o.BeforeApply = true
		inventories, err := inventoriesFor(ctx, o, set)
		if err != nil {
			return err
		}
		var plan *answer.Plan
		if set != nil {
			plan, err = answer.PlanApply(ctx, inventories, set, applier)
		} else {
			plan, err = answer.PlanEdits(ctx, inventories[0], only)
		}
		if p.printCaveats(inventories...); err != nil {
			return err
		}
		return errors.Join(p.print(f, plan), plan.Err())
	})
}
