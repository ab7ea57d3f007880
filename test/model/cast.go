package model

import (
	"slices"
	"strings"

	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/kubelet"
	"github.com/configrev/configrev/test/model/oracle"
)

// source is a ConfigMap or Secret with the keys a and b.
type source struct {
	kind harness.SourceKind
	name string
	// annotations are those that it is created with.
	annotations map[string]string
}

type workload struct {
	kind          harness.WorkloadKind
	name          string
	historyLimit  int32
	snapshots     bool
	undoOnFailure bool
	reads         []*source
	// key, if set, is the only one that it reads.
	key string
}

// The cast covers each kind, both deliveries, a source that is shared under
// each of them, one that is not rewindable, and one that nothing reads.
var (
	rewindable = map[string]string{"configrev.io/rewind": "true"}

	site     = &source{harness.ConfigMap, "site", nil}
	password = &source{harness.Secret, "password", nil}
	schema   = &source{harness.Secret, "schema", rewindable}
	rules    = &source{harness.ConfigMap, "rules", nil}
	fleet    = &source{harness.ConfigMap, "fleet", map[string]string{"updateMethod": "updateWhenShared"}}
	token    = &source{harness.Secret, "token", rewindable}
	common   = &source{harness.ConfigMap, "common", nil}
	unread   = &source{harness.ConfigMap, "unread", nil}
	sources  = []*source{site, password, schema, rules, fleet, token, common, unread}

	workloads = []*workload{
		{kind: harness.Deployment, name: "web", historyLimit: 2, reads: []*source{site, password}},
		{kind: harness.StatefulSet, name: "db", historyLimit: 2, reads: []*source{schema}},
		{kind: harness.DaemonSet, name: "agent", historyLimit: 1, reads: []*source{rules}, key: "a"},
		{kind: harness.Deployment, name: "east", historyLimit: 1, reads: []*source{fleet, token}, snapshots: true},
		{kind: harness.StatefulSet, name: "west", historyLimit: 2, reads: []*source{fleet}, snapshots: true},
		{kind: harness.Deployment, name: "left", historyLimit: 1, reads: []*source{common}},
		{kind: harness.Deployment, name: "right", historyLimit: 0, reads: []*source{common}},
	}
)

// These get the edits that break pods, and no other action of the user. So it
// is never in doubt that a roll of theirs must be undone, or must wait.
var (
	staged = &source{harness.ConfigMap, "staged", map[string]string{"updateMethod": "stagedWhenShared"}}
	solo   = &source{harness.ConfigMap, "solo", nil}

	canary = &workload{
		kind: harness.Deployment, name: "canary", historyLimit: 2, reads: []*source{staged}, key: "a",
		snapshots: true, undoOnFailure: true,
	}
	follower = &workload{kind: harness.Deployment, name: "follower", historyLimit: 1, reads: []*source{staged}}
	api      = &workload{kind: harness.Deployment, name: "api", historyLimit: 2, reads: []*source{solo}, undoOnFailure: true}

	allSources   = slices.Concat(sources, []*source{staged, solo})
	allWorkloads = slices.Concat(workloads, []*workload{canary, follower, api})
)

func (s *source) id() oracle.ID { return oracle.ID{Kind: string(s.kind), Name: s.name} }

func (w *workload) id() oracle.ID { return oracle.ID{Kind: string(w.kind), Name: w.name} }

func (s *source) in(h *harness.H) *harness.Source { return h.Source(s.kind, s.name) }

func (w *workload) in(h *harness.H) *harness.Workload { return h.Workload(w.kind, w.name) }

func (s *source) create(h *harness.H, content oracle.Content) {
	built := s.in(h).With("a", content["a"], "b", content["b"])
	for key, value := range s.annotations {
		built.WithAnnotation(key, value)
	}
	built.Create()
}

func (w *workload) create(h *harness.H) {
	built := w.in(h).WithHistoryLimit(w.historyLimit)
	if w.undoOnFailure {
		built.WithAnnotation("configrev.io/on-failure", "undo").WithAnnotation("configrev.io/bake", bake.String())
	}
	var how harness.Reference
	if w.key != "" {
		how = harness.Reference{Form: harness.KeyRef, Keys: []string{w.key}}
	}
	for _, s := range w.reads {
		built.Reads(s.in(h), how)
	}
	// The pod webhook fails open, so only the policy can promise snapshots through the faults.
	if w.snapshots && h.ServesSnapshotPolicy() {
		built.WithSnapshots()
	}
	built.Create()
}

func newOracle() *oracle.Oracle {
	var ids []oracle.ID
	var reads []oracle.Read
	for _, s := range allSources {
		ids = append(ids, s.id())
	}
	for _, w := range allWorkloads {
		for _, s := range w.reads {
			reads = append(reads, oracle.Read{Workload: w.id(), Source: s.id(), Key: w.key})
		}
	}
	o := oracle.New(ids, reads)
	o.NeverReady = func(c oracle.Content) bool { return strings.HasPrefix(c["a"], kubelet.Broken) }
	return o
}
