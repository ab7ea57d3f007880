package executor

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/planner"
)

// rememberedStages is how many staged rolls keep their order. Any further one sorts its readers when it is asked.
const rememberedStages = 32

// stagedRoll is the order of one staged roll. It goes by each reader's own last pass, and so needs no request.
type stagedRoll struct {
	key            source.Key
	state          planner.SourceState
	readersVersion uint64
	*planner.Stages
}

// Turn returns the readers that the first unfinished stage of a staged roll is not done with.
func (r *Executor) Turn(key source.Key, state planner.SourceState) []*workload.Workload {
	r.passes.mu.Lock()
	defer r.passes.mu.Unlock()
	return r.stagesLocked(key, state).Turn()
}

func (r *Executor) placeOf(key source.Key, state planner.SourceState, uid types.UID) (stage int, waitsFor string) {
	r.passes.mu.Lock()
	defer r.passes.mu.Unlock()
	return r.stagesLocked(key, state).PlaceOf(uid)
}

// takeTurns reports whether it is still the workload's turn for what a plan rolls it to, and if so counts it as on trial.
// If we decide to roll one reader, and another is scaled up before our next pass has seen that roll, the other may now
// be first in the order, and would become a second canary. So the last look and the claim share one lock.
func (r *Executor) takeTurns(f *planner.Facts, p *planner.Plan, last *Pass) bool {
	if p.Stamping == nil {
		last.turns = nil
		return true
	}
	r.passes.mu.Lock()
	defer r.passes.mu.Unlock()
	var turns map[source.Ref]string
	for _, s := range f.Sources {
		if p.Stamping.Marks.Stamp(s.Ref) != s.Version || s.DiffFromRunning.Same() || s.Stage == 0 || s.WaitsFor != "" {
			continue
		}
		if _, waitsFor := r.stagesLocked(s.In(f.Workload.Namespace), s.SourceState).PlaceOf(f.Workload.UID); waitsFor != "" {
			return false
		}
		if turns == nil {
			turns = map[source.Ref]string{}
		}
		turns[s.Ref] = s.Version
	}
	if last.turns = turns; turns != nil {
		r.passes.setLocked(f.Workload.UID, *last)
	}
	return true
}

// stagesLocked sorts the readers if they, or the source, have changed. Otherwise passCache.set has kept the order current.
func (r *Executor) stagesLocked(key source.Key, state planner.SourceState) *planner.Stages {
	c, roll := &r.passes, stagedRoll{key: key, state: state, readersVersion: r.graph.ReadersVersion(key.Namespace)}
	if i := slices.IndexFunc(c.staged, func(s stagedRoll) bool { return s.key == key }); i >= 0 {
		if known := c.staged[i]; known.state == state && known.readersVersion == roll.readersVersion {
			roll = known
		}
		c.staged = slices.Delete(c.staged, i, i+1)
	}
	if roll.Stages == nil {
		partOf := func(w *workload.Workload) planner.Part {
			// A new leader may look at another reader before the canary, and scaling may have put that one first.
			if c.all[w.UID] == nil && w.Template.Marks.Stamp(key.Ref) == state.Version && w.States[key.StampKey()].InFlight() {
				return planner.OnTrial
			}
			return cmp.Or(c.all[w.UID], &Pass{}).partIn(key.Ref, state)
		}
		roll.Stages = planner.NewStages(r.InStageOrder(r.managedReaders(key)), state.Protected, partOf)
	}
	c.staged = slices.Insert(c.staged[:min(len(c.staged), rememberedStages-1)], 0, roll)
	return roll.Stages
}

func (r *Executor) managedReaders(key source.Key) []*workload.Workload {
	return slices.DeleteFunc(r.graph.Readers(key), func(w *workload.Workload) bool { return r.graph.WorkloadSkipReason(w) != "" })
}

// InStageOrder takes workloads in the order of their names. Among protected ones, those that a failure would cost least
// go first.
func (r *Executor) InStageOrder(workloads []*workload.Workload) []*workload.Workload {
	outages := make(map[*workload.Workload]workload.Outage, len(workloads))
	for _, w := range workloads {
		namespace := r.graph.NamespaceSettings(w.Namespace)
		if settings.PolicyOf(w.Settings.Protection, namespace.Protection, r.graph.Config()).Protected {
			outages[w] = r.graph.Driver(w).Status.Outage
		}
	}
	return planner.InStageOrder(workloads, func(w *workload.Workload) workload.Outage { return outages[w] })
}

// orderAmongReaders returns a workload and the readers of some sources, in the order of their stages.
func (r *Executor) orderAmongReaders(w *workload.Workload, refs ...source.Ref) []*workload.Workload {
	var readers []*workload.Workload
	for _, ref := range refs {
		readers = append(readers, r.managedReaders(ref.In(w.Namespace))...)
	}
	// During admission, w is newer than the graph's node.
	readers = append(slices.DeleteFunc(readers, func(other *workload.Workload) bool { return other.UID == w.UID }), w)
	slices.SortFunc(readers, func(a, b *workload.Workload) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind.Name, b.Kind.Name))
	})
	return r.InStageOrder(slices.Compact(readers))
}

// earlierReader names a reader of a source that comes before a workload in the order of stages, or is empty.
func (r *Executor) earlierReader(w *workload.Workload, ref source.Ref) string {
	if first := r.orderAmongReaders(w, ref)[0]; first != w {
		return first.String()
	}
	return ""
}

// askOtherReaders returns the reader that a workload must wait for, or "". It is for admission, which may run on a
// replica that has made no pass, so it looks at those readers that matter now.
func (r *Executor) askOtherReaders(ctx context.Context, w *workload.Workload, s *planner.Source) (string, error) {
	// One apply gives its workloads a new generated name one after another, so those of the old name count too.
	readers := r.orderAmongReaders(w, s.Ref, s.Record.Predecessor)
	stages := planner.NewStages(readers, s.Protected, func(*workload.Workload) planner.Part { return planner.HoldingUp })
	scratch, isEarlier := New(r.client, r.graph, r.store, r.events, r.clock), true
	for _, other := range readers {
		if isEarlier = isEarlier && other != w; other == w || (!isEarlier && !other.States[s.StampKey()].InFlight()) {
			continue
		}
		report, err := scratch.Inspect(ctx, other)
		if err != nil {
			return "", err
		}
		part := report.PartIn(s.Ref, s.SourceState)
		stages.Set(other.UID, part)
		if _, waitsFor := stages.PlaceOf(w.UID); part.HoldsUp() && waitsFor != "" {
			return waitsFor, nil
		}
	}
	return "", nil
}

// partIn has later readers wait if the last pass failed, since that may have been about to write a halt.
func (p Pass) partIn(ref source.Ref, state planner.SourceState) planner.Part {
	switch version, taken := p.turns[ref]; {
	case taken && version == state.Version:
		return planner.OnTrial
	case p.Report == nil:
		return planner.HoldingUp
	}
	part := p.Report.PartIn(ref, state)
	if p.Failed() && !part.HoldsUp() {
		return planner.HoldingUp
	}
	return part
}

// StagesReleased returns the staged sources whose later readers had to wait for the workload before this pass, and no
// longer do. That includes a source that the workload has begun to ignore, of which only the earlier pass knows.
func (p Pass) StagesReleased(before Pass) []source.Ref {
	var released []source.Ref
	for _, report := range []*planner.Report{p.Report, before.Report} {
		for _, v := range cmp.Or(report, &planner.Report{}).Verdicts {
			was, is := before.partIn(v.Source, v.SourceState), p.partIn(v.Source, v.SourceState)
			// A reader on trial also holds up the readers before it, so leaving the trial releases them even if it still holds
			// up later ones. Before its first pass, stagesLocked may have counted it as on trial.
			changed := is != was || before.Report == nil
			if v.Method == settings.StagedWhenShared && was.HoldsUp() && changed && is != planner.OnTrial {
				released = append(released, v.Source)
			}
		}
	}
	return released
}
