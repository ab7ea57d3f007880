package model

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/configrev/configrev/test/install"
	"github.com/configrev/configrev/test/proxy"
)

// flags are the controller's. Without a settle time, rolls race with the steps. The lease is short, so that a standby takes over within a round.
var flags = []string{
	"--settle=0", "--leader-elect-lease-duration=3s", "--leader-elect-renew-deadline=2500ms", "--leader-elect-retry-period=300ms",
}

var watched = []string{
	"configmaps", "secrets", "customconfigmaps", "customsecrets",
	"deployments", "statefulsets", "daemonsets", "replicasets", "controllerrevisions", "pods",
}

// supervise starts replicas until two run, as the chart's Deployment would.
func (r *run) supervise() {
	r.replicas = slices.DeleteFunc(r.replicas, (*install.Controller).Exited)
	for !r.down && len(r.replicas) < 2 {
		r.replicas = append(r.replicas, r.Launch())
	}
}

// leader returns the replica that leads, or else the oldest.
func (r *run) leader() *install.Controller {
	return r.replicas[max(slices.IndexFunc(r.replicas, hasLed), 0)]
}

func hasLed(c *install.Controller) bool {
	return strings.Contains(strings.ToLower(c.Logs()), "successfully acquired lease")
}

func (*planner) kill() step {
	return step{text: "kill the leader", do: func(r *run) {
		if len(r.replicas) > 0 {
			r.leader().Kill()
		}
	}}
}

// killAtWrite ends the leader between two of its writes, where a kill at a random time seldom falls.
func (p *planner) killAtWrite() step {
	n := 1 + p.Int32N(12)
	return step{text: fmt.Sprintf("kill the leader at write %d from now", n), do: func(r *run) {
		if len(r.replicas) == 0 {
			return
		}
		leader := r.leader()
		var writes atomic.Int32
		r.Proxy.SetHook(func(_ context.Context, request proxy.Request) proxy.Fault {
			if !request.IsWrite() || writes.Add(1) != n {
				return proxy.Fault{}
			}
			leader.Kill()
			return proxy.Fault{Status: http.StatusInternalServerError}
		})
	}}
}

func (*planner) handOver() step {
	return step{text: "stop the leader, so that the standby takes over", do: func(r *run) {
		if len(r.replicas) > 0 {
			// One that has lost its lease, or is only starting, does not exit with 0.
			_ = r.leader().Stop()
		}
	}}
}

func (*planner) outage() step {
	return step{text: "kill all replicas, and start none", do: func(r *run) {
		r.down = true
		for _, c := range r.replicas {
			c.Kill()
		}
	}}
}

func (r *run) restartAPIServer() { r.Must(r.Cluster.RestartAPIServer(r.Ctx)) }

func (p *planner) resources() []string {
	resources := slices.Clone(watched)
	p.Shuffle(len(resources), func(i, j int) { resources[i], resources[j] = resources[j], resources[i] })
	return resources[:pick(p, 1, 2, 4, len(resources))]
}

func (p *planner) stall() step {
	resources := p.resources()
	return step{text: fmt.Sprint("stall the watches of ", resources), do: func(r *run) { r.Proxy.StallWatches(resources...) }}
}

func (p *planner) expire() step {
	resources := p.resources()
	return step{text: fmt.Sprint("expire the watches of ", resources), do: func(r *run) { r.Proxy.ExpireWatches(resources...) }}
}

// breakRequests gives a share of all requests a conflict, a 429, a 500, a lost
// reply, or a delay that lets others overtake them.
func (p *planner) breakRequests() step {
	percent, seed := pick(p, 10, 25, 40), p.Uint64()
	return step{text: fmt.Sprintf("break %d %% of the requests", percent), do: func(r *run) {
		var mu sync.Mutex
		dice := rand.New(rand.NewPCG(seed, 0))
		r.Proxy.SetHook(func(ctx context.Context, _ proxy.Request) proxy.Fault {
			mu.Lock()
			hit, choice := dice.IntN(100) < percent, dice.IntN(len(requestFaults)+1)
			mu.Unlock()
			switch {
			case !hit:
			case choice < len(requestFaults):
				return requestFaults[choice]
			default:
				select {
				case <-ctx.Done():
				case <-time.After(400 * time.Millisecond):
				}
			}
			return proxy.Fault{}
		})
	}}
}

var requestFaults = []proxy.Fault{
	{Status: http.StatusConflict}, {Status: http.StatusTooManyRequests}, {Status: http.StatusInternalServerError},
	{LoseReply: true}, {LoseReply: true},
}

func (*planner) heal() step { return step{text: "end all faults", do: (*run).heal} }

func (r *run) heal() {
	r.down = false
	r.Proxy.SetHook(nil)
	r.Proxy.ResumeWatches()
}
