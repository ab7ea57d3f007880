// Package command is the plugin's command line: flags, help and completion.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
	"github.com/configrev/configrev/pkg/version"
)

// A status reads each source, one after another, so the server's own limits are enough.
const unlimitedQPS = -1

// plugin is what all commands share.
type plugin struct {
	genericiooptions.IOStreams
	kube                      *genericclioptions.ConfigFlags
	release, releaseNamespace string
	allNamespaces             bool
}

// New returns the root command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	p := &plugin{IOStreams: streams, kube: genericclioptions.NewConfigFlags(true)}
	root := &cobra.Command{
		Use:   "configrev",
		Short: "See and steer the history of ConfigMaps and Secrets",
		Long: `See and steer the history of ConfigMaps and Secrets.

It works with your own rights, and decides with the controller's own code.
Start with: kubectl configrev status`,
		Annotations:  map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl configrev"},
		Version:      version.Get(),
		SilenceUsage: true,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	root.SetErrPrefix("error:")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	// The script that this would print completes a program of another name. kubectl asks the plugin itself.
	root.CompletionOptions.DisableDefaultCmd = true

	flags := root.PersistentFlags()
	p.kube.AddFlags(flags)
	flags.StringVar(&p.release, "release", "configrev", "The name under which configrev is installed")
	flags.StringVar(&p.releaseNamespace, "release-namespace", settings.Defaults().Namespace,
		"The namespace in which configrev is installed")
	p.completeKubeFlags(root)
	root.AddCommand(p.status(), p.history(), p.diff(), p.why(), p.graph(), p.rollback(), p.undo(), p.roll(), p.version())
	root.AddCommand(p.retry(), p.pause(), p.resume(), p.plan(), p.wait(), p.migrate(), p.doctor())
	root.AddCommand(p.protect(), p.unmark())
	for _, cmd := range root.Commands() {
		discardLogs(cmd)
		escapeErrors(cmd)
	}
	return root
}

// discardLogs keeps the log lines of the controller's code, which the commands
// share, from the user. A PersistentPreRun on the root would be shorter, but
// would replace that of a program that embeds the plugin.
func discardLogs(cmd *cobra.Command) {
	cmd.PreRun = func(cmd *cobra.Command, _ []string) { cmd.SetContext(klog.NewContext(cmd.Context(), klog.Logger{})) }
}

// escapeErrors keeps an error from steering the terminal. It may quote an object, or an admission webhook.
func escapeErrors(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error { return term.EscapeError(run(cmd, args)) }
	}
}

func (p *plugin) version() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the plugin's version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Fprintln(p.Out, version.Get()) },
	}
}

func (p *plugin) restConfig() (*rest.Config, error) {
	// The flags' own loader would fall back to localhost:8080.
	raw, err := p.kube.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil, err
	}
	config, err := p.kube.ToRESTConfig()
	if clientcmd.IsEmptyConfig(err) || (err == nil && cmp.Or(raw.CurrentContext, *p.kube.Context, *p.kube.ClusterName,
		*p.kube.APIServer) == "" && config.Host == clientcmd.ClusterDefaults.Server) {
		return nil, errors.New("no cluster is configured: set KUBECONFIG, or give --kubeconfig or --context")
	}
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.QPS, config.UserAgent = unlimitedQPS, "kubectl-configrev/"+version.Get()
	config.WarningHandler = rest.NewWarningWriter(p.ErrOut, rest.WarningWriterOptions{Deduplicate: true})
	return config, nil
}

func (p *plugin) inventoryOptions() (o inventory.Options, err error) {
	o = inventory.Options{Release: p.release, ReleaseNamespace: p.releaseNamespace}
	o.REST, err = p.restConfig()
	if err == nil && !p.allNamespaces {
		o.Namespace, _, err = p.kube.ToRawKubeConfigLoader().Namespace()
	}
	return o, err
}

func (p *plugin) inventory(ctx context.Context, write bool) (*inventory.Inventory, error) {
	o, err := p.inventoryOptions()
	if err != nil {
		return nil, err
	}
	o.Write = write
	return inventory.Take(ctx, o)
}

// beforeInstall takes an inventory of a cluster that may lack configrev.
func (p *plugin) beforeInstall(ctx context.Context) (*inventory.Inventory, error) {
	o, err := p.inventoryOptions()
	if err != nil {
		return nil, err
	}
	o.BeforeApply = true
	return inventory.Take(ctx, o)
}

// printCaveats uses the error stream, so that JSON stays whole.
// It prints a caveat once, though several inventories have it.
func (p *plugin) printCaveats(inventories ...*inventory.Inventory) {
	printer, printed := term.New(p.ErrOut), map[string]bool{}
	for _, s := range inventories {
		for _, caveat := range s.Caveats {
			if !printed[caveat] {
				printer.Styled(term.Yellow, "Note: %s.", caveat)
			}
			printed[caveat] = true
		}
	}
}
