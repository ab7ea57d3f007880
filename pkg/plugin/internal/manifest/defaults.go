package manifest

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// ChangesTemplate reports whether an apply gives a workload another pod template. A merge can drop a field that the API
// server had filled in, and would fill in again, so both templates get their defaults first. Kubernetes has no library
// for that. A default that is missing here, as of the legacy volume types, can only forecast a roll too many.
func ChangesTemplate(live, merged *unstructured.Unstructured) (bool, error) {
	before, beforeErr := workload.PodTemplateOf(live)
	after, afterErr := workload.PodTemplateOf(merged)
	defaultPod(&before.Spec)
	defaultPod(&after.Spec)
	return workload.TemplateOf(before).Base != workload.TemplateOf(after).Base, errors.Join(beforeErr, afterErr)
}

func setDefault[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

func defaultPod(spec *corev1.PodSpec) {
	setDefault(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	setDefault(&spec.DNSPolicy, corev1.DNSClusterFirst)
	setDefault(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	setDefault(&spec.SchedulerName, corev1.DefaultSchedulerName)
	setDefault(&spec.SecurityContext, &corev1.PodSecurityContext{})
	setDefault(&spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			defaultContainer(&containers[i])
		}
	}
	for i := range spec.Volumes {
		defaultVolume(&spec.Volumes[i].VolumeSource)
	}
}

func defaultContainer(c *corev1.Container) {
	if name, _, _ := strings.Cut(c.Image, "@"); strings.HasSuffix(name, ":latest") || !strings.Contains(path.Base(c.Image), ":") {
		setDefault(&c.ImagePullPolicy, corev1.PullAlways)
	}
	setDefault(&c.ImagePullPolicy, corev1.PullIfNotPresent)
	setDefault(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	setDefault(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	for i := range c.Ports {
		setDefault(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, env := range c.Env {
		if env.ValueFrom != nil && env.ValueFrom.FieldRef != nil {
			setDefault(&env.ValueFrom.FieldRef.APIVersion, "v1")
		}
	}
	var requests []*corev1.HTTPGetAction
	for _, probe := range present(c.StartupProbe, c.ReadinessProbe, c.LivenessProbe) {
		setDefault(&probe.TimeoutSeconds, 1)
		setDefault(&probe.PeriodSeconds, 10)
		setDefault(&probe.SuccessThreshold, 1)
		setDefault(&probe.FailureThreshold, 3)
		if probe.GRPC != nil {
			setDefault(&probe.GRPC.Service, new(""))
		}
		requests = append(requests, probe.HTTPGet)
	}
	if c.Lifecycle != nil {
		for _, hook := range present(c.Lifecycle.PostStart, c.Lifecycle.PreStop) {
			requests = append(requests, hook.HTTPGet)
		}
	}
	for _, request := range present(requests...) {
		setDefault(&request.Path, "/")
		setDefault(&request.Scheme, corev1.URISchemeHTTP)
	}
}

func present[T any](values ...*T) []*T {
	return slices.DeleteFunc(values, func(value *T) bool { return value == nil })
}

func defaultVolume(v *corev1.VolumeSource) {
	setDefault(v, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	mode := new(int32(0o644))
	var files []corev1.DownwardAPIVolumeFile
	switch {
	case v.ConfigMap != nil:
		setDefault(&v.ConfigMap.DefaultMode, mode)
	case v.Secret != nil:
		setDefault(&v.Secret.DefaultMode, mode)
	case v.HostPath != nil:
		setDefault(&v.HostPath.Type, new(corev1.HostPathUnset))
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		setDefault(&v.Ephemeral.VolumeClaimTemplate.Spec.VolumeMode, new(corev1.PersistentVolumeFilesystem))
	case v.DownwardAPI != nil:
		setDefault(&v.DownwardAPI.DefaultMode, mode)
		files = v.DownwardAPI.Items
	case v.Projected != nil:
		setDefault(&v.Projected.DefaultMode, mode)
		for _, part := range v.Projected.Sources {
			if part.ServiceAccountToken != nil {
				setDefault(&part.ServiceAccountToken.ExpirationSeconds, new(int64(3600)))
			}
			if part.DownwardAPI != nil {
				files = append(files, part.DownwardAPI.Items...)
			}
		}
	}
	for _, file := range files {
		if file.FieldRef != nil {
			setDefault(&file.FieldRef.APIVersion, "v1")
		}
	}
}
