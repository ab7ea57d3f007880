package monitor

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/backoff"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/queue"
)

const (
	// rediscovery is how often a custom kind that is not served is looked for. That
	// does not back off: until its new objects are seen, their sources look unshared.
	// It is also the first wait after an error, which does back off.
	rediscovery = 3 * time.Second
	// firstTries is how often a custom kind's first list may fail before the others
	// go on without it. A source that it shares with one of them then looks unshared.
	firstTries = 5
	// longestReconnect is the most that client-go waits between two tries of a watch.
	longestReconnect = time.Minute
)

// Monitor keeps a graph current.
type Monitor struct {
	client *kube.Client
	graph  *graph.Graph
	synced chan struct{}
	// wentBack is closed, by reportWentBack, once a list has shown an earlier state of the cluster.
	wentBack       chan struct{}
	reportWentBack func()
	// cutOff has the sinks that have no watch at the moment.
	cutOff sync.Map
	// loads is nil without --namespace-selector.
	loads *queue.Queue[string]

	mu sync.Mutex
	// feeds has those that are being watched.
	feeds []*Feed // guarded by mu
}

// ErrWentBack ends a monitor. Nothing that the process remembers can be trusted from then on.
var ErrWentBack = errors.New("the cluster has gone back to an earlier state, as after a restore of etcd; " +
	"configrev must start again, so as to forget what it had seen")

// WentBack reports whether Run has returned ErrWentBack, or is about to.
func (m *Monitor) WentBack() bool {
	select {
	case <-m.wentBack:
		return true
	default:
		return false
	}
}

// New makes a monitor for a graph.
func New(client *kube.Client, g *graph.Graph) *Monitor {
	m := &Monitor{client: client, graph: g, synced: make(chan struct{}), wentBack: make(chan struct{})}
	m.reportWentBack = sync.OnceFunc(func() { close(m.wentBack) })
	if !g.Config().NamespaceSelector.Empty() {
		m.loads = queue.New[string]("attemptToLoad")
	}
	return m
}

// Synced is closed once the graph has a whole picture. Nothing may act before.
func (m *Monitor) Synced() <-chan struct{} { return m.synced }

// AwaitWatches returns once every watch is connected. After an outage of the API server a replica may win the election
// sooner than that, and would act on what it remembers. A watch that stays broken holds it up for longestReconnect.
func (m *Monitor) AwaitWatches(ctx context.Context) {
	_ = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, longestReconnect, true,
		func(context.Context) (bool, error) { return m.Connected(), nil })
}

// Connected reports whether every watch is open at this moment.
func (m *Monitor) Connected() bool {
	for range m.cutOff.Range {
		return false
	}
	return true
}

// requiredFeeds returns the feeds without which nothing may act, namespaces first.
func requiredFeeds(config *settings.Config) []Feed {
	return slices.Concat([]Feed{Namespaces}, ContentFeeds(config), BuiltInFeeds(), HistoryFeeds())
}

// scopesOf returns the namespaces to watch one by one, or "" for all at once.
func scopesOf(config *settings.Config) []string {
	if len(config.Namespaces) == 0 {
		return []string{metav1.NamespaceAll}
	}
	return slices.DeleteFunc(slices.Clone(config.Namespaces), func(namespace string) bool {
		return !config.Watches(namespace)
	})
}

// Run watches until ctx ends or it returns ErrWentBack, and waits for its goroutines.
func (m *Monitor) Run(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var running, syncing sync.WaitGroup
	running.Go(func() {
		select {
		case <-m.wentBack:
			err = ErrWentBack
			cancel()
		case <-ctx.Done():
		}
	})
	for _, feed := range requiredFeeds(m.graph.Config()) {
		syncing.Add(1)
		running.Go(func() { m.Watch(ctx, feed, syncing.Done) })
		if feed.Resource == Namespaces.Resource && m.loads != nil {
			// The other lists then leave out the namespaces of other releases.
			syncing.Wait()
			running.Go(func() { m.runLoads(ctx) })
		}
	}
	for _, name := range m.graph.Config().WorkloadKinds {
		syncing.Add(1)
		running.Go(func() { m.followCustomKind(ctx, m.workloadKind(name), sync.OnceFunc(syncing.Done)) })
	}
	if m.graph.Config().CSI() {
		// Nothing waits for these: a rotation is acted on whenever it becomes known.
		running.Go(func() { m.followCustomKind(ctx, mountKind, func() {}) })
	}
	if syncing.Wait(); ctx.Err() == nil {
		close(m.synced)
	}
	running.Wait()
	return err
}

// Watch feeds one resource into the graph until ctx ends. It calls listed once:
// after the first complete list, or as it returns if there was none.
func (m *Monitor) Watch(ctx context.Context, feed Feed, listed func()) {
	defer m.register(feed)()
	var running, listing sync.WaitGroup
	for _, namespace := range scopesOf(m.graph.Config()) {
		listing.Add(1)
		s := &sink{graph: m.graph, feed: feed, namespace: namespace, listed: sync.OnceFunc(listing.Done)}
		s.wentBack, s.cutOff = m.reportWentBack, &m.cutOff
		running.Go(func() {
			defer s.setConnected(true)
			defer s.listed()
			newReflector(m.client, s).RunWithContext(ctx)
		})
	}
	listing.Wait()
	listed()
	running.Wait()
}

// customKind is a resource whose CRD may come and go.
type customKind struct {
	resource schema.GroupResource
	feed     func(*workload.Kind) Feed
	// setHidden is told whether the kind exists and cannot be read, and cost says what follows from that.
	setHidden func(bool)
	cost      string
}

var mountKind = customKind{api.MountResource, Mounts, func(bool) {}, "rotations roll nothing"}

func (m *Monitor) workloadKind(name string) customKind {
	resource := schema.ParseGroupResource(name)
	setHidden := func(hidden bool) { m.graph.SetHidden(resource, hidden) }
	return customKind{resource, Workloads, setHidden, "it does not roll, and nothing is pruned or restored"}
}

// followCustomKind watches a custom kind for as long as it is served. It
// calls synced once the graph has the kind's objects, or knows why not.
func (m *Monitor) followCustomKind(ctx context.Context, custom customKind, synced func()) {
	defer synced()
	resource := custom.resource
	logger := klog.FromContext(ctx).WithValues("resource", resource)
	reported, tries := "", 0
	var retry backoff.Backoff
	// Loads include the kind between two watches too, unless it is missing or hidden.
	unregister := func() {}
	defer func() { unregister() }()
	for ctx.Err() == nil {
		kind, err := m.client.FindKind(ctx, resource)
		if kind != nil {
			previous := unregister
			unregister = m.register(custom.feed(kind))
			previous()
			if reported == "missing" {
				// Part of the kind may reach the graph from here on.
				reported = ""
			}
			err = m.watchCustom(ctx, custom.feed(kind), func() {
				reported = ""
				retry.Reset()
				custom.setHidden(false)
				synced()
			})
		}
		delay := rediscovery
		switch {
		case ctx.Err() != nil || (kind != nil && err == nil):
		case err == nil:
			unregister()
			if reported != "missing" {
				m.graph.Replace(graph.Listing{Resource: resource})
				custom.setHidden(false)
				logger.Info("The cluster does not serve this kind; it is picked up once its CRD is installed")
			}
			reported = "missing"
			retry.Reset()
		default:
			custom.setHidden(true)
			unregister()
			if reported != err.Error() && !apierrors.IsNotFound(err) {
				logger.Error(err, "Cannot read this kind; until that is fixed "+custom.cost)
			}
			reported, delay = err.Error(), retry.Next(time.Now(), rediscovery)
		}
		tries++
		if err == nil || apierrors.IsForbidden(err) || tries >= firstTries {
			synced()
		}
		select {
		case <-ctx.Done():
		case <-time.After(delay):
		}
	}
}

// watchCustom returns when the watch of any namespace ends, since the CRD may
// have gone or changed its version.
func (m *Monitor) watchCustom(ctx context.Context, feed Feed, listed func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	scopes := scopesOf(m.graph.Config())
	lists, ends := make(chan struct{}, len(scopes)), make(chan error, len(scopes))
	var running sync.WaitGroup
	defer running.Wait()
	for _, namespace := range scopes {
		s := &sink{
			graph: m.graph, feed: feed, namespace: namespace, resumed: true, wentBack: m.reportWentBack,
			listed: sync.OnceFunc(func() { lists <- struct{}{} }),
		}
		running.Go(func() { ends <- newReflector(m.client, s).ListAndWatchWithContext(ctx) })
	}
	for waiting := len(scopes); ; {
		select {
		case <-lists:
			waiting--
			if waiting == 0 {
				listed()
			}
		case err := <-ends:
			cancel()
			return err
		}
	}
}
