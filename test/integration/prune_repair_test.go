package integration

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/configrev/configrev/test/harness"
)

func TestPruneEdgesComeBackAfterARestore(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook())
	config, secret := h.ConfigMap("config").With("value", "a").Create(), h.Secret("secret").With("value", "a").Create()
	web := h.Deployment("web").Mounts(config, secret).Create().WaitAdopted()
	configA, secretA := config.WaitRecorded(), secret.WaitRecorded()
	configB := pruneEdit(config, "b")
	web.WaitRunning(config, "value", "b")
	secretB := pruneEdit(secret, "b")
	web.WaitRunning(secret, "value", "b")
	h.Barrier()
	h.Stop()

	resources := []schema.GroupVersionResource{
		harness.Secret.Resource(), harness.ConfigMap.Resource(), harness.Secret.RevisionResource(), harness.ConfigMap.RevisionResource(),
		appsv1.SchemeGroupVersion.WithResource("replicasets"), harness.Deployment.Resource(),
	}
	backup := map[schema.GroupVersionResource][]unstructured.Unstructured{}
	for _, resource := range resources {
		list, err := h.Dynamic.Resource(resource).Namespace(h.Namespace).List(h.Ctx, metav1.ListOptions{})
		h.Must(err)
		backup[resource] = list.Items
	}
	h.Must(h.Client.CoreV1().Namespaces().Delete(h.Ctx, h.Namespace, metav1.DeleteOptions{}))

	// The copy goes to a namespace whose configrev is running, as a cluster's would be.
	h = harness.New(t, harness.NoWebhook())
	for _, resource := range resources {
		if resource.Resource == "replicasets" {
			// The restore is slow: a revision that loses its holder after the others came is pruned meanwhile.
			later := h.ConfigMap("later").With("value", "a").Create()
			later.WaitRecorded()
			later.WaitVersions(pruneEdit(later, "b"))
		}
		for _, o := range backup[resource] {
			o.SetNamespace(h.Namespace)
			o.SetUID("")
			o.SetResourceVersion("")
			o.SetOwnerReferences(nil)
			o.SetManagedFields(nil)
			// Like a backup tool, leave what exists already.
			if _, err := h.Dynamic.Resource(resource).Namespace(h.Namespace).Create(h.Ctx, &o, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
				h.Must(err)
			}
		}
	}
	config, secret, web = h.ConfigMap("config"), h.Secret("secret"), h.Deployment("web")
	history := web.WaitRolledOut().WaitHistory(3)
	pruneWaitOwners(h, config.Revision(configA).Object, history[0].Object)
	pruneWaitOwners(h, secret.Revision(secretA).Object, history[0].Object, history[1].Object)
	h.Barrier()
	config.WaitVersions(configA, configB)
	for _, version := range []string{secretA, secretB} {
		if secret.Snapshot(secret.Revision(version)) == nil {
			t.Errorf("version %s of the Secret owns no snapshot", version)
		}
	}
	web.ExpectTemplateChanges(0)

	secret.Edit("value", "c")
	web.WaitRunning(secret, "value", "c")
	web.ExpectTemplateChanges(1)
}

func TestPruneWhatSomeoneDeletedIsMadeAgain(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.NoWebhook(), harness.Snapshots())
	config, secret := h.ConfigMap("config").With("value", "a").Create(), h.Secret("secret").With("value", "a").Create()
	web := h.Deployment("web").WithSnapshots().Mounts(config, secret).Create().WaitAdopted()
	configB := pruneEdit(config, "b")
	web.WaitRunning(config, "value", "b")
	configC := pruneEdit(config, "c")
	web.WaitRunning(config, "value", "c")
	secretB := pruneEdit(secret, "b")
	web.WaitRunning(secret, "value", "b")
	h.Barrier()
	rolls, history := web.TemplateChanges(), web.History()

	// The workload holds all that its history names, beside the entry.
	pruneWaitOwners(h, config.Revision(configB).Object, history[len(history)-3].Object, web.Object)

	for _, lost := range []func() *harness.Object{
		func() *harness.Object { return config.Snapshot(config.Revision(configB)).Object },
		func() *harness.Object { return secret.Snapshot(secret.Revision(secretB)).Object },
		func() *harness.Object { return config.Revision(configC).Object },
		func() *harness.Object { return secret.Revision(secretB).Object },
	} {
		o := lost()
		o.Delete()
		h.Eventually(func() error {
			if !o.Exists() {
				return fmt.Errorf("%s has not been made again", o.Ref())
			}
			return nil
		})
		collectorBarrier(h)
		h.Barrier()
	}
	config.Snapshot(config.Revision(configB)).WaitContent("value", "b")
	config.Snapshot(config.Revision(configC)).WaitContent("value", "c")
	secret.Snapshot(secret.Revision(secretB)).WaitContent("value", "b")
	web.ExpectTemplateChanges(rolls)

	// Uninstalling leaves what pods mount.
	h.Stop()
	h.Must(h.Release.Uninstall())
	collectorBarrier(h)
	pruneExpectExist(h, config.Snapshot(config.Revision(configC)).Object)
	h.DeletePod(web.Pods()[0])
	web.WaitRunning(config, "value", "c")
}
