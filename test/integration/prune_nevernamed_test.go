package integration

import (
	"errors"
	"net/http"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/proxy"
)

func TestPruneListsNothingForARevisionThatWasNeverNamed(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	plain, _ := pruneSource(h, harness.ConfigMap, "plain")
	kept, keptA := pruneSource(h, harness.ConfigMap, "kept")
	back, backA := pruneSource(h, harness.ConfigMap, "back")
	backUID := back.Revision(backA).Get().GetUID()
	h.Restart()
	h.Idle()
	h.Proxy.Reset()

	// The plain source is edited last, so the other two are due by the time that its revision goes.
	var keptB, plainB string
	pruneIntercept(h, func(r proxy.Request) bool { return r.Verb == "get" && r.Resource == "namespaces" },
		func() {
			pruneEdit(back, "b")
			keptB, plainB = pruneEdit(kept, "b"), pruneEdit(plain, "b")
		},
		func() {
			h.Proxy.StallWatches("configmaps")
			kept.Annotate("configrev.io/keep", "2")
			back.Edit("value", "a")
		})

	plain.WaitVersions(plainB)
	h.Proxy.ResumeWatches()
	h.Barrier()
	kept.WaitVersions(keptA, keptB)
	back.WaitVersions(backA)
	if back.Revision(backA).Get().GetUID() != backUID {
		t.Error("the revision of the source's present content was deleted")
	}
	if lists := pruneRequests(h, "list", ""); len(lists) > 0 {
		t.Errorf("pruning made %v", lists)
	}
}

func TestPruneKeepsWhatTheWebhookStampedWhileWatchesLag(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	fresh, freshA := pruneSource(h, harness.ConfigMap, "fresh")
	copied, copiedA := pruneSource(h, harness.ConfigMap, "copied")
	control, _ := pruneSource(h, harness.ConfigMap, "control")
	h.Proxy.StallWatches("replicasets", "pods", "deployments")
	web := h.Deployment("web").Mounts(fresh, copied).WithPodAnnotation(copied.StampKey(), copiedA).Create()
	web.WaitStamp(fresh, freshA)
	// With no holder in sight, the reservations run out, and the owners are as they were.
	pruneWaitOwners(h, fresh.Revision(freshA).Object, fresh.Object)
	pruneWaitOwners(h, copied.Revision(copiedA).Object, copied.Object)

	pruneEdit(fresh, "b")
	pruneEdit(copied, "b")
	control.WaitVersions(pruneEdit(control, "b"))
	pruneExpectExist(h, fresh.Revision(freshA).Object, copied.Revision(copiedA).Object)
}

func TestPruneListsForEveryRevisionWhileAWatchIsBroken(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	config, a := pruneSource(h, harness.ConfigMap, "config")
	pruneFail(h, http.StatusInternalServerError, func(r proxy.Request) bool { return r.Resource == "pods" })
	h.Proxy.ExpireWatches("pods")
	prunePod(h, metav1.ObjectMeta{Name: "pod", Annotations: map[string]string{config.StampKey(): a}}, harness.PodSpec())
	h.Proxy.Reset()
	pruneEdit(config, "b")
	h.Eventually(func() error {
		if len(pruneRequests(h, "list", "deployments")) < 2 {
			return errors.New("the pruner has not tried its lists twice")
		}
		return nil
	})
	pruneExpectNoDeletes(h)
}
