package revision

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/kube"
)

// AnnotateSource patches a source, unless it has changed since the graph saw it. The content is then
// known to be the same, so the store need not read it again when the watch shows this write.
func (s *Store) AnnotateSource(ctx context.Context, node *api.Source, patch kube.MetaPatch) error {
	key := node.Key()
	defer s.lock(key)()
	write := func(patch kube.MetaPatch) (ownership.Fields, error) {
		patch.ResourceVersion = node.ResourceVersion
		patched, err := s.client.PatchMeta(ctx, node.Kind.Names().Resource, &node.Meta, patch)
		if err != nil {
			return nil, err
		}
		if m := s.memo(key); m.uid == node.UID && m.resourceVersion == node.ResourceVersion {
			m.resourceVersion = patched.ResourceVersion
			s.remember(key, m)
		}
		trimmed := api.SourceOf(node.Kind, patched, s.graph.Config())
		s.graph.Assume(trimmed)
		if written, ok := trimmed.(*api.Source); ok {
			node = written
		}
		return patched.ManagedFields, nil
	}
	fields, err := write(patch)
	if err == nil && node.Unreleased {
		if second := (kube.MetaPatch{ManagedFields: fields.Release(node.Released()...)}); !second.Empty() {
			// If this fails, the watch event of the first write causes another attempt, which reports it.
			_, _ = write(second)
		}
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("annotating %s: %w", key.Ref, err)
	}
	return nil
}
