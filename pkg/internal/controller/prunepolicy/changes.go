package prunepolicy

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/controller/prunepolicy/policy"
	"github.com/configrev/configrev/pkg/internal/deletion"
	"github.com/configrev/configrev/pkg/internal/graph"
)

// A list is known by its resource, apart from these.
var (
	allLists         = schema.GroupResource{Resource: "*"}
	selectedPodLists = schema.GroupResource{Resource: "selected pods"}
	// contentList has the whole ConfigMaps, and is out of date whenever the list of their metadata is.
	contentList = schema.GroupResource{Resource: "whole configmaps"}
)

// changeTracker collects what the watches show of one namespace, for the worker that has its key.
type changeTracker struct {
	mu sync.Mutex // guards all fields
	// outdated has the lists that would be different if they were taken now.
	outdated []schema.GroupResource
	// prefixes and selectsPods are those of the namespace's policies.
	prefixes    []string
	selectsPods bool
	// users has what names a possible member, such as "configmap/app".
	users sets.Set[string]
	// deleting has the members that the worker is deleting right now.
	deleting sets.Set[types.UID]
	// pause is the time to leave between passes, and notBefore is when the next may begin.
	pause     time.Duration
	notBefore time.Time
}

// observe notes which lists a change makes out of date, and reports whether it calls for a pass.
func (t *changeTracker) observe(change graph.Change) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	node := change.Node()
	list, matters := api.KindOf(node).Resource.GroupResource(), mayNameOthers(change)
	switch n := node.(type) {
	case *api.Revision, *api.Snapshot:
		return false
	case *api.Namespace:
		list, matters = allLists, true
	case *api.Other:
		if n.Kind == policyKind {
			list = allLists
		}
	case *api.Source:
		if t.deleting.Has(n.UID) && (change.New == nil || n.Terminating) {
			return false
		}
		// An object that is no member may now name one, or have one as its owner. The lists before a delete show that.
		// It needs a pass only if it has named one, and may have stopped.
		t.invalidateLocked(list)
		hasPrefix := func(prefix string) bool { return strings.HasPrefix(n.Name, prefix) }
		return change.New == nil || slices.ContainsFunc(t.prefixes, hasPrefix) || t.users.Has(n.Key().Ref.String())
	case *api.Pod:
		// The graph keeps no labels, so any change to a pod may be one to its revision label.
		if t.selectsPods {
			t.invalidateLocked(selectedPodLists)
		}
		if !matters {
			return t.selectsPods
		}
	}
	if matters {
		t.invalidateLocked(list)
	}
	return matters
}

// mayNameOthers reports whether a change is more than one of status. It misses an
// ephemeral container that joins a pod, which only the lists before a delete show.
func mayNameOthers(change graph.Change) bool {
	if change.Old == nil || change.New == nil ||
		change.Old.Identity().Terminating != change.New.Identity().Terminating {
		return true
	}
	switch old := change.Old.(type) {
	case *workload.Workload:
		now := change.New.(*workload.Workload)
		return old.Template.Base != now.Template.Base || !slices.Equal(old.Settings.AlsoReads, now.Settings.AlsoReads) ||
			!slices.Equal(old.Rules.Named(), now.Rules.Named())
	case *api.Entry:
		return old.Generation != change.New.(*api.Entry).Generation
	case *api.Other:
		// A ServiceAccount has no generation, and that of an Ingress does not count its annotations.
		return old.Kind == accountKind || old.Kind == ingressKind || old.Generation != change.New.(*api.Other).Generation
	}
	return false
}

func (t *changeTracker) invalidate(list schema.GroupResource) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.invalidateLocked(list)
}

func (t *changeTracker) invalidateLocked(list schema.GroupResource) {
	if !slices.Contains(t.outdated, list) {
		t.outdated = append(t.outdated, list)
	}
}

func (t *changeTracker) anyOutdated() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.outdated) > 0
}

func (t *changeTracker) takeOutdated() []schema.GroupResource {
	t.mu.Lock()
	defer t.mu.Unlock()
	outdated := t.outdated
	t.outdated = nil
	return outdated
}

// setPolicies must come before the lists of members and pods. Otherwise a change
// just after a list would be judged by the policies before, and might be dropped.
func (t *changeTracker) setPolicies(policies []*configrev.PrunePolicy) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.prefixes, t.selectsPods = nil, false
	for _, p := range policies {
		t.prefixes = append(t.prefixes, p.Spec.Prefixes...)
		t.selectsPods = t.selectsPods || p.Spec.PodSelector != nil
	}
}

func (t *changeTracker) setUsers(users map[source.Ref]string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.users = sets.New(slices.Collect(maps.Values(users))...)
}

// beginDeletes puts off the effect of these members' deletions until end is called.
// Otherwise each of the worker's own deletes would have it list all members again.
func (t *changeTracker) beginDeletes(members []*policy.Object) (end func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.deleting = uidsOf(members)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.deleting = nil
		for _, member := range members {
			t.invalidateLocked(member.Kind.Names().Resource.GroupResource())
		}
	}
}

// beginPass spaces passes by four times what the last one took, since pods may
// come and go all day in a namespace that is slow to list.
func (t *changeTracker) beginPass() (end func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	began := time.Now()
	t.notBefore = began.Add(t.pause)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.pause = min(max(4*time.Since(began), time.Second), 30*time.Second)
		t.notBefore = time.Now().Add(t.pause)
	}
}

// delay returns how long a change must wait for its pass.
func (t *changeTracker) delay() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return max(time.Until(t.notBefore), deletion.BatchDelay)
}
