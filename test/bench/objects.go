package bench

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

const (
	// unlimited lifts the controller's limit on requests, which would otherwise decide how long a start takes.
	unlimited = "--kube-api-qps=1000000"
	// furtherMemoryTarget is for each further 10,000 sources.
	furtherMemoryTarget = 15 * mib
)

// scaling is what the objects scenario measures on each of its two clusters.
type scaling struct {
	starts
	// share is the restart of a release that selects one namespace in ten.
	share startCost
}

func (r *run) objects(ctx context.Context) error {
	small := reference.scaled(r.Scale).withPayload(kib)
	large := small.scaled(growth)
	few, err := r.measureScaling(ctx, "small-payloads", small)
	if err != nil {
		return err
	}
	many, err := r.measureScaling(ctx, "many-objects", large)
	if err != nil {
		return err
	}
	further := (many.peak() - few.peak()) * 10000 / size(large.sources()-small.sources())
	r.add(Row{
		Measure: "Memory for each further 10,000 sources",
		Result:  fmt.Sprintf("%s, to %s with ten times the objects", further, many.peak()),
		Target:  fmt.Sprintf("at most %d MiB", furtherMemoryTarget/mib), Met: further <= furtherMemoryTarget,
	})
	r.add(Row{
		Measure: "Peak memory of a release that selects a tenth of those",
		Result:  fmt.Sprintf("%s, %.2f × the %s of a cluster of that size", many.share.peak, ratio(many.share.peak, few.again.peak), few.again.peak),
		Target:  "at most 1.25 ×", Met: ratio(many.share.peak, few.again.peak) <= 1.25,
	})
	r.addRatio("First start with ten times the objects", many.first.took, few.first.took, "the smaller cluster's", 11)
	r.add(Row{Measure: "The controller's work in that start", Result: fmt.Sprintf("%.1f × the requests, and %.1f × the CPU time",
		ratio(many.first.requests, few.first.requests), ratio(many.first.cpu, few.first.cpu))})
	r.add(Row{Measure: "Restart", Result: fmt.Sprintf("%s, and %s with ten times the objects", brief(few.again.took), brief(many.again.took))})
	return nil
}

func (r *run) measureScaling(ctx context.Context, name string, shape shape) (m scaling, err error) {
	s, err := r.open(ctx, name, shape, still)
	if err != nil {
		return m, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if m.starts, err = s.measureStarts(ctx, unlimited); err != nil {
		return m, err
	}
	m.share, err = s.measureShare(ctx)
	return m, err
}

func (s *site) measureShare(ctx context.Context) (startCost, error) {
	var names []string
	for i := 0; i < s.shape.namespaces; i += growth {
		names = append(names, s.shape.app(i).Namespace)
	}
	launched, err := s.start(ctx, direct, "--namespace-selector=kubernetes.io/metadata.name in ("+strings.Join(names, ",")+")")
	if err != nil {
		return startCost{}, err
	}
	return s.finishStart(ctx, launched, "share")
}
