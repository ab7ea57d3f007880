// Package deletion makes the deletes of the controllers that prune.
//
// Those controllers follow one protocol. What the watches show only makes an
// object a candidate. The decision is made again on live reads, nothing is
// deleted if a read fails, and the delete carries the UID and resourceVersion
// that were judged. The lists are per namespace, and so are the queues' keys, so
// that all that is due in a namespace shares one set of lists.
package deletion

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/queue"
)

const (
	// QueueName is the name of each pruning controller's queue, so the workqueue metrics count them together.
	QueueName = "attemptToDelete"
	// Workers is how many namespaces a controller works on at once.
	Workers = 4
	// BatchDelay lets the changes of one rollout, or deadlines that are close together, share one pass.
	BatchDelay = 250 * time.Millisecond
	// MaxListAge is how long live lists justify deletes. What is left by then waits for new lists.
	MaxListAge = 5 * time.Second
)

// Deleter deletes objects, and reports what came of it.
type Deleter struct {
	Client *kube.Client
	Events event.Sink
	// DryRun logs each delete in place of making it.
	DryRun bool
	// Count is called after each delete, with the object's kind.
	Count func(namespace, kind string)
}

// Delete deletes exactly this version of an object, or finds it gone. It returns
// queue.ErrStale if the object has changed. A refusal becomes an event on the object.
func (d Deleter) Delete(ctx context.Context, node api.Node, why string) error {
	kind, meta := api.KindOf(node), node.Identity()
	logger := klog.FromContext(ctx).WithValues("kind", kind.Name, "object", klog.KRef(meta.Namespace, meta.Name),
		"reason", why)
	if d.DryRun {
		logger.Info("Dry run: would prune")
		return nil
	}
	err := d.Client.Delete(ctx, kind.Resource, meta, metav1.DeletePropagationBackground)
	switch {
	case apierrors.IsNotFound(err):
		return nil
	case apierrors.IsConflict(err):
		return queue.ErrStale
	case err != nil:
		d.Events.Emit(event.Refusal(node, "prune "+api.NameOf(node), err)...)
		return fmt.Errorf("deleting %s: %w", api.NameOf(node), err)
	}
	logger.Info("Pruned")
	d.Count(meta.Namespace, kind.Name)
	return nil
}
