package settings

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The settings' keys.
const (
	MethodKey    = "updateMethod"
	EnabledKey   = "configrev.io/enabled"
	KeepKey      = "configrev.io/keep"
	RewindKey    = "configrev.io/rewind"
	AlsoReadsKey = "configrev.io/also-reads"
	IgnoreKey    = "configrev.io/ignore"
	OnFailureKey = "configrev.io/on-failure"
)

// Invalid is a setting that could not be read.
type Invalid struct {
	Key, Value string
	// Valid says what the setting takes, and Effect what happens meanwhile.
	Valid, Effect string
}

func (i Invalid) String() string {
	return fmt.Sprintf("%s: %.80q is not valid; use %s. Until then %s.", i.Key, i.Value, i.Valid, i.Effect)
}

// Switch is a setting that may be left out.
type Switch uint8

// The values of a Switch.
const (
	Unset Switch = iota
	On
	Off
)

// Method says which readers of a source roll when it changes.
type Method string

// The update methods.
const (
	IgnoreWhenShared Method = "ignoreWhenShared"
	UpdateWhenShared Method = "updateWhenShared"
	StagedWhenShared Method = "stagedWhenShared"
	Never            Method = "never"
)

// ParseMethod reads an update method.
func ParseMethod(value string) (Method, bool) {
	for _, method := range []Method{IgnoreWhenShared, UpdateWhenShared, StagedWhenShared, Never} {
		if is(value, string(method)) {
			return method, true
		}
	}
	return "", false
}

func is(value, word string) bool { return strings.EqualFold(strings.TrimSpace(value), word) }

// problems collects the invalid settings of one object.
type problems []Invalid

func (p *problems) add(key, value, valid, effect string) {
	*p = append(*p, Invalid{Key: key, Value: value, Valid: valid, Effect: effect})
}

func (p *problems) readSwitch(values map[string]string, key, effect string) Switch {
	value, ok := values[key]
	switch {
	case !ok:
		return Unset
	case is(value, "true"):
		return On
	case !is(value, "false"):
		p.add(key, value, `"true" or "false"`, effect)
	}
	return Off
}

// readCount returns 0 for a setting that is left out, and the largest number for an invalid one.
func (p *problems) readCount(annotations map[string]string, key, effect string) int {
	value, ok := annotations[key]
	count, err := strconv.Atoi(strings.TrimSpace(value))
	if ok && (err != nil || count < 1) {
		p.add(key, value, "a whole number of at least 1", effect)
		return math.MaxInt
	}
	return count
}

// readEnabled takes the label and the annotation. If they disagree, off wins.
func (p *problems) readEnabled(labels, annotations map[string]string) Switch {
	const effect = "configrev leaves this object alone"
	return max(p.readSwitch(labels, EnabledKey, effect), p.readSwitch(annotations, EnabledKey, effect))
}
