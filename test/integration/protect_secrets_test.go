package integration

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"math/big"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/kubelet"
	"github.com/configrev/configrev/test/proxy"
)

// login describes a Secret whose password is "old".
func (s *scene) login() *harness.Source { return s.Secret(s.name+"-login").With("password", "old") }

// keyPair returns a self-signed certificate that is valid for 100 days, of which so many have passed, and its key.
func (s *scene) keyPair(age int) (certificate, key string) {
	s.T.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	s.Must(err)
	issued := time.Now().AddDate(0, 0, -age)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: issued, NotAfter: issued.AddDate(0, 0, 100)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	s.Must(err)
	certificatePEM, err := certutil.EncodeCertificates(&x509.Certificate{Raw: der})
	s.Must(err)
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(private)
	s.Must(err)
	return string(certificatePEM), string(keyPEM)
}

// outage makes every container of the workload crash if it starts before end is called.
func (s *scene) outage(w *harness.Workload) (end func()) {
	var over atomic.Bool
	s.crashWhen(func(run kubelet.Run) bool { return appOf(run) == w.Name && !over.Load() })
	return func() { over.Store(true) }
}

func TestProtectSecretsAndCombinations(t *testing.T) {
	t.Parallel()
	twoReaders := func(s *scene, secret *harness.Source) (a, b *harness.Workload) {
		secret.Apply()
		return s.workload(harness.Deployment, "a").Mounts(secret), s.workload(harness.Deployment, "b").Mounts(secret)
	}
	// neverHeldBack fails a trial of a Secret's new content, and requires that no pod starts on the old one afterwards.
	neverHeldBack := func(s *scene, secret *harness.Source, content string, pairs ...string) {
		a, b := twoReaders(s, secret)
		s.protect(a, b)
		end := s.outage(a)
		secret.Edit(pairs...)
		a.WaitEvent("RollFailed")
		s.catchUp(a, b)
		s.replacePod(b, content)
		end()
		s.waitRuns(content, a)
		s.Must(rollSame("the canary's new pods", s.podsStarted(a)[1:], []string{content}))
		s.expectNoEvents("Undone")
		if why := pluginSays(s.H, "why "+a.Ref()); strings.Contains(why, "was taken back") {
			s.T.Errorf("nothing was taken back, but why says:\n%s", why)
		}
	}
	// released has a password reach a with a new image, and returns once b waits for that release.
	released := func(s *scene, password, image string) (login *harness.Source, a, b *harness.Workload) {
		login = s.login()
		a, b = twoReaders(s, login)
		s.protect(a.WithAnnotation("configrev.io/settle", "1h"), b)
		login.Edit("password", password)
		b.WaitEvent("RollDelayed")
		a.SetImage(image)
		a.Annotate("configrev.io/settle", "1s")
		return login, a, b
	}
	// The canary never goes back, so nothing is quarantined, and b's new pod reads the wrong password.
	healsByItself := func(image string) func(*scene) {
		return func(s *scene) {
			login, a, b := released(s, kubelet.Crash, image)
			s.DeletePod(b.Pods()[0])
			b.WaitEvent("PodDeleted")
			s.waitRuns("old", b)
			s.replacePod(b, "old")
			b.ExpectTemplateChanges(0)
			s.Must(rollSame("the pods", s.podsStarted(b), []string{"old", kubelet.Crash, "old", "old"}))
			s.restartsOnce("new", func() {
				login.Edit("password", "new")
				a.SetImage("app:3")
			}, b)
		}
	}
	playScenes(t, scenes{
		"a wrong password in a release": healsByItself("app:2"),
		"the same, and a missing image": healsByItself(kubelet.MissingImage),
		"the old pods of such a release": func(s *scene) {
			login, a, _ := released(s, kubelet.Crash, "app:2")
			a.WaitEvent("RollFailed")
			isOld := func(pod harness.Pod) bool { return pod.Started && imageOf(pod.Run) != "app:2" }
			pods := s.livePods(a)
			s.DeletePod(pods[slices.IndexFunc(pods, isOld)])
			a.WaitEvent("PodDeleted")
			s.Eventually(func() error {
				return rollSame("an old pod is ready again", slices.ContainsFunc(s.livePods(a), func(pod harness.Pod) bool {
					return isOld(pod) && pod.Ready() && contentRead(pod.Run) == "old"
				}), true)
			})
			a.ExpectTemplateChanges(1)
			login.Edit("password", "new")
			s.waitProven("new", a)
			s.Must(rollSame("the pods that configrev deleted", s.podsDeleted(a), 1))
		},
		"a StatefulSet behind such a release": func(s *scene) {
			login := s.login().Apply()
			a, db := s.workload(harness.Deployment, "a").Mounts(login), s.workload(harness.StatefulSet, "db").Mounts(login).WithReplicas(3)
			s.protect(a.WithAnnotation("configrev.io/settle", "1h"), db)
			login.Edit("password", kubelet.Crash)
			db.WaitEvent("RollDelayed")
			a.SetImage("app:2")
			for _, ordinal := range []string{"-2", "-1", "-0"} {
				s.Must(s.Cluster.Kubelet.RestartContainer(s.Namespace, db.Name+ordinal))
			}
			s.Eventually(func() error { return rollSame("the pods that configrev deleted", s.podsDeleted(db), 3) })
			s.waitRuns("old", db)
			db.ExpectTemplateChanges(0)
		},
		"a rotation in a release that fails": func(s *scene) {
			s.crashWhen(func(run kubelet.Run) bool { return imageOf(run) == "app:2" })
			_, a, b := released(s, "new", "app:2")
			a.WaitEvent("RollFailed")
			b.WaitConfigStatus("a halt", func(c v1alpha1.WorkloadConfig) bool { return c.State == "Halted" })
			s.replacePod(b, "new")
			// A restart is out of turn, and so gets the old password, which is revoked by now.
			s.crashWhen(func(run kubelet.Run) bool { return contentRead(run) == "old" })
			b.Restart()
			s.waitProven("new", b)
		},
		"a wrong password": func(s *scene) {
			login := s.login()
			a, b := twoReaders(s, login)
			s.protect(a, b)
			login.Edit("password", kubelet.Crash)
			s.waitTakenBack("old", a)
			s.replacePod(a, "old")
			s.waitQuarantined(a, b)
			s.replacePod(b, "old")
			s.restartsOnce("new", func() { login.Edit("password", "new") }, a, b)
			s.expectReadOnlyBy(kubelet.Crash, a)
			snapshotExpectMounted(s.H, a, login, false)
			snapshotExpectMounted(s.H, b, login, false)
		},
		"an old password that is revoked": func(s *scene) {
			login := s.login()
			a, b := twoReaders(s, login)
			s.protect(a.WithRecreate(), b.WithRecreate())
			s.crashWhen(func(run kubelet.Run) bool { return contentRead(run) == "old" })
			end := s.outage(a)
			login.Edit("password", "new")
			s.Eventually(func() error {
				return rollSame("the canary has tried both", slices.Contains(s.podsStarted(a)[1:], "old"), true)
			})
			s.replacePod(b, "new")
			end()
			s.waitRuns("new", a, b)
			s.expectNoEvents("Undone")
		},
		"an immutable Secret is made again": func(s *scene) {
			login := s.login().WithImmutable()
			a, b := twoReaders(s, login)
			onOneNode := func(t *corev1.PodTemplateSpec) { t.Spec.NodeName = kubelet.Nodes[0] }
			s.protect(a.WithTemplate(onOneNode), b.WithTemplate(onOneNode))
			replace := func(password string) {
				login.Delete()
				login.With("password", password).Create()
			}
			replace(kubelet.Crash)
			s.waitTakenBack("old", a)
			s.waitQuarantined(a, b)
			s.restartsOnce("new", func() { replace("new") }, a, b)
			s.expectNoEvents("ContentCached")
		},
		"a renewed certificate": func(s *scene) {
			oldCertificate, oldKey := s.keyPair(95)
			certificate, key := s.keyPair(0)
			secret := s.Secret(s.name+"-tls").WithType(corev1.SecretTypeTLS).With("tls.crt", oldCertificate, "tls.key", oldKey)
			neverHeldBack(s, secret, certificate+" "+key, "tls.crt", certificate, "tls.key", key)
		},
		"a Secret that may not be rewound": func(s *scene) {
			neverHeldBack(s, s.login().WithAnnotation("configrev.io/rewind", "false"), "new", "password", "new")
		},
		"a rotation with a broken ConfigMap": func(s *scene) {
			login := s.login().Apply()
			web, worker := s.reader("web").Mounts(login), s.workload(harness.Deployment, "worker").Mounts(login)
			s.protect(web, worker)
			s.restartsOnce("new", func() {
				s.applyTogether(web, login.With("password", "new"), s.config.With(undoKey, kubelet.Crash))
				s.waitQuarantined(web)
				s.waitRuns("new A", web)
			}, worker)
			s.replacePod(web, "new A")
			s.restartsOnce("new B", func() { s.config.Edit(undoKey, "B") }, web)
		},
		"a bad and a good ConfigMap": func(s *scene) {
			other := s.ConfigMap(s.name+"-other").With("other", "old").Apply()
			a, b := s.reader("a").Mounts(other), s.reader("b").Mounts(other)
			s.protect(a, b)
			s.applyTogether(a, other.With("other", "new"), s.config.With(undoKey, kubelet.Crash))
			s.waitTakenBack("old A", a)
			s.restartsOnce("new B", func() { s.applyTogether(a, other, s.config.With(undoKey, "B")) }, a, b)
			s.expectReadOnlyBy(kubelet.Crash, a)
		},
		"a retry after an outside cause": func(s *scene) {
			a, b, c := s.reader("a"), s.reader("b"), s.reader("c")
			s.protect(a, b, c)
			var over atomic.Bool
			s.crashWhen(func(run kubelet.Run) bool { return contentRead(run) == "B" && !over.Load() })
			s.config.Edit(undoKey, "B")
			s.waitTakenBack("A", a)
			over.Store(true)
			a.Annotate(bakeKey, "1h")
			s.restartsOnce("B", func() {
				pluginSays(s.H, "retry "+s.config.Ref())
				s.waitPod(a, "B", 0)
				s.catchUp(b, c)
				s.expectReadOnlyBy("B", a)
				a.Annotate(bakeKey, "2s")
			}, a, b, c)
		},
	})
}

// Only the ConfigStatus says that a Secret has failed. If the undo came first, the next pass would try the Secret again.
func TestProtectRecordsAFailureBeforeItsUndo(t *testing.T) {
	t.Parallel()
	playScenes(t, scenes{"a write that fails for a while": func(s *scene) {
		login := s.login().Create()
		web := s.workload(harness.Deployment, "web").Mounts(login).WithAnnotation(maxRestartsKey, never)
		s.protect(web)
		login.Edit("password", kubelet.Crash)
		s.waitPod(web, kubelet.Crash, 3)
		var failures atomic.Int32
		pruneFail(s.H, http.StatusInternalServerError, func(r proxy.Request) bool {
			return r.Resource == "configstatuses" && bytes.Contains(r.Body, []byte("takenBackTo")) && failures.Add(1) <= 3
		})
		web.Annotate(maxRestartsKey, "3")
		s.waitTakenBack("old", web)
		s.waitQuarantined(web)
		s.Must(rollSame("the failed writes were repeated", failures.Load() > 3, true))
		web.ExpectTemplateChanges(2)
	}})
}
