package settings

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/utils/ptr"
)

// The keys of the settings that say how a config roll is watched.
const (
	ProtectKey     = "configrev.io/protect"
	BakeKey        = "configrev.io/bake"
	MaxRestartsKey = "configrev.io/max-restarts"
	DeadlineKey    = "configrev.io/deadline"
	StageKey       = "configrev.io/stage"
	FailWhenKey    = "configrev.io/fail-when"
)

const (
	defaultBake        = time.Minute
	defaultMaxRestarts = 3
	longestQuery       = 4096
)

// Protection holds those of the settings that a workload inherits from its namespace. What is left out is zero.
type Protection struct {
	Protect, Snapshots, UndoOnFailure Switch
	Bake                              *time.Duration
	MaxRestarts                       int
}

// Policy is what applies to one workload, once inheritance and defaults are worked out.
type Policy struct {
	Protected, Snapshots, UndoOnFailure bool
	// WatchesPods means that a setting asks for more than the progress deadline to judge a roll by.
	WatchesPods bool
	// Bake is how long a roll must stay healthy to count as good.
	Bake        time.Duration
	MaxRestarts int
}

// Guarded reports whether configrev is to keep the workload from config that fails.
func (p Policy) Guarded() bool { return p.Protected || p.UndoOnFailure }

// PolicyOf prefers the workload's settings to its namespace's, and those to the installation's.
func PolicyOf(own, namespace Protection, config *Config) Policy {
	on := func(own, inherited Switch, otherwise bool) bool {
		set := cmp.Or(own, inherited)
		return set == On || (set == Unset && otherwise)
	}
	p := Policy{
		Protected:   on(own.Protect, namespace.Protect, config.Protect),
		MaxRestarts: cmp.Or(own.MaxRestarts, namespace.MaxRestarts, defaultMaxRestarts),
	}
	p.Snapshots = on(own.Snapshots, namespace.Snapshots, p.Protected) && !config.OnlyLive
	p.UndoOnFailure = on(own.UndoOnFailure, namespace.UndoOnFailure, p.Protected)
	if bake := cmp.Or(own.Bake, namespace.Bake); bake != nil {
		p.Bake = *bake
	} else if p.Guarded() {
		p.Bake = defaultBake
	}
	p.WatchesPods = p.Guarded() || p.Bake > 0 || cmp.Or(own.MaxRestarts, namespace.MaxRestarts) > 0
	return p
}

// readProtection leaves Snapshots to the caller, since a workload has that setting on its pod template.
func (p *problems) readProtection(labels, annotations map[string]string) Protection {
	const unprotected = "it is not protected"
	s := Protection{
		Protect: max(p.readSwitch(labels, ProtectKey, unprotected), p.readSwitch(annotations, ProtectKey, unprotected)),
	}
	if value, ok := annotations[OnFailureKey]; ok {
		s.UndoOnFailure = p.readChoice(OnFailureKey, value, "undo", "none", "a failed roll is not undone")
	}
	if value, ok := annotations[BakeKey]; ok {
		s.Bake = p.readDuration(BakeKey, value, 0, "the default applies")
	}
	s.MaxRestarts = p.readCount(annotations, MaxRestartsKey, "restarts do not fail a roll")
	return s
}

// readDeadline takes an invalid value for the longest, so that a typo fails no pod that is merely slow.
func (p *problems) readDeadline(annotations map[string]string) time.Duration {
	value, ok := annotations[DeadlineKey]
	if !ok {
		return 0
	}
	return ptr.Deref(p.readDuration(DeadlineKey, value, time.Nanosecond, "a pod gets 24h to become ready"), longestDuration)
}

// readChoice reads a setting with two words. Any other counts as off.
func (p *problems) readChoice(key, value, on, off, effect string) Switch {
	if is(value, on) {
		return On
	}
	if !is(value, off) {
		p.add(key, value, fmt.Sprintf("%q or %q", on, off), effect)
	}
	return Off
}

// readStage returns nil for a workload that has no numbered stage.
func (p *problems) readStage(annotations map[string]string) *int {
	value, ok := annotations[StageKey]
	if !ok {
		return nil
	}
	stage, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil || stage < 0 {
		p.add(StageKey, value, "a whole number, such as 0 or 2", "it rolls after the numbered stages")
		return nil
	}
	return &stage
}

func (p *problems) readQuery(annotations map[string]string) string {
	query := strings.TrimSpace(annotations[FailWhenKey])
	if len(query) > longestQuery {
		p.add(FailWhenKey, query, "a PromQL query of at most 4096 bytes", frozenEffect)
		return ""
	}
	return query
}
