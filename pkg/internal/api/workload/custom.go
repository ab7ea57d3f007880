package workload

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/configrev/configrev/pkg/internal/api/settings"
)

func parseCustom(kind *Kind, u *unstructured.Unstructured, config *settings.Config) *Workload {
	raw, _, _ := unstructured.NestedMap(u.Object, "spec", "template")
	template := &corev1.PodTemplateSpec{}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw, template)
	if err != nil {
		// Its stamps still hold their revisions.
		template = &corev1.PodTemplateSpec{}
		template.Annotations, _, _ = unstructured.NestedStringMap(raw, "metadata", "annotations")
	}
	borrows := ""
	if text(u, "spec", "workloadRef", "kind") == Deployment.Name {
		borrows, template = text(u, "spec", "workloadRef", "name"), &corev1.PodTemplateSpec{}
	}
	status := customStatus(kind, u).withOutage(0)
	status.KeepsOldPods = status.Manual != "" && number(u, 0, "status", "updatedReplicas") < number(u, 0, "status", "replicas")
	w := trim(kind, u, nil, template, status, config)
	if w.InPlace = updatesInPlace(u); w.InPlace {
		w.AnnotationsInEnv = annotationsInEnv(&template.Spec)
	}
	w.hasTemplateMeta = raw["metadata"] != nil
	if w.Borrows = borrows; borrows != "" || raw == nil {
		w.Reads, w.ProviderClasses, w.Rules = nil, nil, nil
	}
	if err != nil {
		w.Settings.Frozen = true
		w.Settings.Invalid = append(w.Settings.Invalid, settings.Invalid{
			Key: "spec.template", Value: err.Error(), Valid: "a pod template", Effect: "this workload is not rolled",
		})
	}
	return w
}

// customStatus follows Argo Rollouts' phases where a kind has them, and the
// replica counts that most kinds share where it does not.
func customStatus(kind *Kind, u *unstructured.Unstructured) Status {
	s := Status{
		Completed: true, Observed: number(u, u.GetGeneration(), "status", "observedGeneration") >= u.GetGeneration(),
	}
	if u.GetKind() == "Rollout" {
		_, reported := u.Object["status"]
		s.Observed = s.Observed && reported
		// Only Argo can tell a long analysis from a roll that is stuck.
		s.Deadline = time.Duration(max(1, number(u, 600, "spec", "progressDeadlineSeconds"))) * time.Second
	}
	s.MinReadySeconds = int32(min(number(u, 0, "spec", "minReadySeconds"), math.MaxInt32))
	s.Replicas = int32(min(number(u, number(u, 1, "status", "replicas"), "spec", "replicas"), math.MaxInt32))
	s.Ready = int32(min(number(u, 0, "status", "readyReplicas"), math.MaxInt32))
	s.Borrowed = number(u, 0, "status", "workloadObservedGeneration")
	if text(u, "spec", "paused") == "true" {
		s.Manual = Paused
	}
	if (kind.IsDeploymentConfig() && readDeploymentConfig(u, &s)) || !s.Observed {
		return s
	}
	s.Phased = text(u, "status", "observedGeneration") != ""
	switch text(u, "status", "phase") {
	case "Healthy":
		s.Healthy = true
	case "Degraded":
		s.Failed = true
		s.Aborted = text(u, "status", "abort") == "true" && !strings.Contains(text(u, "status", "message"), "timed out")
	case "Paused":
		s.Manual = Paused
	case "Progressing":
	default:
		s.Phased = false
		// Counts of zero are left out, so a kind counts only if it shows its total.
		want := number(u, 0, "status", "replicas")
		s.Healthy = number(u, want, "status", "updatedReplicas") >= want &&
			max(number(u, 0, "status", "readyReplicas"), number(u, 0, "status", "availableReplicas")) >= want
	}
	return s
}

func text(u *unstructured.Unstructured, path ...string) string {
	value, found, _ := unstructured.NestedFieldNoCopy(u.Object, path...)
	if !found {
		return ""
	}
	return fmt.Sprint(value)
}

// number reads a field that some kinds keep as a string.
func number(u *unstructured.Unstructured, otherwise int64, path ...string) int64 {
	n, err := strconv.ParseInt(text(u, path...), 10, 64)
	if err != nil {
		return otherwise
	}
	return n
}
