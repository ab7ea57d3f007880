package inventory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/graph"
)

// NeedAllKinds fails if the flags are a guess, and some history entry belongs to a
// workload of a kind that the guess leaves out. That one may read any source.
func (s *Inventory) NeedAllKinds() error {
	if s.Published != nil {
		return nil
	}
	for _, entry := range graph.All[*api.Entry](s.Graph, s.Namespace) {
		if entry.Owner != "" && s.Graph.Node(entry.Owner) == nil {
			return fmt.Errorf("%s belongs to a workload that the default flags do not cover; give --release and "+
				"--release-namespace", api.NameOf(entry))
		}
	}
	return nil
}

// readSettings returns the flags that the leader has published, or else the defaults.
func (s *Inventory) readSettings(ctx context.Context) (*settings.Config, error) {
	if s.Config != nil {
		return new(*s.Config), nil
	}
	const assumed = "so this assumes that the controller runs with its default flags"
	config, name := settings.Defaults(), s.Release+settings.PublishedSuffix
	config.Namespace = s.ReleaseNamespace
	where := "configmap/" + name + " in namespace " + s.ReleaseNamespace
	published, err := s.Client.ConfigMaps(s.ReleaseNamespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil && s.BeforeApply {
		// The chart turns these on.
		config.PodWebhook, config.DeleteFailingPods = true, true
	}
	switch {
	case apierrors.IsNotFound(err):
		s.Caveat("there is no %s, %s; see --release and --release-namespace", where, assumed)
	case apierrors.IsForbidden(err):
		s.Caveat("you may not read %s, %s; see --release and --release-namespace", where, assumed)
	case apierrors.IsUnauthorized(err):
		return nil, fmt.Errorf("%s did not accept your credentials: %w", s.REST.Host, err)
	case err != nil:
		return nil, fmt.Errorf("cannot read from the API server at %s: %w", s.REST.Host, err)
	default:
		s.Published = published.Data
		if err := json.Unmarshal([]byte(published.Data[settings.PublishedKey]), &config); err != nil {
			return nil, fmt.Errorf("%s of %s is damaged; restart the controller to have it written again: %w",
				settings.PublishedKey, where, err)
		}
	}
	return &config, nil
}

// NeedSettings fails if the flags are a guess.
func (s *Inventory) NeedSettings() error {
	if s.Published == nil {
		return errors.New("cannot tell which namespaces are configrev's without its settings; " +
			"see --release and --release-namespace")
	}
	return nil
}
