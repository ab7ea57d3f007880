package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/configrev/configrev/pkg/internal/outbound"
)

// This file reports the controller's own tests of the services that it calls. A test from this machine would have
// another network, other CAs and no credentials.

// fromPublished makes a check of a function that judges the controller's last tests.
func (c *checker) fromPublished(judge func(outbound.Checks) (Finding, error)) func(context.Context) (Finding, error) {
	return func(context.Context) (Finding, error) {
		if c.Published[outbound.ChecksKey] == "" {
			return outcome(Unknown, "the controller has not tested this yet, or its settings cannot be read")
		}
		var checks outbound.Checks
		if err := json.Unmarshal([]byte(c.Published[outbound.ChecksKey]), &checks); err != nil {
			return Finding{}, fmt.Errorf("%s of the settings is damaged; restart the controller: %w", outbound.ChecksKey, err)
		}
		return judge(checks)
	}
}

func prometheus(checks outbound.Checks) (Finding, error) {
	switch {
	case checks.Prometheus == nil:
		return outcome(OK, "prometheusURL is not set")
	case checks.Prometheus.Problem != "":
		return outcome(Failed, "%s", checks.Prometheus.Problem)
	}
	return outcome(OK, "it answered the controller's last test query")
}

// notifications only warns of a dropped message, since nothing but the next one can show that the cause is gone.
func (c *checker) notifications(checks outbound.Checks) (Finding, error) {
	switch {
	case checks.Notifications == nil:
		return outcome(OK, "notifySecret is not set")
	case checks.Notifications.Problem != "":
		return outcome(Failed, "%s", checks.Notifications.Problem)
	}
	result := OK
	var parts []string
	for _, receiver := range checks.Notifications.Receivers {
		key := outbound.DeliveryKey(receiver)
		if c.Published[key] == "" {
			parts = append(parts, "nothing has been sent to "+receiver+" yet")
			continue
		}
		var last outbound.Delivery
		if err := json.Unmarshal([]byte(c.Published[key]), &last); err != nil {
			return Finding{}, fmt.Errorf("%s of the settings is damaged: %w", key, err)
		}
		at := last.Time.UTC().Format(time.RFC3339)
		if last.Problem == "" {
			parts = append(parts, fmt.Sprintf("%s accepted the last message at %s", receiver, at))
		} else {
			result = Warning
			parts = append(parts, fmt.Sprintf("the last message to %s was dropped at %s, since %s", receiver, at, last.Problem))
		}
	}
	return outcome(result, "%s", strings.Join(parts, "; "))
}
