// Package inventory builds the controller's picture of a cluster once, from lists
// made with the user's own rights, and keeps track of what those do not show.
package inventory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/internal/revision"
	"github.com/configrev/configrev/pkg/internal/scope"
)

// Options says what to look at.
type Options struct {
	REST *rest.Config
	// Namespace is empty for all of them.
	Namespace string
	// Release and ReleaseNamespace say which installation's settings apply.
	Release, ReleaseNamespace string
	// Write lets the inventory's client, store and executor change the cluster.
	Write bool
	// BeforeApply accepts a cluster that does not have configrev's CRDs yet, or the namespace.
	BeforeApply bool
	// Config, if it is set, stands in for the installed controller's flags. Only workloads and sources are then listed.
	Config *settings.Config
}

// ErrUnwatched means that the controller's flags keep it out of the namespace.
var ErrUnwatched = errors.New("its --namespaces or --exclude-namespaces leave it out")

// Inventory is a graph filled from lists, and the controller's own tools on it. It is for one goroutine.
type Inventory struct {
	Options
	Client   *kube.Client
	Graph    *graph.Graph
	Store    *revision.Store
	Executor *executor.Executor
	// Kinds has every kind of workload.
	Kinds []*workload.Kind
	// Caveats say what the inventory could not see, and what it assumed instead.
	Caveats []string
	// Published is the data of the controller's settings ConfigMap. It is nil if that could not be read, and the flags are
	// then a guess.
	Published map[string]string
	// NotInstalled means that the cluster lacks configrev's CRDs, which only BeforeApply accepts.
	NotInstalled bool
	// OtherTools is nil until somebody has looked for them, which takes a list of all Deployments.
	OtherTools *OtherTools

	hidden []schema.GroupVersionResource
	told   []event.Event
}

// OtherTools names the installations of Reloader and Wave that were found. Complete means that there are no more.
type OtherTools struct {
	Names    []string
	Complete bool
}

// Take lists all that the controller's decisions depend on.
func Take(ctx context.Context, o Options) (*Inventory, error) {
	client, err := kube.New(o.REST, !o.Write)
	if err != nil {
		return nil, err
	}
	s := &Inventory{Options: o, Client: client}
	config, err := s.readSettings(ctx)
	if err != nil {
		return nil, err
	}
	config.DryRun, config.FindsInert = !o.Write, true
	if o.Namespace != "" && !config.Watches(o.Namespace) {
		return nil, fmt.Errorf("configrev does not watch namespace %s: %w", o.Namespace, ErrUnwatched)
	}
	s.Graph = graph.NewFromLists(config)
	s.Store = revision.NewStore(client, s.Graph, s)
	s.Executor = executor.New(client, s.Graph, s.Store, s, clock.RealClock{})
	if err := s.load(ctx); err != nil {
		return nil, err
	}
	return s, s.loadNamespaces(ctx)
}

// Again takes a fresh inventory of the same namespace.
func (s *Inventory) Again(ctx context.Context, write bool) (*Inventory, error) {
	o := s.Options
	o.Write = write
	return Take(ctx, o)
}

// namespaces returns those to list in. The empty name stands for all.
func (s *Inventory) namespaces() []string {
	if watched := s.Graph.Config().Namespaces; s.Namespace == "" && len(watched) > 0 {
		return watched
	}
	return []string{s.Namespace}
}

func (s *Inventory) load(ctx context.Context) error {
	feeds, err := monitor.WorkloadFeeds(ctx, s.Client, s.Graph.Config())
	if err != nil {
		return err
	}
	for _, feed := range feeds {
		kind, err := s.kindOf(ctx, feed.Resource)
		if err != nil {
			return err
		}
		if kind != nil {
			s.Kinds = append(s.Kinds, kind)
		}
	}
	more, err := s.otherFeeds(ctx)
	if err != nil {
		return err
	}
	feeds = append(feeds, more...)
	var unreadable []string
	for _, namespace := range s.namespaces() {
		forbidden, err := s.loadIn(ctx, namespace, feeds)
		if err != nil {
			return err
		}
		if len(forbidden) == len(feeds) {
			unreadable = append(unreadable, namespace)
			continue
		}
		s.hidden = append(s.hidden,
			slices.DeleteFunc(forbidden, func(r schema.GroupVersionResource) bool { return s.Hides(r) })...)
	}
	if len(unreadable) == len(s.namespaces()) {
		return fmt.Errorf("you may list nothing that configrev works with %s", s.Where())
	}
	if len(unreadable) > 0 {
		s.Caveat("this leaves out the namespaces in which you may list nothing: %s", strings.Join(unreadable, ", "))
	}
	if len(s.hidden) > 0 {
		s.Caveat("you may not list %s %s, so this leaves out what depends on them", resourceNames(s.hidden), s.Where())
	}
	return nil
}

// otherFeeds returns the feeds of all but the workloads.
func (s *Inventory) otherFeeds(ctx context.Context) (feeds []monitor.Feed, err error) {
	config := s.Graph.Config()
	if s.Config != nil {
		for _, kind := range monitor.SourceKinds(config) {
			feeds = append(feeds, monitor.Sources(kind))
		}
		return feeds, nil
	}
	feeds = slices.Concat(monitor.HistoryFeeds(), monitor.ContentFeeds(config))
	if !config.CSI() {
		return feeds, nil
	}
	kind, err := s.Client.FindKind(ctx, api.MountResource)
	if kind != nil {
		feeds = append(feeds, monitor.Mounts(kind))
	}
	return feeds, err
}

func (s *Inventory) loadIn(
	ctx context.Context, namespace string, feeds []monitor.Feed,
) (forbidden []schema.GroupVersionResource, err error) {
	for _, feed := range feeds {
		switch err := monitor.Load(ctx, s.Client, s.Graph, namespace, feed); {
		case apierrors.IsForbidden(err):
			forbidden = append(forbidden, feed.Resource)
		case apierrors.IsNotFound(err) && s.BeforeApply:
			s.NotInstalled = true
			s.Caveat("configrev is not installed, so this says what it would do once it is")
		case apierrors.IsNotFound(err):
			return nil, fmt.Errorf("the cluster does not serve %s: is configrev installed, with its CRDs?",
				feed.Resource.GroupResource())
		case err != nil:
			return nil, err
		}
	}
	return forbidden, nil
}

func (s *Inventory) kindOf(ctx context.Context, resource schema.GroupVersionResource) (*workload.Kind, error) {
	if i := slices.IndexFunc(workload.BuiltIn, func(k workload.Kind) bool { return k.Resource == resource }); i >= 0 {
		return &workload.BuiltIn[i], nil
	}
	return s.Client.FindKind(ctx, resource.GroupResource())
}

// loadNamespaces assumes a bare namespace where the user may not read the real
// one, since the controller does nothing in a namespace that it does not know.
func (s *Inventory) loadNamespaces(ctx context.Context) (err error) {
	what := "namespace " + s.Namespace
	if s.Namespace == "" {
		what, err = "namespaces", monitor.Load(ctx, s.Client, s.Graph, "", monitor.Namespaces)
	} else if err = monitor.LoadOne(ctx, s.Client, s.Graph, monitor.Namespaces, "", s.Namespace); err == nil &&
		s.Graph.NamespaceSkipReason(s.Namespace) == scope.UnknownNamespace {
		if !s.BeforeApply {
			return fmt.Errorf("namespace %s does not exist", s.Namespace)
		}
		s.Caveat("namespace %s does not exist yet", s.Namespace)
		s.assumeNamespace(s.Namespace)
	}
	if !apierrors.IsForbidden(err) {
		return err
	}
	s.Caveat("you may not read %s, so this assumes that configrev.io/enabled is not set there", what)
	known := sets.New[string]()
	for _, node := range graph.All[api.Node](s.Graph, "") {
		known.Insert(node.Identity().Namespace)
	}
	for name := range known {
		s.assumeNamespace(name)
	}
	return nil
}

func (s *Inventory) assumeNamespace(name string) {
	s.Graph.Assume(api.NamespaceOf(&metav1.ObjectMeta{Name: name, UID: types.UID("assumed-" + name)}, &settings.Config{}))
}

// Where is the inventory's extent, as the end of a sentence.
func (s *Inventory) Where() string {
	if s.Namespace == "" {
		return "in all namespaces"
	}
	return "in namespace " + s.Namespace
}

// Emit takes what the store and the executor tell.
func (s *Inventory) Emit(events ...event.Event) { s.told = append(s.told, events...) }

// Told returns what was emitted since the last call.
func (s *Inventory) Told() []event.Event {
	told := s.told
	s.told = nil
	return told
}
