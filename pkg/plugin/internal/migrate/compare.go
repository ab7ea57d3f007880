package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
)

// Report is the answer of the command.
type Report struct {
	Tools []*Tool `json:"tools"`
	// Items has the differences first.
	Items    []*Item  `json:"items"`
	Warnings []string `json:"warnings,omitempty"`
	Values   Values   `json:"values"`

	// Inventories has the caveats.
	Inventories []*inventory.Inventory `json:"-"`
	items       map[pair]*Item
}

// Item is a workload and a source that rolls it today, or would under configrev.
type Item struct {
	Namespace string `json:"namespace"`
	Workload  string `json:"workload"`
	Source    string `json:"source"`
	// Today names the tools that roll it, and By the annotation or flag that the first of them goes by.
	Today []string `json:"today"`
	By    string   `json:"by,omitempty"`
	// Rolls says whether configrev would. Why explains a difference.
	Rolls   bool   `json:"rolls"`
	Differs bool   `json:"differs"`
	Why     string `json:"why,omitempty"`
}

type pair struct{ namespace, workload, source string }

// Compare finds the tools, and compares them with configrev in the namespace of the options, or in all.
func Compare(ctx context.Context, o inventory.Options) (*Report, error) {
	client, err := kube.New(o.REST, true)
	if err != nil {
		return nil, err
	}
	r := &Report{Items: []*Item{}, items: map[pair]*Item{}}
	if err := r.findTools(ctx, client, o.Namespace); err != nil {
		return nil, err
	}
	for _, t := range r.Tools {
		if err := cmp.Or(t.dropUnservedKinds(ctx, client), r.addToday(ctx, o, t)); err != nil {
			return nil, err
		}
	}
	merged := merge(r.Tools)
	merged.Namespace = o.ReleaseNamespace
	r.Values = valuesOf(merged)
	s, err := r.take(ctx, o, merged)
	if s != nil {
		r.addConfigrev(s)
	}
	for _, item := range r.items {
		r.Items = append(r.Items, item)
	}
	slices.SortFunc(r.Items, func(a, b *Item) int {
		first := map[bool]int{true: -1}
		return cmp.Or(first[a.Differs]-first[b.Differs], cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.Workload, b.Workload), cmp.Compare(a.Source, b.Source))
	})
	return r, err
}

// findTools assumes both if it finds neither: they may be uninstalled already, or out of the user's sight.
func (r *Report) findTools(ctx context.Context, client *kube.Client, namespace string) error {
	tools, everywhere, err := FindTools(ctx, client, namespace)
	if err != nil {
		return fmt.Errorf("looking for Reloader and Wave: %w", err)
	}
	if !everywhere {
		r.Warnings = append(r.Warnings, "You may not list Deployments in all namespaces, so a Reloader or Wave outside "+
			"namespace "+namespace+" was not seen.")
	}
	if r.Tools = tools; len(tools) > 0 {
		return nil
	}
	for _, name := range []string{reloader, wave} {
		// There are no flags to be wrong.
		t, _ := newTool(name, container{})
		r.Tools = append(r.Tools, t)
	}
	return nil
}

// take returns nil if the flags leave the namespace out.
func (r *Report) take(ctx context.Context, o inventory.Options, config settings.Config) (*inventory.Inventory, error) {
	o.Config = &config
	s, err := inventory.Take(ctx, o)
	if errors.Is(err, inventory.ErrUnwatched) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	r.Inventories = append(r.Inventories, s)
	return s, nil
}

func (r *Report) item(w *workload.Workload, ref source.Ref) *Item {
	key := pair{w.Namespace, w.String(), ref.String()}
	if r.items[key] == nil {
		r.items[key] = &Item{
			Namespace: key.namespace, Workload: key.workload, Source: key.source, Today: []string{},
			Differs: true, Why: "the merged values do not select it",
		}
	}
	return r.items[key]
}

func (r *Report) addToday(ctx context.Context, o inventory.Options, t *Tool) error {
	s, err := r.take(ctx, o, t.config)
	if s == nil || t.onlyNotifies {
		return err
	}
	workloads := graph.All[*workload.Workload](s.Graph, s.Namespace)
	for _, kind := range []*workload.Kind{inventory.CronJobKind, inventory.JobKind} {
		if t.Name != reloader || slices.Contains(t.ignoredKinds, kind.Resource.Resource) {
			continue
		}
		jobs, err := s.Jobs(ctx, kind)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			workloads = append(workloads, s.Graph.Translate(job))
		}
	}
	for _, w := range workloads {
		for _, read := range slices.Concat(w.Reads, w.ProviderClasses) {
			if !t.rolls(s, w, read) {
				continue
			}
			item := r.item(w, read.Ref)
			item.Today, item.By = union(item.Today, []string{t.Name}), cmp.Or(item.By, read.By)
			if w.Kind.Resource.Group == batchv1.GroupName {
				item.Why = "configrev never starts or re-creates a Job"
			}
		}
	}
	return nil
}

func (t *Tool) rolls(s *inventory.Inventory, w *workload.Workload, read workload.Read) bool {
	object := s.Graph.Source(read.In(w.Namespace))
	return read.Selected && !s.Graph.NamespaceSettings(w.Namespace).Unselected && (object == nil || !object.Unselected) &&
		(read.Kind != source.Secret || t.config.Secrets) && (read.Kind != source.ConfigMap || !t.ignoresConfigMaps)
}

func (r *Report) addConfigrev(s *inventory.Inventory) {
	for _, w := range graph.All[*workload.Workload](s.Graph, s.Namespace) {
		for _, read := range slices.Concat(w.Reads, w.ProviderClasses) {
			why := s.Executor.WhyNeverRolled(w, read)
			_, today := r.items[pair{w.Namespace, w.String(), read.Ref.String()}]
			if !today && why != "" {
				continue
			}
			item := r.item(w, read.Ref)
			item.Rolls = why == ""
			// What to do about it follows a semicolon.
			item.Why, _, _ = strings.Cut(why, "; ")
			if item.Rolls {
				item.Why = howItDiffers(s, w, read, today)
			}
			item.Differs = item.Why != ""
		}
		for _, invalid := range w.Settings.Invalid {
			r.Warnings = append(r.Warnings, s.NameOf(w)+": "+invalid.String())
		}
	}
	r.Warnings = append(r.Warnings, s.Inert(func(api.Node) bool { return true })...)
}

// howItDiffers is for a workload that configrev would roll.
func howItDiffers(s *inventory.Inventory, w *workload.Workload, read workload.Read, today bool) string {
	var clauses []string
	add := func(applies bool, clause string) {
		if applies {
			clauses = append(clauses, clause)
		}
	}
	add(!today && read.Selected, "the merged values cover more than the tool that it has annotations for")
	add(!today && !read.Selected, "configrev's own settings and defaults select it")
	add(today && read.Keys != nil && read.Kind != source.ProviderClass, "only for the keys "+source.ListKeys(read.Keys))
	add(today && !read.Required && read.Kind != source.ProviderClass && s.Graph.Source(read.In(w.Namespace)) == nil &&
		!s.Hides(read.Kind.Names().Resource), "also when that source is created")
	add(today && w.Rules != nil && w.Rules.PausePeriod != nil,
		"pause-period delays its roll from the first change, and it is not paused")
	add(today && w.Advice.RestartsInPlace && w.Kind.Name == "Rollout",
		"it goes through its steps, in spite of rollout-strategy")
	return strings.Join(clauses, "; ")
}
