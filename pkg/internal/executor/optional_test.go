package executor_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAnOptionalSourceAppears(t *testing.T) {
	optional := func(d *appsv1.Deployment) { d.Spec.Template.Spec.Volumes[0].ConfigMap.Optional = new(true) }
	newImage := func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Image = nextImage }
	remove := func(c *cluster) {
		c.must(c.client.CoreV1().ConfigMaps(namespace).Delete(c.t.Context(), app, metav1.DeleteOptions{}))
	}
	untilRolled := func(c *cluster) {
		for len(c.workload("web").Template.Marks) == 0 {
			c.run(time.Second)
			synctest.Wait()
		}
	}
	wait := after(10 * time.Second)
	for _, c := range []struct {
		name             string
		steps            []step
		starts, statuses string
	}{
		{"with good content", []step{edit("blue")}, "web:blue", "web:InStep"},
		{"with bad content", []step{edit(bad), wait, restart("web")}, "web:black web:none web:none", "web:Held"},
		{"for a release that follows", []step{edit(forNextImage), wait, release(nextImage)}, "web:black web:none web:black web:violet", "web:InStep"},
		{"for a new workload", []step{edit(forNextImage), wait, deploy("pay", app, optional, newImage)},
			"web:black web:none pay:black pay:violet", "pay:InStep web:Held"},
		{"and is deleted in its trial", []step{edit(bad), untilRolled, remove}, "web:black web:none", "web:Missing"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				cluster := newCluster(t, true)
				deploy("web", app, optional)(cluster)
				cluster.run(5 * time.Second)
				cluster.starts = nil
				for _, step := range c.steps {
					step(cluster)
					synctest.Wait()
				}
				cluster.run(80 * time.Second)
				if starts, statuses := strings.Join(cluster.starts, " "), cluster.statuses(); starts != c.starts || statuses != c.statuses {
					t.Errorf("the pods that started, and the statuses:\ngot  %q, %q\nwant %q, %q", starts, statuses, c.starts, c.statuses)
				}
			})
		})
	}
}
