package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apiserver/pkg/server/healthz"
	"k8s.io/klog/v2"

	"github.com/configrev/configrev/pkg/manager"
	"github.com/configrev/configrev/pkg/version"
)

// run returns nil after a clean stop. If any part fails, it stops the others.
func run(ctx context.Context, o *options) error {
	config, err := loadConfig("--kubeconfig", o.kubeconfig)
	if err != nil {
		return err
	}
	config.QPS, config.Burst = o.qps, o.burst
	// Within a cluster, compressing each watch event costs both ends more than it saves.
	config.DisableCompression = true

	o.manager.WebhookBindAddress = o.bindAddress
	o.manager.LeaseNamespace, o.manager.LeaseName = o.election.ResourceNamespace, o.election.ResourceName
	m, err := manager.New(ctx, config, o.manager)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	names, err := enabledControllers(o.controllers)
	if err != nil {
		return err
	}
	controllers := slices.DeleteFunc(slices.Clone(m.Controllers()), func(c manager.Controller) bool {
		return !slices.Contains(names, c.Name())
	})

	parts := []func(context.Context) error{outlasting(o.shutdownDelay, m.Run)}
	lead := func(ctx context.Context) error { return runControllers(ctx, controllers) }
	checks := []healthz.HealthChecker{healthz.PingHealthz}
	// A dry run that took the Lease would keep the real leader from its work.
	if o.election.LeaderElect && !o.manager.DryRun {
		e, err := newElection(ctx, config, o)
		if err != nil {
			return unlessStopped(ctx, err)
		}
		checks = append(checks, e.watchdog)
		parts = append(parts, func(ctx context.Context) error {
			select {
			case <-m.Synced():
				return e.run(ctx, lead)
			case <-ctx.Done():
				return nil
			}
		})
	} else {
		parts = append(parts, lead)
	}
	if o.securePort != 0 {
		guard, err := newGuard(config, o)
		if err != nil {
			return err
		}
		handler := routes(checks, m.Ready, guard.protect(privateRoutes(m.Gatherer(), controllers, o.profiling)))
		listener, err := listen(o.bindAddress, o.securePort)
		if err != nil {
			return err
		}
		parts = append(parts, func(ctx context.Context) error { return serve(ctx, listener, handler) })
	}

	logger := klog.FromContext(ctx)
	logger.Info("Starting", "version", version.Get(), "server", config.Host, "controllers", names,
		"dryRun", o.manager.DryRun)
	group, groupCtx := errgroup.WithContext(ctx)
	for _, part := range parts {
		group.Go(func() error { return unlessStopped(groupCtx, part(groupCtx)) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	logger.Info("Stopped")
	return nil
}

// runControllers returns once ctx is done or a controller has failed, and all
// of them have stopped.
func runControllers(ctx context.Context, controllers []manager.Controller) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, c := range controllers {
		group.Go(func() error {
			logger := klog.LoggerWithName(klog.FromContext(ctx), c.Name())
			if err := unlessStopped(ctx, c.Run(klog.NewContext(ctx, logger))); err != nil {
				return fmt.Errorf("controller %s: %w", c.Name(), err)
			}
			return nil
		})
	}
	<-ctx.Done()
	return group.Wait()
}

// outlasting lets a part run for a while after it was told to stop. The other parts stop at once, so the Lease is free
// for another replica meanwhile.
func outlasting(delay time.Duration, part func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(delay, cancel) })()
		return part(longer)
	}
}

// unlessStopped drops the error of work that was cut short on request.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
