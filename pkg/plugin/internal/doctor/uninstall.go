package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/delivery"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Leaving is what depends on configrev, and how to leave it without a restart.
type Leaving struct {
	Dependents []Dependent `json:"dependents"`
	Steps      []Step      `json:"steps"`
}

// Dependent is an object that will behave differently once configrev is gone.
type Dependent struct {
	Namespace string `json:"namespace"`
	Object    string `json:"object"`
	Why       string `json:"why"`
	// Risky means that its next pods would get content that configrev is keeping from them.
	Risky bool `json:"risky"`
}

// Step is something to do, in order.
type Step struct {
	What     string   `json:"what"`
	Commands []string `json:"commands"`
}

// PlanUninstall reads an inventory of all namespaces, and changes nothing.
func PlanUninstall(ctx context.Context, s *inventory.Inventory) (*Leaving, error) {
	if err := s.NeedSettings(); err != nil {
		return nil, err
	}
	if err := s.Need(append(s.Workloads(), monitor.Pods.Resource)...); err != nil {
		return nil, fmt.Errorf("cannot tell what depends on configrev, since %w", err)
	}
	l, counted := &Leaving{Dependents: []Dependent{}}, map[*api.Pod]bool{}
	previews, err := s.Executor.Preview(ctx, s.Graph.Workloads(s.Namespace))
	if err != nil {
		return nil, err
	}
	for _, preview := range previews {
		w := preview.Workload
		l.addVerdicts(w, preview.Report)
		pods := slices.DeleteFunc(s.Graph.Pods(w), func(pod *api.Pod) bool { return !isOnSnapshots(pod) || counted[pod] })
		for _, pod := range pods {
			counted[pod] = true
		}
		if len(pods) > 0 {
			l.add(w, false, "%d of its pods mount snapshots, which must stay until those pods are replaced", len(pods))
		}
	}
	for _, pod := range graph.All[*api.Pod](s.Graph, s.Namespace) {
		if isOnSnapshots(pod) && !counted[pod] {
			l.add(pod, false, "it mounts snapshots, which must stay until it is replaced")
		}
	}
	l.Steps = stepsFor(s)
	return l, nil
}

func isOnSnapshots(pod *api.Pod) bool {
	return (len(pod.Given) > 0 || (pod.Snapshots != "" && !pod.Missed)) && !pod.Terminating
}

func (l *Leaving) add(node api.Node, risky bool, why string, args ...any) {
	l.Dependents = append(l.Dependents,
		Dependent{node.Identity().Namespace, api.NameOf(node), fmt.Sprintf(why, args...), risky})
}

func (l *Leaving) addVerdicts(w *workload.Workload, report planner.Report) {
	for _, v := range report.Verdicts {
		switch {
		case v.Version == source.Absent && v.UsesSnapshot && v.Runs != source.Absent:
			l.add(w, true, "%s is gone, and only a snapshot lets its pods start; first make it again", v.Source)
		case v.Behind && (v.UsesSnapshot || (v.Protected && v.Status.Outlook() == planner.Stalled)):
			command := fmt.Sprintf("configrev rollback %s --to %s", v.Source, v.Runs)
			if v.Runs == source.Absent {
				command = "delete " + v.Source.String()
			}
			l.add(w, true, "it is kept on %s at %s (%s), and its next pods would read %s; first run kubectl %s -n %s, "+
				"unless that is what you want", v.Source, v.Runs, v.Status, v.Version, command, w.Namespace)
		case v.Delayed || v.Status == planner.Due:
			l.add(w, false, "its roll for %s is still to come (%s), and then will not", v.Source, v.Status)
		case v.Status == planner.Rolling || v.Status == planner.Baking:
			l.add(w, false, "its roll for %s is under way, and nothing would take it back", v.Source)
		}
	}
}

// inEachNamespace returns one command line that runs kubectl in the namespaces that this release manages. Another
// release may have the rest.
func inEachNamespace(s *inventory.Inventory, command string) string {
	if hasWholeCluster(s.Graph.Config()) {
		return command + " -A"
	}
	var names []string
	for _, namespace := range graph.All[*api.Namespace](s.Graph, "") {
		if namespace.Served() {
			names = append(names, namespace.Name)
		}
	}
	if len(names) == 1 {
		return command + " -n " + names[0]
	}
	return fmt.Sprintf("for ns in %s; do %s -n $ns; done", strings.Join(names, " "), command)
}

func hasWholeCluster(config *settings.Config) bool {
	return len(config.Namespaces)+len(config.ExcludeNamespaces) == 0 && config.NamespaceSelector.Empty()
}

func stepsFor(s *inventory.Inventory) []Step {
	var stored []string
	for _, kind := range source.Kinds {
		stored = append(stored, kind.Names().RevisionResource.GroupResource().String())
	}
	stored = append(stored, configrev.ConfigStatuses.GroupResource().String())
	column := func(annotation string) string {
		return ".metadata.annotations." + strings.ReplaceAll(annotation, ".", `\.`)
	}
	steps := []Step{
		{
			"Stop configrev. Running pods stay as they are, and new pods mount the sources.",
			[]string{fmt.Sprintf("helm uninstall %s -n %s", s.Release, s.ReleaseNamespace)},
		},
		{
			"Remove configrev's marks, and give Deployments their own minReadySeconds back. Marks in pod templates stay, " +
				"since removing them would restart the pods.",
			[]string{fmt.Sprintf("kubectl configrev unmark --release %s --release-namespace %s", s.Release, s.ReleaseNamespace)},
		},
		{
			"Delete the history and the ConfigStatuses, and keep the snapshots for the pods that mount them.",
			[]string{inEachNamespace(s, "kubectl delete "+strings.Join(stored, ",")+" --all --cascade=orphan")},
		},
		{
			"Wait until this lists no pod. A pod keeps its snapshots until it is replaced.",
			[]string{inEachNamespace(s, "kubectl get pods --no-headers -o 'custom-columns=NAMESPACE:.metadata.namespace,"+
				"NAME:.metadata.name,DELIVERED:"+column(delivery.DeliveredAnnotation)+",GIVEN:"+column(delivery.GivenAnnotation)+"'") +
				" | grep -v '<none> *<none>'"},
		},
		{
			"Only then delete the snapshots, which hold the old content of Secrets too.",
			[]string{inEachNamespace(s, "kubectl delete configmaps,secrets -l "+api.SnapshotLabel)},
		},
		{
			"Delete the CA, the lease and the settings.",
			[]string{fmt.Sprintf("kubectl delete secret/%[1]s-ca lease/%[1]s configmap/%[1]s%[2]s --ignore-not-found -n %[3]s",
				s.Release, settings.PublishedSuffix, s.ReleaseNamespace)},
		},
	}
	if hasWholeCluster(s.Graph.Config()) {
		crds := "kubectl delete crd prunepolicies.configrev.io " + strings.Join(stored, " ")
		steps = append(steps, Step{"Delete the CRDs.", []string{crds}})
	}
	return steps
}

// NeedStopped fails unless the release's controller is known to have stopped. A running one would write its marks
// again, and would lose track of the rolls and undos that they record.
func NeedStopped(ctx context.Context, s *inventory.Inventory) error {
	c := &checker{Inventory: s}
	switch finding, err := c.controller(ctx); {
	case err != nil:
		return fmt.Errorf("cannot tell whether configrev has stopped: %w", err)
	case finding.Result == OK:
		return fmt.Errorf("configrev is still running (%s); uninstall it first, as kubectl configrev doctor --uninstall says",
			finding.Message)
	}
	return nil
}

// Print writes the dependents, and then the steps.
func (l *Leaving) Print(p *term.Printer) {
	if len(l.Dependents) == 0 {
		p.Line("No pod mounts a snapshot, and no roll is waiting or under way.")
	} else {
		var rows []term.Row
		for _, d := range l.Dependents {
			rows = append(rows, term.Row{Style: map[bool]term.Style{true: term.Red}[d.Risky],
				Cells: []string{d.Namespace, d.Object, d.Why}})
		}
		p.Table([]string{"NAMESPACE", "DEPENDS ON CONFIGREV", "WHY"}, rows)
	}
	for i, step := range l.Steps {
		p.Line("")
		p.Styled(term.Bold, "%d. %s", i+1, step.What)
		for _, command := range step.Commands {
			p.Line("   %s", command)
		}
	}
}
