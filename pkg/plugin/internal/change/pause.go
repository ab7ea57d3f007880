package change

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/plugin/internal/forecast"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

const notPaused = "it is not paused"

// Pauser sets or lifts pauses.
//
// A pause is a label, which `kubectl rollout undo` keeps. It is written under configrev's field manager, since Flux
// removes what kubectl's managers have written.
type Pauser struct {
	// Inventory must only read, so that working out who will roll records no revision.
	Inventory *inventory.Inventory
	Run       *Run
	// Resume lifts the pause.
	Resume bool
}

// Source pauses or resumes a ConfigMap or Secret.
func (p Pauser) Source(ctx context.Context, t target.Target) error {
	s := p.Inventory
	key, err := s.FindSource(t)
	paused, own := s.Executor.IsPaused(key), s.Graph.Source(key)
	switch {
	// A marker outlasts its source, and must be removable then too.
	case err != nil && !paused:
		return err
	case p.Resume && !paused:
		p.Run.add(key.Ref.String(), Unchanged, notPaused)
		return nil
	case !p.Resume:
		err = p.createMarker(ctx, key)
	case own != nil && own.Settings.Paused:
		err = errors.Join(p.label(ctx, key.Kind.Names().Resource, &own.Meta, settings.PausedKey), p.deleteMarker(ctx, key))
	default:
		err = p.deleteMarker(ctx, key)
	}
	if err != nil {
		return fmt.Errorf("changing the pause of %s: %w", key.Ref, err)
	}
	if !p.Resume {
		p.Run.add(key.Ref.String(), Paused, "the pause is kept in "+key.PauseMarker().String())
		return nil
	}
	p.Run.add(key.Ref.String(), Resumed, "")
	return p.tellWhoRolls(ctx, s.Graph.Readers(key), executor.Resume{Source: key.Ref})
}

// Workload pauses or resumes one workload's config rolls.
func (p Pauser) Workload(ctx context.Context, t target.Target) error {
	g := p.Inventory.Graph
	w, err := p.Inventory.FindWorkload(t)
	if err != nil {
		return err
	}
	holders, changed := []*workload.Workload{w}, false
	if driver := g.Driver(w); p.Resume && driver != w {
		holders = append(holders, driver)
	}
	for _, holder := range holders {
		did, err := p.set(ctx, holder.String(), holder.Kind.Resource, &holder.Meta, settings.PausedKey,
			holder.Settings.Timing.Paused)
		if err != nil {
			return err
		}
		changed = changed || did
	}
	if !p.Resume || !changed {
		return nil
	}
	return p.tellWhoRolls(ctx, g.Workloads(w.Namespace), executor.Resume{Workload: w.UID})
}

// Namespace pauses or resumes the inventory's namespace.
func (p Pauser) Namespace(ctx context.Context) error {
	g, name := p.Inventory.Graph, p.Inventory.Namespace
	changed, err := p.setOnNamespace(ctx, name, settings.PausedKey)
	if err != nil || !p.Resume || !changed {
		return err
	}
	return p.tellWhoRolls(ctx, g.Workloads(name), executor.Resume{Namespace: true})
}

// All pauses or resumes the installation. The label goes on configrev's own namespace, which covers namespaces that are
// made later, or on each one that the controller watches if its own is not among them. It is not the label of a
// namespace's own pause, so that those stay when this is lifted.
func (p Pauser) All(ctx context.Context) error {
	g, config := p.Inventory.Graph, p.Inventory.Graph.Config()
	var errs []error
	found := false
	for _, namespace := range graph.All[*api.Namespace](g, "") {
		paused := namespace.Settings.AllPaused
		if namespace.Name != config.Namespace && config.Watches(config.Namespace) && !paused {
			continue
		}
		found = true
		_, err := p.setOnNamespace(ctx, namespace.Name, settings.AllPausedKey)
		errs = append(errs, err)
	}
	if !found {
		return fmt.Errorf("cannot find configrev's namespace %s; see --release and --release-namespace", config.Namespace)
	}
	if err := errors.Join(errs...); err != nil || !p.Resume {
		return err
	}
	return p.tellWhoRolls(ctx, g.Workloads(""), executor.Resume{All: true})
}

func (p Pauser) setOnNamespace(ctx context.Context, name, key string) (changed bool, err error) {
	// If the user may not list namespaces, the inventory has assumed one without a pause. So this reads the real one.
	if err := monitor.LoadOne(ctx, p.Inventory.Client, p.Inventory.Graph, monitor.Namespaces, "", name); err != nil {
		return false, err
	}
	has := p.Inventory.Graph.NamespaceSettings(name)
	paused := (key == settings.PausedKey && has.Timing.Paused) || (key == settings.AllPausedKey && has.AllPaused)
	return p.set(ctx, "namespace/"+name, monitor.Namespaces.Resource, &object.Meta{Name: name}, key, paused)
}

// set writes the label even on an object that is paused already. That pause may be an annotation, which an undo removes.
func (p Pauser) set(
	ctx context.Context, name string, resource schema.GroupVersionResource, meta *object.Meta, key string, paused bool,
) (changed bool, err error) {
	if p.Resume && !paused {
		p.Run.add(name, Unchanged, notPaused)
		return false, nil
	}
	if err := p.label(ctx, resource, meta, key); err != nil {
		return false, fmt.Errorf("%s was not changed: %w", name, err)
	}
	action, detail := Paused, ""
	if p.Resume {
		action = Resumed
	}
	if key == settings.AllPausedKey {
		detail = "as part of --all"
		if meta.Name == p.Inventory.Graph.Config().Namespace {
			detail = "that stands for all namespaces"
		}
	}
	p.Run.add(name, action, detail)
	return true, nil
}

// label sets the label, or removes both it and the annotation.
func (p Pauser) label(ctx context.Context, resource schema.GroupVersionResource, meta *object.Meta, key string) error {
	patch := kube.MetaPatch{Labels: map[string]*string{key: new("true")}}
	if p.Resume {
		patch = kube.MetaPatch{Labels: map[string]*string{key: nil}, Annotations: map[string]*string{key: nil}}
	}
	return p.Run.patchMeta(ctx, resource, meta, patch)
}

func (p Pauser) createMarker(ctx context.Context, key source.Key) error {
	if p.Run.Client == nil {
		return nil
	}
	marker := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name: key.PauseMarker().Name, Labels: map[string]string{settings.PausedKey: "true", settings.EnabledKey: "false"},
	}}
	options := metav1.CreateOptions{FieldManager: ownership.Manager, DryRun: p.Run.dryRun()}
	_, err := p.Run.Client.ConfigMaps(key.Namespace).Create(ctx, marker, options)
	if apierrors.IsAlreadyExists(err) {
		meta := &object.Meta{Namespace: key.Namespace, Name: marker.Name}
		return p.label(ctx, source.ConfigMap.Names().Resource, meta, settings.PausedKey)
	}
	return err
}

func (p Pauser) deleteMarker(ctx context.Context, key source.Key) error {
	marker := p.Inventory.Graph.Source(key.PauseMarker().In(key.Namespace))
	if p.Run.Client == nil || marker == nil || !marker.Settings.Paused {
		return nil
	}
	options := metav1.DeleteOptions{DryRun: p.Run.dryRun(), Preconditions: &metav1.Preconditions{UID: &marker.UID}}
	err := p.Run.Client.ConfigMaps(key.Namespace).Delete(ctx, marker.Name, options)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// tellWhoRolls says what becomes of the workloads that are behind. If the pause is one workload's, the others are looked
// at just for the turns of a staged roll.
func (p Pauser) tellWhoRolls(ctx context.Context, workloads []*workload.Workload, resume executor.Resume) error {
	s := p.Inventory
	previews, err := s.Executor.Preview(ctx, workloads, resume)
	if err != nil {
		return fmt.Errorf("the pause is lifted, but who will roll is not known: %w", err)
	}
	for _, preview := range previews {
		w, name := preview.Workload, preview.Workload.String()
		if s.Namespace == "" {
			name = w.Namespace + "/" + name
		}
		for _, v := range preview.Verdicts {
			if !v.Behind || (resume.Workload != "" && resume.Workload != w.UID) {
				continue
			}
			rolls, why := forecast.Of(preview.Report, v.Source, s.Graph.Driver(w))
			p.Run.add(name, willRoll(rolls), strings.TrimSuffix("for "+v.Source.String()+": "+why, ": "))
		}
	}
	return nil
}
