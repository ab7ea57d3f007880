// Package migrate compares what Reloader and Wave roll today with what configrev would. It only reads.
//
// A tool's flags are turned into configrev's, and the controller's own translation of the annotations then says what
// the tool selects. The same translation under the merged flags, followed by the gates, says what configrev would roll.
package migrate

import (
	"context"
	"fmt"
	"path"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/configrev/configrev/pkg/internal/api/compat"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/kube"
)

// The tools' names.
const (
	reloader = compat.ReloaderName
	wave     = compat.WaveName
)

// Tool is one installation of Reloader or Wave.
type Tool struct {
	Name string `json:"name"`
	// Namespace and Deployment are empty if the tool was not found, and its default flags are assumed.
	Namespace  string `json:"namespace,omitempty"`
	Deployment string `json:"deployment,omitempty"`
	// Notes say which of its settings have no match in the values.
	Notes []string `json:"notes,omitempty"`

	// config has the flags with which configrev comes closest to it. The fields after it have the rest.
	config                          settings.Config
	ignoredKinds                    []string
	ignoresConfigMaps, onlyNotifies bool
}

// toolOf goes by the last part of an image's name, since mirrors change the rest.
func toolOf(image string) string {
	repository, _, _ := strings.Cut(image, "@")
	name, _, _ := strings.Cut(path.Base(repository), ":")
	switch {
	case name == "reloader" || strings.HasSuffix(name, "stakater-reloader") || name == "reloader-enterprise":
		return reloader
	case name == "wave" && (strings.Contains(repository, "wave-k8s") || strings.Contains(repository, "pusher")):
		return wave
	}
	return ""
}

func newTool(name string, c container) (*Tool, error) {
	t := &Tool{Name: name, config: settings.Defaults()}
	t.config.OnlyEnabled = true
	if name == wave {
		return t, t.readWave(c)
	}
	return t, t.readReloader(c)
}

// FindTools looks in all namespaces or, failing the right to that, in one. It reports whether it saw them all.
func FindTools(ctx context.Context, client *kube.Client, fallback string) (tools []*Tool, everywhere bool, err error) {
	visit := func(obj runtime.Object) error {
		d := obj.(*appsv1.Deployment)
		for _, c := range d.Spec.Template.Spec.Containers {
			if name := toolOf(c.Image); name != "" {
				t, err := newTool(name, container{c, d.Namespace})
				if err != nil {
					return fmt.Errorf("reading the flags of deployment/%s in namespace %s: %w", d.Name, d.Namespace, err)
				}
				t.Namespace, t.Deployment = d.Namespace, d.Name
				tools = append(tools, t)
			}
		}
		return nil
	}
	for _, namespace := range []string{metav1.NamespaceAll, fallback} {
		_, err = kube.Each(ctx, func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, &workload.Deployment, namespace, options)
		}, visit)
		if !apierrors.IsForbidden(err) {
			return tools, namespace == metav1.NamespaceAll, err
		}
	}
	return nil, false, err
}

// dropUnservedKinds keeps kinds that the cluster does not have out of the values.
func (t *Tool) dropUnservedKinds(ctx context.Context, client *kube.Client) error {
	var served []string
	for _, name := range t.config.WorkloadKinds {
		kind, err := client.FindKind(ctx, schema.ParseGroupResource(name))
		if err != nil {
			return err
		}
		if kind != nil {
			served = append(served, name)
		}
	}
	t.config.WorkloadKinds = served
	return nil
}
