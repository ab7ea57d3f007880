// Package kube is configrev's one way to the API server. It hides which kind
// of source or workload a request is for, and puts every write under one field
// manager.
package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	admissionv1client "k8s.io/client-go/kubernetes/typed/admissionregistration/v1"
	appsv1client "k8s.io/client-go/kubernetes/typed/apps/v1"
	batchv1client "k8s.io/client-go/kubernetes/typed/batch/v1"
	coordinationv1client "k8s.io/client-go/kubernetes/typed/coordination/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	networkingv1client "k8s.io/client-go/kubernetes/typed/networking/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	configurator "github.com/configrev/configrev/pkg/apis/configurator/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
)

// Client reaches one API server.
type Client struct {
	// These give client-go's typed clients, such as Pods(namespace).
	corev1client.CoreV1Interface
	batchv1client.BatchV1Interface
	coordinationv1client.LeasesGetter
	networkingv1client.IngressesGetter
	admissionv1client.MutatingWebhookConfigurationsGetter

	Metadata metadata.Interface
	Dynamic  dynamic.Interface
	// Policies serves the group configrev.io.
	Policies rest.Interface

	discovery *discovery.DiscoveryClient
	// These take the resource as an argument, so that one request serves every kind of source, workload or revision.
	core, apps, revisions rest.Interface
}

var (
	createOptions = metav1.CreateOptions{FieldManager: ownership.Manager}
	patchOptions  = metav1.PatchOptions{FieldManager: ownership.Manager}
)

// New makes a client. A read-only one refuses every write before it is sent, so that
// a dry run writes nothing even if some caller forgets to check for it.
func New(config *rest.Config, readOnly bool) (*Client, error) {
	config = rest.CopyConfig(config)
	if config.RateLimiter == nil && config.QPS > 0 {
		// One limit for all the clients below, rather than one each.
		config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(config.QPS, max(config.Burst, 1))
	}
	if readOnly {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return readOnlyTransport{next} })
	}
	c, err := connect(config)
	if err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", config.Host, err)
	}
	return c, nil
}

func connect(config *rest.Config) (*Client, error) {
	config.ContentType = runtime.ContentTypeProtobuf
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	// The whole clientset would link the clients of every API group, whose code then counts as resident memory.
	c := &Client{}
	var errs [11]error
	var apps *appsv1client.AppsV1Client
	c.CoreV1Interface, errs[0] = corev1client.NewForConfigAndClient(config, httpClient)
	c.BatchV1Interface, errs[1] = batchv1client.NewForConfigAndClient(config, httpClient)
	c.LeasesGetter, errs[2] = coordinationv1client.NewForConfigAndClient(config, httpClient)
	c.IngressesGetter, errs[3] = networkingv1client.NewForConfigAndClient(config, httpClient)
	c.MutatingWebhookConfigurationsGetter, errs[4] = admissionv1client.NewForConfigAndClient(config, httpClient)
	apps, errs[5] = appsv1client.NewForConfigAndClient(config, httpClient)
	c.discovery, errs[6] = discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	c.Metadata, errs[7] = metadata.NewForConfigAndClient(config, httpClient)
	c.Dynamic, errs[8] = dynamic.NewForConfigAndClient(config, httpClient)
	c.Policies, errs[9] = customClient(config, httpClient, configrev.SchemeGroupVersion, configrev.AddToScheme)
	c.revisions, errs[10] = customClient(config, httpClient, configurator.SchemeGroupVersion, configurator.AddToScheme)
	c.core, c.apps = c.CoreV1Interface.RESTClient(), apps.RESTClient()
	return c, errors.Join(errs[:]...)
}

// customClient makes the client of a group of custom resources, which the API server has only as JSON.
func customClient(
	config *rest.Config, httpClient *http.Client, version schema.GroupVersion, addToScheme func(*runtime.Scheme) error,
) (rest.Interface, error) {
	scheme := runtime.NewScheme()
	if err := addToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.GroupVersion, config.APIPath = &version, "/apis"
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeJSON, runtime.ContentTypeJSON
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	return rest.RESTClientForConfigAndClient(config, httpClient)
}

type readOnlyTransport struct{ next http.RoundTripper }

func (t readOnlyTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodGet {
		return nil, errors.New("a dry run writes nothing")
	}
	return t.next.RoundTrip(r)
}

// MetaPatch is a change to an object's metadata. A nil value in a map removes the key.
type MetaPatch struct {
	Labels          map[string]*string       `json:"labels,omitempty"`
	Annotations     map[string]*string       `json:"annotations,omitempty"`
	OwnerReferences *[]metav1.OwnerReference `json:"ownerReferences,omitempty"`
	ManagedFields   ownership.Fields         `json:"managedFields,omitempty"`

	// These two are preconditions. PatchMeta sets the first.
	UID             types.UID `json:"uid,omitempty"`
	ResourceVersion string    `json:"resourceVersion,omitempty"`

	// DryRun is that option of PatchMeta's request.
	DryRun []string `json:"-"`
}

// Label sets a label that has the value from to another. Empty means absent.
func (p *MetaPatch) Label(key, from, to string) { change(&p.Labels, key, from, to) }

// Annotate is Label for an annotation.
func (p *MetaPatch) Annotate(key, from, to string) { change(&p.Annotations, key, from, to) }

func change(values *map[string]*string, key, from, to string) {
	if from == to {
		return
	}
	if *values == nil {
		*values = map[string]*string{}
	}
	(*values)[key] = nil
	if to != "" {
		(*values)[key] = &to
	}
}

// Empty reports whether the patch would change nothing.
func (p *MetaPatch) Empty() bool {
	return len(p.Labels) == 0 && len(p.Annotations) == 0 && p.OwnerReferences == nil && len(p.ManagedFields) == 0
}

// PatchMeta changes the metadata of the object with this UID.
func (c *Client) PatchMeta(
	ctx context.Context, resource schema.GroupVersionResource, meta *object.Meta, patch MetaPatch,
) (*metav1.PartialObjectMetadata, error) {
	patch.UID = meta.UID
	body, err := json.Marshal(map[string]MetaPatch{"metadata": patch})
	if err != nil {
		return nil, err
	}
	// To apply a merge patch, the API server passes the whole object through JSON, which damages a ConfigMap's text
	// if that is not UTF-8. So sources get a strategic patch, unless it sets the ownerReferences: a strategic patch
	// can add to that list, but would remove nothing from it.
	patchType := types.MergePatchType
	if resource.Group == "" && patch.OwnerReferences == nil {
		patchType = types.StrategicMergePatchType
	}
	options := metav1.PatchOptions{FieldManager: ownership.Manager, DryRun: patch.DryRun}
	return c.Metadata.Resource(resource).Namespace(meta.Namespace).Patch(ctx, meta.Name, patchType, body, options)
}

// Delete deletes exactly this version of this object.
func (c *Client) Delete(
	ctx context.Context, resource schema.GroupVersionResource, meta *object.Meta, propagation metav1.DeletionPropagation,
) error {
	return c.Metadata.Resource(resource).Namespace(meta.Namespace).Delete(ctx, meta.Name, metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: &meta.UID, ResourceVersion: &meta.ResourceVersion},
		PropagationPolicy: &propagation,
	})
}
