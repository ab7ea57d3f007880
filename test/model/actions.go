package model

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/model/oracle"
)

// about is a step that needs its object not to have been deleted.
func (p *planner) about(id oracle.ID, text string, do func(*run)) step {
	if p.deleted[id] {
		return step{}
	}
	return step{text: id.String() + ": " + text, do: do}
}

// edit sets one key, as often to a value that it may have had as to a new one.
func (p *planner) edit() step {
	fresh := p.newValue()
	return p.set(p.source(), pick(p, "a", "a", "a", "b"), pick(p, "A", "B", fresh, fresh))
}

func (p *planner) release() step {
	w, image := p.workload(), "app:"+p.newValue()
	return p.about(w.id(), "release "+image, func(r *run) { w.in(r.user).SetImage(image) })
}

func (p *planner) undo() step {
	w, back := p.workload(), pick(p, 1, 1, 1, 2)
	if w.historyLimit == 0 {
		return step{}
	}
	return p.about(w.id(), fmt.Sprintf("undo by %d", back), func(r *run) {
		history := w.in(r.user).History()
		if len(history) < 2 {
			r.note("it has no earlier entry")
			return
		}
		target := history[max(0, len(history)-1-back)]
		r.journal.author = oracle.UserUndo
		out, err := r.user.Kubectl.RolloutUndo(w.id().String(), target.Number)
		// The entry may have been renumbered or pruned since it was listed.
		if err != nil && !strings.Contains(err.Error(), "unable to find specified revision") && !strings.Contains(err.Error(), "no last revision") {
			r.user.OK(out, err)
		}
		r.note("to %v: %v", target, err)
	})
}

func (p *planner) configure() step {
	const enabled = "configrev.io/enabled"
	if p.IntN(8) == 0 {
		w, value := p.workload(), pick(p, "false", "true", "true")
		return p.about(w.id(), fmt.Sprintf("annotate %s=%s", enabled, value), func(r *run) { w.in(r.user).Annotate(enabled, value) })
	}
	s := p.source()
	method := [2]string{"updateMethod", pick(p, "ignoreWhenShared", "updateWhenShared", "updateWhenShared", "stagedWhenShared", "never")}
	choices := [][2]string{method, method, method, method, {"configrev.io/keep", pick(p, "1", "2", "3")}}
	if s.kind == site.kind {
		// On a Secret, "true" would also ask for revisions with no reader.
		choices = append(choices, [2]string{enabled, pick(p, "false", "true", "true")})
	}
	if !slices.ContainsFunc(workloads, func(w *workload) bool { return w.snapshots && slices.Contains(w.reads, s) }) {
		choices = append(choices, [2]string{"configrev.io/rewind", pick(p, "false", "true")})
	}
	setting := pick(p, choices...)
	return p.about(s.id(), fmt.Sprintf("annotate %s=%s", setting[0], setting[1]), func(r *run) { s.in(r.user).Annotate(setting[0], setting[1]) })
}

func (p *planner) policy() metav1.DeletionPropagation {
	return pick(p, metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan)
}

func (p *planner) deleteSource() step {
	s, policy := p.source(), p.policy()
	defer func() { p.deleted[s.id()] = true }()
	return p.about(s.id(), "delete, "+string(policy), func(r *run) {
		r.journal.deletes(s.in(r.user).Get().GetUID())
		s.in(r.user).DeleteWith(policy)
	})
}

func (p *planner) deleteWorkload() step {
	w, policy := p.workload(), p.policy()
	defer func() { p.deleted[w.id()] = true }()
	return p.about(w.id(), "delete, "+string(policy), func(r *run) { w.in(r.user).DeleteWith(policy) })
}

func (p *planner) deleteEntry() step {
	w, policy := p.workload(), p.policy()
	return p.about(w.id(), "delete the oldest entry, "+string(policy), func(r *run) {
		history := w.in(r.user).History()
		if len(history) < 2 {
			r.note("it has no earlier entry")
			return
		}
		apps, options := r.user.Client.AppsV1(), metav1.DeleteOptions{PropagationPolicy: &policy}
		remove := apps.ControllerRevisions(r.Namespace).Delete
		if strings.HasPrefix(history[0].Ref(), "replicaset/") {
			remove = apps.ReplicaSets(r.Namespace).Delete
		}
		r.note("%v", history[0])
		r.unlessGone(remove(r.Ctx, history[0].Name, options))
	})
}

func (p *planner) deletePod() step {
	w := p.workload()
	return p.about(w.id(), "delete its pods", func(r *run) {
		for _, pod := range w.in(r.user).Pods() {
			r.unlessGone(r.user.Client.CoreV1().Pods(r.Namespace).Delete(r.Ctx, pod.Name, metav1.DeleteOptions{}))
		}
	})
}

func (r *run) unlessGone(err error) {
	if !apierrors.IsNotFound(err) {
		r.Must(err)
	}
}

// awaitDeletion waits until a deleted object is gone. If a dependent is replaced under its name while the API server
// restarts, Kubernetes' garbage collector sees an update, and keeps the old UID in its graph. It then fails for ever to
// release that dependent, and the owner keeps its finalizer. A new collector starts from what exists, so an object
// that is really held up still fails the game.
func (r *run) awaitDeletion(o *harness.Object) {
	const collectorPatience = 20 * time.Second
	err := wait.PollUntilContextTimeout(r.Ctx, 100*time.Millisecond, collectorPatience, true, func(context.Context) (bool, error) {
		return !o.Exists(), nil
	})
	if err != nil {
		r.T.Logf("%s still exists after %s, so the garbage collector is restarted", o.Ref(), collectorPatience)
		r.Cluster.StopGarbageCollector()
		r.Must(r.Cluster.StartGarbageCollector())
		o.WaitGone()
	}
}

// recreate makes again the first object that is deleted.
func (p *planner) recreate() step {
	if i := slices.IndexFunc(sources, func(s *source) bool { return p.deleted[s.id()] }); i >= 0 {
		s := sources[i]
		if p.IntN(2) == 0 {
			p.set(s, "a", p.newValue())
		}
		content := p.contents[s]
		delete(p.deleted, s.id())
		return p.about(s.id(), fmt.Sprintf("create with %v", content), func(r *run) {
			r.awaitDeletion(s.in(r.user).Object)
			s.create(r.user, content)
		})
	}
	if i := slices.IndexFunc(workloads, func(w *workload) bool { return p.deleted[w.id()] }); i >= 0 {
		w := workloads[i]
		delete(p.deleted, w.id())
		return p.about(w.id(), "create", func(r *run) {
			r.awaitDeletion(w.in(r.user).Object)
			w.create(r.user)
		})
	}
	return step{}
}
