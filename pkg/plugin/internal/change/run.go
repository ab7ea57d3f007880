// Package change has the commands that write. On an inventory that may not write,
// each goes through the same decisions and says what it would do.
package change

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Run is one run of a command: how it writes, and what it did, in order.
type Run struct {
	DryRun bool   `json:"dryRun"`
	Steps  []Step `json:"steps"`

	// Printer, if it is set, shows each step as it happens.
	Printer *term.Printer `json:"-"`
	// Client makes the writes that do not go through the inventory's store or executor. It is nil in a dry run that asks
	// the API server nothing.
	Client *kube.Client `json:"-"`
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

func (r *Run) add(object string, action Action, detail string) {
	step := Step{object, action, detail}
	if slices.Contains(r.Steps, step) {
		return
	}
	if r.Steps = append(r.Steps, step); r.Printer == nil {
		return
	}
	line := fmt.Sprintf("%s %s", object, action)
	if detail != "" {
		line += ": " + detail
	}
	switch {
	case action == Warning:
		r.Printer.Styled(term.Yellow, "Warning: %s: %s", object, detail)
	case r.DryRun && !slices.Contains([]Action{WillRoll, WillNotRoll, NotRolled, Unchanged}, action):
		r.Printer.Line("%s (dry run)", line)
	default:
		r.Printer.Line("%s", line)
	}
}

// dryRun is that option of the client's requests.
func (r *Run) dryRun() []string {
	if r.DryRun {
		return []string{metav1.DryRunAll}
	}
	return nil
}

func (r *Run) patchMeta(ctx context.Context, resource schema.GroupVersionResource, meta *object.Meta, patch kube.MetaPatch) error {
	if r.Client == nil {
		return nil
	}
	patch.DryRun = r.dryRun()
	_, err := r.Client.PatchMeta(ctx, resource, meta, patch)
	return err
}

// check stands in for the writes of the store and the executor under --dry-run=server. It sends each object an empty
// patch, which passes through authorization and admission.
func (r *Run) check(ctx context.Context, nodes ...api.Node) error {
	if !r.DryRun {
		return nil
	}
	for _, node := range nodes {
		if err := r.patchMeta(ctx, api.KindOf(node).Resource, node.Identity(), kube.MetaPatch{}); err != nil {
			return fmt.Errorf("%s would not be changed: %w", api.NameOf(node), err)
		}
	}
	return nil
}

// warn adds the Warning events.
func (r *Run) warn(events []event.Event) {
	for _, e := range events {
		// The command fails with the same error, and does not keep trying as the event says.
		if e.Reason.Type() == corev1.EventTypeWarning && e.Reason != event.WriteRefused {
			r.add(strings.ToLower(e.Object.Kind)+"/"+e.Object.Name, Warning, e.Message)
		}
	}
}

// publish leaves the events that the controller would have left, where the user
// may write events.
func publish(ctx context.Context, s *inventory.Inventory, events []event.Event) {
	if !s.Write {
		return
	}
	recorder := event.NewRecorder(s.Client, klog.Logger{}, func(event.Event) {})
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
