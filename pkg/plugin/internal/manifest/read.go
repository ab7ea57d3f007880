// Package manifest reads what kubectl apply takes, and works out what applying it would leave in the cluster.
package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/resource"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Object is one object of a manifest.
type Object struct{ *unstructured.Unstructured }

// Set holds the objects of some manifests by namespace, in the order in which they came.
type Set map[string][]Object

// Namespaces returns the set's namespaces, sorted.
func (s Set) Namespaces() []string { return slices.Sorted(maps.Keys(s)) }

// Read reads files, directories, URLs, standard input or a kustomization. It keeps the objects that may be sources or
// workloads, and puts the manifest of their namespace before them. One without a namespace goes in the given one; under
// enforce, one with another is an error.
func Read(files resource.FilenameOptions, namespace string, enforce bool) (Set, error) {
	// A local builder asks the cluster nothing, so a kind whose CRD is in the same manifest does no harm.
	infos, err := resource.NewLocalBuilder().Unstructured().FilenameParam(false, &files).Flatten().Do().Infos()
	if err != nil {
		return nil, errors.New(term.Escape(withoutValues(err, files.Kustomize)))
	}
	if len(infos) == 0 {
		return nil, errors.New("the manifests have no objects")
	}
	set := Set{}
	var namespaces []Object
	for _, info := range infos {
		o := Object{info.Object.(*unstructured.Unstructured)}
		relevant, err := o.check()
		if err == nil && relevant && enforce && cmp.Or(o.GetNamespace(), namespace) != namespace {
			err = fmt.Errorf("it is in namespace %s, and --namespace says %s", o.GetNamespace(), namespace)
		}
		if err != nil {
			return nil, errors.New(term.Escape(fmt.Sprintf("%s: %s: %v", cmp.Or(info.Source, "the manifests"), o, err)))
		}
		if o.IsNamespace() {
			o.SetNamespace("")
			namespaces = append(namespaces, o)
		} else if relevant {
			o.SetNamespace(cmp.Or(o.GetNamespace(), namespace))
			// Of an object that comes twice, an apply leaves the second.
			others := slices.DeleteFunc(set[o.GetNamespace()], func(other Object) bool {
				return other.GroupVersionKind() == o.GroupVersionKind() && other.GetName() == o.GetName()
			})
			set[o.GetNamespace()] = append(others, o)
		}
	}
	for _, o := range namespaces {
		if within := set[o.GetName()]; within != nil {
			set[o.GetName()] = append([]Object{o}, within...)
		}
	}
	return set, nil
}

// check reports whether the object may be a source or a workload, and if so whether it is well formed.
func (o Object) check() (relevant bool, err error) {
	ref, isSource := o.Source()
	_, hasTemplate, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "template")
	_, borrows, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "workloadRef")
	builtIn := slices.ContainsFunc(workload.BuiltIn, func(kind workload.Kind) bool { return o.Is(&kind) })
	switch {
	case o.GetAPIVersion() == "":
		return false, errors.New("it has no apiVersion")
	case o.rightSpelling() != "":
		return false, errors.New("its apiVersion and kind must be spelled " + o.rightSpelling())
	case o.GetName() == "" && (isSource || builtIn):
		return false, errors.New("it has no name")
	case isSource:
		_, err = SourceOf(ref.Kind, o.Unstructured)
		return true, err
	}
	return builtIn || hasTemplate || borrows, nil
}

// rightSpelling is empty unless the object's type differs from that of a source or a built-in workload only in case.
// The API server would refuse such an object, and a plan must not pass over it as some other kind.
func (o Object) rightSpelling() string {
	var known []string
	for _, kind := range source.Kinds {
		known = append(known, "v1 "+kind.String())
	}
	for _, kind := range workload.BuiltIn {
		known = append(known, kind.Resource.GroupVersion().String()+" "+kind.Name)
	}
	for _, right := range known {
		if typed := o.GetAPIVersion() + " " + o.GetKind(); typed != right && strings.EqualFold(typed, right) {
			return right
		}
	}
	return ""
}

// String gives the form that kubectl takes, such as "configmap/app".
func (o Object) String() string { return strings.ToLower(o.GetKind()) + "/" + o.GetName() }

// Source names the object, if it is a ConfigMap or a Secret.
func (o Object) Source() (source.Ref, bool) {
	for _, kind := range source.Kinds {
		if o.GetAPIVersion() == "v1" && o.GetKind() == kind.String() {
			return source.Ref{Kind: kind, Name: o.GetName()}, true
		}
	}
	return source.Ref{}, false
}

// IsNamespace reports whether the object is a Namespace.
func (o Object) IsNamespace() bool { return o.GetAPIVersion() == "v1" && o.GetKind() == "Namespace" }

// Is reports whether the object is a workload of a kind.
func (o Object) Is(kind *workload.Kind) bool {
	gvk := o.GroupVersionKind()
	return gvk.Group == kind.Resource.Group && gvk.Kind == kind.Name
}

// Equals reports whether a source's manifest has exactly this content.
func (o Object) Equals(content source.Content) bool {
	ref, _ := o.Source()
	// Read has checked it.
	wanted, _ := SourceOf(ref.Kind, o.Unstructured)
	return len(source.ChangedKeys(wanted.Content, content)) == 0
}

// KeysNotIn returns the keys to which a source's manifest gives another value than the live source has.
func (o Object) KeysNotIn(live *api.Object) []string {
	ref, _ := o.Source()
	// Read has checked it.
	wanted, _ := SourceOf(ref.Kind, o.Unstructured)
	return slices.DeleteFunc(wanted.Content.Keys(), func(key string) bool {
		want, _ := wanted.Content.Value(key)
		have, exists := live.Content.Value(key)
		return exists && bytes.Equal(want, have)
	})
}
