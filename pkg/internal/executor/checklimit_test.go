package executor_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/api/settings"
)

func TestAtMostFourChecksRunAtOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, false)
		c.graph.Config().Checks = true
		// Each has a source of its own, so that no stage makes it wait.
		names := []string{"a", "b", "c", "d", "e", "f"}
		for _, name := range names {
			write(name, "red", "")(c)
			deploy(name, name)(c)
			synctest.Wait()
			change(name, func(_ *cluster, d *appsv1.Deployment) {
				metav1.SetMetaDataAnnotation(&d.ObjectMeta, settings.CheckKey, "nginx -t")
			})(c)
		}
		c.run(10 * time.Second)
		c.starts = nil
		for _, name := range names {
			write(name, "blue", "")(c)
		}

		// Each round counts the checks that run, and lets one of them pass.
		var running []int
		pods := c.client.CoreV1().Pods(namespace)
		for range names {
			c.run(5 * time.Second)
			list, err := pods.List(t.Context(), metav1.ListOptions{})
			c.must(err)
			checks := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.Labels["configrev.io/check-pod"] == "" })
			if running = append(running, len(checks)); len(checks) == 0 {
				break
			}
			checks[0].Status = corev1.PodStatus{Phase: corev1.PodSucceeded, ContainerStatuses: []corev1.ContainerStatus{
				{Name: "main", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}},
			}}
			c.ok(pods.UpdateStatus(t.Context(), &checks[0], metav1.UpdateOptions{}))
		}
		c.run(5 * time.Second)

		if got, want := fmt.Sprint(running), "[4 4 4 3 2 1]"; got != want {
			t.Errorf("the checks that ran at once: got %s, want %s", got, want)
		}
		if got, want := fmt.Sprint(c.starts), "[a:blue b:blue c:blue d:blue e:blue f:blue]"; got != want {
			t.Errorf("the pods that started: got %s, want %s", got, want)
		}
	})
}
