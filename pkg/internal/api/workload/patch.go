package workload

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/api/delivery"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/settings"
)

// Edit is a change to a workload: all of configrev's marks and labels as they
// should be. It becomes a JSON patch, which every kind and admission take.
type Edit struct {
	Marks  Marks
	States format.States
	// Snapshots says that the pods are to mount the snapshots that Marks names, even if the template does not ask.
	Snapshots bool
	// MinReadySeconds is what spec.minReadySeconds is to be raised to, where it may be. Zero gives it back the user's.
	MinReadySeconds int32
	// SetsPartition gives a StatefulSet that has no partition the one that Kubernetes gives by default.
	SetsPartition bool
	// Template replaces the pod template, apart from its marks. Only the
	// plugin's undo sets it.
	Template *corev1.PodTemplateSpec
}

type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

type patch []operation

func encode[T any](value T) json.RawMessage {
	// Every value here is a string, a number or an API type.
	raw, _ := json.Marshal(value)
	return raw
}

// Patch returns the JSON patch that makes the edit during admission, or nil if
// nothing would change.
func (w *Workload) Patch(edit Edit) []byte {
	if p := w.operations(edit); len(p) > 0 {
		return encode(p)
	}
	return nil
}

// GuardedPatch is like Patch, but fails if the workload's spec, or a state that the edit
// replaces, has changed since it was read. It tests the generation, not the resourceVersion, which
// moves with every status update of a rollout.
func (w *Workload) GuardedPatch(edit Edit) []byte {
	p := w.operations(edit)
	if len(p) == 0 {
		return nil
	}
	guards := patch{{"test", "/metadata/uid", encode(w.UID)}, {"test", "/metadata/generation", encode(w.Generation)}}
	// The plugin and the controller may both work on one undo. If one of them finishes it, and the other then wrote an
	// earlier phase, the pods would be checked twice.
	for _, key := range w.canonicalStates {
		if state := w.States[key]; edit.States[key] != state {
			guards = append(guards, operation{"test", "/metadata/labels/" + escape(format.LabelPrefix+key), encode(state)})
		}
	}
	if !w.hasLabels && len(edit.States) > 0 {
		// Adding the map would wipe out a label that somebody has just set.
		guards = append(guards, operation{"test", "/metadata/resourceVersion", encode(w.ResourceVersion)})
	}
	return encode(append(guards, p...))
}

func (w *Workload) operations(edit Edit) patch {
	var p patch
	inherits := w.Settings.Snapshots == settings.Unset && edit.Marks[delivery.MapAnnotation] != "" &&
		(w.inherited || edit.Snapshots)
	switch {
	case edit.Template != nil:
		template := edit.Template.DeepCopy()
		for key := range MarksOf(template.Annotations) {
			delete(template.Annotations, key)
		}
		if template.Annotations == nil {
			template.Annotations = map[string]string{}
		}
		maps.Copy(template.Annotations, edit.Marks)
		p = append(p, operation{"replace", "/spec/template", encode(template)})
	case !w.hasTemplateMeta && len(edit.Marks) > 0:
		meta := metav1.ObjectMeta{Annotations: edit.Marks, Labels: deliveryLabel(inherits)}
		p = append(p, operation{"add", "/spec/template/metadata", encode(meta)})
	default:
		p.change("/spec/template/metadata/labels", w.hasTemplateLabels, deliveryLabel(w.inherited), deliveryLabel(inherits))
		p.change("/spec/template/metadata/annotations", w.hasTemplateAnnotations, w.Template.Marks, edit.Marks)
	}
	if edit.SetsPartition {
		rolling := appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(0))}
		p = append(p, operation{"add", "/spec/updateStrategy/rollingUpdate", encode(rolling)})
	}
	minReady := p.setMinReady(w, edit.MinReadySeconds)
	p.change("/metadata/labels", w.hasLabels, labelsOf(w.States, w.minReady.label), labelsOf(edit.States, minReady))
	if w.Copied {
		// Left in place, the copy would spread to later history entries.
		p = append(p, operation{Op: "remove", Path: "/metadata/annotations/" + escape(format.AdoptionAnnotation)})
	}
	return p
}

func deliveryLabel(inherited bool) map[string]string {
	if !inherited {
		return nil
	}
	return map[string]string{delivery.Label: delivery.Inherited}
}

// change turns our keys of the map at path from one set into another.
func (p *patch) change(path string, exists bool, from, to map[string]string) {
	if !exists {
		if len(to) > 0 {
			*p = append(*p, operation{"add", path, encode(to)})
		}
		return
	}
	for _, key := range slices.Sorted(maps.Keys(from)) {
		if _, kept := to[key]; !kept {
			*p = append(*p, operation{Op: "remove", Path: path + "/" + escape(key)})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(to)) {
		if old, had := from[key]; !had || old != to[key] {
			*p = append(*p, operation{"add", path + "/" + escape(key), encode(to[key])})
		}
	}
}

func labelsOf(states format.States, minReady string) map[string]string {
	labels := make(map[string]string, len(states))
	if minReady != "" {
		labels[MinReadyLabel] = minReady
	}
	for key, state := range states {
		labels[format.LabelPrefix+key] = state.String()
	}
	return labels
}

var escape = strings.NewReplacer("~", "~0", "/", "~1").Replace
