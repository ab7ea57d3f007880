package answer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Timeline is what has happened to config and to its readers, oldest first.
type Timeline struct {
	Items []Happening `json:"items"`

	where         string
	allNamespaces bool
}

// Happening is one line of a timeline.
type Happening struct {
	Time      time.Time `json:"time"`
	Namespace string    `json:"namespace"`
	Object    string    `json:"object"`
	What      What      `json:"what"`
	Detail    string    `json:"detail"`
	// These are set for a source.
	Version string     `json:"version,omitempty"`
	Keys    []string   `json:"keys,omitempty"`
	Author  *api.Write `json:"author,omitempty"`
}

// What is the kind of a Happening.
type What string

// The kinds.
const (
	whatChanged     What = "Changed"
	whatRolled      What = "Rolled"
	whatFailed      What = "Failed"
	whatQuarantined What = "Quarantined"
	whatUndone      What = "Undone"
	whatProven      What = "Proven"
)

// causalOrder sorts what happened within one second, which is all that most of these times tell.
var causalOrder = []What{whatChanged, whatRolled, whatFailed, whatQuarantined, whatUndone, whatProven}

// trialSlack is how far the start of a trial and the creation of its history entry may be apart.
const trialSlack = 5 * time.Second

// TimelineOf covers the inventory. If since is not zero, it leaves out what is older.
func TimelineOf(ctx context.Context, s *inventory.Inventory, since time.Duration) (*Timeline, error) {
	b := &timelineBuilder{inventory: s, items: []Happening{}, trials: map[source.Key][]configrev.Trial{}}
	where := s.Where()
	if since > 0 {
		b.from, where = time.Now().Add(-since), where+" in the last "+term.Age(time.Now().Add(-since))
	}
	for _, w := range graph.All[*workload.Workload](s.Graph, s.Namespace) {
		if err := b.addWorkload(ctx, w); err != nil {
			return nil, err
		}
	}
	done := map[source.Key]bool{}
	for _, r := range graph.All[*api.Revision](s.Graph, s.Namespace) {
		if key := r.Key(); !done[key] {
			done[key] = true
			if err := b.addSource(ctx, key); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(b.items, func(x, y Happening) int {
		return cmp.Or(x.Time.Compare(y.Time), slices.Index(causalOrder, x.What)-slices.Index(causalOrder, y.What))
	})
	return &Timeline{Items: b.items, where: where, allNamespaces: s.Namespace == ""}, nil
}

type timelineBuilder struct {
	inventory *inventory.Inventory
	from      time.Time
	items     []Happening
	// trials has the failed trials of each source.
	trials map[source.Key][]configrev.Trial
}

func (b *timelineBuilder) add(h Happening) {
	if !h.Time.Before(b.from) {
		h.Time = h.Time.Truncate(time.Second).UTC()
		b.items = append(b.items, h)
	}
}

func (b *timelineBuilder) addWorkload(ctx context.Context, w *workload.Workload) error {
	add := func(at time.Time, what What, detail string) {
		b.add(Happening{Time: at, Namespace: w.Namespace, Object: w.String(), What: what, Detail: detail})
	}
	trials := trialsOf(b.inventory, w)
	for _, trial := range trials {
		contents := describeContents(trial.Contents)
		if trial.Cause != configrev.CauseCreation && trial.Outcome != configrev.OutcomeRefused {
			add(trial.StartedAt.Time, whatRolled, "to "+contents)
		}
		if trial.Outcome == configrev.OutcomePassed && trial.Cause != configrev.CauseCreation && trial.EndedAt != nil {
			add(trial.EndedAt.Time, whatProven, contents)
		}
		if trial.Failure == nil {
			continue
		}
		add(trial.Failure.At.Time, whatFailed, "its roll to "+contents+" "+trial.Failure.Summary)
		if len(trial.TakenBackTo) > 0 {
			add(trial.Failure.At.Time, whatUndone, "sent back to "+describeContents(trial.TakenBackTo))
		}
		for _, c := range trial.Contents {
			ref, _ := source.ParseRef(c.Source)
			b.trials[ref.In(w.Namespace)] = append(b.trials[ref.In(w.Namespace)], trial)
		}
	}
	for _, step := range b.stepsOf(w) {
		told := slices.ContainsFunc(trials, func(t configrev.Trial) bool {
			near := func(at metav1.Time) bool { return step.at.Sub(at.Time).Abs() <= trialSlack }
			return (t.Cause != configrev.CauseCreation && near(t.StartedAt)) ||
				(t.Failure != nil && len(t.TakenBackTo) > 0 && near(t.Failure.At))
		})
		if told || step.at.Before(b.from) {
			continue
		}
		changes, err := changesOf(ctx, b.inventory, w, step.before, step.entry)
		if err != nil {
			return err
		}
		add(step.at, whatRolled, "for "+strings.Join(changes, ", "))
	}
	return nil
}

// step is a workload's move from one history entry to another.
type step struct {
	at            time.Time
	before, entry *api.Entry
}

// stepsOf returns the rolls that a workload's history shows. Kubernetes reuses an old entry for an undo, and does not
// record when. So such a return is dated by its oldest pod, and is left out once it has none.
func (b *timelineBuilder) stepsOf(w *workload.Workload) (steps []step) {
	history, _ := b.inventory.Executor.History(w)
	entries := slices.SortedStableFunc(slices.Values(history.Entries), func(x, y *api.Entry) int {
		return x.Born.Time.Compare(y.Born.Time)
	})
	for i := 1; i < len(entries); i++ {
		steps = append(steps, step{entries[i].Born.Time, entries[i-1], entries[i]})
	}
	current, previous := history.Current, history.Previous()
	if current == nil || previous == nil || (!current.Promoted && !history.Revived) {
		return steps
	}
	var returned time.Time
	for _, pod := range b.inventory.Graph.Pods(w) {
		if born := pod.Born.Time; pod.IsOf(current) && !born.Before(previous.Born.Time) &&
			(returned.IsZero() || born.Before(returned)) {
			returned = born
		}
	}
	if !returned.IsZero() {
		steps = append(steps, step{returned, previous, current})
	}
	return steps
}

// writtenAt is when a user last wrote a revision's content. Since would be the time of a restore, if there was one.
func writtenAt(r *api.Revision) time.Time {
	if r.RolledBack && r.Written != nil {
		return r.Written.Time
	}
	return r.Since
}

func (b *timelineBuilder) addSource(ctx context.Context, key source.Key) error {
	history := b.inventory.Graph.History(key)
	slices.Reverse(history)
	slices.SortStableFunc(history, func(x, y *api.Revision) int { return writtenAt(x).Compare(writtenAt(y)) })
	for i, r := range history {
		about := Happening{Namespace: key.Namespace, Object: key.Ref.String(), Version: r.Version}
		if h := about; r.InheritedFrom == "" && !writtenAt(r).Before(b.from) {
			h.Time, h.What, h.Detail, h.Author = writtenAt(r), whatChanged, "to "+r.Version, r.Written
			if i > 0 {
				var err error
				if h.Keys, err = changedKeys(ctx, b.inventory, key, history[i-1].Version, r.Version); err != nil {
					return err
				}
			}
			b.add(h)
		}
		failed := b.failedOn(r.Key(), r.Version)
		if h := about; r.Quarantine != nil {
			h.Time, h.What, h.Detail = r.Since, whatQuarantined, r.Version+", since "+r.HaltedAt+" failed on it"
			if len(failed) > 0 {
				h.Time = slices.MaxFunc(failed, time.Time.Compare)
			}
			b.add(h)
		}
		for _, undo := range r.Undos {
			// The workload's own line tells of an automatic undo, unless that also restored the source.
			automatic := slices.ContainsFunc(b.failedOn(key, undo.From), func(at time.Time) bool {
				return undo.Time.Sub(at).Abs() <= trialSlack
			})
			if h := about; r.RestoredOver != undo.From && (!automatic || r.RolledBack) {
				h.Time, h.What, h.Detail, h.Author = undo.Time, whatUndone, "from "+undo.From+" to "+r.Version, &undo.Write
				b.add(h)
			}
		}
	}
	return nil
}

// failedOn returns the times at which trials of a version failed.
func (b *timelineBuilder) failedOn(key source.Key, version string) (times []time.Time) {
	for _, trial := range b.trials[key] {
		if slices.Contains(trial.Contents, configrev.Content{Source: key.Ref.String(), Version: version}) {
			times = append(times, trial.Failure.At.Time)
		}
	}
	return times
}

// Print writes a table.
func (t *Timeline) Print(p *term.Printer) {
	if len(t.Items) == 0 {
		p.Line("No change of config and no roll is on record %s.", t.where)
		return
	}
	styles := map[What]term.Style{whatFailed: term.Red, whatQuarantined: term.Red, whatUndone: term.Yellow}
	var rows []term.Row
	for _, h := range t.Items {
		cells := []string{h.Time.Format(time.RFC3339), h.Namespace, h.Object, string(h.What), h.describe()}
		rows = append(rows, term.Row{Style: styles[h.What], Cells: cells})
	}
	p.Table([]string{"TIME", namespaceHeader(t.allNamespaces), "OBJECT", "WHAT", "DETAIL"}, rows)
}

func (h Happening) describe() string {
	text := h.Detail
	if len(h.Keys) > 0 {
		text += " (keys: " + source.ListKeys(h.Keys) + ")"
	}
	author := cmp.Or(h.Author, &api.Write{})
	if name := cmp.Or(author.User, author.Manager); name != "" {
		text += " by " + name
	}
	if author.Cause != "" {
		text += fmt.Sprintf(": %q", author.Cause)
	}
	return text
}
