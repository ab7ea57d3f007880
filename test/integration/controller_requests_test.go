package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/proxy"
)

func requestsSources(h *harness.H, n int) (sources []*harness.Source) {
	for i := range n {
		sources = append(sources, h.ConfigMap(fmt.Sprint("part-", i)).With("value", "a").Create())
	}
	return sources
}

func TestARollLeavesTheRevisionsOfOtherSourcesAlone(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	sources := requestsSources(h, 3)
	web := h.Deployment("web").Mounts(sources...).Create().WaitAdopted()
	h.Barrier()
	h.Proxy.Reset()
	for _, value := range []string{"b", "c"} {
		sources[0].Edit("value", value)
		rollWait(sources[0], "value", value, web)
		h.Barrier()
	}
	others := slices.DeleteFunc(h.Proxy.Requests(), func(r proxy.Request) bool { return !strings.HasPrefix(r.Name, "part-1") })
	h.Must(rollSame("requests about another source", others, nil))

	// Once the workload moves on, each entry that names the revision owns it.
	left := sources[1].WaitRecorded()
	sources[1].Edit("value", "b")
	rollWait(sources[1], "value", "b", web)
	history := web.WaitHistory(4)
	pruneWaitOwners(h, sources[1].Revision(left).Object, history[0].Object, history[1].Object, history[2].Object)
}

func TestTheCountersOfADeletedNamespaceGo(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.ClusterWide())
	config := h.ConfigMap("app").With("color", "red").Create()
	web := h.Deployment("web").Mounts(config).Create().WaitRolledOut()
	config.Edit("color", "blue")
	rollWait(config, "color", "blue", web)
	mentioned := func() bool { return strings.Contains(h.OK(h.Controller.Get(h.Ctx, "/metrics")), `"`+h.Namespace+`"`) }
	h.Must(rollSame("it has series", mentioned(), true))
	h.Must(h.Client.CoreV1().Namespaces().Delete(h.Ctx, h.Namespace, metav1.DeleteOptions{}))
	h.Eventually(func() error { return rollSame("it has series", mentioned(), false) })
}
