package manager

import (
	"context"
	"net/http"
	"time"

	"k8s.io/controller-manager/controller"

	"github.com/configrev/configrev/pkg/internal/controller/record"
	"github.com/configrev/configrev/pkg/internal/graph/view"
	"github.com/configrev/configrev/pkg/internal/planner"
)

// Controller is one of the loops that only the leader may run.
type Controller interface {
	controller.Interface
	controller.Debuggable

	// Run works until ctx is done, and returns once its workers have stopped.
	// It needs the Manager's own Run to be running too, and may be called once.
	Run(ctx context.Context) error
}

// ControllerNames returns the name of every controller.
func ControllerNames() []string {
	return []string{"revision", "roll", "prune", "prunepolicy"}
}

// Controllers returns the loops that the leader should run.
func (m *Manager) Controllers() []Controller {
	runs := []func(context.Context){
		func(ctx context.Context) {
			runAll(ctx, m.records.Run, record.NewDeletions(m.graph, m.events).Run,
				func(ctx context.Context) { record.WarnOfMistyped(ctx, m.graph, m.events) },
				func(ctx context.Context) { m.links.Run(ctx, m.rolls.Yield) },
				func(ctx context.Context) { m.marks.Run(ctx, m.rolls.Yield) },
			)
		},
		func(ctx context.Context) {
			if from := m.lastRenewal.Load(); from != nil {
				m.executor.UseDowntime(planner.Downtime{From: *from, Until: time.Now()})
			}
			runAll(ctx, m.rolls.Run, func(ctx context.Context) {
				m.publishSettings(ctx)
				m.checkServices(ctx)
			})
		},
		m.revisionGC.Run,
		m.policies.Run,
	}
	var controllers []Controller
	for i, name := range ControllerNames() {
		controllers = append(controllers, &loop{manager: m, name: name, run: runs[i]})
	}
	return controllers
}

type loop struct {
	manager *Manager
	name    string
	run     func(context.Context)
}

func (l *loop) Name() string { return l.name }

// DebuggingHandler serves the graph as DOT, at /graph.
func (l *loop) DebuggingHandler() http.Handler { return view.Handler(l.manager.graph) }

func (l *loop) Run(ctx context.Context) error {
	l.manager.leads.Store(true)
	select {
	case <-l.manager.Synced():
		if l.manager.monitor.AwaitWatches(ctx); !l.manager.monitor.WentBack() {
			l.run(l.manager.countingPanics(ctx))
		}
	case <-ctx.Done():
	}
	return nil
}
