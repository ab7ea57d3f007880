package integration

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/kubelet"
	"github.com/configrev/configrev/test/proxy"
)

// podsDeleted counts the workload's pods that configrev has deleted.
func (s *scene) podsDeleted(w *harness.Workload) int {
	return len(slices.DeleteFunc(s.Proxy.Writes(), func(r proxy.Request) bool {
		return r.Resource != "pods" || r.Verb != "delete" || !strings.HasPrefix(r.Name, w.Name+"-") || r.Status >= 300
	}))
}

// jobSpec describes a Job that mounts the config, and whose pod has a name as its label app.
func (s *scene) jobSpec(name string) batchv1.JobSpec {
	spec := batchv1.JobSpec{BackoffLimit: new(int32(0))}
	spec.Template.Labels, spec.Template.Spec = map[string]string{"app": name}, harness.PodSpec()
	spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	harness.Reference{}.AddTo(&spec.Template.Spec, s.config)
	return spec
}

// jobReads calls start, and returns what the next pod with that label app reads.
func (s *scene) jobReads(name string, start func()) string {
	s.T.Helper()
	job := s.Deployment(name)
	before := len(s.podsStarted(job))
	start()
	s.Eventually(func() error { return rollSame("a pod of "+name+" has started", len(s.podsStarted(job)) > before, true) })
	return s.podsStarted(job)[before]
}

func TestProtectGivesNewPodsProvenContent(t *testing.T) {
	t.Parallel()
	firstEdit := func(protect func(*scene, ...*harness.Workload)) func(*scene) {
		return func(s *scene) {
			a, b := s.reader("a"), s.reader("b")
			protect(s, a, b)
			s.quarantine(a, b)
			s.replacePod(b, "A")
			s.replacePod(a, "A")
			b.ExpectTemplateChanges(0)
			s.takesAGoodEdit(a, b)
			s.expectReadOnlyBy(kubelet.Crash, a)
		}
	}
	staysLive := func(describe func(*scene, *harness.Workload)) func(*scene) {
		return func(s *scene) {
			web := s.reader("web")
			describe(s, web)
			s.config.Create()
			s.until(labelled)
			s.waitRuns("A", web.Create())
			s.restartsNothing(func() {
				s.config.Edit(undoKey, "B")
				s.Must(s.Cluster.Kubelet.RestartContainer(s.Namespace, web.Pods()[0].Name))
				s.waitRuns("B", web)
			}, web)
			s.replacePod(web, "B")
		}
	}
	appears := func(kind harness.SourceKind, protect func(*scene, ...*harness.Workload)) func(*scene) {
		return func(s *scene) {
			extra := s.Source(kind, s.name+"-extra").With("extra", kubelet.Crash)
			reader := func(name string) *harness.Workload {
				return s.reader(name).Reads(extra, harness.Reference{Optional: true})
			}
			a, b := reader("a"), reader("b")
			protect(s, a, b)
			extra.Create()
			s.waitTakenBack("A", a)
			s.waitQuarantined(a, b)
			s.replacePod(a, "A")
			s.replacePod(b, "A")
			b.SetImage("app:2")
			b.WaitRolledOut()
			late := reader("late").Create()
			s.waitRuns("A", late)
			s.replacePod(b, "A")
			s.restartsOnce("good A", func() { extra.Edit("extra", "good") }, a, b, late)
			s.expectReadOnlyBy(kubelet.Crash, a)
			s.expectNoEvents("RevisionLost", "SnapshotMissed")
		}
	}
	playScenes(t, scenes{
		"an optional ConfigMap appears":  appears(harness.ConfigMap, (*scene).protect),
		"an optional Secret appears":     appears(harness.Secret, (*scene).protect),
		"one appears under the label":    appears(harness.ConfigMap, (*scene).protectFromCreation),
		"the first edit, without stamps": firstEdit((*scene).protect),
		"the first edit, with stamps":    firstEdit((*scene).protectStamped),
		"created under the label":        firstEdit((*scene).protectFromCreation),
		"two bad edits in a row": func(s *scene) {
			const first, second = kubelet.Crash + " one", kubelet.Crash + " two"
			web := s.reader("web").WithRecreate().WithHistoryLimit(1).WithAnnotation(maxRestartsKey, never)
			s.protect(web)
			s.config.Edit(undoKey, first)
			s.waitPod(web, first, 1)
			s.config.Edit(undoKey, second)
			s.waitPod(web, second, 1)
			web.Annotate(maxRestartsKey, "3")
			s.waitTakenBack("A", web)
			s.Must(rollSame("the pods", s.podsStarted(web), []string{"A", first, second, "A"}))
			late := s.reader("late").Create()
			s.waitRuns("A", late)
			s.takesAGoodEdit(late, web)
			s.expectReadOnlyBy(kubelet.Crash, web)
		},
		"no rollout history": func(s *scene) {
			web := withMinReadySeconds(s.reader("web").WithHistoryLimit(0), 1).WithAnnotation(bakeKey, "1h")
			s.protect(web)
			s.config.Edit(undoKey, "B")
			s.waitRuns("B", web)
			web.WaitHistory(1)
			s.catchUp(web)
			s.Must(s.Cluster.Kubelet.CrashPod(s.Namespace, web.Pods()[0].Name))
			s.waitTakenBack("A", web)
			web.Annotate(bakeKey, "2s")
			s.takesAGoodEdit(web)
		},
		"jobs in a quarantine": func(s *scene) {
			web, cronJobs := s.reader("web"), s.Client.BatchV1().CronJobs(s.Namespace)
			report, err := cronJobs.Create(s.Ctx, &batchv1.CronJob{
				ObjectMeta: metav1.ObjectMeta{Name: s.name + "-report"},
				Spec:       batchv1.CronJobSpec{Schedule: "@yearly", JobTemplate: batchv1.JobTemplateSpec{Spec: s.jobSpec(s.name + "-report")}},
			}, metav1.CreateOptions{})
			s.Must(err)
			// A CronJob that has missed its time starts a Job at once.
			began := time.Now().UTC()
			fire := func(ago time.Duration) func() {
				return func() {
					at := began.Add(-ago)
					daily := fmt.Appendf(nil, `{"spec":{"timeZone":"Etc/UTC","schedule":"%d %d * * *"}}`, at.Minute(), at.Hour())
					_, err := cronJobs.Patch(s.Ctx, report.Name, types.MergePatchType, daily, metav1.PatchOptions{})
					s.Must(err)
					missed := fmt.Appendf(nil, `{"status":{"lastScheduleTime":%q}}`, at.Add(-time.Hour).Format(time.RFC3339))
					_, err = cronJobs.Patch(s.Ctx, report.Name, types.MergePatchType, missed, metav1.PatchOptions{}, "status")
					s.Must(err)
				}
			}
			s.protect(web)
			s.quarantine(web)
			s.Must(rollSame("what the CronJob reads", s.jobReads(report.Name, fire(2*time.Minute)), "A"))

			migration := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: s.name + "-migration"}, Spec: s.jobSpec(s.name + "-migration")}
			s.Must(rollSame("what another Job reads", s.jobReads(migration.Name, func() {
				_, err := s.Client.BatchV1().Jobs(s.Namespace).Create(s.Ctx, migration, metav1.CreateOptions{})
				s.Must(err)
			}), kubelet.Crash))
			s.takesAGoodEdit(web)
			s.Must(rollSame("what the CronJob reads", s.jobReads(report.Name, fire(time.Minute)), "good"))
		},
		"a source that never rolls": staysLive(func(s *scene, _ *harness.Workload) { s.config.WithAnnotation("updateMethod", "never") }),
		"an ignored source":         staysLive(func(s *scene, w *harness.Workload) { w.WithAnnotation("configrev.io/ignore", s.config.Ref()) }),
		"ignoreWhenShared on purpose": func(s *scene) {
			a, b := s.reader("a"), s.reader("b")
			s.config.WithAnnotation("updateMethod", "ignoreWhenShared")
			s.protect(a, b)
			s.restartsNothing(func() {
				s.config.Edit(undoKey, "B")
				a.WaitEvent("RollSkipped")
			}, a, b)
		},
		"edits that were skipped as shared": func(s *scene) {
			a, b := s.reader("a"), s.reader("b")
			s.config.Create()
			a.Create().WaitRolledOut()
			s.until(installed)
			b.Create().WaitAdopted()
			s.config.Edit(undoKey, "D")
			a.WaitEvent("RollSkipped")
			b.WaitEvent("RollSkipped")
			s.awaitLabel(a, b)
			s.restartsNothing(func() { s.replacePod(a, "D") }, b)
			s.restartsNothing(func() { s.replacePod(b, "D") }, a)
			a.ExpectTemplateChanges(0)
			b.ExpectTemplateChanges(0)
			s.takesAGoodEdit(a, b)
		},
	})
}

func TestProtectDeletesStuckPods(t *testing.T) {
	t.Parallel()
	heals := func(kind harness.WorkloadKind, replicas int32, deleted int) func(*scene) {
		return func(s *scene) {
			w := s.workload(kind, "db").Mounts(s.config).WithReplicas(replicas)
			s.protect(w)
			s.quarantine(w)
			s.Must(rollSame("the pods that configrev deleted", s.podsDeleted(w), deleted))
			s.takesAGoodEdit(w)
		}
	}
	// missesItsSnapshot gives a workload a pod on quarantined content, by having it admitted while configrev is down.
	missesItsSnapshot := func(s *scene, canary, w *harness.Workload) {
		s.protect(canary, w)
		s.quarantine(canary, w)
		s.until(stopped)
		s.DeletePod(w.Pods()[0])
		s.waitPod(w, kubelet.Crash, 1)
		s.until(restarted)
	}
	// Many charts name the strategy and nothing else, which leaves the StatefulSet without a partition.
	withoutPartition := func(s *scene) *harness.Workload {
		return s.workload(harness.StatefulSet, "db").Mounts(s.config).WithReplicas(3).WithChange(func(o runtime.Object) {
			o.(*appsv1.StatefulSet).Spec.UpdateStrategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
		})
	}
	playScenes(t, scenes{
		"no partition, and the last pod crashes": func(s *scene) {
			db := withoutPartition(s)
			s.protect(db)
			s.quarantine(db)
			s.expectNoEvents("PartitionSet")
		},
		"no partition, and the first pod crashes in the bake": func(s *scene) {
			db := withoutPartition(s).WithAnnotation(bakeKey, "1h")
			s.protect(db)
			s.config.Edit(undoKey, "B")
			s.waitRuns("B", db)
			db.WaitRolledOut()
			s.crashWhen(func(run kubelet.Run) bool { return contentRead(run) == "B" })
			s.Must(s.Cluster.Kubelet.RestartContainer(s.Namespace, db.Name+"-0"))
			s.waitTakenBack("A", db)
			db.WaitEvent("PartitionSet")
			s.Must(rollSame("the pods that configrev deleted", s.podsDeleted(db), 1))
		},
		"no partition, and an edit cures all pods": func(s *scene) {
			db := withoutPartition(s)
			s.protectFromCreation(db)
			s.crashWhen(func(run kubelet.Run) bool { return contentRead(run) == "A" })
			for _, pod := range db.Pods() {
				s.Must(s.Cluster.Kubelet.RestartContainer(s.Namespace, pod.Name))
			}
			db.WaitConfigStatus("a workload that is down", func(c v1alpha1.WorkloadConfig) bool { return c.FailingSince != nil })
			s.config.Edit(undoKey, "good")
			s.waitProven("good", db)
		},
		"a StatefulSet of one":   heals(harness.StatefulSet, 1, 1),
		"a StatefulSet of three": heals(harness.StatefulSet, 3, 1),
		"a DaemonSet":            heals(harness.DaemonSet, 0, 0),
		"a restart in the trial": func(s *scene) {
			db := s.workload(harness.StatefulSet, "db").Mounts(s.config).WithAnnotation(maxRestartsKey, never)
			s.protect(db)
			s.config.Edit(undoKey, kubelet.Crash)
			s.waitPod(db, kubelet.Crash, 1)
			db.Restart()
			db.Annotate(maxRestartsKey, "3")
			s.waitTakenBack("A", db)
			s.takesAGoodEdit(db)
		},
		"a pod admitted while configrev is down": func(s *scene) {
			a, b := s.reader("a"), s.reader("b")
			missesItsSnapshot(s, a, b)
			s.waitRuns("A", b)
			b.WaitEvent("PodDeleted")
			s.takesAGoodEdit(a, b)
		},
		"a release on top of such a pod": func(s *scene) {
			a, db := s.reader("a"), s.workload(harness.StatefulSet, "db").Mounts(s.config).WithAnnotation(maxRestartsKey, never)
			missesItsSnapshot(s, a, db)
			awaitWorkloadWebhook(pluginNew(s.H))
			db.SetImage("app:2")
			db.Annotate(maxRestartsKey, "3")
			s.waitRuns("A", db)
		},
		"a pod whose files were refreshed": func(s *scene) {
			a, b := s.reader("a"), s.reader("b")
			s.protect(a, b)
			s.quarantine(a, b)
			s.Must(s.Cluster.Kubelet.RestartContainer(s.Namespace, b.Pods()[0].Name))
			b.WaitEvent("PodDeleted")
			s.waitRuns("A", b)
			s.Must(rollSame("the pods that configrev deleted", s.podsDeleted(b), 1))
		},
		"a pod that fails on proven content": func(s *scene) {
			a, b := s.reader("a"), s.reader("b")
			s.protect(a, b)
			s.quarantine(a, b)
			s.replacePod(b, "A")
			s.restartsNothing(func() {
				s.Must(s.Cluster.Kubelet.CrashPod(s.Namespace, b.Pods()[0].Name))
				s.waitPod(b, "A", 4)
			}, b)
		},
	})
}

// breakPodWebhooks points the release's pod webhooks at a server that does not speak TLS, and waits until the API server calls it.
func (s *scene) breakPodWebhooks() {
	s.T.Helper()
	var called atomic.Bool
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { called.Store(true) }
	server.Start()
	s.T.Cleanup(server.Close)

	configurations := s.Client.AdmissionregistrationV1().MutatingWebhookConfigurations()
	configuration, err := configurations.Get(s.Ctx, s.Release.Name, metav1.GetOptions{})
	s.Must(err)
	for i, webhook := range configuration.Webhooks {
		if slices.Contains(webhook.Rules[0].Resources, "pods") {
			configuration.Webhooks[i].ClientConfig.URL = new("https://" + server.Listener.Addr().String())
		}
	}
	_, err = configurations.Update(s.Ctx, configuration, metav1.UpdateOptions{})
	s.Must(err)
	s.Eventually(func() error {
		probe := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "probe"}, Spec: s.jobSpec("probe").Template.Spec}
		probe.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "probe", UID: "probe", Controller: new(true)}}
		_, err := s.Client.CoreV1().Pods(s.Namespace).Create(s.Ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		s.Must(err)
		return rollSame("the API server has called the broken webhook", called.Load(), true)
	})
}

func TestProtectStopsDeletingPodsWithoutItsWebhook(t *testing.T) {
	t.Parallel()
	playScenes(t, scenes{"one pod": func(s *scene) {
		a, b := s.reader("a"), s.reader("b")
		s.protect(a, b)
		s.quarantine(a, b)
		s.breakPodWebhooks()
		s.DeletePod(b.Pods()[0])
		b.WaitEvent("PodDeleted")
		if e := b.WaitEvent("PodBlocksUndo"); e.Type != corev1.EventTypeWarning {
			s.T.Errorf("got %v, want a Warning", e)
		}
		s.waitPod(b, kubelet.Crash, 4)
		s.until(restarted)
		s.catchUp(b)
		s.Must(rollSame("the pods that configrev deleted", s.podsDeleted(b), 1))
		s.config.Edit(undoKey, "good")
		s.waitProven("good", a, b)
	}})
}
