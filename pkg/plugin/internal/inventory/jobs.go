package inventory

import (
	"context"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/kube"
)

// The kinds of the readers that are never rolled, and so are not in the controller's graph.
var (
	CronJobKind = &workload.Kind{Resource: batchv1.SchemeGroupVersion.WithResource("cronjobs"), Name: "CronJob"}
	JobKind     = &workload.Kind{Resource: batchv1.SchemeGroupVersion.WithResource("jobs"), Name: "Job"}
)

// Jobs lists one of those kinds in the namespaces that configrev watches, as far as the user may.
func (s *Inventory) Jobs(ctx context.Context, kind *workload.Kind) (jobs []*workload.Workload, err error) {
	for _, namespace := range s.namespaces() {
		list := kube.Lister(s.Client.CronJobs(namespace).List)
		if kind == JobKind {
			list = kube.Lister(s.Client.Jobs(namespace).List)
		}
		_, err := kube.Each(ctx, list, func(obj runtime.Object) error {
			job, err := workload.Parse(kind, obj, s.Graph.Config())
			if err == nil && s.Graph.Config().Watches(job.Namespace) {
				jobs = append(jobs, job)
			}
			return err
		})
		if apierrors.IsForbidden(err) {
			s.Caveat("you may not list %s %s, so this leaves them out", kind.Resource.Resource, s.Where())
		} else if err != nil {
			return nil, fmt.Errorf("listing %s: %w", kind.Resource.Resource, err)
		}
	}
	return jobs, nil
}
