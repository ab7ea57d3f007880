package executor

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/planner"
)

// Pass is what is kept of the passes over one workload. Its reports are a cache: a pass after a restart makes the
// same ones again.
type Pass struct {
	// Report is that of the last pass. completed is that of the last one that did all it planned, which saw template.
	Report, completed *planner.Report
	template          workload.Template
	timers            planner.Timers
	// StaleSince has, for each source that the workload is behind, when it fell behind. It is replaced, never changed.
	StaleSince map[source.Ref]time.Time
	// turns has the versions of staged sources that the last pass set out to roll to. It too is only replaced.
	turns map[source.Ref]string
	// relabels counts the writes in a row of the same labels.
	labels   format.States
	relabels int
}

// Failed reports whether there was a pass, and it could not do all that it planned.
func (p Pass) Failed() bool { return p.Report != p.completed }

// skipped reports whether the last completed pass left the workload or a source alone.
func (p Pass) skipped(w *workload.Workload, ref source.Ref) bool {
	if p.completed == nil {
		return false
	}
	if v := p.completed.Find(ref); v != nil {
		return v.Status.IsSkipped()
	}
	// That pass did not know the source. If the template is still the same, then also-reads has named it since, and
	// what happened to it before then is none of the workload's business.
	return p.completed.SkipReason != "" || p.template.Equal(w.Template)
}

// take stores the report of a new pass.
func (p *Pass) take(f *planner.Facts, report planner.Report, completed bool) {
	before := p.StaleSince
	p.Report, p.StaleSince = &report, nil
	if completed {
		p.completed, p.template = p.Report, f.Workload.Template
	}
	for _, v := range report.Verdicts {
		if !v.Behind {
			continue
		}
		if p.StaleSince == nil {
			p.StaleSince = map[source.Ref]time.Time{}
		}
		// If the workload is behind B, and then C comes, it has still been behind since B.
		p.StaleSince[v.Source] = cmp.Or(before[v.Source], v.Since.Time)
	}
}

// passCache has a pass for each workload. Only that workload's own pass changes it.
type passCache struct {
	mu  sync.Mutex
	all map[types.UID]*Pass // guarded by mu
	// staged has the latest staged rolls, most recent first.
	staged []stagedRoll // guarded by mu
}

func (c *passCache) get(uid types.UID) Pass {
	c.mu.Lock()
	defer c.mu.Unlock()
	return *cmp.Or(c.all[uid], &Pass{})
}

func (c *passCache) set(uid types.UID, p Pass) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setLocked(uid, p)
}

func (c *passCache) setLocked(uid types.UID, p Pass) {
	if c.all == nil {
		c.all = map[types.UID]*Pass{}
	}
	c.all[uid] = &p
	for _, roll := range c.staged {
		if roll.Has(uid) {
			roll.Set(uid, p.partIn(roll.key.Ref, roll.state))
		}
	}
}

// Forget drops what is kept of a deleted workload.
func (r *Executor) Forget(uid types.UID) {
	r.places.update(uid, "", noPlace)
	r.checks.update(uid, "", noPlace)
	r.passes.mu.Lock()
	defer r.passes.mu.Unlock()
	delete(r.passes.all, uid)
}

// StaleOrFailed returns the workloads whose last pass found them behind a source, or their roll failed.
func (r *Executor) StaleOrFailed() []*workload.Workload {
	r.passes.mu.Lock()
	defer r.passes.mu.Unlock()
	var found []*workload.Workload
	for uid, p := range r.passes.all {
		if len(p.StaleSince) == 0 && (p.Report == nil || !p.Report.Failed) {
			continue
		}
		if w, ok := r.graph.Node(uid).(*workload.Workload); ok {
			found = append(found, w)
		}
	}
	return found
}

// LastPass returns what is kept of a workload's last pass. Its Report is nil if there was none.
func (r *Executor) LastPass(w *workload.Workload) Pass { return r.passes.get(w.UID) }

// IsSpreading reports whether a version is a source's present one, and some reader is about to roll to it, or has yet
// to be looked at. A reader that waits for a person or for a time of day does not count.
func (r *Executor) IsSpreading(key source.Key, version string) bool {
	if current := r.graph.History(key).Current(); current == nil || current.Version != version {
		return false
	}
	return slices.ContainsFunc(r.graph.Readers(key), func(w *workload.Workload) bool {
		last := r.LastPass(w)
		v := cmp.Or(last.Report, &planner.Report{}).Find(key.Ref)
		if v == nil || v.Excluded != "" || last.Failed() {
			return false
		}
		return v.Version != version || (v.Delayed && !v.WaitsLong) ||
			slices.Contains([]planner.SyncStatus{planner.Due, planner.Waiting, planner.Queued}, v.Status)
	})
}
