package settings

import (
	"cmp"
	"strings"
	"time"
)

// The keys of the settings that say when a config roll may start.
const (
	PausedKey = "configrev.io/paused"
	// AllPausedKey pauses the namespace that has it. On configrev's own namespace it pauses every one.
	AllPausedKey = "configrev.io/all-paused"
	WindowKey    = "configrev.io/window"
	SettleKey    = "configrev.io/settle"
)

const longestDuration = 24 * time.Hour

// Timing holds the settings of a workload or a namespace that delay a roll. What is left out is zero.
type Timing struct {
	Paused  bool
	Windows Windows
	Settle  *time.Duration
	// FromFirstChange means that Settle counts from the first change that waits, and later ones do not prolong it.
	FromFirstChange bool
	// BadWindow and BadSettle mean that the setting is there, and cannot be read.
	BadWindow, BadSettle bool
}

// Inherit fills in what a workload leaves out from its namespace.
func (t Timing) Inherit(namespace Timing) Timing {
	t.Paused = t.Paused || namespace.Paused
	if t.Windows == nil && !t.BadWindow {
		t.Windows, t.BadWindow = namespace.Windows, namespace.BadWindow
	}
	if t.Settle == nil && !t.BadSettle {
		t.Settle, t.BadSettle = namespace.Settle, namespace.BadSettle
	}
	return t
}

func (p *problems) readTiming(labels, annotations map[string]string) Timing {
	const effect = "config changes roll nothing here"
	t := Timing{Paused: p.readPause(labels, annotations, PausedKey)}
	if value, ok := annotations[WindowKey]; ok {
		if t.Windows, ok = ParseWindows(value); !ok {
			t.BadWindow = true
			p.add(WindowKey, value, `the form "Mon-Fri 02:00-04:00 Europe/Berlin", with ";" between several`, effect)
		}
	}
	if value := cmp.Or(annotations[SettleKey], labels[SettleKey]); value != "" {
		t.Settle = p.readDuration(SettleKey, value, 0, effect)
		t.BadSettle = t.Settle == nil
	}
	return t
}

// readDuration also takes capitals and spaces, as in "1H 30M". It returns nil for an invalid value.
func (p *problems) readDuration(key, value string, shortest time.Duration, effect string) *time.Duration {
	d, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(value), "")))
	if err != nil || d < shortest || d > longestDuration {
		p.add(key, value, "a duration up to 24h, such as 90s or 5m", effect)
		return nil
	}
	return &d
}

// readPause takes the label and the annotation. Anything but "false" in either is a pause.
func (p *problems) readPause(labels, annotations map[string]string, key string) (paused bool) {
	for _, values := range []map[string]string{labels, annotations} {
		if p.readSwitch(values, key, "it counts as paused") != Unset && !is(values[key], "false") {
			paused = true
		}
	}
	return paused
}
