// Package ownership reads and rewrites managedFields.
//
// A field that configrev patches becomes configrev's, and its user's next
// server-side apply would fail with a conflict. No single request avoids that,
// so a second one gives the field back.
package ownership

import (
	"bytes"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/configrev/configrev/pkg/internal/api/helm"
)

// Manager is the field manager of every write by the controller or the plugin.
const Manager = "configrev"

// Fields is an object's managedFields.
type Fields []metav1.ManagedFieldsEntry

// Path names a field by its keys, from the top of the object.
type Path []string

// Content is where sources keep their content.
var Content = []Path{{"data"}, {"binaryData"}, {"stringData"}}

// Annotation is the path of an object's own annotation.
func Annotation(key string) Path { return Path{"metadata", "annotations", key} }

// Owners returns the entries that own anything at or below one of the paths.
func (f Fields) Owners(paths ...Path) Fields {
	var owners Fields
	for _, entry := range f {
		// Parsing is the slow part of trimming an object, and most entries can be ruled out by their text.
		mentioned := slices.ContainsFunc(paths, func(path Path) bool {
			return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+path[len(path)-1]+`"`))
		})
		if mentioned && !below(setOf(entry), paths).Empty() {
			owners = append(owners, entry)
		}
	}
	return owners
}

// Covered returns the fields at or below the paths that some entry owns, wholly or in part.
func (f Fields) Covered(paths ...Path) *fieldpath.Set {
	covered := fieldpath.NewSet()
	for _, entry := range f {
		for field := range setOf(entry).All() {
			for i := range field {
				covered.Insert(field[:i+1].Copy())
			}
		}
	}
	return below(covered, paths)
}

// Applied reports whether any entry comes from a server-side apply.
func (f Fields) Applied() bool { return slices.ContainsFunc(f, isApply) }

// Ours reports whether any entry is configrev's.
func (f Fields) Ours() bool { return slices.ContainsFunc(f, isOurs) }

// Latest returns the time of the newest entry.
func (f Fields) Latest() time.Time {
	var latest time.Time
	for _, entry := range f {
		if entry.Time != nil && entry.Time.After(latest) {
			latest = entry.Time.Time
		}
	}
	return latest
}

// LastManager returns the manager of the newest entry. Times have whole seconds, and it returns "" for a tie.
func (f Fields) LastManager() string {
	latest, manager := f.Latest(), ""
	for _, entry := range f {
		if entry.Time == nil || !entry.Time.Time.Equal(latest) {
			continue
		}
		if manager != "" && manager != entry.Manager {
			return ""
		}
		manager = entry.Manager
	}
	return manager
}

// WriterSince returns the manager of the one write that led from before to these fields. The writer's entry is the only
// one that gets a new time or a further field. The result is "" for a write that set nothing.
func (f Fields) WriterSince(before Fields) string {
	for _, entry := range f {
		unchanged := func(old metav1.ManagedFieldsEntry) bool {
			return old.Manager == entry.Manager && old.Operation == entry.Operation && old.Subresource == entry.Subresource &&
				old.Time.Equal(entry.Time) && setOf(entry).Difference(setOf(old)).Empty()
		}
		if !slices.ContainsFunc(before, unchanged) {
			return entry.Manager
		}
	}
	return ""
}

// TerraformManifest is the default field manager of Terraform's kubernetes_manifest.
const TerraformManifest = "Terraform"

// declarers are the field managers of tools that write whole manifests without
// server-side apply. kapp's is the name of its program, and HashiCorp that of
// Terraform's typed resources.
var declarers = []string{
	"kubectl-client-side-apply", "kubectl-replace", "kubectl-create", "kustomize-controller",
	"argocd-controller", "argocd-application-controller", "kapp", TerraformManifest, "HashiCorp",
}

// IsDeclarer reports whether a field manager is known to write whole manifests.
func IsDeclarer(manager string) bool {
	return slices.Contains(declarers, manager) || helm.IsManager(manager)
}

// Declared reports whether any entry comes from applying a manifest.
func (f Fields) Declared() bool { return slices.ContainsFunc(f, isDeclared) }

// Declarers returns the entries that come from applying a manifest.
func (f Fields) Declarers() Fields {
	return slices.DeleteFunc(slices.Clone(f), func(e metav1.ManagedFieldsEntry) bool { return !isDeclared(e) })
}

func isDeclared(e metav1.ManagedFieldsEntry) bool { return isApply(e) || IsDeclarer(e.Manager) }

// Release returns the fields with configrev owning nothing below the paths.
func (f Fields) Release(paths ...Path) Fields {
	var released Fields
	for _, entry := range f {
		if isOurs(entry) {
			set := setOf(entry)
			released = released.with(entry, set.Difference(below(set, paths)))
		} else {
			released = append(released, entry)
		}
	}
	return released
}

// HandBack returns the fields with all that configrev owns below the paths
// given to whoever owned it before. A field that had no owner goes to the
// likeliest author of its neighbours, so that their next apply removes it.
// The time of configrev's write goes with the fields, since nothing else dates it.
func (f Fields) HandBack(before Fields, paths ...Path) Fields {
	ours := slices.DeleteFunc(slices.Clone(f), func(e metav1.ManagedFieldsEntry) bool { return !isOurs(e) })
	taken := fieldpath.NewSet()
	for _, entry := range ours {
		taken = taken.Union(below(setOf(entry), paths))
	}
	result := f.Release(paths...)
	earlier := slices.DeleteFunc(slices.Clone(before), isOurs)
	unowned := taken
	for _, entry := range earlier {
		theirs := setOf(entry).Intersection(taken)
		result = result.grant(entry, theirs, ours.Latest())
		unowned = unowned.Difference(theirs)
	}
	if heir, ok := earlier.author(paths); ok {
		result = result.grant(heir, unowned, ours.Latest())
	}
	return result
}

// author prefers an applier of the paths, then any applier, then any writer of them.
func (f Fields) author(paths []Path) (metav1.ManagedFieldsEntry, bool) {
	owners := f.Owners(paths...)
	for _, candidates := range []Fields{owners, f} {
		if i := slices.IndexFunc(candidates, isApply); i >= 0 {
			return candidates[i], true
		}
	}
	if len(owners) == 0 {
		return metav1.ManagedFieldsEntry{}, false
	}
	return owners[0], true
}

func (f Fields) grant(to metav1.ManagedFieldsEntry, set *fieldpath.Set, written time.Time) Fields {
	if set.Empty() {
		return f
	}
	i := slices.IndexFunc(f, func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == to.Manager && e.Operation == to.Operation && e.APIVersion == to.APIVersion &&
			e.Subresource == to.Subresource
	})
	if i >= 0 {
		to, set = f[i], set.Union(setOf(f[i]))
		f = slices.Delete(f, i, i+1)
	}
	if written.After(Fields{to}.Latest()) {
		to.Time = &metav1.Time{Time: written}
	}
	return f.with(to, set)
}

// with appends an entry that owns exactly set, unless that is empty.
func (f Fields) with(entry metav1.ManagedFieldsEntry, set *fieldpath.Set) Fields {
	raw, err := set.ToJSON()
	if err != nil || set.Empty() {
		return f
	}
	entry.FieldsV1 = metav1.NewFieldsV1(string(raw))
	return append(f, entry)
}

func isApply(e metav1.ManagedFieldsEntry) bool {
	return e.Operation == metav1.ManagedFieldsOperationApply && e.Subresource == ""
}

func isOurs(e metav1.ManagedFieldsEntry) bool { return e.Manager == Manager }

// setOf reads an entry. The API server validates them, so a bad one owns nothing.
func setOf(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	set := fieldpath.NewSet()
	if entry.FieldsV1 == nil || set.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())) != nil {
		return fieldpath.NewSet()
	}
	return set
}

func below(set *fieldpath.Set, paths []Path) *fieldpath.Set {
	found := fieldpath.NewSet()
	set.Iterate(func(field fieldpath.Path) {
		if slices.ContainsFunc(paths, func(path Path) bool { return path.leadsTo(field) }) {
			found.Insert(field.Copy())
		}
	})
	return found
}

func (p Path) leadsTo(field fieldpath.Path) bool {
	return len(field) >= len(p) && slices.EqualFunc(p, field[:len(p)], func(key string, step fieldpath.PathElement) bool {
		return step.FieldName != nil && *step.FieldName == key
	})
}
