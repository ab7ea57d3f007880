package certificate

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
)

// hostsOf returns the names by which the API server calls the webhooks.
func hostsOf(config *admissionregistrationv1.MutatingWebhookConfiguration) []string {
	var hosts []string
	for _, webhook := range config.Webhooks {
		switch c := webhook.ClientConfig; {
		case c.Service != nil:
			hosts = append(hosts, c.Service.Name+"."+c.Service.Namespace+".svc")
		case c.URL != nil:
			// The API server stores only URLs that parse.
			if u, err := url.Parse(*c.URL); err == nil {
				hosts = append(hosts, u.Hostname())
			}
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func trusts(config *admissionregistrationv1.MutatingWebhookConfiguration, bundle []byte) bool {
	return !slices.ContainsFunc(config.Webhooks, func(webhook admissionregistrationv1.MutatingWebhook) bool {
		return !bytes.Equal(webhook.ClientConfig.CABundle, bundle)
	})
}

// publish sets the bundle and nothing else, so we own no field that the chart sets.
func (i *Issuer) publish(
	ctx context.Context, config *admissionregistrationv1.MutatingWebhookConfiguration, bundle []byte,
) error {
	patch := admissionapply.MutatingWebhookConfiguration(config.Name).WithResourceVersion(config.ResourceVersion)
	for _, w := range config.Webhooks {
		client := admissionapply.WebhookClientConfig().WithCABundle(bundle...)
		patch.WithWebhooks(admissionapply.MutatingWebhook().WithName(w.Name).WithClientConfig(client))
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	_, err = i.configurations.Patch(ctx, config.Name, types.StrategicMergePatchType, body,
		metav1.PatchOptions{FieldManager: fieldManager})
	if err != nil {
		return fmt.Errorf("patching the MutatingWebhookConfiguration %s: %w", config.Name, err)
	}
	return nil
}
