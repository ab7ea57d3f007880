package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// The labels of revisions and snapshots.
const (
	NameLabel     = "name"
	CurrentLabel  = "current"
	LatestLabel   = "latest"
	SnapshotLabel = "configrev.io/snapshot"
	// BackupLabel is the only label that is copied from the source.
	BackupLabel = "velero.io/exclude-from-backup"
)

// The annotations of revisions and snapshots. Revision's fields explain them.
const (
	SourceAnnotation       = "configrev.io/source"
	VersionAnnotation      = "configrev.io/version"
	TypeAnnotation         = "configrev.io/type"
	SequenceAnnotation     = "configrev.io/sequence"
	SinceAnnotation        = "configrev.io/since"
	LeewayAnnotation       = "configrev.io/leeway"
	ContentAnnotation      = "configrev.io/content"
	SealAnnotation         = "configrev.io/seal"
	SaltAnnotation         = "configrev.io/salt"
	BytesAnnotation        = "configrev.io/bytes"
	KeysAnnotation         = "configrev.io/keys"
	WithheldAnnotation     = "configrev.io/withheld"
	HaltedAnnotation       = "configrev.io/halted-at"
	FailedAnnotation       = "configrev.io/failed-at"
	RestoredOverAnnotation = "configrev.io/restored-over"
	RolledBackAnnotation   = "configrev.io/rolled-back"
	ImmutableAnnotation    = "configrev.io/immutable"
	ReplacedAnnotation     = "configrev.io/replaced-immutable"
	MethodAnnotation       = "configrev.io/update-method"
	// ReservedAnnotation is when a revision's owners were last removed for a coming stamp.
	ReservedAnnotation = "configrev.io/reserved-at"
	// NeverNamedAnnotation is set on a revision whose source has no reader, and is removed when its owners first change.
	NeverNamedAnnotation = "configrev.io/never-named"

	// InSnapshot is the value of ContentAnnotation.
	InSnapshot = "snapshot"
)

// Revision is a CustomConfigMap or CustomSecret, without its content.
type Revision struct {
	object.Meta
	Source  source.Ref
	Version string
	// Current and Latest are its labels. While they move two revisions have
	// one, and History says which counts.
	Current, Latest bool
	// Detached means that the content is in the snapshot alone.
	Detached bool
	// Withheld means that readers were not rolled to this content because the
	// source was shared. They stay behind if it becomes unshared.
	Withheld bool
	// FromBackup means that the revision has no owners, and is a copy of one that configrev made at another time.
	FromBackup bool
	// RolledBack means that an undo or a rollback, and no edit, last made this revision current.
	RolledBack bool
	// Immutable means that the source was immutable with this content. Replaced means that this content came after
	// such content, which a kubelet may still serve. A user removes that annotation once none does.
	Immutable, Replaced bool
	// NeverNamed means that the revision was made while its source had no reader, and that no replica has since
	// seen a holder of it, or been about to write it into a template.
	NeverNamed bool
	// Method is the update method that a user set on the source. It is kept under --roll-on-delete alone, where it must
	// outlast the source.
	Method settings.Method
	// Bytes is the content's size, or 0 for Configurator's revisions.
	Bytes int
	// Keys is a token of the names of a Secret's keys, and says nothing of their values.
	Keys string
	// Seal tells a Detached revision's snapshot from a forged one. It is a hash of the content, keyed with the
	// snapshot's SaltAnnotation. It is empty on revisions that were made before there were seals.
	Seal string
	// Sequence orders a source's revisions by when each last became current,
	// which was at Since.
	Sequence int64
	Since    time.Time
	// Leeway is how long before Since the content may have come, if nothing dated it.
	Leeway time.Duration
	// HaltedAt names the workload at which a roll of this content stopped. A plain halt lasts while the source's rolls
	// are staged. With a Quarantine it stands whatever the settings become.
	HaltedAt   string
	Quarantine *Quarantine
	// Proof is set once some reader has proven this content.
	Proof *Proof
	// InheritedFrom names the source that held this content, if this one never has.
	InheritedFrom string
	// FailedAt names the first workload whose roll to this content failed. It is a record, and holds nothing up.
	FailedAt string
	// Written is the write that last brought this content, other than a restore. Older revisions have none.
	Written *Write
	Undos   Undos
	// RestoredOver is the version that an undo is replacing, or replaced, with this one.
	RestoredOver string
	Backup       string
	Owners       []metav1.OwnerReference
	// Repairs has the annotations that are missing or invalid, each with the value that was assumed in its place.
	// An empty value means that the annotation was ignored.
	Repairs map[string]string
	// Seen is when the graph got this version of the object.
	Seen time.Time
}

// Key names the revision's source.
func (r *Revision) Key() source.Key { return r.Source.In(r.Namespace) }

// Stamp is how templates name the revision.
func (r *Revision) Stamp() Stamp { return Stamp{Key: r.Source.StampKey(), Version: r.Version} }

// The bounds of a revision's annotations. Anybody who may edit a namespace can write them.
const (
	maxSequence = 1 << 40
	maxBytes    = 4 << 20
	maxLeeway   = 20 * 365 * 24 * time.Hour
	// maxClockSkew is how far ahead of this clock another writer's may be.
	maxClockSkew = time.Minute

	configuratorVersionLength = 5
	// unknownWorkload replaces an invalid HaltedAt, so that the halt still stands.
	unknownWorkload = "workload/unknown"
)

// RevisionOf trims a revision. It returns nil for an object that does not say
// which version of which source it is; such an object is left alone.
func RevisionOf(kind source.Kind, o metav1.Object) *Revision {
	ref, version, ok := identifyRevision(kind, o)
	if !ok {
		return nil
	}
	labels, annotations := o.GetLabels(), o.GetAnnotations()
	r := &Revision{
		Meta:     object.MetaOf(o),
		Source:   ref,
		Version:  version,
		Current:  labels[CurrentLabel] == "true",
		Latest:   labels[LatestLabel] == "true",
		Detached: annotations[ContentAnnotation] == InSnapshot,
		Withheld: annotations[WithheldAnnotation] != "",
		// These two are only ever compared, and an invalid value matches nothing.
		Keys:   annotations[KeysAnnotation],
		Seal:   annotations[SealAnnotation],
		Backup: labels[BackupLabel],
		Owners: ownersOf(o),
	}
	r.NeverNamed = annotations[NeverNamedAnnotation] != "" && annotations[ReservedAnnotation] == "" && len(r.Owners) == 1
	if key := kind.Names().VersionAnnotation; annotations[key] != version {
		r.repair(key, version)
	}
	// Only a CustomSecret that is still as Configurator made it has content. Taking
	// the empty spec of any other for its content would have an undo empty the Secret.
	if kind == source.Secret && !r.Detached && (source.IsNative(version) || r.Keys != "") {
		r.Detached = true
		r.repair(ContentAnnotation, InSnapshot)
	}
	r.Since, r.FromBackup = r.Born.Time, len(r.Owners) == 0 && source.IsNative(version) && isCopy(o)
	for key, value := range annotations {
		r.parseAnnotation(key, value)
	}
	if r.HaltedAt == "" && r.Quarantine != nil {
		// Removing the halt by hand ends the quarantine too.
		r.Quarantine = nil
		r.repair(QuarantinedAnnotation, "")
	}
	return r
}

// identifyRevision goes by the name, SOURCE-VERSION, since that alone cannot be edited. A name may have
// been shortened or rewritten, so an annotation or a label gives the source if it agrees with the name.
func identifyRevision(kind source.Kind, o metav1.Object) (ref source.Ref, version string, ok bool) {
	dash := strings.LastIndex(o.GetName(), "-")
	version = o.GetName()[dash+1:]
	if dash < 1 || !isVersion(version) {
		return ref, "", false
	}
	annotated := o.GetAnnotations()[kind.Names().VersionAnnotation] == version
	for _, name := range []string{o.GetAnnotations()[SourceAnnotation], o.GetLabels()[NameLabel]} {
		ref = source.Ref{Kind: kind, Name: name}
		// Configurator turned dots into "s".
		want := ref.RevisionName(version)
		if (o.GetName() == want || o.GetName() == strings.ReplaceAll(want, ".", "s")) && isName(name) {
			return ref, version, annotated || source.IsNative(version) || len(version) == configuratorVersionLength
		}
	}
	return source.Ref{Kind: kind, Name: o.GetName()[:dash]}, version, annotated
}

// parseAnnotation sets the field for an annotation, or notes a repair if its value is invalid.
func (r *Revision) parseAnnotation(key, value string) {
	switch key {
	case SourceAnnotation:
		if value != r.Source.Name {
			r.repair(key, r.Source.Name)
		}
	case SequenceAnnotation:
		n, err := strconv.ParseInt(value, 10, 64)
		setIfValid(r, key, &r.Sequence, n, err == nil && n >= 0 && n <= maxSequence)
	case BytesAnnotation:
		n, err := strconv.Atoi(value)
		setIfValid(r, key, &r.Bytes, n, err == nil && n >= 0 && n <= maxBytes)
	case LeewayAnnotation:
		d, err := time.ParseDuration(value)
		setIfValid(r, key, &r.Leeway, d, err == nil && d >= 0 && d <= maxLeeway)
	case SinceAnnotation:
		t, err := time.Parse(time.RFC3339Nano, value)
		setIfValid(r, key, &r.Since, t, err == nil && t.Unix() > 0 && time.Until(t) <= maxClockSkew)
	case MethodAnnotation:
		r.Method = settings.OfSource(nil, map[string]string{settings.MethodKey: value}).Method
	case ImmutableAnnotation:
		r.Immutable = value != ""
	case ReplacedAnnotation:
		r.Replaced = value != ""
	case RolledBackAnnotation:
		r.RolledBack = value != ""
	case RestoredOverAnnotation:
		setIfValid(r, key, &r.RestoredOver, value, isVersion(value))
	case HaltedAnnotation:
		r.HaltedAt = value
		if value != "" && !isWorkload(value) {
			r.HaltedAt = unknownWorkload
			r.repair(key, unknownWorkload)
		}
	case WrittenAnnotation, UndosAnnotation:
		r.parseAuthors(key, value)
	case ProvenAnnotation, QuarantinedAnnotation:
		r.parseTrials(key, value)
	case InheritedAnnotation:
		r.InheritedFrom = value
	case FailedAnnotation:
		setIfValid(r, key, &r.FailedAt, value, isWorkload(value))
	}
}

type annotationValue interface {
	int | int64 | string | time.Duration | time.Time | *Proof
}

func setIfValid[T annotationValue](r *Revision, key string, field *T, value T, valid bool) {
	if valid {
		*field = value
	} else {
		r.repair(key, "")
	}
}

func (r *Revision) repair(key, value string) {
	if r.Repairs == nil {
		r.Repairs = map[string]string{}
	}
	r.Repairs[key] = value
}

func isName(s string) bool { return len(validation.IsDNS1123Subdomain(s)) == 0 }

func isWorkload(s string) bool {
	kind, name, _ := strings.Cut(s, "/")
	return isName(kind) && isName(name)
}

// isVersion also requires that a workload's label can hold the version.
func isVersion(s string) bool { return source.IsReal(s) && format.StampField(s) == s }

// Flag is the value of a label or annotation that is either "true" or absent.
func Flag(set bool) string {
	if set {
		return "true"
	}
	return ""
}

// References reports whether one of the owners has a UID.
func References(owners []metav1.OwnerReference, uid types.UID) bool {
	return slices.ContainsFunc(owners, func(o metav1.OwnerReference) bool { return o.UID == uid })
}

// isCopy tells a revision that configrev created from one that a backup has brought back. A backup tool either becomes
// the manager of the spec, or keeps managedFields with their old times.
func isCopy(o metav1.Object) bool {
	writers := ownership.Fields(o.GetManagedFields()).Owners(ownership.Path{"spec"})
	return len(writers) > 0 && o.GetAnnotations()[SinceAnnotation] != "" &&
		(!writers.Ours() || writers.Latest().Add(maxClockSkew).Before(o.GetCreationTimestamp().Time))
}

func ownersOf(o metav1.Object) []metav1.OwnerReference {
	owners := slices.Clone(o.GetOwnerReferences())
	for i := range owners {
		owners[i].APIVersion, owners[i].Kind = intern(owners[i].APIVersion), intern(owners[i].Kind)
	}
	return owners
}

// Snapshot is a ConfigMap or Secret with the name and metadata of a snapshot. Anybody
// may have made it, so package revision checks its content before any use.
type Snapshot struct {
	object.Meta
	Source  source.Ref
	Version string
	Backup  string
	Owners  []metav1.OwnerReference
}

// Stamp is how templates name the snapshot's revision.
func (s *Snapshot) Stamp() Stamp { return Stamp{Key: s.Source.StampKey(), Version: s.Version} }

// snapshotOf checks the name as well as the label, since a user's copy of a
// snapshot carries the label too.
func snapshotOf(kind source.Kind, o metav1.Object) *Snapshot {
	if _, ours := o.GetLabels()[SnapshotLabel]; !ours {
		return nil
	}
	ref := source.Ref{Kind: kind, Name: o.GetAnnotations()[SourceAnnotation]}
	version := o.GetAnnotations()[VersionAnnotation]
	if !isName(ref.Name) || !isVersion(version) || !slices.Contains(ref.SnapshotNames(version), o.GetName()) {
		return nil
	}
	return &Snapshot{
		Meta: object.MetaOf(o), Source: ref, Version: version, Backup: o.GetLabels()[BackupLabel], Owners: ownersOf(o),
	}
}

// History is the revisions of one source, newest first.
type History []*Revision

// NewestFirst is the order of a History.
func NewestFirst(a, b *Revision) int {
	// Configurator's have no sequence, and a restored backup scrambles their ages.
	rank := func(r *Revision) int { return slices.Index([]bool{r.Latest, r.Current, true}, true) }
	return cmp.Or(cmp.Compare(b.Sequence, a.Sequence), cmp.Compare(rank(a), rank(b)),
		b.Since.Compare(a.Since), cmp.Compare(a.Name, b.Name))
}

func (h History) first(match func(*Revision) bool) *Revision {
	if i := slices.IndexFunc(h, match); i >= 0 {
		return h[i]
	}
	return nil
}

// Find returns the revision with a version, or nil.
func (h History) Find(version string) *Revision {
	return h.first(func(r *Revision) bool { return r.Version == version })
}

// Current returns the revision that the source last held, or nil.
func (h History) Current() *Revision { return h.first(func(r *Revision) bool { return r.Current }) }

// Latest returns the revision that a user last wrote, or nil. It differs from
// Current after an undo.
func (h History) Latest() *Revision { return h.first(func(r *Revision) bool { return r.Latest }) }

// NextSequence is the sequence of the next revision to become current.
func (h History) NextSequence() int64 {
	if len(h) == 0 {
		return 1
	}
	// Revisions that share the highest sequence are ordered by their labels and times.
	return min(h[0].Sequence+1, maxSequence)
}
