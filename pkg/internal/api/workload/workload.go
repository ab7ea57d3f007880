package workload

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/configrev/configrev/pkg/internal/api/compat"
	"github.com/configrev/configrev/pkg/internal/api/delivery"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/helm"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// Workload is a workload of any kind, trimmed. It is never changed once the
// graph has it.
type Workload struct {
	object.Meta
	Kind       *Kind
	Generation int64
	// Owner is the operator that keeps the workload, if there is one.
	Owner    types.UID
	Settings settings.Workload
	Template Template
	// TemplateChanged is when a watch last showed a new template, if one did.
	TemplateChanged object.Moment
	// TemplateSeen is when the graph first had this template, however it came.
	TemplateSeen time.Time
	Reads        Reads
	// ProviderClasses is empty without --csi. RepeatsClass means that two volumes mount one class.
	ProviderClasses Reads
	RepeatsClass    bool
	States          format.States
	// InvalidStates has the keys of the state labels that cannot be read.
	InvalidStates []string
	Startup       Startup
	// ServiceAccount is that of its pods.
	ServiceAccount string
	// Selector is the label selector of its pods. It is empty for a custom kind.
	Selector string
	Status   Status

	// InPlace means that a new template need not replace the pods. AnnotationsInEnv then has the keys of the annotations
	// that a container has as variables.
	InPlace          bool
	AnnotationsInEnv []string
	// Series is set if the workload is one revision of a Knative Service.
	Series *Series
	// Borrows names the Deployment whose template this workload runs, as an Argo
	// Rollout with a workloadRef does. The Deployment is then the reader.
	Borrows string
	// Copied is set if a history entry's Adoption was copied onto the workload.
	// UndoneTo then names that entry, if the copy proves an undo.
	Copied   bool
	UndoneTo string
	// Declared holds the keys of the stamps that an applied manifest set.
	Declared []string
	// Unmoved holds the keys of the stamps that differ from their labels, though
	// nobody else has written them. It is then the label that was reset.
	Unmoved []string
	// Mover is the field manager that has moved a stamp away from its label, or made the copy, if that is known.
	// Moved is when it did, or zero.
	Mover string
	Moved time.Time
	// Rules is what other tools' annotations ask for, or nil without --compat. The graph translates them.
	Rules *compat.Rules
	// Trace is what such a tool has written to roll the workload, and Leftovers what it has still to reverse.
	Trace     compat.Trace
	Leftovers []string
	// Advice is nil in the controller, which has only Mistyped: configrev's own settings that do nothing here.
	Advice   *Advice
	Mistyped []string
	// Release is its Helm release, or nil.
	Release *helm.Release

	own      *untranslated
	minReady minReady
	// canonicalStates has the keys of the labels that are spelled as configrev would, so that a patch can test them.
	canonicalStates []string
	// inherited means that the template has the delivery label that configrev sets.
	inherited bool
	// A JSON patch must know which maps exist.
	hasLabels, hasTemplateLabels, hasTemplateMeta, hasTemplateAnnotations bool
}

func (w *Workload) String() string { return w.Kind.Qualify(w.Name) }

// AsksForSnapshots reports whether the template has the label by which admission rewrites its pods.
func (w *Workload) AsksForSnapshots() bool { return w.Settings.Snapshots == settings.On || w.inherited }

// Snapshots returns the sources that the workload's pods get as snapshots.
func (w *Workload) Snapshots() map[source.Ref]string {
	if !w.AsksForSnapshots() {
		return nil
	}
	return w.Template.Marks.Snapshots()
}

// AsLive returns the workload as it runs where nothing points pods at snapshots.
func (w *Workload) AsLive() *Workload {
	live := *w
	live.Settings.Snapshots, live.inherited = settings.Off, false
	return &live
}

// Owns reports whether a mark of the template is configrev's. A user's own
// annotation may have the form of a stamp.
func (w *Workload) Owns(key string) bool {
	_, labelled := w.States[key]
	return labelled || !source.IsStampKey(key) || source.IsNative(w.Template.Marks[key]) ||
		slices.ContainsFunc(w.Reads, func(read Read) bool { return read.StampKey() == key })
}

// ReadAlike reports whether two states of a workload count as the same reader of
// the same sources.
func ReadAlike(a, b *Workload) bool {
	return a.Terminating == b.Terminating && a.Owner == b.Owner && a.Borrows == b.Borrows &&
		a.Status.Outage == b.Status.Outage &&
		a.Settings.Protect == b.Settings.Protect && ptr.Equal(a.Settings.Stage, b.Settings.Stage) &&
		a.Settings.Enabled == b.Settings.Enabled && len(a.Settings.Invalid) == len(b.Settings.Invalid) &&
		slices.EqualFunc(a.Reads, b.Reads, readAlike) && slices.EqualFunc(a.ProviderClasses, b.ProviderClasses, readAlike)
}

func readAlike(a, b Read) bool {
	return a.Ref == b.Ref && a.Ignored == b.Ignored && a.Selected == b.Selected && a.By == b.By
}

// Parse trims a typed built-in workload or an unstructured custom one. It also takes Jobs and CronJobs, which are never
// rolled, so that the plugin can say what their annotations ask for.
func Parse(kind *Kind, obj runtime.Object, config *settings.Config) (*Workload, error) {
	var w *Workload
	switch o := obj.(type) {
	case *appsv1.Deployment:
		w = trim(kind, o, o.Spec.Selector, &o.Spec.Template, deploymentStatus(o), config)
		w.minReady = minReadyOf(o)
	case *appsv1.StatefulSet:
		w = trim(kind, o, o.Spec.Selector, &o.Spec.Template, statefulSetStatus(o), config)
		w.Startup.HasClaims = w.Startup.HasClaims || len(o.Spec.VolumeClaimTemplates) > 0
	case *appsv1.DaemonSet:
		w = trim(kind, o, o.Spec.Selector, &o.Spec.Template, daemonSetStatus(o), config)
	case *batchv1.Job:
		w = trim(kind, o, nil, &o.Spec.Template, Status{}, config)
	case *batchv1.CronJob:
		w = trim(kind, o, nil, &o.Spec.JobTemplate.Spec.Template, Status{}, config)
	case *unstructured.Unstructured:
		w = parseCustom(kind, o, config)
	default:
		return nil, fmt.Errorf("%T is not a workload", obj)
	}
	return w.keepUntranslated(), nil
}

// PodTemplateOf returns the template of a typed built-in workload or an unstructured custom one.
func PodTemplateOf(obj runtime.Object) (*corev1.PodTemplateSpec, error) {
	var whole struct {
		Spec struct {
			Template corev1.PodTemplateSpec `json:"template"`
		} `json:"spec"`
	}
	raw, err := json.Marshal(obj)
	if err == nil {
		err = json.Unmarshal(raw, &whole)
	}
	return &whole.Spec.Template, err
}

// Decode is Parse for JSON. It also returns the object's managedFields.
func Decode(kind *Kind, raw []byte, config *settings.Config) (*Workload, ownership.Fields, error) {
	var obj interface {
		runtime.Object
		metav1.Object
	}
	switch *kind {
	case Deployment:
		obj = &appsv1.Deployment{}
	case StatefulSet:
		obj = &appsv1.StatefulSet{}
	case DaemonSet:
		obj = &appsv1.DaemonSet{}
	default:
		obj = &unstructured.Unstructured{}
	}
	if err := json.Unmarshal(raw, obj); err != nil {
		return nil, nil, fmt.Errorf("decoding a %s: %w", kind.Name, err)
	}
	w, err := Parse(kind, obj, config)
	return w, obj.GetManagedFields(), err
}

func trim(
	kind *Kind, o metav1.Object, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, status Status,
	config *settings.Config,
) *Workload {
	w := &Workload{
		Meta:       object.MetaOf(o),
		Kind:       kind,
		Generation: o.GetGeneration(),
		Owner:      ownerOf(o),
		Series:     seriesOf(o.GetLabels()),
		Settings:   settings.OfWorkload(o.GetLabels(), o.GetAnnotations(), template.Labels),
		Template:   TemplateOf(template),
		Reads:      ReadsOf(&template.Spec),
		Status:     status,
		Startup:    startupOf(&template.Spec),

		ServiceAccount: cmp.Or(template.Spec.ServiceAccountName, "default"),
		Release:        helm.ReleaseOf(o),

		hasLabels:              len(o.GetLabels()) > 0,
		inherited:              template.Labels[delivery.Label] == delivery.Inherited,
		hasTemplateLabels:      len(template.Labels) > 0,
		hasTemplateMeta:        true,
		hasTemplateAnnotations: len(template.Annotations) > 0,
	}
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil {
		w.Selector = parsed.String()
	}
	w.States, w.InvalidStates = format.FromLabels(o.GetLabels())
	for _, key := range slices.Sorted(maps.Keys(w.States)) {
		if w.States[key].String() == o.GetLabels()[format.LabelPrefix+key] {
			w.canonicalStates = append(w.canonicalStates, key)
		}
	}
	for _, ref := range w.Settings.AlsoReads {
		w.Reads.add(Read{Ref: ref})
	}
	if config.CSI() {
		w.ProviderClasses, w.RepeatsClass = providerClassesOf(&template.Spec)
	}
	for _, reads := range []Reads{w.Reads, w.ProviderClasses} {
		for i := range reads {
			if slices.Contains(w.Settings.Ignore, reads[i].Ref) {
				reads[i].Ignored, reads[i].By = true, settings.IgnoreKey
			}
		}
	}
	w.readOtherTools(o, template, config)
	w.findWriters(o)
	return w
}

// findWriters tells from the field managers who has written the stamps and the copy of an adoption.
func (w *Workload) findWriters(o metav1.Object) {
	fields := ownership.Fields(o.GetManagedFields())
	declarers := fields.Declarers()
	for key, stamp := range w.Template.Marks {
		// Each search for owners parses the fields, so the usual case of a stamp that only configrev has written needs none.
		path := ownership.Path{"spec", "template", "metadata", "annotations", key}
		if len(declarers.Owners(path)) > 0 {
			w.Declared = append(w.Declared, key)
		}
		if state, ok := w.States[key]; !ok || state.Stamp == stamp {
			continue
		}
		owners := fields.Owners(path)
		if len(owners) > 0 {
			w.Mover, w.Moved = owners.LastManager(), owners.Latest()
		}
		// A stamp that the webhook wrote has no owner.
		if (len(owners) == 1 && owners.Ours()) || (len(owners) == 0 && fields.Owners(labelPath(key)).Declared()) {
			w.Unmoved = append(w.Unmoved, key)
		}
	}
	if adoption, err := format.ParseAdoption(o.GetAnnotations()); adoption != nil || err != nil {
		owners := fields.Owners(ownership.Annotation(format.AdoptionAnnotation))
		w.Copied, w.Mover, w.Moved = true, owners.LastManager(), owners.Latest()
		// Only a Deployment's undo copies annotations, and an exported manifest may carry the copy too.
		if err == nil && *w.Kind == Deployment && !owners.Declared() {
			w.UndoneTo = adoption.Entry
		}
	}
}

func labelPath(key string) ownership.Path {
	return ownership.Path{"metadata", "labels", format.LabelPrefix + key}
}
