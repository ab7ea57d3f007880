package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/internal/revision"
)

// gatherProven compares a source with what the workload has proven of it. The source's Runs and Record must be set. For
// a workload that runs what it has proven, and the source holds, it makes no request.
func (r *Executor) gatherProven(ctx context.Context, f *planner.Facts, s *planner.Source) (err error) {
	if !f.Policy.WatchesPods {
		return nil
	}
	key, baseline := s.In(f.Workload.Namespace), s.Baseline()
	if s.Record.Predecessor.Name != "" && source.IsReal(baseline) && f.Policy.Guarded() && f.Policy.Snapshots {
		err := r.store.Inherit(ctx, key, s.Record.Predecessor, baseline)
		refusal := event.Refusal(f.Workload, "keep the earlier content of "+s.Ref.String(), err)
		if r.events.Emit(refusal...); err != nil && refusal == nil {
			return err
		}
		s.Revisions = r.graph.History(key)
	}
	if s.Version == source.Absent {
		return nil
	}
	if baseline != "" {
		if s.BaselineFromPresent, err = r.diff(ctx, key, s.Read, baseline, s.Version); err != nil {
			return err
		}
		if s.BaselineFromRunning, err = r.diff(ctx, key, s.Read, baseline, s.Runs); err != nil {
			return err
		}
	}
	earlier := []string{baseline, s.Runs}
	if fallback := s.Revisions.Fallback(); fallback != nil && s.Record.Proven == "" {
		diff, err := r.diff(ctx, key, s.Read, fallback.Version, s.Version)
		if err != nil {
			return err
		}
		s.FallbackDiffers, earlier = len(diff.Keys) > 0, append(earlier, fallback.Version)
	}
	s.Unfit = map[string]bool{}
	for _, version := range earlier {
		added, err := r.namedKeysOnlyIn(ctx, key, s.Read, s.Version, version)
		if err != nil {
			return err
		}
		s.Unfit[version] = len(added) > 0
	}
	mayBeHeld := s.Rewindable || s.Replaced || s.FallbackDiffers || (baseline != "" && !s.BaselineFromPresent.Same())
	if s.Kind == source.Secret && f.Policy.Guarded() && mayBeHeld {
		proven := cmp.Or(s.Revisions.Find(baseline), s.Revisions.Fallback(), &api.Revision{})
		if s.MustStayLive = proven.Proof.IsExpiring(r.clock.Now()); !s.MustStayLive {
			s.MustStayLive, err = r.enforcesMountableSecrets(ctx, f.Workload)
		}
	}
	return err
}

// namedKeysOnlyIn returns the keys that the pod's spec names, that one version has and another lacks.
func (r *Executor) namedKeysOnlyIn(
	ctx context.Context, key source.Key, read workload.Read, version, other string,
) ([]string, error) {
	if len(read.Named) == 0 || !source.IsReal(version) || !source.IsReal(other) {
		return nil, nil
	}
	changed, err := r.store.Changed(ctx, key, other, version)
	changed = slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return !slices.Contains(read.Named, name) })
	var inOther []string
	if err == nil && len(changed) > 0 {
		// Every key of a content differs from an absent source.
		inOther, err = r.store.Changed(ctx, key, source.Absent, other)
	}
	if errors.Is(err, revision.ErrLost) {
		return nil, nil
	}
	return slices.DeleteFunc(changed, func(name string) bool { return slices.Contains(inOther, name) }), err
}

// enforcesMountableSecrets reports whether the API server would refuse the workload's pods a Secret that their
// ServiceAccount does not list, as a snapshot is. Somebody who may not look, such as a user of the plugin, assumes not.
func (r *Executor) enforcesMountableSecrets(ctx context.Context, w *workload.Workload) (bool, error) {
	accounts, err := r.client.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("serviceaccounts")).
		Namespace(w.Namespace).List(ctx, metav1.ListOptions{
		FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, w.ServiceAccount).String(),
	})
	if apierrors.IsForbidden(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("reading the ServiceAccount of %s: %w", w, err)
	}
	return slices.ContainsFunc(accounts.Items, func(account metav1.PartialObjectMetadata) bool {
		enforces, _ := strconv.ParseBool(account.Annotations["kubernetes.io/enforce-mountable-secrets"])
		return enforces
	}), nil
}
