package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/test/harness"
)

// Each namespace has a ConfigMap. In one of rolledEvery, a Deployment reads that and a Secret which does not exist,
// and is rolled once.
const rolledEvery = 10

func (r *run) churn(ctx context.Context) (err error) {
	s, err := r.open(ctx, "churn", reference.scaled(r.Scale).withPayload(kib), still)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if err := s.restart(ctx, direct); err != nil {
		return err
	}
	before, err := s.liveHeap(ctx)
	if err = errors.Join(err, s.saveProfile(ctx, s.controller.Get, "before", "heap?gc=1")); err != nil {
		return err
	}
	n := scale(10000, r.Scale)
	if err := each(ctx, n, func(ctx context.Context, i int) error {
		return s.comeAndGo(ctx, types.NamespacedName{Namespace: fmt.Sprint("preview-", i), Name: "app"}, i%rolledEvery == 0)
	}); err != nil {
		return err
	}
	if _, err := s.awaitIdle(ctx); err != nil {
		return err
	}
	after, err := s.liveHeap(ctx)
	if err != nil {
		return err
	}
	more := 100 * (ratio(after, before) - 1)
	r.add(Row{
		Measure: fmt.Sprintf("Live heap after %d namespaces and sources have come and gone", n),
		Result:  fmt.Sprintf("%s, %+.1f %%", after, more), Target: "within 5 %", Met: more <= 5,
	})
	return s.saveProfile(ctx, s.controller.Get, "after", "heap?gc=1")
}

func (s *site) comeAndGo(ctx context.Context, app types.NamespacedName, rolled bool) error {
	namespaces := s.cluster.Client.CoreV1().Namespaces()
	if err := errors.Join(s.cluster.EnsureNamespace(ctx, app.Namespace), s.createConfigMap(ctx, objectMeta(app))); err != nil {
		return err
	}
	if err := poll(ctx, 200*time.Millisecond, time.Minute, func() error { return s.hasRevision(ctx, app.Namespace) }); err != nil {
		return err
	}
	contents := []schema.GroupVersionResource{harness.ConfigMap.Resource(), harness.ConfigMap.RevisionResource()}
	if rolled {
		if err := s.createAndRoll(ctx, app); err != nil {
			return err
		}
		contents = append(contents, harness.Deployment.Resource(), appsv1.SchemeGroupVersion.WithResource("replicasets"),
			corev1.SchemeGroupVersion.WithResource("pods"))
	}
	// The rest is what the namespace controller would do, with a tenth of its requests.
	if err := namespaces.Delete(ctx, app.Namespace, metav1.DeleteOptions{}); err != nil {
		return err
	}
	for _, resource := range contents {
		if err := s.cluster.Metadata.Resource(resource).Namespace(app.Namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}); err != nil {
			return err
		}
	}
	namespace, err := namespaces.Get(ctx, app.Namespace, metav1.GetOptions{})
	if err != nil {
		return err
	}
	namespace.Spec.Finalizers = nil
	_, err = namespaces.Finalize(ctx, namespace, metav1.UpdateOptions{})
	return err
}

func (s *site) hasRevision(ctx context.Context, namespace string) error {
	list, err := s.cluster.Metadata.Resource(harness.ConfigMap.RevisionResource()).Namespace(namespace).List(ctx, metav1.ListOptions{})
	if err == nil && len(list.Items) == 0 {
		err = fmt.Errorf("namespace %s has no revision", namespace)
	}
	return err
}

func (s *site) createAndRoll(ctx context.Context, app types.NamespacedName) error {
	if err := s.createApp(ctx, app); err != nil {
		return err
	}
	deployments, stampKey := s.cluster.Client.AppsV1().Deployments(app.Namespace), "ccm-"+app.Name
	created, err := deployments.Get(ctx, app.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	stamp := created.Spec.Template.Annotations[stampKey]
	patch := []byte(`{"data":{"` + editedKey + `":"1"}}`)
	_, err = s.cluster.Client.CoreV1().ConfigMaps(app.Namespace).Patch(ctx, app.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	if err != nil {
		return err
	}
	return poll(ctx, 200*time.Millisecond, time.Minute, func() error {
		d, err := deployments.Get(ctx, app.Name, metav1.GetOptions{})
		if err == nil && d.Spec.Template.Annotations[stampKey] == stamp {
			err = fmt.Errorf("deployment %s has not rolled", app)
		}
		return err
	})
}
