// Package change has the commands that write. On an inventory that may not write,
// each goes through the same decisions and says what it would do.
package change

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Log is what a command did, in order.
type Log struct {
	DryRun bool   `json:"dryRun"`
	Steps  []Step `json:"steps"`

	// Printer, if it is set, shows each step as it happens.
	Printer *term.Printer `json:"-"`
}

// Step is what happened, or will happen, to one object.
type Step struct {
	Object string `json:"object"`
	Action Action `json:"action"`
	Detail string `json:"detail,omitempty"`
}

// Action is the verb of a step.
type Action string

// The actions.
const (
	WillRoll    Action = "will roll"
	WillNotRoll Action = "will not roll"
	Rolled      Action = "rolled"
	NotRolled   Action = "not rolled"
	RolledBack  Action = "rolled back"
	Recreated   Action = "made again"
	Protected   Action = "protected"
	Unmarked    Action = "unmarked"
	Deleted     Action = "deleted"
	Restored    Action = "restored"
	Undone      Action = "undone"
	Retried     Action = "retried"
	Paused      Action = "paused"
	Resumed     Action = "resumed"
	Unchanged   Action = "unchanged"
	Warning     Action = "warning"
)

func willRoll(rolls bool) Action {
	if rolls {
		return WillRoll
	}
	return WillNotRoll
}

func (l *Log) add(object string, action Action, detail string) {
	step := Step{object, action, detail}
	if slices.Contains(l.Steps, step) {
		return
	}
	if l.Steps = append(l.Steps, step); l.Printer == nil {
		return
	}
	line := fmt.Sprintf("%s %s", object, action)
	if detail != "" {
		line += ": " + detail
	}
	switch {
	case action == Warning:
		l.Printer.Styled(term.Yellow, "Warning: %s: %s", object, detail)
	case l.DryRun && !slices.Contains([]Action{WillRoll, WillNotRoll, NotRolled, Unchanged}, action):
		l.Printer.Line("%s (dry run)", line)
	default:
		l.Printer.Line("%s", line)
	}
}

// warn adds the Warning events.
func (l *Log) warn(events []event.Event) {
	for _, e := range events {
		// The command fails with the same error, and does not keep trying as the event says.
		if e.Reason.Type() == corev1.EventTypeWarning && e.Reason != event.WriteRefused {
			l.add(strings.ToLower(e.Object.Kind)+"/"+e.Object.Name, Warning, e.Message)
		}
	}
}

// publish leaves the events that the controller would have left, where the user
// may write events.
func publish(ctx context.Context, s *inventory.Inventory, events []event.Event) {
	if !s.Write {
		return
	}
	recorder := event.NewRecorder(func(namespace string) event.Client { return s.Client.Events(namespace) }, klog.Logger{}, func(event.Event) {})
	recorder.Emit(slices.DeleteFunc(slices.Clone(events),
		func(e event.Event) bool { return e.Reason == event.WriteRefused })...)
	// With its context ended, the recorder writes what it has and returns.
	ended, end := context.WithCancel(ctx)
	end()
	recorder.Run(ended, func(context.Context) {})
}

// needWhole fails unless the user sees all that a write to a workload depends on.
// Such a write sets the stamp of every source, and not only the one asked about.
func needWhole(s *inventory.Inventory, w *workload.Workload) error {
	if err := s.Need(append(s.Workloads(), inventory.Needed(w, w.Reads)...)...); err != nil {
		return fmt.Errorf("%s was not changed, since %w, and the change depends on them", w, err)
	}
	if err := s.NeedAllKinds(); err != nil {
		return fmt.Errorf("%s was not changed: %w", w, err)
	}
	return nil
}
