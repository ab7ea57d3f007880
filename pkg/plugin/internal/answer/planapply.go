package answer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/internal/scope"
	"github.com/configrev/configrev/pkg/internal/validate"
	"github.com/configrev/configrev/pkg/plugin/internal/diff"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/manifest"
)

// PlanApply forecasts an apply of manifests. It has an inventory for each of their namespaces, whose graph it changes
// to what the apply would leave.
func PlanApply(
	ctx context.Context, inventories []*inventory.Inventory, set manifest.Set, applier manifest.Applier,
) (*Plan, error) {
	plan := &Plan{Forecasts: []Forecast{}, manyNamespaces: len(inventories) > 1}
	for _, s := range inventories {
		a := &apply{inventory: s, applier: applier, templates: map[string]Effect{}}
		for _, o := range set[s.Namespace] {
			var err error
			if ref, isSource := o.Source(); isSource {
				err = a.addSource(ctx, o, ref)
			} else if o.IsNamespace() {
				err = a.addNamespace(ctx, o)
			} else if i := slices.IndexFunc(s.Kinds, o.Is); i >= 0 {
				err = a.addWorkload(ctx, o, s.Kinds[i])
			}
			if apierrors.IsForbidden(err) || errors.Is(err, errHidden) {
				s.Caveat("you may not read %s, so this leaves it out", o)
			} else if err != nil {
				return nil, err
			}
		}
		plan.Changes = append(plan.Changes, a.changes...)
		jobs, err := s.Jobs(ctx, inventory.CronJobKind)
		if err != nil {
			return nil, err
		}
		if err := plan.addReaders(ctx, s, a.edits, a.templates, jobs); err != nil {
			return nil, err
		}
		// The graph has the objects as the apply would leave them.
		plan.warn(s.Inert(func(node api.Node) bool {
			return slices.ContainsFunc(set[s.Namespace], func(o manifest.Object) bool { return o.String() == api.NameOf(node) })
		})...)
	}
	return plan, nil
}

var errHidden = errors.New("the inventory does not show its kind")

// apply collects what the manifests of one namespace would do.
type apply struct {
	inventory *inventory.Inventory
	applier   manifest.Applier
	changes   []PlannedChange
	edits     []executor.Edit
	templates map[string]Effect
}

// merge returns the live object, which may be nil, and what the apply would make of it.
func (a *apply) merge(
	ctx context.Context, o manifest.Object, resource schema.GroupVersionResource,
) (live, merged *unstructured.Unstructured, err error) {
	if a.inventory.Hides(resource) {
		return nil, nil, errHidden
	}
	objects := a.inventory.Client.Dynamic.Resource(resource).Namespace(o.GetNamespace())
	live, err = objects.Get(ctx, o.GetName(), metav1.GetOptions{})
	uid := types.UID(o.String())
	switch {
	case apierrors.IsNotFound(err):
		live = nil
	case err != nil:
		return nil, nil, fmt.Errorf("reading %s: %w", o, err)
	default:
		uid = live.GetUID()
	}
	merged, err = a.applier.Apply(o, live)
	if err != nil {
		return nil, nil, err
	}
	// Without a resourceVersion, the graph takes it for newer than the live one.
	merged.SetUID(uid)
	merged.SetResourceVersion("")
	return live, merged, nil
}

func (a *apply) addSource(ctx context.Context, o manifest.Object, ref source.Ref) error {
	live, merged, err := a.merge(ctx, o, ref.Kind.Names().Resource)
	if err != nil {
		return err
	}
	after, err := manifest.SourceOf(ref.Kind, merged)
	before := &api.Object{}
	if err == nil && live != nil {
		before, err = manifest.SourceOf(ref.Kind, live)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", o, err)
	}
	node, isSource := api.SourceOf(ref.Kind, after, a.inventory.Graph.Config()).(*api.Source)
	if !isSource {
		return nil
	}
	// configrev writes a default updateMethod on sources, and knows it as its own by managedFields. The merge does not
	// update those, so a method that this apply sets would still be taken for the default.
	method, isSet := o.GetAnnotations()[settings.MethodKey]
	if isSet && (a.applier.ServerSide || method != before.Annotations[settings.MethodKey]) {
		node.MethodIsDefault = false
	}
	change := PlannedChange{Namespace: o.GetNamespace(), Object: o.String(), Effect: effectUnchanged}
	switch {
	case live == nil:
		change.Effect = effectCreated
	case before.Content.Digest() != after.Content.Digest():
		change.Effect = effectChanged
	}
	for _, key := range diff.Of(ref, diff.Side{Content: before.Content}, diff.Side{Content: after.Content}, false).Keys {
		change.Keys = append(change.Keys, diff.Key{Key: key.Key, Change: key.Change})
	}
	findings, err := validate.Compare(ctx, validate.Edit{
		Kind: ref.Kind, Formats: node.Settings.Formats, Before: before.Content, After: after.Content,
	})
	if err != nil {
		return fmt.Errorf("validating %s: %w", o, err)
	}
	for _, problem := range findings.At(time.Now()) {
		change.Problems = append(change.Problems, problem.String())
	}
	g := a.inventory.Graph
	mode := settings.ValidationOf(node.Settings.Validation, g.NamespaceSettings(node.Namespace).Validation, false)
	switch {
	case change.Effect != effectChanged:
	case before.Content.Type != after.Content.Type:
		change.Refused = "the type of a Secret cannot be changed"
	case before.Immutable:
		change.Refused = "it is immutable"
	case len(change.Problems) > 0 && mode == settings.ValidateDeny && g.TrackingIfRead(node) == scope.Tracked:
		change.Refused = "it fails validation, under " + settings.ValidateKey + "=deny"
	}
	a.changes = append(a.changes, change)
	if change.Refused == "" {
		a.edits = append(a.edits, executor.Edit{Object: node, Before: before.Content, After: after.Content})
	}
	return nil
}

// addWorkload puts the workload in the graph as it would be, since a new reader can make a source shared, and a new
// annotation can move one to another stage.
func (a *apply) addWorkload(ctx context.Context, o manifest.Object, kind *workload.Kind) error {
	live, merged, err := a.merge(ctx, o, kind.Resource)
	if err != nil {
		return err
	}
	raw, err := json.Marshal(merged)
	if err != nil {
		return err
	}
	after, _, err := workload.Decode(kind, raw, a.inventory.Graph.Config())
	if err != nil {
		return fmt.Errorf("%s: %w", o, err)
	}
	effect := effectCreated
	if live != nil {
		changes, err := manifest.ChangesTemplate(live, merged)
		if err != nil {
			return fmt.Errorf("%s: %w", o, err)
		}
		if effect = effectUnchanged; changes {
			effect = effectChanged
		}
	}
	a.inventory.Graph.Assume(after)
	a.templates[after.String()] = effect
	if effect != effectUnchanged {
		a.changes = append(a.changes, PlannedChange{Namespace: o.GetNamespace(), Object: o.String(), Effect: effect})
	}
	return nil
}

// addNamespace puts the namespace in the graph as it would be, since its settings are the defaults of all that is in it.
func (a *apply) addNamespace(ctx context.Context, o manifest.Object) error {
	_, merged, err := a.merge(ctx, o, monitor.Namespaces.Resource)
	if err == nil {
		a.inventory.Graph.Assume(api.NamespaceOf(merged, a.inventory.Graph.Config()))
	}
	return err
}
