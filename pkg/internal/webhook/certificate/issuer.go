package certificate

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	admissionv1client "k8s.io/client-go/kubernetes/typed/admissionregistration/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"github.com/configrev/configrev/pkg/internal/backoff"
)

const (
	fieldManager   = "configrev"
	managedByLabel = "app.kubernetes.io/managed-by"
	managedBy      = "configrev"

	// checkPeriod is how late a step that time alone makes due can be. Each
	// such step has days to spare.
	checkPeriod = time.Hour
	firstRetry  = 250 * time.Millisecond
	// ignoreChangesFor is for how much of a retry's wait changes are ignored.
	ignoreChangesFor = 30 * time.Second
	syncTimeout      = 30 * time.Second
	maxSteps         = 12
)

// standing is what the last look at the cluster showed.
type standing int32

const (
	// pending means that we have not looked yet, or that calls would still fail.
	pending standing = iota
	// unconfigured means that we can see no configuration, and so expect no calls.
	unconfigured
	published
)

// Issuer signs serving certificates with a CA that it keeps in a Secret, and
// keeps that CA in the bundle of a MutatingWebhookConfiguration. It writes
// nothing until the configuration exists.
type Issuer struct {
	*serving
	configurations admissionv1client.MutatingWebhookConfigurationInterface
	secrets        corev1client.SecretInterface
	configuration  string
	secret         types.NamespacedName
	standing       atomic.Int32
}

// NewIssuer returns an Issuer for the named configuration and Secret.
func NewIssuer(
	configurations admissionv1client.MutatingWebhookConfigurationInterface, secrets corev1client.SecretInterface,
	configuration string, secret types.NamespacedName, clk clock.Clock, registry metrics.KubeRegistry,
) *Issuer {
	return &Issuer{
		serving:        newServing(clk, registry),
		configurations: configurations,
		secrets:        secrets,
		configuration:  configuration,
		secret:         secret,
	}
}

// Ready implements Source. An outage of the API server does not change it.
func (i *Issuer) Ready() error {
	switch standing(i.standing.Load()) {
	case unconfigured:
		return nil
	case published:
		return i.check()
	default:
		return fmt.Errorf("the CA bundle is not yet in the MutatingWebhookConfiguration %s", i.configuration)
	}
}

// Run implements Source.
func (i *Issuer) Run(ctx context.Context) {
	var watchers sync.WaitGroup
	defer watchers.Wait()
	wake := make(chan struct{}, 1)
	watch := func(lw *cache.ListWatch, object runtime.Object) {
		watchers.Go(func() { wakeOnChange(ctx, cache.ToListWatcherWithWatchListSemantics(lw, i.secrets), object, wake) })
	}
	watch(byName(i.configurations, i.configuration), &admissionregistrationv1.MutatingWebhookConfiguration{})
	watch(byName(i.secrets, i.secret.Name), &corev1.Secret{})

	var retry backoff.Backoff
	reported := ""
	for {
		err := i.sync(ctx)
		if err == nil {
			retry.Reset()
			reported = ""
			if !sleep(ctx, i.clock, checkPeriod, wake) {
				return
			}
			continue
		}
		if ctx.Err() == nil && err.Error() != reported {
			reported = err.Error()
			klog.FromContext(ctx).Error(err, "Cannot keep the webhooks' certificate current; retrying")
		}
		// If something else keeps resetting the bundle, each of its writes wakes us, and retrying at once would make a hot
		// loop of the two. So a change is ignored during the first part of the wait.
		delay := retry.Next(i.clock.Now(), firstRetry)
		fixed := min(delay, ignoreChangesFor)
		if !sleep(ctx, i.clock, fixed, nil) || !sleep(ctx, i.clock, delay-fixed, wake) {
			return
		}
	}
}

// sync takes steps until none is left.
func (i *Issuer) sync(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	for range maxSteps {
		done, err := i.advance(ctx)
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			continue // Another replica was first.
		}
		if done || err != nil {
			return err
		}
	}
	return fmt.Errorf("something else keeps changing the Secret %s or the caBundle of the MutatingWebhookConfiguration %s",
		i.secret, i.configuration)
}

// advance reads the cluster and takes one step, or reports that none is left.
//
// It reads live, and the configuration before the Secret. The keyring is then
// no older than any bundle that a patch at this resourceVersion can replace, so
// a replica never undoes the bundle that another has just published.
func (i *Issuer) advance(ctx context.Context) (done bool, err error) {
	config, err := i.readConfiguration(ctx)
	if config == nil {
		return true, err
	}
	secret, err := i.secrets.Get(ctx, i.secret.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: i.secret.Namespace, Name: i.secret.Name}}
	} else if err != nil {
		return false, fmt.Errorf("reading the Secret %s: %w", i.secret, err)
	}

	f := facts{keyring: parseKeyring(secret.Data), hosts: hostsOf(config)}
	f.trusted = trusts(config, f.bundle())
	if cert := i.current.Load(); cert != nil {
		f.serving = cert.Leaf
	}
	now := i.clock.Now()
	next := decide(f, now)
	if next == stepNone {
		i.standing.Store(int32(published))
		return true, nil
	}
	if err := i.take(ctx, next, f, now, config, secret); err != nil {
		return false, fmt.Errorf("cannot %s: %w", next, err)
	}
	klog.FromContext(ctx).Info("Advanced the webhooks' certificates", "step", next, "hosts", f.hosts)
	return false, nil
}

// readConfiguration returns nil if there is none that we can read.
func (i *Issuer) readConfiguration(ctx context.Context) (*admissionregistrationv1.MutatingWebhookConfiguration, error) {
	config, err := i.configurations.Get(ctx, i.configuration, metav1.GetOptions{})
	switch {
	case err == nil:
		i.standing.CompareAndSwap(int32(unconfigured), int32(pending))
		return config, nil
	case apierrors.IsNotFound(err):
		if standing(i.standing.Swap(int32(unconfigured))) != unconfigured {
			klog.FromContext(ctx).Info("The webhooks are idle until their MutatingWebhookConfiguration exists",
				"name", i.configuration)
		}
		return nil, nil
	case apierrors.IsForbidden(err):
		// An installation without webhooks grants no right to look for them.
		i.standing.CompareAndSwap(int32(pending), int32(unconfigured))
		return nil, fmt.Errorf("%w; to run without webhooks, set --webhook-port=0", err)
	}
	return nil, fmt.Errorf("reading the MutatingWebhookConfiguration %s: %w", i.configuration, err)
}

func (i *Issuer) take(
	ctx context.Context, s step, f facts, now time.Time, config *admissionregistrationv1.MutatingWebhookConfiguration,
	secret *corev1.Secret,
) error {
	switch s {
	case stepPublish:
		return i.publish(ctx, config, f.bundle())
	case stepIssue:
		cert, err := f.signer(now).issue(f.hosts, now)
		if err == nil {
			i.set(cert)
		}
		return err
	case stepNotePublished:
		return i.store(ctx, secret, keyring{ca: f.ca, next: f.next, published: now})
	case stepDropCA:
		return i.store(ctx, secret, keyring{ca: f.next})
	}
	fresh, err := newAuthority(now)
	if err != nil {
		return err
	}
	if s == stepAddNext {
		return i.store(ctx, secret, keyring{ca: f.ca, next: fresh})
	}
	return i.store(ctx, secret, keyring{ca: fresh})
}

var errForeignSecret = errors.New("it exists without the label " + managedByLabel + "=" + managedBy +
	", so it is not ours to overwrite; delete it, or choose another --release")

// store replaces the content of secret, which has no type if it does not exist.
func (i *Issuer) store(ctx context.Context, secret *corev1.Secret, k keyring) (err error) {
	exists := secret.Type != ""
	if exists && secret.Labels[managedByLabel] != managedBy {
		return fmt.Errorf("writing the Secret %s: %w", i.secret, errForeignSecret)
	}
	secret.Data = k.data()
	if exists {
		_, err = i.secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: fieldManager})
	} else {
		secret.Type, secret.Labels = corev1.SecretTypeOpaque, map[string]string{managedByLabel: managedBy}
		_, err = i.secrets.Create(ctx, secret, metav1.CreateOptions{FieldManager: fieldManager})
	}
	if err != nil {
		return fmt.Errorf("writing the Secret %s: %w", i.secret, err)
	}
	return nil
}
