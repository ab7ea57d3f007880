package event

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
	"k8s.io/utils/lru"

	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/queue"
)

const (
	// Lifetime is how long an API server keeps an event by default.
	Lifetime = time.Hour
	// patience is for how long an event is retried. It bounds the queue while the API server is down.
	patience = 5 * time.Minute
	// drainTime is for how long queued events are still written after a stop.
	drainTime     = 3 * time.Second
	messageLength = 1024
	remembered    = 16384
	workers       = 2
)

// Recorder logs events, and writes them to the cluster.
type Recorder struct {
	client corev1client.EventsGetter
	logger klog.Logger
	// count gets each event that is logged.
	count func(Event)
	// forward gets each event too, except a standing one that was written before a restart. It is never nil.
	forward func(Event)
	queue   *queue.Queue[*unwritten]

	mu   sync.Mutex
	told *lru.Cache // guarded by mu; a standing event's name to when it was last told
}

// unwritten is an event in the queue.
type unwritten struct {
	Event
	// mayExist is set on a standing event until a read has shown that no earlier process wrote it.
	mayExist bool
}

// NewRecorder makes a recorder. With no client it only logs.
func NewRecorder(client corev1client.EventsGetter, logger klog.Logger, count func(Event)) *Recorder {
	return &Recorder{
		client: client, logger: logger, count: count, forward: func(Event) {},
		queue: queue.New[*unwritten]("events"), told: lru.New(remembered),
	}
}

// Forward names a function that gets each event which is news. It must not block. Call this before Emit.
func (r *Recorder) Forward(to func(Event)) { r.forward = to }

// Emit queues events.
func (r *Recorder) Emit(events ...Event) {
	for _, e := range events {
		if e.At = time.Now(); e.Occasion != "" && !r.isNews(e) {
			continue
		}
		r.logger.Info(e.Message, "reason", e.Reason, "kind", e.Object.Kind,
			"object", klog.KRef(e.Object.Namespace, e.Object.Name))
		r.count(e)
		if r.client == nil {
			continue
		}
		standing := e.Occasion != ""
		if !standing {
			r.forward(e)
		}
		r.queue.Add(&unwritten{Event: e, mayExist: standing})
	}
}

func (r *Recorder) isNews(e Event) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := e.name()
	if at, told := r.told.Get(name); told && e.At.Sub(at.(time.Time)) < Lifetime {
		return false
	}
	r.told.Add(name, e.At)
	return true
}

// Pending counts the events that are not written yet.
func (r *Recorder) Pending() int { return r.queue.Pending() }

// Run writes events until ctx ends, and then for at most drainTime those that are
// left. It calls yield before each write, so that events do not slow a roll.
func (r *Recorder) Run(ctx context.Context, yield func(context.Context)) {
	writing, stop := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	wg.Go(func() {
		r.queue.Run(writing, workers, func(attempt context.Context, e *unwritten) error {
			yield(ctx)
			return r.write(attempt, e)
		})
	})
	<-ctx.Done()
	_ = wait.PollUntilContextTimeout(writing, 10*time.Millisecond, drainTime, true, func(context.Context) (bool, error) {
		return r.Pending() == 0, nil
	})
	stop()
	wg.Wait()
}

// name is the same at every retry, so that a lost reply makes no second event.
func (e Event) name() string {
	sum := sha256.Sum256(fmt.Append(nil, e.Object.UID, e.Reason, cmp.Or(e.Occasion, e.At.String()+e.Message)))
	return fmt.Sprintf("%s.%x", strings.TrimRight(e.Object.Name[:min(len(e.Object.Name), 200)], ".-"), sum[:8])
}

func (r *Recorder) write(ctx context.Context, e *unwritten) error {
	events := r.client.Events(e.Object.Namespace)
	if e.mayExist {
		// The read is not repeated once it has found nothing. If the reply to the create were
		// lost, a second read would find this very event, and take it for an earlier process's.
		_, err := events.Get(ctx, e.name(), metav1.GetOptions{})
		if err == nil {
			return nil
		}
		if !apierrors.IsNotFound(err) && e.isWorthRetrying(err) {
			return fmt.Errorf("looking for an event: %w", err)
		}
		e.mayExist = false
		r.forward(e.Event)
	}
	at := metav1.NewTime(e.At)
	_, err := events.Create(ctx, &corev1.Event{
		ObjectMeta:          metav1.ObjectMeta{Name: e.name()},
		InvolvedObject:      e.Object,
		Type:                e.Reason.Type(),
		Reason:              string(e.Reason),
		Message:             strings.ToValidUTF8(e.Message[:min(len(e.Message), messageLength)], ""),
		Source:              corev1.EventSource{Component: ownership.Manager},
		ReportingController: ownership.Manager,
		FirstTimestamp:      at,
		LastTimestamp:       at,
		Count:               1,
	}, metav1.CreateOptions{FieldManager: ownership.Manager})
	switch {
	case err == nil, apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err),
		apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return nil
	case e.isWorthRetrying(err):
		return fmt.Errorf("writing an event: %w", err)
	}
	r.logger.Error(err, "Dropped an event", "reason", e.Reason, "object", klog.KRef(e.Object.Namespace, e.Object.Name))
	return nil
}

func (e *unwritten) isWorthRetrying(err error) bool {
	return !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && time.Since(e.At) <= patience
}
