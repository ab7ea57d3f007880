package settings

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/configrev/configrev/pkg/internal/api/delivery"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// Namespace holds the settings of a namespace.
type Namespace struct {
	Enabled Switch
	// Unselected means that Enabled is Off because of --namespace-selector.
	Unselected bool
	Validation Validation
	Timing     Timing
	// AllPaused is set by AllPausedKey.
	AllPaused bool
	// Labelled means that it has the protect label in a spelling that the pod webhook's selector matches.
	Labelled bool
	Protection
	Invalid []Invalid
}

// OfNamespace reads a namespace's settings.
func OfNamespace(labels, annotations map[string]string) Namespace {
	var p problems
	n := Namespace{Enabled: p.readEnabled(labels, annotations), Protection: p.readProtection(labels, annotations)}
	if value := cmp.Or(annotations[delivery.Label], labels[delivery.Label]); value != "" {
		n.Snapshots = p.readChoice(delivery.Label, value, delivery.Snapshot, "live", "pods mount their sources")
	}
	n.Labelled = slices.Contains([]string{"true", "True", "TRUE"}, labels[ProtectKey])
	n.Validation = p.readValidation(labels, annotations)
	n.Timing, n.AllPaused = p.readTiming(labels, annotations), p.readPause(labels, annotations, AllPausedKey)
	n.Invalid = p
	return n
}

// Source holds the settings of a ConfigMap or Secret.
type Source struct {
	Enabled, Rewind Switch
	Validation      Validation
	Formats         Formats
	Paused          bool
	// Method is empty, and Keep is 0, where the default applies.
	Method  Method
	Keep    int
	Invalid []Invalid
}

// protectedKeep leaves something to roll back to even where no workload's history holds a revision, as for a ConfigMap
// that is read through the API. A Secret's old values are kept only on request.
const protectedKeep = 3

// Keeps returns how many of the source's newest revisions stay, even if nothing else holds them.
func (s Source) Keeps(kind source.Kind, protected bool) int {
	if protected && kind == source.ConfigMap {
		return cmp.Or(s.Keep, protectedKeep)
	}
	return cmp.Or(s.Keep, 1)
}

// OfSource reads a source's settings.
func OfSource(labels, annotations map[string]string) Source {
	var p problems
	s := Source{
		Enabled: p.readEnabled(labels, annotations),
		Rewind:  p.readSwitch(annotations, RewindKey, "pods are never given older content"),
	}
	s.Paused = p.readPause(labels, annotations, PausedKey)
	if value, ok := annotations[MethodKey]; ok {
		if s.Method, ok = ParseMethod(value); !ok {
			s.Method = Never
			p.add(MethodKey, value, "ignoreWhenShared, updateWhenShared, stagedWhenShared or never", "nothing rolls")
		}
	}
	s.Keep = p.readCount(annotations, KeepKey, "every revision is kept")
	s.Validation = p.readValidation(labels, annotations)
	s.Formats = p.readFormats(annotations)
	s.Invalid = p
	return s
}

// Workload holds the settings of a workload.
type Workload struct {
	Enabled Switch
	// RollOnly means that the workload has asked to be rolled, and not to have its sources restored.
	RollOnly          bool
	AlsoReads, Ignore []source.Ref
	Timing            Timing
	Protection
	// Stage is nil without a numbered stage, and FailWhen is a PromQL query.
	Stage    *int
	FailWhen string
	// Check is nil unless the workload has one.
	Check *Check
	// Deadline is how long a new pod may run without being ready, or 0 if configrev is to work that out.
	Deadline time.Duration
	// Frozen is set when an invalid setting leaves it unclear what should roll the workload.
	Frozen  bool
	Invalid []Invalid
}

const frozenEffect = "this workload is not rolled"

// OfWorkload reads the settings of a workload and of its pod template.
func OfWorkload(labels, annotations, templateLabels map[string]string) Workload {
	var p problems
	w := Workload{
		AlsoReads: p.readRefs(annotations, AlsoReadsKey, guessRefs),
		Ignore:    p.readRefs(annotations, IgnoreKey, func(string) []source.Ref { return nil }),
		FailWhen:  p.readQuery(annotations),
		Check:     p.readCheck(annotations),
	}
	snapshots := Unset
	if value, ok := templateLabels[delivery.Label]; ok && value != delivery.Inherited {
		snapshots = p.readChoice(delivery.Label, value, delivery.Snapshot, "live", frozenEffect)
	}
	w.Frozen = len(p) > 0
	w.Enabled, w.Stage = p.readEnabled(labels, annotations), p.readStage(annotations)
	w.Protection = p.readProtection(labels, annotations)
	w.Snapshots, w.Deadline = snapshots, p.readDeadline(annotations)
	w.Timing = p.readTiming(labels, annotations)
	w.Invalid = p
	return w
}

// readRefs reads a list such as "configmap/a, secret/b". Line breaks and
// semicolons separate too, as people write them in YAML block scalars. Only the
// first bad item is reported, or a sentence would make an event of each word.
func (p *problems) readRefs(
	annotations map[string]string, key string, instead func(item string) []source.Ref,
) []source.Ref {
	var refs []source.Ref
	before := len(*p)
	separates := func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }
	for _, item := range strings.FieldsFunc(annotations[key], separates) {
		word, name, _ := strings.Cut(strings.ToLower(item), "/")
		kind, ok := source.ParseKind(word)
		if key == IgnoreKey && is(word, source.ProviderClass.String()) {
			kind, ok = source.ProviderClass, true
		}
		if ok && len(validation.IsDNS1123Subdomain(name)) == 0 {
			refs = append(refs, source.Ref{Kind: kind, Name: name})
			continue
		}
		if refs = append(refs, instead(item)...); len(*p) == before {
			p.add(key, item, "configmap/NAME or secret/NAME, separated by commas", frozenEffect)
		}
	}
	return refs
}

// guessRefs returns the sources that a bad item such as "secret:db" may stand
// for. They keep their revisions meanwhile, and the workload is frozen anyway.
func guessRefs(item string) []source.Ref {
	name := strings.ToLower(item[strings.LastIndexAny(item, "/:=")+1:])
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil
	}
	return []source.Ref{{Kind: source.ConfigMap, Name: name}, {Kind: source.Secret, Name: name}}
}
