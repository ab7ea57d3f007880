package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/test/cluster"
	"github.com/configrev/configrev/test/harness"
)

const (
	memoryTarget    = 75 * mib
	freshRollTarget = 500 * time.Millisecond
	// growth is by how much the payloads and the objects are multiplied.
	growth = 10
)

// startCost is what one start took, from the launch until nothing was left to do.
type startCost struct {
	took, cpu time.Duration
	requests  int
	// Program is the part of the memory that is the program's own mapped pages.
	peak, program size
}

// starts is what a first start and a restart on one cluster took.
type starts struct {
	first, again startCost

	// The rest is measured on a live cluster only.
	restarted int
	// freshRoll is how long an edit during the first start took to roll, or 0 if
	// it never did. backlog is how long the first start went on after that edit.
	freshRoll, backlog time.Duration
}

func (m starts) peak() size { return max(m.first.peak, m.again.peak) }

func (s *site) measureStarts(ctx context.Context, flags ...string) (m starts, err error) {
	s.run.logf("Starting the controller")
	launched, err := s.start(ctx, direct, flags...)
	if err != nil {
		return m, err
	}
	var edited types.NamespacedName
	var editedAt time.Time
	if s.live() {
		edited = s.nextApp()
		if editedAt, err = s.edit(ctx, harness.ConfigMap, edited); err != nil {
			return m, err
		}
	}
	if m.first, err = s.finishStart(ctx, launched, "first-start"); err != nil {
		return m, err
	}
	if s.live() {
		m.backlog = launched.Add(m.first.took).Sub(editedAt)
		if rolls := s.observer.rolls(edited, editedAt); len(rolls) > 0 {
			m.freshRoll = rolls[0].Sub(editedAt)
		}
	}

	if launched, err = s.start(ctx, direct, flags...); err != nil {
		return m, err
	}
	if m.again, err = s.finishStart(ctx, launched, "restart"); err != nil {
		return m, err
	}
	if s.live() {
		m.restarted = s.observer.count(func(name types.NamespacedName, o *observed) bool { return name != edited && len(o.rolls) > 0 })
	}
	return m, nil
}

func (s *site) finishStart(ctx context.Context, launched time.Time, occasion string) (startCost, error) {
	profiled := s.profileCPU(ctx, occasion)
	idle, err := s.awaitIdle(ctx)
	if err != nil {
		return startCost{}, err
	}
	peak, err := s.peakMemory()
	if err != nil {
		return startCost{}, err
	}
	program, err := s.memory("RssFile")
	if err != nil {
		return startCost{}, err
	}
	cpu, err := s.cpuTime()
	if err != nil {
		return startCost{}, err
	}
	requests, err := s.controller.Metric(ctx, "rest_client_requests_total")
	if err != nil {
		return startCost{}, err
	}
	cost := startCost{idle.Sub(launched), cpu, int(requests), peak, program}
	s.run.logf("The %s took %s, %s of CPU time, %d requests and %s, of which the program's pages are %s",
		occasion, brief(cost.took), brief(cpu), cost.requests, peak, program)
	return cost, errors.Join(profiled(), s.checkRecorded(ctx), s.saveProfile(ctx, s.controller.Get, occasion, "heap?gc=1"))
}

// startsOn measures the starts on a cluster that serves nothing else.
func (r *run) startsOn(ctx context.Context, name string, shape shape, opts cluster.Options) (starts, error) {
	s, err := r.open(ctx, name, shape, opts)
	if err != nil {
		return starts{}, err
	}
	m, err := s.measureStarts(ctx)
	return m, errors.Join(err, s.close())
}

func (r *run) addPeak(measure string, target size, starts ...startCost) {
	highest := slices.MaxFunc(starts, func(a, b startCost) int { return cmp.Compare(a.peak, b.peak) })
	result := fmt.Sprintf("%s, of which the program's pages are %s", highest.peak, highest.program)
	r.add(Row{measure, result, fmt.Sprintf("at most %d MiB", target/mib), highest.peak <= target})
}

func (r *run) memory(context.Context) error {
	m := r.referenceStarts
	r.addPeak("Peak memory, first start", memoryTarget, m.first)
	r.addPeak("Peak memory, restart", memoryTarget, m.again)
	r.add(Row{"Workloads restarted by installing", fmt.Sprintf("%d of %d", m.restarted, r.reference.shape.deployments()), "0", m.restarted == 0})
	result := fmt.Sprintf("%s, with %s of backlog ahead", brief(m.freshRoll), brief(m.backlog))
	if m.freshRoll == 0 {
		result = "never rolled"
	}
	r.add(Row{"Edit to changed template during the first start", result, "at most 0.5 s", m.freshRoll > 0 && m.freshRoll <= freshRollTarget})
	return nil
}

func (r *run) unstreamed(ctx context.Context) error {
	opts := still
	opts.NoWatchList = true
	m, err := r.startsOn(ctx, "unstreamed", reference.scaled(r.Scale), opts)
	if err == nil {
		r.addPeak("Peak memory where lists cannot be streamed", memoryTarget, m.first, m.again)
	}
	return err
}

func (r *run) payloads(ctx context.Context) error {
	shape := reference.scaled(r.Scale)
	if r.referenceStarts == nil {
		if err := errors.Join(r.openReference(ctx), r.closeReference()); err != nil {
			return err
		}
	}
	m, err := r.startsOn(ctx, "large-payloads", shape.withPayload(growth*shape.payload), still)
	if err != nil {
		return err
	}
	more := 100 * (ratio(m.peak(), r.referenceStarts.peak()) - 1)
	r.add(Row{"Peak memory with payloads ten times larger", fmt.Sprintf("%s, %+.0f %%", m.peak(), more), "within 15 %", more <= 15})
	return nil
}
