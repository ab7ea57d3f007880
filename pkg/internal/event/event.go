// Package event tells users what configrev did, or would not do, on the object
// that they would describe.
//
// client-go's broadcaster drops events in a burst and repeats standing ones at
// every restart. Here each event is queued until it is written, and a standing
// one has a name derived from its subject, so that a restart finds it in place.
package event

import (
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

// Reason is an event's reason. Users match on these, so they never change.
type Reason string

// The reasons of Normal events.
const (
	Rolled       Reason = "Rolled"
	RollSkipped  Reason = "RollSkipped"
	RollDelayed  Reason = "RollDelayed"
	PassedOver   Reason = "PassedOver"
	Undone       Reason = "Undone"
	Restored     Reason = "Restored"
	PodDeleted   Reason = "PodDeleted"
	PartitionSet Reason = "PartitionSet"
	Pruned       Reason = "Pruned"
)

// The reasons of Warning events.
const (
	InvalidSetting     Reason = "InvalidSetting"
	InvalidState       Reason = "InvalidState"
	InvalidContent     Reason = "InvalidContent"
	WriteRefused       Reason = "WriteRefused"
	StampReverted      Reason = "StampReverted"
	RollFailed         Reason = "RollFailed"
	QueryFailed        Reason = "QueryFailed"
	CheckInconclusive  Reason = "CheckInconclusive"
	KeepsRotating      Reason = "KeepsRotating"
	ReleaseFailed      Reason = "ReleaseFailed"
	RollHalted         Reason = "RollHalted"
	RestoreRefused     Reason = "RestoreRefused"
	RestoreOverwritten Reason = "RestoreOverwritten"
	KeysLeftBehind     Reason = "KeysLeftBehind"
	PodBlocksUndo      Reason = "PodBlocksUndo"
	RevisionLost       Reason = "RevisionLost"
	SourceDeleted      Reason = "SourceDeleted"
	SnapshotMissed     Reason = "SnapshotMissed"
	ContentCached      Reason = "ContentCached"
	OtherTool          Reason = "OtherTool"
	SelectorsOverlap   Reason = "SelectorsOverlap"
)

// Type returns Normal or Warning.
func (r Reason) Type() string {
	switch r {
	case Rolled, RollSkipped, RollDelayed, PassedOver, Undone, Restored, PodDeleted, PartitionSet, Pruned:
		return corev1.EventTypeNormal
	}
	return corev1.EventTypeWarning
}

// Event is one thing to tell. Its message names keys, and never their values.
type Event struct {
	Object  corev1.ObjectReference
	Reason  Reason
	Message string
	// Occasion is set for a standing condition, which is told once for each occasion.
	Occasion string
	// Source is set if an event on a workload is about one of its sources, and Version is that of the change.
	Source  source.Ref
	Version string
	// Cause tells rolls apart in the metrics.
	Cause string
	// At is set by the Recorder.
	At time.Time
}

// New makes an event about something that has just happened.
func New(node api.Node, reason Reason, format string, args ...any) Event {
	owner := api.ReferenceTo(node)
	// A namespace's own events go into it, where a namespaced Role may write them.
	ref := corev1.ObjectReference{
		APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: node.Identity().Namespace, Name: owner.Name,
		UID: owner.UID,
	}
	return Event{Object: ref, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Standing marks the event as a condition that every pass will find again.
func (e Event) Standing() Event { return e.Once(e.Message) }

// Once is Standing for a condition whose message may vary.
func (e Event) Once(occasion string) Event {
	e.Occasion = occasion
	return e
}

// Invalid returns the warnings about an object's invalid settings.
func Invalid(node api.Node, invalid []settings.Invalid) []Event {
	var events []Event
	for _, setting := range invalid {
		events = append(events, New(node, InvalidSetting, "%s", setting).Standing())
	}
	return events
}

// Sink takes events.
type Sink interface{ Emit(...Event) }

// BlockedError is a write that the API server does not refuse, but that cannot succeed until
// a person changes something, such as an object that has the name which the write needs.
type BlockedError string

func (e BlockedError) Error() string { return string(e) }

// Refusal returns the event for a write that RBAC, a quota or an admission
// policy refused, or for a BlockedError. For any other error it returns nothing.
func Refusal(node api.Node, what string, err error) []Event {
	_, blocked := errors.AsType[BlockedError](err)
	refused := blocked || apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsRequestEntityTooLargeError(err) || (err != nil && strings.Contains(err.Error(), "admission webhook"))
	if !refused || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return []Event{New(node, WriteRefused, "Could not %s, and will keep trying: %v", what, err).Once(what)}
}
