package manifest

import (
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/configrev/configrev/pkg/internal/api/ownership"
)

// Applier says how manifests are to be applied, which decides what becomes of the fields that they leave out.
type Applier struct {
	ServerSide bool
	// FieldManager matters only with ServerSide.
	FieldManager string
}

// Apply returns what applying an object would make of the live one, which is nil if there is none. It asks the API
// server nothing, so it knows of no admission webhook.
func (a Applier) Apply(o Object, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	wanted := o.DeepCopy()
	if live == nil {
		return wanted, nil
	}
	// kubectl adds an annotation of its own, so a manifest without any does not remove those of others.
	if value, _, _ := unstructured.NestedFieldNoCopy(wanted.Object, "metadata", "annotations"); value == nil {
		wanted.SetAnnotations(map[string]string{})
	}
	var raw []byte
	var err error
	if !a.ServerSide {
		raw, err = merge([]byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), wanted, live)
	} else if live, err = a.withoutDropped(wanted, live); err == nil {
		raw, err = merge(nil, wanted, live)
	}
	if err != nil {
		// The error of a merge may quote either object, and that may be a Secret.
		return nil, fmt.Errorf("%s cannot be merged with the live object; kubectl apply --dry-run=server says why", o)
	}
	merged := &unstructured.Unstructured{}
	return merged, merged.UnmarshalJSON(raw)
}

// prunable is where a removal matters to a forecast. Elsewhere it would only lose the API server's defaults.
var prunable = []ownership.Path{
	{"data"}, {"binaryData"}, {"metadata", "labels"}, {"metadata", "annotations"}, {"spec", "template"},
}

// withoutDropped removes the fields that only this field manager has set, and that the manifest leaves out or changes.
// A merge puts the changed ones back. They are removed first since some, such as a nodeSelector, are replaced whole.
func (a Applier) withoutDropped(wanted, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	var own, others ownership.Fields
	for _, e := range live.GetManagedFields() {
		// kubectl takes over the fields of its own client-side applies.
		if e.Manager == a.FieldManager || (a.FieldManager == "kubectl" && e.Manager == "kubectl-client-side-apply") {
			own = append(own, e)
		} else {
			others = append(others, e)
		}
	}
	have, liveErr := withSchema(live)
	want, wantedErr := withSchema(wanted)
	if err := errors.Join(liveErr, wantedErr); err != nil {
		return nil, err
	}
	changes, err := have.Compare(want)
	if err != nil {
		return nil, err
	}
	dropped := changes.Removed.Union(changes.Modified).Intersection(own.Covered(prunable...))
	rest, _ := have.RemoveItems(dropped.Difference(others.Covered(prunable...))).AsValue().Unstructured().(map[string]any)
	return &unstructured.Unstructured{Object: rest}, nil
}

// withSchema returns an object with the rules by which the API server tells its fields apart. A built-in kind goes
// through its Go type, which drops any field that is newer than this program.
func withSchema(o *unstructured.Unstructured) (*typed.TypedValue, error) {
	known, err := scheme.Scheme.New(o.GroupVersionKind())
	if err != nil {
		return managedfields.NewDeducedTypeConverter().ObjectToTyped(o)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, known); err != nil {
		return nil, err
	}
	return applyconfigurations.NewTypeConverter(scheme.Scheme).ObjectToTyped(known, typed.AllowDuplicates)
}

// merge is the three-way merge of a client-side apply: what was in the last manifest and is not in this one goes.
func merge(last []byte, wanted, live *unstructured.Unstructured) ([]byte, error) {
	modified, wantedErr := json.Marshal(wanted)
	current, liveErr := json.Marshal(live)
	if err := errors.Join(wantedErr, liveErr); err != nil {
		return nil, err
	}
	typed, err := scheme.Scheme.New(wanted.GroupVersionKind())
	if err != nil {
		// A custom kind has no rules for merging lists.
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(last, modified, current)
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(current, patch)
	}
	rules, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(last, modified, current, rules, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, rules)
}
