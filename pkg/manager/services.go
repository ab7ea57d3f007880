package manager

import (
	"context"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"

	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/outbound"
)

// This file tells `doctor` whether Prometheus and the receivers of notifications can be reached. The plugin cannot
// test that itself, since it has neither the pod's network nor its credentials.

const (
	checkInterval = time.Minute
	// recheckInterval applies after a problem, so that whoever is mending it soon sees the result.
	recheckInterval = 10 * time.Second
	publishTimeout  = 5 * time.Second
)

// checkServices tests the services until ctx is done, and publishes each change. The settings must be published first.
func (m *Manager) checkServices(ctx context.Context) {
	logger := klog.FromContext(ctx)
	var published string
	// Start from what the last leader published, so that an unchanged result is not written again.
	if have, err := m.client.ConfigMaps(m.options.Namespace).Get(ctx, m.options.Release+settings.PublishedSuffix,
		metav1.GetOptions{}); err == nil {
		published = have.Data[outbound.ChecksKey]
	}
	for {
		checks := m.runChecks(ctx)
		if ctx.Err() != nil {
			return
		}
		// Marshal cannot fail on strings.
		encoded, _ := json.Marshal(checks)
		wait := checkInterval
		if !checks.Passed() {
			wait = recheckInterval
		}
		if string(encoded) != published {
			if !checks.Passed() {
				logger.Error(nil, "A service cannot be used", "checks", string(encoded))
			}
			if m.publish(ctx, outbound.ChecksKey, encoded) {
				published = string(encoded)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func (m *Manager) runChecks(ctx context.Context) (checks outbound.Checks) {
	if m.prometheus != nil {
		checks.Prometheus = &outbound.Check{}
		if err := m.prometheus.Check(ctx); err != nil {
			checks.Prometheus.Problem = err.Error()
		}
	}
	if m.notifier != nil {
		checks.Notifications = m.notifier.Check(ctx)
	}
	return checks
}

func (m *Manager) publishDelivery(ctx context.Context, receiver string, delivery outbound.Delivery) {
	// Marshal cannot fail on a string and the present time.
	encoded, _ := json.Marshal(delivery)
	m.publish(ctx, outbound.DeliveryKey(receiver), encoded)
}

// publish sets one key of the settings ConfigMap, and reports false if it must be tried again.
func (m *Manager) publish(ctx context.Context, key string, value []byte) bool {
	if m.options.DryRun {
		return true
	}
	limited, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	patch, _ := json.Marshal(map[string]map[string]string{"data": {key: string(value)}})
	_, err := m.client.ConfigMaps(m.options.Namespace).Patch(limited, m.options.Release+settings.PublishedSuffix,
		types.MergePatchType, patch, metav1.PatchOptions{FieldManager: ownership.Manager})
	if err != nil && ctx.Err() == nil {
		klog.FromContext(ctx).Error(err, "Cannot publish a result for kubectl configrev doctor", "key", key)
	}
	return err == nil
}
