package api

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/api/compat"
	"github.com/configrev/configrev/pkg/internal/api/helm"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// Source is a user's ConfigMap or Secret, without its content.
type Source struct {
	object.Meta
	*Traits
	Kind source.Kind
	// Machinery means that the object is not config, and is skipped unless it opts in.
	Machinery bool
	// Controlled means that a controller owns the object, and Kapp that kapp manages it.
	Controlled, Kapp bool
	// Unselected means that Settings.Enabled is Off because of --source-selector.
	Unselected bool
	// Applied means that a server-side applier manages the object.
	Applied bool
	// MethodIsDefault means that no user has set the update method: it is absent, or configrev wrote it.
	MethodIsDefault bool
	// Unreleased means that configrev still owns some of the Released fields.
	Unreleased bool
	// Marks has the annotations of MarkKeys, in that order, or is nil if there are none.
	Marks *Marks
	// HelmRecord is set if the source is the storage of a Helm release.
	HelmRecord *helm.Record

	// Activity is nil until a watch shows a change.
	Activity *Activity
	// shape is a hash of all the metadata but the marks.
	shape uint64
}

// Marks is what configrev writes on a source, beside the update method.
type Marks [5]string

// MarkKeys returns the annotations that Marks stands for.
func MarkKeys(kind source.Kind) Marks {
	return Marks{kind.Names().VersionMark, kind.Names().RevisionMark, "deployments", "statefulsets", "daemonsets"}
}

// Activity is what the watch has shown of a source's changes.
type Activity struct {
	Last time.Time
	// Burst counts the changes in a row that came close together.
	Burst int
	// Edited is the last change that metadata shows must have been to the
	// content. Created is set if that was the source's creation.
	Edited  object.Moment
	Created bool
}

// Key names the source.
func (s *Source) Key() source.Key { return source.Ref{Kind: s.Kind, Name: s.Name}.In(s.Namespace) }

// Released is what configrev gives up of the annotations that it writes: an applier
// may come to set the method, or to apply an export with the marks in it. It keeps
// the map itself, or an apply that drops "annotations: {}" would take the marks too.
func (s *Source) Released() []ownership.Path {
	paths := []ownership.Path{ownership.Annotation(settings.MethodKey)}
	if s.Applied {
		for _, key := range MarkKeys(s.Kind) {
			paths = append(paths, ownership.Annotation(key))
		}
	}
	return paths
}

// Rewindable reports whether pods may be given older content.
func (s *Source) Rewindable() bool {
	if s.Settings.Rewind != settings.Unset {
		return s.Settings.Rewind == settings.On
	}
	return s.Kind == source.ConfigMap && !s.Controlled
}

// Method returns the update method that applies to the source.
func (s *Source) Method(config *settings.Config) settings.Method {
	return cmp.Or(s.Settings.Method, config.DefaultMethod)
}

// SourceOf trims a ConfigMap or Secret to a *Source or, if it is one of ours, a *Snapshot.
func SourceOf(kind source.Kind, o metav1.Object, config *settings.Config) Node {
	if snapshot := snapshotOf(kind, o); snapshot != nil {
		return snapshot
	}
	labels, annotations := o.GetLabels(), o.GetAnnotations()
	fields := ownership.Fields(o.GetManagedFields())
	s := &Source{
		Meta:       object.MetaOf(o),
		Kind:       kind,
		Machinery:  isMachinery(kind, o),
		Controlled: object.Controller(o) != "",
		Kapp:       labels["kapp.k14s.io/app"] != "" || annotations["kapp.k14s.io/identity"] != "",
		Applied:    fields.Applied(),
		shape:      shapeOf(kind, o),
		Traits: &Traits{
			Settings: settings.OfSource(labels, annotations),
			Compat:   compat.MarksOf(annotations, config.Compat),
			Backup:   labels[BackupLabel],
		},
	}
	if !config.SourceSelector.Matches(labels) {
		s.Settings.Enabled, s.Unselected = settings.Off, true
	}
	if config.FindsInert {
		s.Inert = compat.Misplaced(compat.OnSource, o, config.Compat)
	} else {
		s.Inert = compat.Mistyped(compat.OnSource, o)
	}
	_, marked := annotations[kind.Names().VersionMark]
	s.MethodIsDefault = s.Settings.Method == "" || (marked && s.hasOurMethod(fields, config))
	s.HelmHook, s.HelmRecord = helm.IsHook(o), helm.RecordOf(o)
	// The driver puts no controller reference on a Secret. Yet it replaces it whole every five minutes, annotations too.
	s.Synced = labels["secrets-store.csi.k8s.io/managed"] == "true"
	s.Controlled = s.Controlled || s.Synced
	s.Unreleased = fields.Ours() && fields.Owners(s.Released()...).Ours()
	// A client-side apply keeps its manifest, in which the content comes before the metadata.
	manifest := annotations[corev1.LastAppliedConfigAnnotation]
	manifest = manifest[max(strings.LastIndex(manifest, `"metadata":{`), 0):]
	for i, key := range MarkKeys(kind) {
		value, ok := annotations[key]
		if !ok {
			continue
		}
		if s.Marks == nil {
			s.Marks = &Marks{}
		}
		s.Marks[i] = value
		if (s.Applied && fields.Owners(ownership.Annotation(key)).Applied()) ||
			strings.Contains(manifest, `"`+key+`":`) {
			s.Claimed = append(s.Claimed, key)
		}
	}
	s.Traits = s.shared()
	return s
}

// hasOurMethod reports whether the source's update method is a default that configrev wrote. It gives the annotation up
// afterwards, so one that no field manager owns is its own. A source that is made again from an export has other
// managers, but only there does one of them own the method together with configrev's marks.
func (s *Source) hasOurMethod(fields ownership.Fields, config *settings.Config) bool {
	owners := fields.Owners(ownership.Annotation(settings.MethodKey))
	if len(owners) == 0 || (len(owners) == 1 && owners.Ours()) {
		return true
	}
	marks := MarkKeys(s.Kind)
	return s.Settings.Method == config.DefaultMethod && len(owners) == 1 &&
		slices.ContainsFunc(marks[:], func(key string) bool { return len(owners.Owners(ownership.Annotation(key))) > 0 })
}

func isMachinery(kind source.Kind, o metav1.Object) bool {
	labels, annotations := o.GetLabels(), o.GetAnnotations()
	_, leaderRecord := annotations["control-plane.alpha.kubernetes.io/leader"]
	_, token := annotations[corev1.ServiceAccountNameKey]
	helm := strings.HasPrefix(o.GetName(), "sh.helm.release.v") || labels["OWNER"] == "TILLER"
	return leaderRecord || helm || (token && kind == source.Secret) ||
		(kind == source.ConfigMap && o.GetName() == "kube-root-ca.crt")
}

var shapeSeed = maphash.MakeSeed()

// shapeOf sums hashes, so that the order of a map does not matter.
func shapeOf(kind source.Kind, o metav1.Object) uint64 {
	var shape uint64
	add := func(part, key, value string) { shape += maphash.Comparable(shapeSeed, [3]string{part, key, value}) }
	for key, value := range o.GetLabels() {
		add("label", key, value)
	}
	marks := MarkKeys(kind)
	for key, value := range o.GetAnnotations() {
		if key != corev1.LastAppliedConfigAnnotation && key != settings.MethodKey && !slices.Contains(marks[:], key) {
			add("annotation", key, value)
		}
	}
	for _, finalizer := range o.GetFinalizers() {
		add("finalizer", finalizer, "")
	}
	for _, owner := range o.GetOwnerReferences() {
		add("owner", string(owner.UID), "")
	}
	return shape
}

// burstGap is the shortest pause that ends a burst of changes.
const burstGap = time.Second

// BurstGap is the pause that ends a burst under this settle time.
func BurstGap(settle time.Duration) time.Duration { return max(settle, burstGap) }

// ActivityAfter adds a change to what was known. Old is nil for a creation.
func (s *Source) ActivityAfter(old *Source, now time.Time, settle time.Duration) *Activity {
	moment := object.Moment{Time: now, Order: s.Order()}
	if old == nil {
		return &Activity{Last: now, Edited: moment, Created: true}
	}
	var activity Activity
	if old.Activity != nil {
		activity = *old.Activity
	}
	if s.Marks != nil && (old.Marks == nil || *old.Marks != *s.Marks) {
		// That is configrev's own write, or as good as.
		return old.Activity
	}
	if now.Sub(activity.Last) >= BurstGap(settle) {
		activity.Burst = 0
	}
	activity.Last = now
	activity.Burst++
	if s.shape == old.shape && s.Settings.Method == old.Settings.Method && s.Terminating == old.Terminating {
		activity.Edited, activity.Created = moment, false
	}
	return &activity
}
