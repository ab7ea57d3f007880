package model

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/configrev/configrev/test/cluster"
	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/install"
	"github.com/configrev/configrev/test/kubelet"
	"github.com/configrev/configrev/test/model/oracle"
)

// RunPlain plays a game in a namespace that is not protected. Odd seeds run the webhooks.
func RunPlain(t *testing.T, g Game) oracle.Tally {
	var options []harness.Option
	if g.Seed%2 == 0 {
		options = append(options, harness.NoWebhook())
	}
	r := newRun(t, g, cluster.Options{}, options...)
	referee := &plainReferee{run: r, oracle: newOracle(), judged: map[types.UID]bool{}, leaders: sets.New[*install.Controller]()}
	r.referee = referee

	r.play(step{text: "create the cast, before configrev", do: (*run).createCast})
	r.play(step{text: "start configrev, and give the workloads a history", do: (*run).makeHistory})
	referee.quiet()

	planner := newPlanner(g.Seed)
	for i := range g.Rounds {
		r.playRound(planner.round(i))
	}
	t.Logf("%+v", referee.oracle.Tally)
	return referee.oracle.Tally
}

func (r *run) createCast() {
	for _, s := range allSources {
		s.create(r.user, oracle.Content{"a": "A", "b": "A"})
	}
	for _, w := range allWorkloads {
		w.create(r.user)
	}
	for _, w := range allWorkloads {
		w.in(r.H).WaitRolledOut()
	}
}

// makeHistory leaves something to undo to, and each source that is read at initialContent.
func (r *run) makeHistory() {
	r.startAlone()
	for _, value := range []string{"B", initialContent["a"]} {
		for _, s := range allSources {
			if s != unread {
				s.in(r.user).Edit("a", value)
			}
		}
		for _, w := range allWorkloads {
			if w.reads[0] != common {
				w.in(r.H).WaitRunning(w.reads[0].in(r.H), "a", value)
			}
		}
	}
	r.awaitIdle()
	r.Stop()
}

type plainReferee struct {
	run    *run
	oracle *oracle.Oracle
	// starts are judged after the next writes, which include all that came before them.
	starts []kubelet.Run
	// judged has the pods whose start the oracle has seen.
	judged map[types.UID]bool
	// leaders has the replicas that have led since the cluster was quiet.
	leaders sets.Set[*install.Controller]
}

func (p *plainReferee) judge(writes []oracle.Write) {
	r := p.run
	for _, c := range r.replicas {
		if hasLed(c) && p.leaders.Insert(c).Len() > 1 {
			p.oracle.TookOver()
		}
	}
	for _, w := range writes {
		r.trace.write(w)
		r.Must(p.oracle.Observe(w))
	}
	for _, start := range p.starts {
		if p.judged[start.Pod.UID] {
			continue
		}
		p.judged[start.Pod.UID] = true
		pod, err := oracle.Trim(start.Pod)
		r.Must(err)
		i := slices.IndexFunc(allWorkloads, func(w *workload) bool { return w.name == pod.Labels["app"] })
		for _, s := range allWorkloads[i].reads {
			content, from := s.in(r.H).ReadBy(start)
			r.Must(p.oracle.CheckStart(pod, s.id(), allWorkloads[i].key, content, from))
		}
	}
	p.starts = r.Cluster.Kubelet.Runs(r.Namespace)
}

func (p *plainReferee) outstanding() error { return p.oracle.Outstanding() }

func (p *plainReferee) quiet() {
	p.oracle.Quiet()
	p.leaders.Clear()
}
