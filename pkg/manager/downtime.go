package manager

import (
	"cmp"
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/configrev/configrev/pkg/internal/api/object"
)

// leasePoll is how often a replica that does not lead reads the Lease.
const leasePoll = 2 * time.Second

// followLease keeps the last leader's last renewal until this replica leads. That is when a downtime began, and taking
// the Lease overwrites it.
func (m *Manager) followLease(ctx context.Context) {
	_ = wait.PollUntilContextCancel(ctx, leasePoll, false, func(ctx context.Context) (bool, error) {
		m.readLease(ctx)
		return m.leads.Load(), nil
	})
}

// readLease ignores errors. Without a Lease, as at the first start or under another election, the downtime is not
// known, and that is no reason to stop.
func (m *Manager) readLease(ctx context.Context) {
	if m.options.DryRun || m.leads.Load() {
		return
	}
	o := m.options
	lease, err := m.client.Leases(cmp.Or(o.LeaseNamespace, o.Namespace)).Get(ctx, cmp.Or(o.LeaseName, o.Release), metav1.GetOptions{})
	if err == nil && lease.Spec.RenewTime != nil && !m.leads.Load() {
		m.lastRenewal.Store(&object.Moment{Time: lease.Spec.RenewTime.Time, Order: object.OrderOf(lease.ResourceVersion)})
	}
}
