package integration

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/kubelet"
)

// never is a number of restarts that keeps a crashing trial open, until a scene lowers it.
const never = "1000"

func imageOf(run kubelet.Run) string { return run.Pod.Spec.Containers[0].Image }

// releaseScenes are about a user's writes to workloads while a source is on trial or quarantined.
func releaseScenes() scenes {
	afterAnUndo := func(protect func(*scene, ...*harness.Workload)) func(*scene) {
		return func(s *scene) {
			web, second := s.reader("web"), s.reader("second")
			protect(s, web)
			s.quarantine(web)
			before := len(s.podsStarted(web))
			web.Restart()
			s.waitRuns("A", web.WaitRolledOut())
			web.SetImage("app:2")
			s.waitRuns("A", web.WaitRolledOut(), second.Create())
			s.Must(rollSame("the new pods", s.podsStarted(web)[before:], []string{"A", "A"}))
			s.expectReadOnlyBy(kubelet.Crash, web)
			s.takesAGoodEdit(web, second)
		}
	}
	// A release brings B, and the other source gets a bad edit before that has baked.
	afterARelease := func(kind harness.SourceKind) func(*scene) {
		return func(s *scene) {
			other := s.Source(kind, s.name+"-other").With("other", "good").Create()
			web := s.reader("web").Mounts(other).WithAnnotation(bakeKey, "1h").WithAnnotation("configrev.io/settle", "1h")
			s.protect(web)
			s.config.Edit(undoKey, "B")
			web.SetImage("app:2")
			s.waitRuns("good B", web.WaitRolledOut())
			other.Edit("other", kubelet.Crash)
			web.Restart()
			web.WaitEvent("RollFailed", "Undoing it")
			web.Annotate(bakeKey, "2s")
			web.WaitConfigStatus("a quarantine, and a release that has passed", func(c v1alpha1.WorkloadConfig) bool {
				return c.State == v1alpha1.StateQuarantined && c.Trial == nil && c.Trials[len(c.Trials)-1].Outcome == v1alpha1.OutcomePassed
			})
			s.replacePod(web, "good B")
		}
	}
	return scenes{
		"a bad ConfigMap in a release's bake":           afterARelease(harness.ConfigMap),
		"a bad Secret in a release's bake":              afterARelease(harness.Secret),
		"writes after an undo":                          afterAnUndo((*scene).protect),
		"writes after an undo, created under the label": afterAnUndo((*scene).protectFromCreation),
		"later readers restarted in a trial": func(s *scene) {
			a, b := s.reader("a").WithAnnotation(bakeKey, "1h"), s.reader("b")
			c := s.workload(harness.StatefulSet, "c").Mounts(s.config)
			s.protect(a, b, c)
			s.config.Edit(undoKey, "B")
			s.waitPod(a, "B", 0)
			b.Restart()
			c.Restart()
			for _, w := range []*harness.Workload{b, c} {
				s.waitRuns("A", w.WaitRolledOut())
				s.Must(rollSame("the pods of "+w.Ref(), s.podsStarted(w), []string{"A", "A"}))
			}
			s.restartsOnce("B", func() { a.Annotate(bakeKey, "2s") }, b, c)
		},
		"a reader created in a trial": func(s *scene) {
			b, c := s.reader("b").WithAnnotation(maxRestartsKey, never), s.reader("c")
			s.protect(b, c)
			s.config.Edit(undoKey, kubelet.Crash)
			s.waitPod(b, kubelet.Crash, 1)
			// Without a probe, Kubernetes counts it as rolled out between its crashes.
			a := s.Deployment(s.name+"-a").Mounts(s.config).WithAnnotation(bakeKey, "1h").Create()
			a.WaitEvent("RollFailed")
			b.Annotate(maxRestartsKey, "3")
			s.waitTakenBack("A", b)
			s.waitRuns("A", a, c)
			a.Annotate(bakeKey, "2s")
			s.takesAGoodEdit(a, b, c)
			s.expectReadOnlyBy(kubelet.Crash, a, b)
		},
		"a canary made again in its trial": func(s *scene) {
			var all []*harness.Workload
			for _, name := range []string{"a", "b", "c", "d"} {
				all = append(all, s.Deployment(s.name+"-"+name).Mounts(s.config).WithAnnotation(maxRestartsKey, never).WithAnnotation(bakeKey, "1h"))
			}
			a, b := all[0], all[1]
			s.protect(all...)
			s.config.Edit(undoKey, kubelet.Crash)
			s.waitPod(a, kubelet.Crash, 1)
			a.DeleteWith(metav1.DeletePropagationForeground)
			a.WaitGone()
			s.waitPod(a.Create(), kubelet.Crash, 3)
			// A new workload is no canary, so the next reader has to be one.
			s.waitPod(b, kubelet.Crash, 3)
			b.Annotate(maxRestartsKey, "3")
			s.waitTakenBack("A", b)
			s.waitRuns("A", all...)
			s.expectReadOnlyBy(kubelet.Crash, a, b)
		},
		"config that comes before its image": func(s *scene) {
			web := s.reader("web")
			s.crashWhen(func(run kubelet.Run) bool { return (imageOf(run) == "app:2") != (contentRead(run) == "B") })
			s.protect(web)
			s.config.Edit(undoKey, "B")
			s.waitTakenBack("A", web)
			web.SetImage("app:2")
			s.waitProven("B", web)
		},
		"a good release with new config": func(s *scene) {
			a, b := s.reader("a"), s.reader("b")
			s.protect(a, b)
			s.restartsOnce("B", func() {
				s.config.Edit(undoKey, "B")
				b.SetImage("app:2")
			}, a, b)
		},
		"a release that fails on new config": func(s *scene) {
			// The settle time keeps both from rolling before the release.
			a, b := s.reader("a").WithAnnotation("configrev.io/settle", "1h"), s.reader("b").WithAnnotation("configrev.io/settle", "1h")
			s.protect(a, b)
			s.config.Edit(undoKey, kubelet.Crash)
			b.SetImage("app:2")
			b.WaitEvent("RollFailed")
			a.Annotate("configrev.io/settle", "1s")
			b.Annotate("configrev.io/settle", "1s")
			s.waitQuarantined(a)
			s.replacePod(a, "A")
			s.catchUp(b)
			b.ExpectTemplateChanges(1)
			s.expectNoEvents("Undone")
			s.takesAGoodEdit(a, b)
			s.expectReadOnlyBy(kubelet.Crash, b)
		},
		"a key that proven content lacks": func(s *scene) {
			a, b := s.reader("a"), s.reader("b")
			s.crashWhen(func(run kubelet.Run) bool { return appOf(run) == a.Name && contentRead(run) != "A" })
			s.protect(a, b)
			s.config.Edit(undoKey, "B", "added", "new")
			s.waitTakenBack("A", a)
			s.waitQuarantined(b)

			// Each would be held on A, if A had the key.
			needsKey := harness.Reference{Form: harness.KeyRef, Keys: []string{"added"}}
			b.EditTemplate(func(t *corev1.PodTemplateSpec) { needsKey.AddTo(&t.Spec, s.config) })
			variable := s.workload(harness.Deployment, "variable").Reads(s.config, needsKey).Create()
			item := s.workload(harness.Deployment, "item").Reads(s.config, harness.Reference{Keys: []string{"added"}}).Create()
			subPath := s.workload(harness.Deployment, "subpath").Reads(s.config, harness.Reference{SubPath: "added"}).Create()
			s.waitRuns("new", variable, item)
			s.waitRuns("new B", subPath, b)
			b.ExpectTemplateChanges(1)
			for _, w := range []*harness.Workload{variable, item, subPath} {
				w.ExpectTemplateChanges(0)
			}
		},
	}
}
