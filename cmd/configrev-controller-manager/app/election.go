package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/uuid"
	coordinationv1client "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	componentconfig "k8s.io/component-base/config"
	_ "k8s.io/component-base/metrics/prometheus/clientgo/leaderelection" // leader_election_*
	"k8s.io/klog/v2"
)

// watchdogGrace is how long a leader may outlive its Lease before /healthz fails and the kubelet restarts it.
const watchdogGrace = 20 * time.Second

type election struct {
	options  componentconfig.LeaderElectionConfiguration
	lock     resourcelock.Interface
	watchdog *leaderelection.HealthzAdaptor
}

func newElection(ctx context.Context, config *rest.Config, o *options) (*election, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, fmt.Errorf("naming this replica: %w", err)
	}
	e := o.election
	e.ResourceNamespace = cmp.Or(e.ResourceNamespace, o.manager.Namespace)
	e.ResourceName = cmp.Or(e.ResourceName, o.manager.Release)
	// resourcelock.NewFromKubeconfig would link the whole clientset. As there, one hung request must not cost the Lease.
	config = rest.AddUserAgent(rest.CopyConfig(config), "leader-election")
	config.Timeout = max(e.RenewDeadline.Duration/2, time.Second)
	leases, err := coordinationv1client.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making a client for the Lease: %w", err)
	}
	lock, err := resourcelock.New(e.ResourceLock, e.ResourceNamespace, e.ResourceName, nil, leases,
		resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())})
	if err != nil {
		return nil, fmt.Errorf("invalid --leader-elect-resource-lock: %w", err)
	}
	// Without the right to the Lease, every replica would wait for it for ever, and look healthy.
	if _, _, err := lock.Get(ctx); apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("leader election needs get, create and update on the Lease %s; check --namespace and its "+
			"Role: %w", lock.Describe(), err)
	}
	return &election{options: e, lock: lock, watchdog: leaderelection.NewLeaderHealthzAdaptor(watchdogGrace)}, nil
}

// run waits for the Lease and calls lead, which must work until its context is done. The Lease is renewed until lead
// has returned and released only then, so that a successor never overlaps with it. If the Lease is lost, run cancels
// lead and returns an error at once, so that the process exits.
func (e *election) run(ctx context.Context, lead func(context.Context) error) error {
	electing, stopElecting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopElecting()
	elected, stopped := make(chan struct{}), make(chan struct{})
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Name: e.options.ResourceName,
		Lock: &expiringLock{Interface: e.lock, expire: stopElecting},
		// A Lease holds whole seconds, and client-go would round down.
		LeaseDuration: (e.options.LeaseDuration.Duration + time.Second - 1).Truncate(time.Second),
		RenewDeadline: e.options.RenewDeadline.Duration,
		RetryPeriod:   e.options.RetryPeriod.Duration,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { close(elected) },
			OnStoppedLeading: func() { close(stopped) },
		},
	})
	if err != nil {
		return fmt.Errorf("invalid leader election flags: %w", err)
	}
	e.watchdog.SetLeaderElection(elector)
	go elector.Run(electing)

	select {
	case <-ctx.Done():
	case <-elected:
		term, endTerm := context.WithCancel(ctx)
		defer endTerm()
		led := make(chan error, 1)
		go func() { led <- lead(term) }()
		select {
		case err = <-led:
		case <-stopped:
			return fmt.Errorf("lost the leader's Lease %s", e.lock.Describe())
		}
	}
	stopElecting()
	<-stopped
	if err := release(context.WithoutCancel(ctx), e.lock); err != nil {
		klog.FromContext(ctx).Error(err, "Could not release the Lease; a standby will take over when it expires")
	}
	return err
}
