package app

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	authenticationv1client "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorizationv1client "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

const (
	verdictTTL    = 10 * time.Second
	maxVerdicts   = 256
	reviewTimeout = 10 * time.Second
	// Whoever can reach the port can cause a review, so reviews get a small
	// allowance of their own, apart from the controllers'.
	reviewQPS, reviewBurst = 20, 50
)

// guard delegates authentication and authorization to the API server: a caller
// needs a bearer token whose user may use the path as a non-resource URL.
type guard struct {
	tokens   authenticationv1client.TokenReviewInterface
	access   authorizationv1client.SubjectAccessReviewInterface
	verdicts *cache.LRUExpireCache // question to verdict
}

type question struct {
	token      [sha256.Size]byte
	verb, path string
}

type verdict struct {
	status  int
	message string
}

var unauthorized = verdict{http.StatusUnauthorized, "Unauthorized: send a valid bearer token"}

func newGuard(main *rest.Config, o *options) (*guard, error) {
	authentication, err := reviewClient(main, "--authentication-kubeconfig", o.authenticationKubeconfig,
		authenticationv1client.NewForConfig)
	if err != nil {
		return nil, err
	}
	authorization, err := reviewClient(main, "--authorization-kubeconfig", o.authorizationKubeconfig,
		authorizationv1client.NewForConfig)
	if err != nil {
		return nil, err
	}
	return &guard{
		tokens:   authentication.TokenReviews(),
		access:   authorization.SubjectAccessReviews(),
		verdicts: cache.NewLRUExpireCache(maxVerdicts),
	}, nil
}

func reviewClient[C any](main *rest.Config, flag, path string, newClient func(*rest.Config) (*C, error)) (*C, error) {
	config := rest.CopyConfig(main)
	if path != "" {
		var err error
		if config, err = loadConfig(flag, path); err != nil {
			return nil, err
		}
	}
	config.QPS, config.Burst = reviewQPS, reviewBurst
	return newClient(config)
}

func (g *guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v, err := g.judge(r)
		switch {
		case err != nil:
			klog.FromContext(r.Context()).Error(err, "Could not check a request's credentials", "path", r.URL.Path)
			http.Error(w, "Could not check the credentials; the controller's log says why", http.StatusServiceUnavailable)
		case v.status == http.StatusOK:
			next.ServeHTTP(w, r)
		default:
			if v.status == http.StatusUnauthorized {
				w.Header().Set("WWW-Authenticate", "Bearer")
			}
			http.Error(w, v.message, v.status)
		}
	})
}

func (g *guard) judge(r *http.Request) (verdict, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return unauthorized, nil
	}
	q := question{token: sha256.Sum256([]byte(token)), verb: strings.ToLower(r.Method), path: r.URL.Path}
	if cached, ok := g.verdicts.Get(q); ok {
		return cached.(verdict), nil
	}
	v, err := g.review(r.Context(), token, q)
	if err == nil && v != unauthorized {
		g.verdicts.Add(q, v, verdictTTL)
	}
	return v, err
}

func (g *guard) review(ctx context.Context, token string, q question) (verdict, error) {
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()

	identity, err := g.tokens.Create(ctx,
		&authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}, metav1.CreateOptions{})
	if err != nil {
		return verdict{}, fmt.Errorf("creating a TokenReview: %w", err)
	}
	if !identity.Status.Authenticated {
		return unauthorized, nil
	}

	user := identity.Status.User
	extra := make(map[string]authorizationv1.ExtraValue, len(user.Extra))
	for key, values := range user.Extra {
		extra[key] = authorizationv1.ExtraValue(values)
	}
	access, err := g.access.Create(ctx, &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: extra,
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Verb: q.verb, Path: q.path},
	}}, metav1.CreateOptions{})
	if err != nil {
		return verdict{}, fmt.Errorf("creating a SubjectAccessReview: %w", err)
	}
	if !access.Status.Allowed {
		return verdict{
			http.StatusForbidden, fmt.Sprintf("Forbidden: user %q cannot %s the non-resource URL %q", user.Username, q.verb,
				q.path),
		}, nil
	}
	return verdict{status: http.StatusOK}, nil
}
