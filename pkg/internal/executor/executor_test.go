package executor_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/configrev/configrev/pkg/internal/api/settings"
)

// These are the names that kustomize might give two contents of one ConfigMap.
const app, nextApp = "app-2456789bcd", "app-fghkmt2456"

func edit(color string) step { return write(app, color, "") }

func restart(name string) step {
	return change(name, func(_ *cluster, d *appsv1.Deployment) {
		metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "kubectl.kubernetes.io/restartedAt", time.Now().String())
	})
}

// surge lets a Deployment roll without an outage, which puts it before the others.
func surge(name string) step {
	return change(name, func(_ *cluster, d *appsv1.Deployment) {
		d.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt32(1))}
	})
}

func release(image string) step {
	return change("web", func(_ *cluster, d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Image = image })
}

func undo(name string) step {
	return change(name, func(c *cluster, d *appsv1.Deployment) {
		sets := c.replicaSets(d)
		d.Spec.Template = sets[len(sets)-2].Spec.Template
	})
}

func mount(name, configMap string) step {
	return change(name, func(_ *cluster, d *appsv1.Deployment) { d.Spec.Template.Spec.Volumes[0].ConfigMap.Name = configMap })
}

// Each row begins with readers that have run on red for longer than a bake, and ends once all that follows from its
// steps has happened. Package planner tests the decisions on facts that it makes up; here they come from a cluster.
func TestFromAChangeToThePods(t *testing.T) {
	const one, two = "web", "cart web"
	for _, c := range []struct {
		name      string
		protected bool
		method    settings.Method
		readers   string
		steps     []step
		// starts has the pods that start, in order. holds is the color that the first ConfigMap ends with.
		starts, statuses, holds string
	}{
		{"the same content again", false, "", one, []step{edit("red")}, "", "web:InStep", "red"},
		{"an edit", false, "", one, []step{edit("blue")}, "web:blue", "web:InStep", "blue"},
		{"two edits within the settle time", false, "", one, []step{edit("blue"), after(time.Second), edit("green")},
			"web:green", "web:InStep", "green"},
		{"an edit that is taken back in time", false, "", one, []step{edit("blue"), after(time.Second), edit("red")},
			"", "web:InStep", "red"},
		{"a shared source", false, "", two, []step{edit("blue")}, "", "cart:Shared web:Shared", "blue"},
		{"a shared source that rolls all", false, settings.UpdateWhenShared, two, []step{edit(bad)},
			"cart:black web:black", "cart:Rolling web:Rolling", bad},
		{"a staged roll", false, settings.StagedWhenShared, two, []step{edit("blue")},
			"cart:blue web:blue", "cart:InStep web:InStep", "blue"},
		{"a staged roll whose first stage is not healthy", false, settings.StagedWhenShared, two, []step{edit(bad)},
			"cart:black", "cart:Rolling web:Waiting", bad},
		{"an undo whose pod starts before the restore", false, "", one, []step{edit("blue"), after(10 * time.Second), undo("web")},
			"web:blue web:blue web:red", "web:InStep", "red"},
		{"an undo that finds its old pod", false, "", one, []step{edit(bad), after(10 * time.Second), undo("web")},
			"web:black", "web:InStep", "red"},
		{"an undo of one of two readers", false, settings.UpdateWhenShared, two,
			[]step{edit("blue"), after(10 * time.Second), undo("web")}, "cart:blue web:blue web:blue", "cart:InStep web:Held", "blue"},
		{"a restart that comes with an edit", false, "", one, []step{edit("blue"), restart("web")}, "web:blue", "web:InStep", "blue"},

		{"a trial that passes", true, "", two, []step{edit("blue")}, "cart:blue web:blue", "cart:InStep web:InStep", "blue"},
		{"a trial that fails", true, "", two, []step{edit(bad)}, "cart:black", "cart:Held web:Halted", bad},
		{"a fix after that", true, "", two, []step{edit(bad), after(10 * time.Second), edit("blue")},
			"cart:black cart:blue web:blue", "cart:InStep web:InStep", "blue"},
		{"a restart during a quarantine", true, "", two, []step{edit(bad), after(10 * time.Second), restart("web")},
			"cart:black web:red", "cart:Held web:Halted", bad},
		{"a restart during another reader's trial", true, "", two, []step{edit("blue"), after(10 * time.Second), restart("web")},
			"cart:blue web:red web:blue", "cart:InStep web:InStep", "blue"},
		{"an order that changes just after the canary's roll", true, "", two, []step{
			surge("web"), edit("blue"), after(2 * time.Second), surge("cart"), after(10 * time.Second), edit("green"),
		}, "web:blue cart:green web:green", "cart:InStep web:InStep", "green"},
		{"an order that changes while no replica leads", true, "", two, []step{
			surge("web"), edit("blue"), after(10 * time.Second), surge("cart"), newLeader, after(10 * time.Second), edit("green"),
		}, "web:blue cart:green web:green", "cart:InStep web:InStep", "green"},
		{"an image that is set back after its trial of quarantined content", true, "", one, []step{
			edit(bad), after(10 * time.Second), release(brokenImage), after(20 * time.Second), release(""),
		}, "web:black web:black web:black", "web:Held", bad},
		{"a restart in its turn", true, "", one, []step{edit("blue"), restart("web")}, "web:blue", "web:InStep", "blue"},
		{"a generated name", true, "", one, []step{write(nextApp, "blue", ""), mount("web", nextApp)},
			"web:blue", "web:InStep", "red"},
		{"a generated name with bad content", true, "", one, []step{write(nextApp, bad, ""), mount("web", nextApp)},
			"web:black web:red", "web:Held", "red"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				// The default bake of a protected workload is a minute.
				readers, rest := strings.Fields(c.readers), 10*time.Second
				if c.protected {
					rest += time.Minute
				}
				cluster := newCluster(t, c.protected)
				write(app, "red", c.method)(cluster)
				for _, name := range readers {
					deploy(name, app)(cluster)
				}
				cluster.run(rest)
				cluster.starts = nil
				for _, step := range c.steps {
					step(cluster)
				}
				cluster.run(rest * time.Duration(len(readers)))

				starts, statuses, holds := strings.Join(cluster.starts, " "), cluster.statuses(), cluster.color(app)
				if starts != c.starts || statuses != c.statuses || holds != c.holds {
					t.Errorf("the pods that started, the statuses and the source:\ngot  %q, %q, %q\nwant %q, %q, %q",
						starts, statuses, holds, c.starts, c.statuses, c.holds)
				}
			})
		})
	}
}
