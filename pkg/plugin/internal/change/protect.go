package change

import (
	"context"
	"errors"
	"fmt"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
)

// Protect labels the inventory's namespace or, if it has all, each one that configrev manages and that has not opted
// out. The graph then has them as protected, even in a dry run.
func Protect(ctx context.Context, s *inventory.Inventory, run *Run) error {
	// An annotation of the same name that says "false" would outrank the label.
	patch := kube.MetaPatch{
		Labels:      map[string]*string{settings.ProtectKey: new("true")},
		Annotations: map[string]*string{settings.ProtectKey: nil},
	}
	config := s.Graph.Config()
	var errs []error
	for _, n := range graph.All[*api.Namespace](s.Graph, s.Namespace) {
		name := api.NameOf(n)
		skipped := s.Graph.NamespaceSkipReason(n.Name) != "" ||
			(config.SkipsByDefault(n.Name) && n.Settings.Enabled != settings.On)
		switch {
		case s.Namespace == "" && skipped:
			continue
		case s.Namespace == "" && n.Settings.Protect == settings.Off:
			run.add(name, Unchanged, "it has opted out with "+settings.ProtectKey+"; name it to protect it anyway")
			continue
		case n.Settings.Labelled && n.Settings.Protect == settings.On:
			run.add(name, Unchanged, "it is protected already")
			continue
		}
		if err := run.patchMeta(ctx, monitor.Namespaces.Resource, &object.Meta{Name: n.Name}, patch); err != nil {
			errs = append(errs, fmt.Errorf("%s was not changed: %w", name, err))
			continue
		}
		protected := *n
		protected.ResourceVersion, protected.Settings.Protect, protected.Settings.Labelled = "", settings.On, true
		s.Graph.Assume(&protected)
		run.add(name, Protected, "")
	}
	return errors.Join(errs...)
}
