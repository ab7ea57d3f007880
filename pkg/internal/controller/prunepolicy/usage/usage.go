// Package usage finds every ConfigMap and Secret that an object names, in a
// typed reference or in text. That is more than a workload reads: a pull secret
// or a volume driver's credentials roll nothing, and must still exist.
package usage

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/configrev/configrev/pkg/internal/api/compat"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/kube"
)

// Of returns what an object names, in no order and perhaps repeated. It takes a
// pod, workload, history entry, Job, CronJob, ServiceAccount or Ingress.
func Of(obj runtime.Object, config *settings.Config, mentions Mentions) ([]source.Ref, error) {
	var found refs
	// Other controllers take names from annotations, as an ingress controller does that of a password file.
	meta := obj.(metav1.Object)
	texts := slices.Collect(maps.Values(meta.GetAnnotations()))
	switch o := obj.(type) {
	case *corev1.ServiceAccount:
		found.addServiceAccount(o)
	case *networkingv1.Ingress:
		found.addIngress(&o.Spec)
	default:
		template, err := templateOf(obj)
		if err != nil {
			return nil, err
		}
		// History entries get these annotations from their workload.
		annotated := compat.Annotated{
			Namespace: meta.GetNamespace(), Workload: meta.GetAnnotations(), Template: template.Annotations,
		}
		found = append(settings.OfWorkload(nil, meta.GetAnnotations(), nil).AlsoReads,
			compat.RulesOf(annotated, config).Named()...)
		found.addPod(&template.Spec)
		texts = append(texts, textsOf(template)...)
	}
	return append(found, mentions.In("", texts...)...), nil
}

// textsOf returns the places in which a program may be told the name of an object that it reads through the API.
func textsOf(template *corev1.PodTemplateSpec) []string {
	texts := slices.Collect(maps.Values(template.Annotations))
	for _, container := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
		texts = slices.Concat(texts, container.Command, container.Args)
		for _, variable := range container.Env {
			texts = append(texts, variable.Value)
		}
	}
	return texts
}

func templateOf(obj runtime.Object) (*corev1.PodTemplateSpec, error) {
	switch o := obj.(type) {
	case *corev1.Pod:
		return &corev1.PodTemplateSpec{Spec: o.Spec}, nil
	case *appsv1.Deployment:
		return &o.Spec.Template, nil
	case *appsv1.StatefulSet:
		return &o.Spec.Template, nil
	case *appsv1.DaemonSet:
		return &o.Spec.Template, nil
	case *appsv1.ReplicaSet, *appsv1.ControllerRevision:
		template, _ := kube.EntryTemplate(obj)
		return template, nil
	case *batchv1.Job:
		return &o.Spec.Template, nil
	case *batchv1.CronJob:
		return &o.Spec.JobTemplate.Spec.Template, nil
	case *unstructured.Unstructured:
		raw, _, _ := unstructured.NestedMap(o.Object, "spec", "template")
		template := &corev1.PodTemplateSpec{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw, template); err != nil {
			return nil, fmt.Errorf("the spec.template of %s is not a pod template: %w", o.GetName(), err)
		}
		return template, nil
	}
	return nil, fmt.Errorf("%T has no pod template", obj)
}

type refs []source.Ref

func (r *refs) add(kind source.Kind, name string) {
	if name != "" {
		*r = append(*r, source.Ref{Kind: kind, Name: name})
	}
}

func (r *refs) addSecrets(secrets ...corev1.LocalObjectReference) {
	for _, secret := range secrets {
		r.add(source.Secret, secret.Name)
	}
}

func (r *refs) addPod(spec *corev1.PodSpec) {
	debugging := &corev1.PodSpec{}
	for _, container := range spec.EphemeralContainers {
		debugging.Containers = append(debugging.Containers, corev1.Container(container.EphemeralContainerCommon))
	}
	for _, read := range append(workload.ReadsOf(spec), workload.ReadsOf(debugging)...) {
		r.add(read.Kind, read.Name)
	}
	r.addSecrets(spec.ImagePullSecrets...)
	for i := range spec.Volumes {
		if secret := credentialsOf(&spec.Volumes[i].VolumeSource); secret != nil {
			r.addSecrets(*secret)
		}
	}
}

// credentialsOf returns the Secret with which a volume's driver logs in, or nil.
func credentialsOf(v *corev1.VolumeSource) *corev1.LocalObjectReference {
	switch {
	case v.CSI != nil:
		return v.CSI.NodePublishSecretRef
	case v.AzureFile != nil:
		return &corev1.LocalObjectReference{Name: v.AzureFile.SecretName}
	case v.CephFS != nil:
		return v.CephFS.SecretRef
	case v.Cinder != nil:
		return v.Cinder.SecretRef
	case v.FlexVolume != nil:
		return v.FlexVolume.SecretRef
	case v.ISCSI != nil:
		return v.ISCSI.SecretRef
	case v.RBD != nil:
		return v.RBD.SecretRef
	case v.ScaleIO != nil:
		return v.ScaleIO.SecretRef
	case v.StorageOS != nil:
		return v.StorageOS.SecretRef
	}
	return nil
}

func (r *refs) addServiceAccount(account *corev1.ServiceAccount) {
	r.addSecrets(account.ImagePullSecrets...)
	for _, secret := range account.Secrets {
		r.add(source.Secret, secret.Name)
	}
}

func (r *refs) addIngress(spec *networkingv1.IngressSpec) {
	for _, tls := range spec.TLS {
		r.add(source.Secret, tls.SecretName)
	}
	r.addBackend(spec.DefaultBackend)
	for _, rule := range spec.Rules {
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			r.addBackend(&path.Backend)
		}
	}
}

func (r *refs) addBackend(backend *networkingv1.IngressBackend) {
	if backend == nil || backend.Resource == nil || ptr.Deref(backend.Resource.APIGroup, "") != "" {
		return
	}
	if kind, ok := source.ParseKind(backend.Resource.Kind); ok {
		r.add(kind, backend.Resource.Name)
	}
}
