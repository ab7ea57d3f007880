package graph

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

func TestALateWatchDoesNotUndoAReply(t *testing.T) {
	s := newScene(t)
	first, second := s.deployment("web", "a1"), s.deployment("web", "b2")
	s.Assume(second)
	s.watch(first, new(*second))
	s.told("+web")
	s.equal("node", s.Node("web"), second)
}

func TestALateReplyDoesNotUndoADeletion(t *testing.T) {
	s := newScene(t)
	reply := s.revision("a1")
	s.watch(new(*reply))
	s.Deleted(reply.UID)
	s.Assume(reply)
	s.AssumeDeleted(reply.UID)
	s.told("+app-a1", "-app-a1")
}

func TestASourceMadeAgainSurvivesTheLastEventsOfTheOldOne(t *testing.T) {
	s := newScene(t)
	s.watch(s.source())
	edited, remade := s.source("note=x"), s.source()
	remade.UID = "remade"
	s.Assume(remade)
	s.watch(edited)
	s.Deleted(edited.UID)
	s.watch(new(*remade))
	s.equal("source", s.Source(app), remade)
}

func TestARelistRemovesOnlyWhatItWouldHaveShown(t *testing.T) {
	s := newScene(t)
	kept, foreign := s.revision("a1"), s.revision("x9")
	foreign.Namespace = "other"
	s.watch(kept, s.revision("b2"), foreign, s.source())
	listing := Listing{Resource: api.KindOf(kept).Resource.GroupResource(), Namespace: "ns", Nodes: []api.Node{new(*kept), s.revision("c3")}}
	listing.Order = uint64(s.version)
	s.Assume(s.revision("d4"))
	s.changes = nil

	s.Replace(listing)
	s.told("-app-b2", "+app-c3")

	// A kind whose CRD is gone loses everything, and gets it back if that was a mistake.
	s.Replace(Listing{Resource: listing.Resource})
	s.equal("left", names(All[*api.Revision](s.Graph, "")), "")
	s.Replace(listing)
	s.equal("back", names(s.History(app)), "app-a1 app-c3")
}

func TestExcludedNamespacesStayOut(t *testing.T) {
	s := newScene(t)
	s.Config().ExcludeNamespaces = []string{"ns"}
	s.watch(s.source())
	s.told()
}

func TestAControllerRevisionThatIsRenumberedIsPromoted(t *testing.T) {
	s := newScene(t)
	write := func(name string, number int64) *api.Entry {
		e := api.EntryOf(&workload.ControllerRevision, ownedBy("db", s.meta(name)), workload.Template{})
		e.Number = number
		return e
	}
	s.watch(write("first", 1), write("second", 2), write("first", 1))
	s.equal("order", names(s.Entries("ns", "db")), "first second")
	s.equal("promoted", s.Node("first").(*api.Entry).Promoted, false)

	s.watch(write("first", 3), write("first", 3))
	s.equal("order", names(s.Entries("ns", "db")), "second first")
	s.equal("promoted", s.Node("first").(*api.Entry).Promoted, true)
}

func TestOnlyAWatchDatesATemplateChange(t *testing.T) {
	s := newScene(t)
	changed := func() uint64 { return s.Node("web").(*workload.Workload).TemplateChanged.Order }
	s.Replace(Listing{Nodes: []api.Node{s.deployment("web", "a1")}, First: true})
	s.watch(s.deployment("web", "a1"))
	s.equal("after a list", changed(), uint64(0))
	release := s.deployment("web", "b2")
	s.watch(release, s.deployment("web", "b2"))
	s.equal("after a release", changed(), release.Order())
}

func TestActivity(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScene(t)
		s.Replace(Listing{Nodes: []api.Node{s.source()}, First: true})
		s.equal("after a list", s.Source(app).Activity == nil, true)

		edit := s.source("kubectl.kubernetes.io/last-applied-configuration={}")
		s.watch(edit, s.source("label:team=a"), s.source("label:team=a", "updateMethod=never"))
		time.Sleep(s.Config().Settle / 2)
		s.watch(s.source("label:team=a", "updateMethod=never", "currentCustomConfigMapVersion=b2"))
		activity := s.Source(app).Activity
		s.equal("burst, without our marks", activity.Burst, 3)
		s.equal("the last certain edit", activity.Edited.Order, edit.Order())

		time.Sleep(s.Config().Settle / 2)
		s.watch(s.source())
		s.equal("burst after a pause", s.Source(app).Activity.Burst, 1)
		s.equal("an earlier node's burst", activity.Burst, 3)
	})
}

func TestWorkPutOffForAHiddenKindIsToldAgain(t *testing.T) {
	s, rollouts := newScene(t), schema.GroupResource{Resource: "rollouts"}
	s.SetHidden(rollouts, false)
	s.SetHidden(rollouts, true)
	s.equal("partial", s.Partial(), true)
	s.told()
	s.SetHidden(rollouts, false)
	s.equal("partial", s.Partial(), false)
	s.told("+ns")
}

// Watches, workers and readers use one running graph at once. A listener that
// joins half way must still see every node come and go exactly once.
func TestConcurrentUseLeavesNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const writers, rounds = 4, 100
		g := New(new(settings.Defaults()))
		ctx, stop := context.WithCancel(t.Context())
		go g.Run(ctx)

		var writing sync.WaitGroup
		halfWay := make(chan struct{}, writers)
		for w := range writers {
			writing.Go(func() {
				s, name := &scene{Graph: g, t: t}, fmt.Sprint("web", w)
				for round := range rounds {
					if round == rounds/2 {
						halfWay <- struct{}{}
					}
					version := fmt.Sprint(name, "v", round)
					revision, entry := s.revision(version), naming(s.replicaSet(version, types.UID(name)), version)
					echo := new(*revision)
					s.Assume(revision)
					s.watch(echo, s.deployment(name, version), new(*entry), s.pod("pod"+version, entry.UID, version))
					s.Assume(entry)
					s.held(version, name+":names", version+":names")
					for _, r := range All[*api.Revision](g, "") {
						g.Holders(r)
					}
					g.Nodes()
					for _, uid := range []types.UID{entry.UID, "pod" + entry.UID, revision.UID} {
						s.Deleted(uid)
					}
				}
				s.AssumeDeleted(types.UID(name))
			})
		}
		<-halfWay
		mirror := map[types.UID]api.Node{}
		unlisten := g.Listen(func(c Change) {
			uid := c.Node().Identity().UID
			if mirror[uid] != c.Old || g.Node(uid) != c.New {
				t.Errorf("a change of %s was missed, or told out of order", uid)
			}
			if mirror[uid] = c.New; c.New == nil {
				delete(mirror, uid)
			}
		})
		writing.Wait()
		unlisten()
		if len(mirror)+len(g.nodes)+len(g.namespaces) > 0 {
			t.Errorf("left %v, %v and %v", mirror, g.nodes, g.namespaces)
		}

		// A stopped graph must not block whoever still feeds it.
		stop()
		for range 1000 {
			g.AssumeDeleted("late")
		}
	})
}

// A restore of etcd that raises its revision, as Kubernetes advises, leaves the objects at their old ones.
func TestAListThatLacksAnEarlierWriteIsRefused(t *testing.T) {
	s := newScene(t)
	old, edited := s.source(), s.source()
	s.watch(edited)
	listing := Listing{Resource: source.ConfigMap.Names().Resource.GroupResource(), Nodes: []api.Node{old}, Order: old.Order()}
	s.equal("a list from before the edit", s.Replace(listing), false)
	listing.Order = 1000
	s.equal("a list from after it", s.Replace(listing), true)
}

func TestReadersVersionIgnoresWhatNoStageDependsOn(t *testing.T) {
	s := newScene(t)
	s.watch(s.deployment("web", "a1"))
	for _, step := range []struct {
		name    string
		do      func()
		changes bool
	}{
		{"a new stamp", func() { s.watch(s.deployment("web", "b2")) }, false},
		{"a source", func() { s.watch(s.source()) }, false},
		{"a stage", func() { s.watch(s.deployment("web", "b2", "configrev.io/stage=1")) }, true},
		{"a reader", func() { s.watch(s.deployment("api", "b2")) }, true},
		{"its deletion", func() { s.Deleted("api") }, true},
	} {
		before := s.ReadersVersion("ns")
		step.do()
		s.equal(step.name, s.ReadersVersion("ns") != before, step.changes)
	}
}
