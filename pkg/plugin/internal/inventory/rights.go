package inventory

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/monitor"
)

// Caveat notes something that the answer leaves out or assumes, once.
func (s *Inventory) Caveat(format string, args ...any) {
	if caveat := fmt.Sprintf(format, args...); !slices.Contains(s.Caveats, caveat) {
		s.Caveats = append(s.Caveats, caveat)
	}
}

// Hides reports whether the user may not list one of the resources.
func (s *Inventory) Hides(resources ...schema.GroupVersionResource) bool {
	return s.Need(resources...) != nil
}

// Need returns an error that names those of the resources that the user may not list.
func (s *Inventory) Need(resources ...schema.GroupVersionResource) error {
	lacking := slices.DeleteFunc(slices.Clone(s.hidden), func(r schema.GroupVersionResource) bool {
		return !slices.Contains(resources, r)
	})
	if len(lacking) == 0 {
		return nil
	}
	return errors.New("you may not list " + resourceNames(lacking) + " " + s.Where())
}

// ContentOf returns the resources in which a kind of source and its history are kept.
func ContentOf(kind source.Kind) []schema.GroupVersionResource {
	return []schema.GroupVersionResource{kind.Names().Resource, kind.Names().RevisionResource}
}

// EntriesOf returns the resource of a workload's history entries.
func EntriesOf(w *workload.Workload) schema.GroupVersionResource {
	if *w.Kind == workload.StatefulSet || *w.Kind == workload.DaemonSet {
		return workload.ControllerRevision.Resource
	}
	return workload.ReplicaSet.Resource
}

// Needed returns the resources that tell which content of some of its sources a workload runs.
func Needed(w *workload.Workload, reads workload.Reads) []schema.GroupVersionResource {
	resources := []schema.GroupVersionResource{EntriesOf(w), monitor.Pods.Resource}
	for _, read := range reads {
		resources = append(resources, ContentOf(read.Kind)...)
	}
	return resources
}

// Workloads returns the resources of every kind of workload.
func (s *Inventory) Workloads() []schema.GroupVersionResource {
	var resources []schema.GroupVersionResource
	for _, kind := range s.Kinds {
		resources = append(resources, kind.Resource)
	}
	return resources
}

// Holders returns the resources whose objects can name a revision.
func (s *Inventory) Holders() []schema.GroupVersionResource {
	resources := s.Workloads()
	for _, feed := range monitor.HistoryFeeds() {
		resources = append(resources, feed.Resource)
	}
	return resources
}

func resourceNames(resources []schema.GroupVersionResource) string {
	var names []string
	for _, resource := range resources {
		names = append(names, resource.Resource)
	}
	return strings.Join(names, ", ")
}

// HidesMounts reports whether the user may not list the records of the Secrets Store CSI driver.
func (s *Inventory) HidesMounts() bool {
	return slices.ContainsFunc(s.hidden, func(r schema.GroupVersionResource) bool {
		return r.GroupResource() == api.MountResource
	})
}
