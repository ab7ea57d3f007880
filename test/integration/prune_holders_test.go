package integration

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/test/harness"
)

func TestPruneFollowsRolloutHistory(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	type pair struct {
		workload *harness.Workload
		source   *harness.Source
		b, c     string
	}
	var pairs []*pair
	for _, wk := range harness.WorkloadKinds {
		for _, sk := range harness.SourceKinds {
			name := strings.ToLower(string(wk) + "-" + string(sk))
			source := h.Source(sk, name).With("value", "a").Create()
			pairs = append(pairs, &pair{workload: h.Workload(wk, name).WithHistoryLimit(1).Mounts(source).Create(), source: source})
		}
	}
	for _, p := range pairs {
		p.workload.WaitAdopted()
		p.b = pruneEdit(p.source, "b")
	}
	for _, p := range pairs {
		p.workload.WaitRunning(p.source, "value", "b")
		p.c = pruneEdit(p.source, "c")
	}
	for _, p := range pairs {
		p.workload.WaitRunning(p.source, "value", "c")
		history := p.workload.WaitHistory(2)
		p.source.WaitVersions(p.b, p.c)
		pruneWaitOwners(h, p.source.Revision(p.b).Object, history[0].Object)
		pruneWaitOwners(h, p.source.Revision(p.c).Object, history[1].Object, p.workload.Object, p.source.Object)
		for _, o := range []*harness.Object{p.source.Object, p.workload.Object} {
			if live := o.Get(); len(live.GetOwnerReferences()) > 0 || len(live.GetFinalizers()) > 0 {
				t.Errorf("%s has owners %v and finalizers %v", o.Ref(), live.GetOwnerReferences(), live.GetFinalizers())
			}
		}
	}

	h.Barrier()
	h.Proxy.Reset()
	h.Restart()
	h.ExpectNoWrites()

	for _, p := range pairs {
		p.workload.DeleteWith(metav1.DeletePropagationForeground)
	}
	for _, p := range pairs {
		p.workload.WaitGone()
		if p.source.Kind == harness.Secret {
			// A Secret has revisions only while something reads it.
			p.source.WaitVersions()
		} else {
			p.source.WaitVersions(p.c)
		}
	}
	h.Barrier()
	for _, p := range pairs {
		p.source.WaitContent("value", "c")
		if p.source.Kind == harness.ConfigMap {
			pruneWaitOwners(h, p.source.Revision(p.c).Object, p.source.Object)
		}
	}
}

func TestPruneLeavesWhatIsPinnedOrKept(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	plain, _ := pruneSource(h, harness.ConfigMap, "plain")
	kept, _ := pruneSource(h, harness.Secret, "kept")
	kept.Annotate("configrev.io/keep", " 2 ")
	typo, typoA := pruneSource(h, harness.ConfigMap, "typo")
	typo.Annotate("configrev.io/keep", "two")
	deleted, _ := pruneSource(h, harness.ConfigMap, "deleted")

	plainB, typoB := pruneEdit(plain, "b"), pruneEdit(typo, "b")
	keptB, keptC := pruneEdit(kept, "b"), pruneEdit(kept, "c")
	deleted.Delete()
	plain.WaitVersions(plainB)
	deleted.WaitVersions()
	h.Barrier()
	typo.WaitVersions(typoA, typoB)
	kept.WaitVersions(keptB, keptC)
	pruneWaitOwners(h, kept.Revision(keptB).Object, kept.Object)
	if count, err := h.Controller.Metric(h.Ctx, "configrev_prunes_total", `kind="CustomSecret"`); count != 1 {
		t.Errorf("the metric counts %v pruned CustomSecrets, want 1 (%v)", count, err)
	}

	kept.Annotate("configrev.io/keep", "1")
	kept.WaitVersions(keptC)
}

func TestPruneCountsHoldersThatAreNotManaged(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	config, a := pruneSource(h, harness.ConfigMap, "config")
	pod := prunePod(h, metav1.ObjectMeta{Name: "bare", Annotations: map[string]string{config.StampKey(): a}}, harness.PodSpec())
	b := pruneEdit(config, "b")
	disabled := h.Deployment("disabled").Mounts(config).WithLabel("configrev.io/enabled", "false").WithPodAnnotation(config.StampKey(), b).Create()
	c := pruneEdit(config, "c")

	// Nothing but its template says what an entry names that came while configrev was down.
	h.Stop()
	entry := pruneReplicaSet(h, "bare", config, c)
	config.Edit("value", "d")
	h.Start()
	d := config.WaitRecorded()
	h.Barrier()
	config.WaitVersions(a, b, c, d)
	pruneWaitOwners(h, config.Revision(a).Object, pod)
	pruneWaitOwners(h, config.Revision(c).Object, entry)

	pod.Delete()
	disabled.Delete()
	entry.Set(nil, "spec", "template", "metadata", "annotations")
	config.WaitVersions(d)
}

func TestPruneKeepsPodsRevisionWhenTheirOwnerIsOrphaned(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	config := h.ConfigMap("config").With("value", "a").Create()
	web := h.Deployment("web").Mounts(config).Create().WaitAdopted()
	b := pruneEdit(config, "b")
	web.WaitRunning(config, "value", "b")
	history, pod := web.WaitHistory(2), web.Pods()[0]

	web.DeleteWith(metav1.DeletePropagationOrphan)
	web.WaitGone()
	c := pruneEdit(config, "c")
	pruneWaitOwners(h, config.Revision(b).Object, history[1].Object)

	history[0].Delete()
	history[1].DeleteWith(metav1.DeletePropagationOrphan)
	history[1].WaitGone()
	h.Barrier()
	config.WaitVersions(b, c)

	h.DeletePod(pod)
	config.WaitVersions(c)
}

func TestPruneBoundsOwnerReferences(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	held := newPruneHeld(h, harness.ConfigMap, "config", 64)
	last := pruneReplicaSet(h, "one-more", held.source, held.old.Version)
	pruneWaitOwners(h, held.old.Object)

	// While configrev is down nothing may take the revision, whichever holders go.
	h.Stop()
	for _, holder := range held.holders {
		holder.Delete()
	}
	collectorBarrier(h)
	pruneExpectExist(h, held.old.Object)

	last.Delete()
	h.Start()
	held.waitPruned()
}

// `kubectl debug --copy-to` makes a pod with another's spec, and none of its labels, annotations or owners.
func TestACopiedPodHoldsTheSnapshotThatItMounts(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	config := h.ConfigMap("app").With("color", "red").Create()
	web := h.Deployment("web").Mounts(config).WithSnapshots().Create().WaitRolledOut()
	red := config.Revision(config.WaitRecorded())
	snapshot := config.WaitSnapshot(red)
	pods := h.Client.CoreV1().Pods(h.Namespace)
	copied, err := pods.Create(h.Ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "copy"}, Spec: web.Pods()[0].Spec},
		metav1.CreateOptions{})
	h.Must(err)
	h.Barrier()
	h.Restart()

	// The revision of blue has no such pod, and goes with the workload.
	config.Edit("color", "blue")
	rollWait(config, "color", "blue", web)
	config.Edit("color", "green")
	green := config.WaitRecorded()
	web.Delete()
	config.WaitVersions(red.Version, green)
	if !snapshot.Exists() {
		t.Fatal("the snapshot was deleted under the pod")
	}
	h.Must(pods.Delete(h.Ctx, copied.Name, *metav1.NewDeleteOptions(0)))
	config.WaitVersions(green)
	snapshot.WaitGone()
}
