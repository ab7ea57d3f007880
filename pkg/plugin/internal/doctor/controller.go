package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/utils/ptr"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/plugin/internal/migrate"
)

// This file checks that the controller runs, and that nothing stands in its way.

// leaseSlack covers the difference between this machine's clock and the controller's.
const leaseSlack = 30 * time.Second

func (c *checker) controller(ctx context.Context) (Finding, error) {
	for _, kind := range monitor.SourceKinds(c.Graph.Config()) {
		resource := kind.Names().RevisionResource.GroupResource()
		if served, err := c.Client.FindKind(ctx, resource); err != nil {
			return Finding{}, err
		} else if served == nil {
			return outcome(Failed, "the cluster does not serve %s; install the chart, or apply its CRDs", resource)
		}
	}
	lease, err := c.Client.Leases(c.ReleaseNamespace).Get(ctx, c.Release, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return outcome(Failed, "no replica has ever led release %s in namespace %s; check --release and "+
			"--release-namespace, and that it is no dry run", c.Release, c.ReleaseNamespace)
	}
	if err != nil {
		return Finding{}, err
	}
	holder, renewed := ptr.Deref(lease.Spec.HolderIdentity, ""), ptr.Deref(lease.Spec.RenewTime, metav1.MicroTime{})
	duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
	if holder == "" || time.Since(renewed.Time) > duration+leaseSlack {
		return outcome(Failed, "no replica leads, so nothing rolls; see kubectl logs -n %s deploy/%s", c.ReleaseNamespace,
			c.Release)
	}
	return outcome(OK, "%s leads", holder)
}

// neededRights returns the verbs that the controller's flags call for, for each resource in a managed namespace.
func neededRights(config *settings.Config) map[schema.GroupResource]string {
	rights := map[schema.GroupResource]string{
		{Resource: "pods"}: "get list watch", {Resource: "events"}: "get create",
		{Group: "batch", Resource: "jobs"}: "list", {Group: "batch", Resource: "cronjobs"}: "list",
	}
	for _, kind := range monitor.SourceKinds(config) {
		for _, resource := range []schema.GroupVersionResource{kind.Names().Resource, kind.Names().RevisionResource} {
			rights[resource.GroupResource()] = "get list watch create patch delete"
		}
	}
	for _, kind := range slices.Concat(workload.BuiltIn, workload.EntryKinds) {
		rights[kind.Resource.GroupResource()] = "get list watch patch"
	}
	for _, name := range config.WorkloadKinds {
		rights[schema.ParseGroupResource(name)] = "get list watch patch"
	}
	rights[configrev.ConfigStatuses.GroupResource()] = "get list watch create delete"
	if config.Checks {
		rights[schema.GroupResource{Resource: "pods"}] += " create"
	}
	if config.DeleteStuckPods || config.DeleteFailingPods || config.Checks {
		rights[schema.GroupResource{Resource: "pods"}] += " delete"
	}
	if config.CSI() {
		rights[api.MountResource] = "list watch"
	}
	return rights
}

func (c *checker) rights(ctx context.Context) (Finding, error) {
	user := serviceaccount.MakeUsername(c.ReleaseNamespace, c.Release)
	groups := append(serviceaccount.MakeGroupNames(c.ReleaseNamespace), "system:authenticated")
	var lacking []string
	for resource, verbs := range neededRights(c.Graph.Config()) {
		for verb := range strings.FieldsSeq(verbs) {
			review, err := c.clientset.AuthorizationV1().SubjectAccessReviews().Create(ctx,
				&authorizationv1.SubjectAccessReview{
					Spec: authorizationv1.SubjectAccessReviewSpec{User: user, Groups: groups,
						ResourceAttributes: &authorizationv1.ResourceAttributes{
							Namespace: c.Namespace, Verb: verb, Group: resource.Group, Resource: resource.Resource,
						}},
				}, metav1.CreateOptions{})
			if err != nil {
				return Finding{}, err
			}
			if !review.Status.Allowed {
				lacking = append(lacking, verb+" "+resource.Resource)
			}
		}
	}
	if slices.Sort(lacking); len(lacking) > 0 {
		return outcome(Failed, "in namespace %s its ServiceAccount may not: %s; upgrade the chart to get its roles back",
			c.Namespace, source.ListKeys(lacking))
	}
	return outcome(OK, "its ServiceAccount has what it needs in namespace %s", c.Namespace)
}

func (c *checker) otherTools(ctx context.Context) (Finding, error) {
	tools, everywhere, err := migrate.FindTools(ctx, c.Client, c.Namespace)
	switch {
	case err != nil:
		return Finding{}, err
	case len(tools) > 0:
		return outcome(Warning, "%s is deployment/%s in namespace %s, so one edit may restart a workload twice; see "+
			"kubectl configrev migrate", tools[0].Name, tools[0].Deployment, tools[0].Namespace)
	case !everywhere:
		return outcome(Unknown, "you may not list Deployments outside namespace %s", c.Namespace)
	}
	return outcome(OK, "neither Reloader nor Wave is installed")
}

// quota warns from nine tenths on, since each edit takes one more object until an old one is pruned.
func (c *checker) quota(ctx context.Context) (Finding, error) {
	quotas, err := c.Client.ResourceQuotas(c.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return Finding{}, err
	}
	var tight []string
	for _, quota := range quotas.Items {
		for _, kind := range monitor.SourceKinds(c.Graph.Config()) {
			plural, revisions := kind.Names().Resource.Resource, kind.Names().RevisionResource.GroupResource().String()
			for _, name := range []string{plural, "count/" + plural, "count/" + revisions} {
				hard, limited := quota.Status.Hard[corev1.ResourceName(name)]
				if used := quota.Status.Used[corev1.ResourceName(name)]; limited && used.Value()*10 >= hard.Value()*9 {
					tight = append(tight,
						fmt.Sprintf("resourcequota/%s has used %d of %d %s", quota.Name, used.Value(), hard.Value(), name))
				}
			}
		}
	}
	if len(tight) > 0 {
		return outcome(Warning, "%s; revisions and snapshots count towards that", strings.Join(tight, ", "))
	}
	return outcome(OK, "namespace %s has room for revisions and snapshots", c.Namespace)
}
