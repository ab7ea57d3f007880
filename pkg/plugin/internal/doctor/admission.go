package doctor

import (
	"context"
	"crypto/x509"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/delivery"
)

// This file checks admission. The webhooks fail open, so only a request through the API server shows whether they work.

const expiryWarning = 7 * 24 * time.Hour

var dryRun = metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}

// configuration returns nil if the release has no webhooks.
func (c *checker) configuration(ctx context.Context) (*admissionv1.MutatingWebhookConfiguration, error) {
	found, err := c.Client.MutatingWebhookConfigurations().Get(ctx, c.Release,
		metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return found, err
}

func (c *checker) certificate(ctx context.Context) (Finding, error) {
	configuration, err := c.configuration(ctx)
	if err != nil {
		return Finding{}, err
	}
	if configuration == nil || len(configuration.Webhooks) == 0 {
		return outcome(OK, "none is needed without webhooks")
	}
	authorities, err := cert.ParseCertsPEM(configuration.Webhooks[0].ClientConfig.CABundle)
	if err != nil {
		return outcome(Failed, "the webhooks have no CA bundle; see the controller's log or, under cert-manager, its "+
			"Certificate")
	}
	last := slices.MaxFunc(authorities,
		func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }).NotAfter
	switch day := last.Format(time.DateOnly); {
	case time.Until(last) < 0:
		return outcome(Failed, "the webhooks' CA expired on %s", day)
	case time.Until(last) < expiryWarning:
		return outcome(Warning, "the webhooks' CA expires on %s, and has not been renewed", day)
	default:
		return outcome(OK, "the webhooks' CA is valid until %s", day)
	}
}

// probePod passes the restricted Pod Security Standard. It is never stored.
func probePod() corev1.PodSpec {
	return corev1.PodSpec{
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Containers: []corev1.Container{{Name: "probe", Image: api.ProbeName, SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		}}},
	}
}

const ownNamespace = "admission passes over configrev's own namespace; name another with -n"

func (c *checker) webhook(ctx context.Context) (Finding, error) {
	if c.Namespace == c.ReleaseNamespace {
		return outcome(Unknown, ownNamespace)
	}
	labels := map[string]string{"app": api.ProbeName}
	probe, err := c.clientset.AppsV1().Deployments(c.Namespace).Create(ctx, &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: api.ProbeName},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: probePod()},
		},
	}, dryRun)
	if err != nil {
		return Finding{}, err
	}
	if probe.Annotations[api.ProbeAnnotation] != "" {
		return outcome(OK, "the API server reaches it, and trusts its certificate")
	}
	configuration, err := c.configuration(ctx)
	if err != nil {
		return Finding{}, err
	}
	if configuration == nil {
		return outcome(Warning, "it is turned off, so a release that changes image and config together may roll twice")
	}
	return outcome(Failed, "it did not answer a dry run; check that a replica is ready, and that the API server may "+
		"reach its port (the chart has hostNetwork and ports.webhook for that)")
}

func (c *checker) delivery(ctx context.Context) (Finding, error) {
	switch {
	case c.Graph.Config().OnlyLive:
		return outcome(Warning, "snapshots are turned off, so every pod mounts its sources, protected or not")
	case c.Namespace == c.ReleaseNamespace:
		return outcome(Unknown, ownNamespace)
	}
	snapshots := delivery.Map{ConfigMaps: map[string]string{"source": "snapshot"}}
	probe, err := c.clientset.CoreV1().Pods(c.Namespace).Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name:        api.ProbeName,
			Labels:      map[string]string{delivery.Label: delivery.Snapshot},
			Annotations: map[string]string{delivery.MapAnnotation: snapshots.String()},
		},
		Spec: probePod(),
	}, dryRun)
	if err != nil {
		return Finding{}, err
	}
	if probe.Annotations[delivery.DeliveredAnnotation] == "" {
		return outcome(Failed, "a pod that asks for snapshots does not get them; check the webhook, or upgrade the chart "+
			"to get its admission policy back")
	}
	configuration, err := c.configuration(ctx)
	switch {
	case err != nil:
		return outcome(OK, "pods get their snapshots")
	case configuration != nil && slices.ContainsFunc(configuration.Webhooks, func(w admissionv1.MutatingWebhook) bool {
		return w.Name == "pods.configrev.io"
	}):
		return outcome(OK, "pods get their snapshots from the webhook, so not while configrev is down")
	}
	return outcome(OK, "pods get their snapshots from the admission policy, even while configrev is down")
}
