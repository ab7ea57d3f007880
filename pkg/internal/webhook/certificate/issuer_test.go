package certificate

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/fake"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/component-base/metrics"
	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"
)

const serviceHost = "configrev.ops.svc"

var caSecret = types.NamespacedName{Namespace: "ops", Name: "configrev-ca"}

type fixture struct {
	*testing.T
	client *fake.Clientset
	clock  clock.Clock
}

func newFixture(t *testing.T, clk clock.Clock, objects ...runtime.Object) fixture {
	return fixture{T: t, client: fake.NewClientset(objects...), clock: clk}
}

func configuration() *admissionregistrationv1.MutatingWebhookConfiguration {
	return &admissionregistrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "configrev"},
		Webhooks: []admissionregistrationv1.MutatingWebhook{
			{Name: "a", ClientConfig: admissionregistrationv1.WebhookClientConfig{Service: &admissionregistrationv1.ServiceReference{Namespace: "ops", Name: "configrev"}}},
			{Name: "b", ClientConfig: admissionregistrationv1.WebhookClientConfig{URL: new("https://[::1]:9443/pods")}},
		},
	}
}

func (f fixture) replica() *Issuer {
	configurations, secrets := f.client.AdmissionregistrationV1().MutatingWebhookConfigurations(), f.client.CoreV1().Secrets(caSecret.Namespace)
	return NewIssuer(configurations, unstreamed{secrets}, "configrev", caSecret, f.clock, metrics.NewKubeRegistry())
}

// unstreamed tells a reflector that the fake cannot stream a list.
type unstreamed struct{ corev1client.SecretInterface }

func (unstreamed) IsWatchListSemanticsUnSupported() bool { return true }

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatalf("at %s: %v", f.clock.Now(), err)
	}
}

func (f fixture) bundle() []byte {
	config := must(f.client.AdmissionregistrationV1().MutatingWebhookConfigurations().Get(f.Context(), "configrev", metav1.GetOptions{}))
	return config.Webhooks[1].ClientConfig.CABundle
}

func (f fixture) writes() int {
	return len(slices.DeleteFunc(f.client.Actions(), func(a clienttesting.Action) bool {
		return slices.Contains([]string{"get", "list", "watch"}, a.GetVerb())
	}))
}

// handshake calls source as an API server with this bundle would.
func (f fixture) handshake(source Source, bundle []byte, host string) error {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	near, far := net.Pipe()
	var server sync.WaitGroup
	defer server.Wait()
	defer func() { _ = near.Close() }()
	server.Go(func() {
		defer func() { _ = far.Close() }()
		_ = tls.Server(far, &tls.Config{GetCertificate: source.GetCertificate, SessionTicketsDisabled: true}).Handshake()
	})
	// A pipe has no buffer, so two sides that both send would wait for ever.
	_ = near.SetDeadline(time.Now().Add(time.Minute))
	return tls.Client(near, &tls.Config{RootCAs: roots, ServerName: host, Time: f.clock.Now}).Handshake()
}

func TestRotationFailsNoHandshake(t *testing.T) {
	clk := clocktesting.NewFakeClock(epoch)
	f := newFixture(t, clk, configuration())
	replicas := []*Issuer{f.replica(), f.replica(), f.replica()}
	for _, r := range replicas {
		f.check(r.sync(t.Context()))
	}
	first := f.bundle()
	f.check(f.handshake(replicas[0], first, "::1"))

	var sizes []int
	for tick := 0; clk.Since(epoch) < 500*day; tick++ {
		// A lagging API server holds the bundle from before this tick.
		lagging := f.bundle()
		clk.Step(2 * day)
		if tick%7 == 0 {
			replicas[2] = f.replica()
			f.check(replicas[2].sync(t.Context()))
		}
		// One replica acts, a step at a time; the others have noticed nothing.
		for done := false; !done; {
			done = must(replicas[tick%2].advance(t.Context()))
			for _, r := range replicas[:2] {
				f.check(f.handshake(r, f.bundle(), serviceHost))
				f.check(f.handshake(r, lagging, serviceHost))
			}
		}
		f.check(replicas[2].sync(t.Context()))
		f.check(f.handshake(replicas[2], lagging, serviceHost))
		sizes = append(sizes, bytes.Count(f.bundle(), []byte("BEGIN CERTIFICATE")))
	}
	if got, want := slices.Compact(sizes), []int{1, 2, 1, 2, 1}; !slices.Equal(got, want) {
		t.Errorf("the bundle held %v CAs in turn, want %v", got, want)
	}
	if bytes.Contains(f.bundle(), first) {
		t.Error("the first CA is still trusted")
	}
}

func TestLoserOfTheRaceAdoptsTheWinnersCA(t *testing.T) {
	f := newFixture(t, clocktesting.NewFakeClock(epoch), configuration())
	winner, loser := f.replica(), f.replica()
	f.check(winner.sync(t.Context()))
	bundle, raced := f.bundle(), false
	f.client.PrependReactor("get", "secrets", func(clienttesting.Action) (bool, runtime.Object, error) {
		first := !raced
		raced = true
		return first, nil, apierrors.NewNotFound(corev1.Resource("secrets"), caSecret.Name)
	})
	f.check(loser.sync(t.Context()))
	f.check(f.handshake(loser, bundle, serviceHost))
}

func TestAnothersSecretIsLeftAlone(t *testing.T) {
	f := newFixture(t, clocktesting.NewFakeClock(epoch), configuration(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: caSecret.Namespace, Name: caSecret.Name},
		Type:       corev1.SecretTypeOpaque,
		Data:       map[string][]byte{"password": []byte("x")},
	})
	r := f.replica()
	if err := r.sync(t.Context()); !errors.Is(err, errForeignSecret) || f.writes() != 0 || r.Ready() == nil {
		t.Errorf("got %v after %d writes, with readiness %v", err, f.writes(), r.Ready())
	}
}

func TestRunRepairs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, clock.RealClock{})
		ctx := t.Context()
		configs, secrets := f.client.AdmissionregistrationV1().MutatingWebhookConfigurations(), f.client.CoreV1().Secrets(caSecret.Namespace)
		r := f.replica()
		if r.Ready() == nil {
			t.Error("ready before looking at the cluster")
		}
		running, stop := context.WithCancel(ctx)
		defer stop()
		go r.Run(running)
		time.Sleep(time.Minute)
		if err := r.Ready(); err != nil || f.writes() != 0 {
			t.Errorf("with no configuration: readiness %v, %d writes", err, f.writes())
		}

		for _, change := range []struct {
			name  string
			newCA bool
			do    func()
		}{
			{"configuration created", true, func() { must(configs.Create(ctx, configuration(), metav1.CreateOptions{})) }},
			{"bundle dropped", false, func() { must(configs.Update(ctx, configuration(), metav1.UpdateOptions{})) }},
			{"Secret deleted", true, func() { f.check(secrets.Delete(ctx, caSecret.Name, metav1.DeleteOptions{})) }},
			{"key corrupted", true, func() {
				must(secrets.Patch(ctx, caSecret.Name, types.MergePatchType, fmt.Appendf(nil, `{"data":{%q:"eA=="}}`, keyCAKey), metav1.PatchOptions{}))
			}},
			{"first certificate expired", false, func() { time.Sleep(servingLifetime + day) }},
		} {
			before := r.current.Load()
			change.do()
			synctest.Wait()
			if err := errors.Join(r.Ready(), f.handshake(r, f.bundle(), serviceHost)); err != nil {
				t.Fatalf("%s: %v", change.name, err)
			}
			if got := before == nil || !bytes.Equal(before.Leaf.AuthorityKeyId, r.current.Load().Leaf.AuthorityKeyId); got != change.newCA {
				t.Errorf("%s: new CA is %v, want %v", change.name, got, change.newCA)
			}
		}

		f.client.ClearActions()
		restarted := f.replica()
		f.check(restarted.sync(ctx))
		if err := restarted.Ready(); err != nil || f.writes() != 0 {
			t.Errorf("after a restart: readiness %v, %d writes", err, f.writes())
		}
	})
}

func TestNotReadyUntilPublished(t *testing.T) {
	f := newFixture(t, clocktesting.NewFakeClock(epoch), configuration())
	f.client.PrependReactor("patch", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, apierrors.NewServiceUnavailable("down")
	})
	r := f.replica()
	if err := r.sync(t.Context()); !apierrors.IsServiceUnavailable(err) || r.Ready() == nil {
		t.Errorf("got %v, with readiness %v", err, r.Ready())
	}
}
