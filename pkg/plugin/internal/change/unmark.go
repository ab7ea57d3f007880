package change

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
)

// Unmark removes what configrev has written on its users' objects, in the namespaces that the release serves. It leaves
// pod templates alone, and the settings that users have made. One object that fails does not stop the others.
func Unmark(ctx context.Context, s *inventory.Inventory, run *Run) error {
	if err := s.NeedSettings(); err != nil {
		return err
	}
	if err := s.Need(slices.Concat(s.Holders(), inventory.ContentOf(source.ConfigMap), inventory.ContentOf(source.Secret))...); err != nil {
		return fmt.Errorf("nothing was changed, since %w", err)
	}
	served := map[string]bool{}
	for _, namespace := range graph.All[*api.Namespace](s.Graph, "") {
		served[namespace.Name] = namespace.Served()
	}
	var errs []error
	for _, node := range graph.All[api.Node](s.Graph, s.Namespace) {
		action, write := unmarking(s.Client, node)
		if write == nil || !served[node.Identity().Namespace] {
			continue
		}
		err := run.check(ctx, node)
		if s.Write {
			err = write(ctx)
		}
		if err != nil && !apierrors.IsNotFound(err) {
			errs = append(errs, fmt.Errorf("%s was not changed: %w", s.NameOf(node), err))
			continue
		}
		run.add(s.NameOf(node), action, "")
	}
	if len(run.Steps)+len(errs) == 0 {
		run.add("configrev", Unchanged, "it has left no marks")
	}
	return errors.Join(errs...)
}

// unmarking returns the write that an object needs, or nil.
func unmarking(client *kube.Client, node api.Node) (Action, func(context.Context) error) {
	resource := api.KindOf(node).Resource
	patch := kube.MetaPatch{Labels: map[string]*string{}, Annotations: map[string]*string{}}
	// body removes the state labels that can be read, and lowers minReadySeconds unless the user has set it since.
	var body []byte
	w, _ := node.(*workload.Workload)
	switch n := node.(type) {
	case *workload.Workload:
		body = n.UnmarkPatch()
		for _, key := range n.InvalidStates {
			patch.Labels[format.LabelPrefix+key] = nil
		}
	case *api.Entry:
		if n.Adoption != nil || n.InvalidAdoption {
			patch.Annotations[format.AdoptionAnnotation] = nil
		}
	case *api.Source:
		if n.Key().IsPauseMarker() && n.Settings.Paused {
			return Deleted, func(ctx context.Context) error {
				return client.Delete(ctx, resource, &n.Meta, metav1.DeletePropagationBackground)
			}
		}
		for _, key := range marksOn(n) {
			patch.Annotations[key] = nil
		}
	}
	if body == nil && patch.Empty() {
		return Unchanged, nil
	}
	return Unmarked, func(ctx context.Context) (err error) {
		if body != nil {
			_, err = client.Patch(ctx, w, body)
		}
		if err == nil && !patch.Empty() {
			_, err = client.PatchMeta(ctx, resource, node.Identity(), patch)
		}
		return err
	}
}

func marksOn(s *api.Source) (keys []string) {
	// Some marks have common names, such as "deployments". configrev always writes the version with them, so without that
	// they are somebody else's.
	if s.Marks == nil || s.Marks[0] == "" {
		return nil
	}
	for i, key := range api.MarkKeys(s.Kind) {
		if s.Marks[i] != "" {
			keys = append(keys, key)
		}
	}
	if s.MethodIsDefault && s.Settings.Method != "" {
		keys = append(keys, settings.MethodKey)
	}
	return keys
}
