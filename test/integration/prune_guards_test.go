package integration

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/proxy"
)

// pruneLeftover leaves configrev stopped, and a source with an old revision that
// nothing holds. Its one owner is the source, so Kubernetes' collector leaves it.
func pruneLeftover(h *harness.H, sources ...*harness.Source) (old []harness.Revision) {
	h.T.Helper()
	for _, source := range sources {
		source.With("value", "a").WithLabel("configrev.io/enabled", "true").WithAnnotation("configrev.io/keep", "2").Create()
		old = append(old, source.Revision(source.WaitRecorded()))
		pruneEdit(source, "b")
	}
	h.Barrier()
	h.Stop()
	for _, source := range sources {
		source.Annotate("configrev.io/keep", "1")
	}
	h.Proxy.Reset()
	return old
}

// pruneAsIfOnceNamed makes revisions look like those that a template has named, or that an older release made.
func pruneAsIfOnceNamed(revisions ...harness.Revision) {
	for _, revision := range revisions {
		revision.Set(nil, "metadata", "annotations", "configrev.io/never-named")
	}
}

// pruneSetNamespaceEnabled takes the label's value as JSON.
func pruneSetNamespaceEnabled(h *harness.H, value string) {
	h.T.Helper()
	patch := `{"metadata":{"labels":{"configrev.io/enabled":` + value + `}}}`
	_, err := h.Client.CoreV1().Namespaces().Patch(h.Ctx, h.Namespace, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	h.Must(err)
}

func TestPruneAsksTheAPIServerWhenWatchesLag(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	var old []*harness.Object
	sources, versions := map[string]*harness.Source{}, map[string]string{}
	for _, name := range []string{"entry", "pod", "workload", "control"} {
		sources[name], versions[name] = pruneSource(h, harness.ConfigMap, name)
		old = append(old, sources[name].Revision(versions[name]).Object)
	}
	// Each revision has had a holder, from which the stamps below might be copied.
	stamps := map[string]string{}
	for name, source := range sources {
		stamps[source.StampKey()] = versions[name]
	}
	first := prunePod(h, metav1.ObjectMeta{Name: "first", Annotations: stamps}, harness.PodSpec())
	for _, revision := range old {
		pruneWaitOwners(h, revision, first, sources[revision.Get().GetLabels()["name"]].Object)
	}
	first.Delete()
	for _, revision := range old {
		pruneWaitOwners(h, revision, sources[revision.Get().GetLabels()["name"]].Object)
	}
	h.Barrier()
	h.Proxy.StallWatches("replicasets", "pods", "deployments")
	entry := pruneReplicaSet(h, "entry", sources["entry"], versions["entry"])
	pod := prunePod(h, metav1.ObjectMeta{Name: "pod", Annotations: map[string]string{sources["pod"].StampKey(): versions["pod"]}}, harness.PodSpec())
	// A paused Deployment makes no ReplicaSet.
	workload := h.Deployment("workload").WithPodAnnotation(sources["workload"].StampKey(), versions["workload"]).WithChange(prunePaused).Create()
	for _, name := range []string{"entry", "pod", "workload", "control"} {
		pruneEdit(sources[name], "b")
	}
	old[3].WaitGone()
	pruneExpectExist(h, old[:3]...)

	// The watches never show these holders, coming or going.
	entry.Delete()
	pod.Delete()
	workload.Delete()
	for _, revision := range old {
		revision.WaitGone()
	}
}

func TestPruneDeletesNothingWhileAReadFails(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	old := pruneLeftover(h, h.ConfigMap("config"))[0]
	pruneAsIfOnceNamed(old)
	// The fault moves on as it strikes, and so between two attempts. Moved from
	// outside, it could pass an attempt in flight, which would rightly delete.
	var mu sync.Mutex
	var left []string
	for _, read := range []string{"get configmaps", "list customconfigmaps", "list pods", "list replicasets", "list deployments"} {
		// An attempt that went on past the first failure would leave the second.
		left = append(left, read, read)
	}
	pruneFail(h, http.StatusInternalServerError, func(r proxy.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		// The check of rights at the start asks for one item.
		if len(left) == 0 || r.Verb+" "+r.Resource != left[0] || strings.HasSuffix(r.Query, "limit=1") {
			return false
		}
		left = left[1:]
		return true
	})
	h.Start("--controllers=prune")
	old.WaitGone()
	mu.Lock()
	defer mu.Unlock()
	if len(left) > 0 {
		t.Errorf("the revision was deleted before these reads could fail: %v", left)
	}
}

func TestPruneLosesTheRaceWithAnEditBack(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	config, a := pruneSource(h, harness.ConfigMap, "config")
	uid := config.Revision(a).Get().GetUID()
	pruneIntercept(h, func(r proxy.Request) bool { return r.Verb == "delete" },
		func() { pruneEdit(config, "b") },
		func() { pruneEdit(config, "a") })

	config.WaitVersions(a)
	if first := pruneRequests(h, "delete", "")[0]; first.Status != http.StatusConflict || config.Revision(a).Get().GetUID() != uid {
		t.Errorf("the delete that was in flight must be refused, and the revision stay: %v", first)
	}
}

func TestPruneSparesContentThatIsNotRecordedYet(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	config, secret := h.ConfigMap("config"), h.Secret("secret")
	old := pruneLeftover(h, config, secret, h.ConfigMap("control"), h.Secret("control"))
	config.Edit("value", "a")
	secret.Edit("value", "a")

	h.Start("--controllers=prune")
	old[2].WaitGone()
	old[3].WaitGone()
	h.Idle()
	pruneExpectExist(h, old[0].Object, old[1].Object)

	h.Restart()
	config.WaitVersions(old[0].Version)
	secret.WaitVersions(old[1].Version)
}

func TestPruneReportsARefusalAndGoesOn(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	old := pruneLeftover(h, h.ConfigMap("first"), h.ConfigMap("second"))
	pruneFail(h, http.StatusForbidden, func(r proxy.Request) bool { return r.Verb == "delete" && r.Name == old[0].Name })
	h.Start()
	old[1].WaitGone()
	old[0].WaitEvent("WriteRefused", "prune", old[0].Name)
	h.Proxy.SetHook(nil)
	old[0].WaitGone()
}

func TestPruneLeavesADryRunAndADisabledNamespaceAlone(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	old := pruneLeftover(h, h.ConfigMap("config"))[0]
	h.Start("--dry-run=true")
	pruneWaitLog(h, "would prune", old.Name)
	h.Stop()

	pruneSetNamespaceEnabled(h, `"false"`)
	h.Start()
	h.Idle()
	pruneExpectNoDeletes(h)
	pruneSetNamespaceEnabled(h, "null")
	old.WaitGone()
}

func TestPruneSharesItsListsAndMakesNoneWhenSettled(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	held := newPruneHeld(h, harness.ConfigMap, "held", 1)
	old := pruneLeftover(h, h.ConfigMap("one"), h.ConfigMap("two"), h.ConfigMap("three"))
	pruneAsIfOnceNamed(old...)
	// podLists leaves out the lists of the start: the check of rights and, on a server that cannot stream it, the first.
	unstreamed := map[bool]int{true: 1}[h.MinorVersion() < 32 || h.MinorVersion() == 33]
	podLists := func() (n int) {
		for _, r := range pruneRequests(h, "list", "pods") {
			if !strings.HasSuffix(r.Query, "limit=1") {
				n++
			}
		}
		return n - unstreamed
	}
	h.Proxy.Reset()
	h.Start()
	for _, revision := range old {
		revision.WaitGone()
	}
	h.Barrier()
	if lists, deletes := podLists(), pruneRequests(h, "delete", ""); lists != 1 || len(deletes) != len(old) {
		t.Errorf("pruning three revisions took %d lists of pods, and %v", lists, deletes)
	}

	h.Proxy.Reset()
	h.Restart()
	h.ExpectNoWrites()
	pruneExpectExist(h, held.old.Object)
	if lists := podLists(); lists != 0 {
		t.Errorf("a restart with nothing to prune listed pods %d times", lists)
	}
}
