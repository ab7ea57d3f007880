package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/manifest"
)

// files is the flags -f, -k and -R.
type files struct {
	genericclioptions.FileNameFlags
}

func addFiles(cmd *cobra.Command) *files {
	f := &files{genericclioptions.FileNameFlags{
		Usage:     "Manifests, as for kubectl apply: a file, a directory, a URL, or - for standard input",
		Filenames: &[]string{}, Kustomize: new(""), Recursive: new(false),
	}}
	f.AddFlags(cmd.Flags())
	return f
}

func (f *files) given() bool { return len(*f.Filenames) > 0 || *f.Kustomize != "" }

// readManifests returns nil if no files were given. Named means that the command line names an object too.
func (p *plugin) readManifests(f *files, named bool) (manifest.Set, error) {
	switch {
	case !f.given():
		return nil, nil
	case named:
		return nil, errors.New("give either manifests or the names of objects, and not both")
	case p.allNamespaces:
		return nil, errors.New("manifests name their own namespaces; leave out -A")
	}
	namespace, explicit, err := p.kube.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return nil, err
	}
	return manifest.Read(f.ToOptions(), namespace, explicit)
}

// inventoriesFor takes an inventory of each namespace of the manifests or, if those are nil, the usual one. A release
// often has an object or two in a namespace that configrev does not watch, so that is an error only if it watches none.
func inventoriesFor(ctx context.Context, o inventory.Options, set manifest.Set) ([]*inventory.Inventory, error) {
	namespaces := []string{o.Namespace}
	if set != nil {
		namespaces = set.Namespaces()
	}
	var inventories []*inventory.Inventory
	var unwatched []error
	for _, o.Namespace = range namespaces {
		switch s, err := inventory.Take(ctx, o); {
		case errors.Is(err, inventory.ErrUnwatched):
			unwatched = append(unwatched, err)
		case err != nil:
			return nil, err
		default:
			inventories = append(inventories, s)
		}
	}
	if len(inventories) == 0 {
		return nil, errors.Join(unwatched...)
	}
	for _, err := range unwatched {
		inventories[0].Caveat("%v", err)
	}
	return inventories, nil
}
