// Package manager runs configrev inside a controller manager, its own or yours.
//
// A Manager has two halves. Run is for every replica, leader or not: it keeps
// the graph current and serves the admission webhooks. Controllers are for the
// leader alone, since they write. Electing that leader, and serving health,
// metrics and debugging pages, is left to the embedding program. A Manager
// registers nothing globally, though importing Prometheus' HTTP client adds
// net_conntrack_* to the default registry and /debug/requests and /debug/events
// to http.DefaultServeMux.
package manager

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/controller/annotate"
	"github.com/configrev/configrev/pkg/internal/controller/ownerref"
	"github.com/configrev/configrev/pkg/internal/controller/prunepolicy"
	"github.com/configrev/configrev/pkg/internal/controller/record"
	"github.com/configrev/configrev/pkg/internal/controller/revisiongc"
	"github.com/configrev/configrev/pkg/internal/controller/roll"
	"github.com/configrev/configrev/pkg/internal/deletion"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/internal/notify"
	"github.com/configrev/configrev/pkg/internal/overlap"
	"github.com/configrev/configrev/pkg/internal/prometheus"
	"github.com/configrev/configrev/pkg/internal/queue"
	"github.com/configrev/configrev/pkg/internal/revision"
	"github.com/configrev/configrev/pkg/internal/telemetry"
	"github.com/configrev/configrev/pkg/internal/webhook/content"
	"github.com/configrev/configrev/pkg/internal/webhook/pod"
	"github.com/configrev/configrev/pkg/internal/webhook/stamp"
)

const connectTimeout = 15 * time.Second

var errNotSynced = errors.New("the first lists are not complete")

// Manager is one replica of configrev.
type Manager struct {
	options  Options
	client   *kube.Client
	registry metrics.KubeRegistry
	webhooks *webhooks // nil when they are off

	notifier   *notify.Notifier   // nil without --notify-secret
	prometheus *prometheus.Client // nil without --prometheus-url

	panics   *metrics.CounterVec
	counters *telemetry.Counters

	graph    *graph.Graph
	monitor  *monitor.Monitor
	events   *event.Recorder
	store    *revision.Store
	records  *record.Controller
	links    *ownerref.Controller
	marks    *annotate.Controller
	executor *executor.Executor
	rolls    *roll.Controller

	revisionGC *revisiongc.Controller
	policies   *prunepolicy.Controller

	leads       atomic.Bool
	lastRenewal atomic.Pointer[object.Moment] // nil if no Lease has been read
}

// New checks the options, and that the API server answers, has the CRDs and lets
// configrev read. It starts nothing.
func New(ctx context.Context, config *rest.Config, options Options) (*Manager, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	client, err := kube.New(config, options.DryRun)
	if err != nil {
		return nil, err
	}
	if err := checkServer(ctx, client, config.Host); err != nil {
		return nil, err
	}
	m := &Manager{options: options.normalized(), client: client, registry: metrics.NewKubeRegistry()}
	settings := m.options.config()
	deleted, err := monitor.Check(ctx, client, settings)
	if err != nil {
		return nil, err
	}
	for _, namespace := range deleted {
		klog.FromContext(ctx).Error(nil, "A namespace in --namespaces does not exist, and is left out; "+
			"if it comes back, upgrade the chart and restart configrev", "namespace", namespace)
	}
	settings.ExcludeNamespaces = slices.Concat(settings.ExcludeNamespaces, deleted)
	if err := m.dateFlags(ctx, settings); err != nil {
		return nil, err
	}
	m.graph = graph.New(settings)
	m.monitor = monitor.New(client, m.graph)
	if options.servesWebhooks() {
		if m.webhooks, err = newWebhooks(client, m.options, m.registry); err != nil {
			return nil, err
		}
		m.webhooks.server.Handle("/workloads", m.admit)
		m.webhooks.server.Handle("/pods", pod.Handler(m.provenFor))
		m.webhooks.server.Handle("/sources", m.admitSource)
	}
	m.assemble(klog.FromContext(ctx))
	m.readLease(ctx)
	return m, nil
}

func (m *Manager) assemble(logger klog.Logger) {
	sink := m.client.CoreV1Interface
	if m.options.DryRun {
		sink, logger = nil, logger.WithValues("dryRun", true)
	}
	m.panics = metrics.NewCounterVec(&metrics.CounterOpts{
		Name: "configrev_panics_total",
		Help: "Attempts that panicked and will be retried, by work queue.",
	}, []string{"queue"})
	m.registry.MustRegister(m.panics)
	m.counters = telemetry.NewCounters(m.registry)
	m.events = event.NewRecorder(sink, logger, m.counters.Count)
	m.store = revision.NewStore(m.client, m.graph, m.events)
	m.records = record.New(m.graph, m.store, m.events)
	m.links = ownerref.New(m.client, m.graph, m.store, m.events)
	m.marks = annotate.New(m.client, m.graph, m.store, m.events)
	m.executor = executor.New(m.client, m.graph, m.store, m.events, clock.RealClock{})
	// Validate has checked the address, so an error means that none is set.
	if client, err := prometheus.New(m.options.PrometheusURL, m.options.PrometheusHTTPConfigFile); err == nil {
		m.prometheus = client
		m.executor.UsePrometheus(client)
	}
	if m.options.NotifySecret != "" && !m.options.DryRun {
		o := notify.Options{
			ReadURLs: m.readNotifySecret, Report: m.publishDelivery, Spreading: m.executor.IsSpreading, Clock: clock.RealClock{},
		}
		m.notifier = notify.New(o, m.registry)
		m.events.Forward(m.notifier.Add)
	}
	m.rolls = roll.NewController(m.executor, m.graph, m.events, clock.RealClock{})
	deleter := deletion.Deleter{Client: m.client, Events: m.events, DryRun: m.options.DryRun, Count: m.counters.Pruned}
	m.revisionGC = revisiongc.New(m.client, m.graph, m.monitor, deleter)
	m.policies = prunepolicy.New(m.client, m.graph, m.monitor, deleter)
	telemetry.RegisterGauges(m.registry, m.graph, m.executor, m.pending)
}

func (m *Manager) readNotifySecret(ctx context.Context) (map[string][]byte, error) {
	secret, err := m.client.Secrets(m.options.Namespace).Get(ctx, m.options.NotifySecret,
		metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return secret.Data, nil
}

// countingPanics has the queues that run under the context count into this Manager's metric.
func (m *Manager) countingPanics(ctx context.Context) context.Context {
	return queue.WithPanicCounter(ctx, func(name string) { m.panics.WithLabelValues(name).Inc() })
}

// pending counts the queues in the order in which they hand work to each other. In another order, work that moves on
// during the count could be missed.
func (m *Manager) pending() int {
	return m.graph.Backlog() + m.monitor.Pending() + m.rolls.Pending() + m.records.Pending() + m.links.Pending() +
		m.marks.Pending() + m.revisionGC.Pending() + m.policies.Pending() + m.events.Pending()
}

func checkServer(ctx context.Context, client *kube.Client, host string) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	err := client.Ping(ctx)
	switch {
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the API server at %s refused our credentials: %w", host, err)
	case err != nil:
		return fmt.Errorf("cannot reach the API server at %s: %w", host, err)
	}
	return nil
}

// Run does the work of every replica until ctx is done, and returns nil once
// that has stopped. It may be called once. After an error, such as a restore of
// etcd, stop the Controllers and make a new Manager.
func (m *Manager) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(m.countingPanics(ctx))
	defer cancel()
	var watchErr, webhookErr error
	claimsKnown := make(chan struct{})
	runAll(ctx,
		m.graph.Run,
		m.followLease,
		func(ctx context.Context) {
			defer m.graph.Listen(m.store.Forget)()
			defer m.graph.Listen(m.counters.Forget)()
			<-claimsKnown
			watchErr = m.monitor.Run(ctx)
			cancel()
		},
		func(ctx context.Context) {
			overlap.New(m.client, m.graph, m.options.Release).Run(ctx, sync.OnceFunc(func() { close(claimsKnown) }))
		},
		func(ctx context.Context) { m.events.Run(ctx, m.rolls.Yield) },
		func(ctx context.Context) {
			// A replica that does not lead rolls too, when its webhook admits a write by Helm.
			if m.notifier != nil {
				m.notifier.Run(ctx)
			}
		},
		func(ctx context.Context) {
			if m.webhooks != nil {
				webhookErr = m.webhooks.run(ctx)
				cancel()
			}
		},
	)
	return errors.Join(watchErr, webhookErr)
}

// runAll runs the parts at once, and waits for all.
func runAll(ctx context.Context, parts ...func(context.Context)) {
	var wg sync.WaitGroup
	for _, part := range parts {
		wg.Go(func() { part(ctx) })
	}
	wg.Wait()
}

// Synced is closed once Run has listed everything. A replica that stands for
// election before that could win, and then do nothing.
func (m *Manager) Synced() <-chan struct{} { return m.monitor.Synced() }

func (m *Manager) synced() error {
	select {
	case <-m.Synced():
		return nil
	default:
		return errNotSynced
	}
}

func (m *Manager) admit(ctx context.Context, request *admissionv1.AdmissionRequest) ([]byte, error) {
	if err := m.synced(); err != nil {
		return nil, err
	}
	return stamp.Handler(m.executor, m.graph.Config())(ctx, request)
}

// provenFor gives nothing before the graph has synced. A pod's own map needs no graph, and is followed all the same.
func (m *Manager) provenFor(p *corev1.Pod) []*api.Revision {
	if m.synced() != nil {
		return nil
	}
	return m.executor.ProvenFor(p)
}

func (m *Manager) admitSource(ctx context.Context, request *admissionv1.AdmissionRequest) ([]byte, error) {
	if err := m.synced(); err != nil {
		return nil, err
	}
	return content.Handler(m.graph, m.store)(ctx, request)
}

// Ready is a readiness check: it says why this replica should get no admission
// requests yet. It does not depend on being the leader.
func (m *Manager) Ready(*http.Request) error {
	if err := m.synced(); err != nil || m.webhooks == nil {
		return err
	}
	return m.webhooks.ready()
}

// Gatherer returns configrev's own metrics.
func (m *Manager) Gatherer() metrics.Gatherer {
	return m.registry
}
