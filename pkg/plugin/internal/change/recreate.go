package change

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
)

// recreate is the rollback of a source that has been deleted.
func recreate(ctx context.Context, s *inventory.Inventory, run *Run, to *api.Revision, content source.Content) error {
	key := to.Key()
	supposed := &metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, UID: types.UID(key.String())}
	if err := tellWhoRolls(ctx, s, run, supposed, key, executor.Edit{After: content, Rollback: true}); err != nil {
		return err
	}
	var err error
	if last := s.Graph.History(key).Current(); last != nil && last != to {
		err = noteRollback(ctx, s, to, last.Version)
	}
	if err == nil && run.Client != nil {
		err = create(ctx, s, run, to, content)
	}
	if apierrors.IsAlreadyExists(err) {
		return changedMeanwhile(key.Ref)
	}
	if err != nil {
		return fmt.Errorf("%s was not made again: %w", key.Ref, err)
	}
	run.add(key.Ref.String(), Recreated, fmt.Sprintf("at %s (keys: %s)", to.Version, source.ListKeys(content.Keys())))
	run.add(key.Ref.String(), Warning, "A revision has no labels or annotations, so apply its manifest to bring those back.")
	return nil
}

// create leaves the content without a field manager, so that the next server-side apply of the user's manifest meets no
// conflict.
func create(ctx context.Context, s *inventory.Inventory, run *Run, to *api.Revision, content source.Content) (err error) {
	key, options := to.Key(), metav1.CreateOptions{FieldManager: ownership.Manager, DryRun: run.dryRun()}
	meta := metav1.ObjectMeta{Name: key.Name}
	var created metav1.Object
	if key.Kind == source.Secret {
		secret := &corev1.Secret{ObjectMeta: meta, Type: content.Type, Data: content.Binary}
		created, err = run.Client.Secrets(key.Namespace).Create(ctx, secret, options)
	} else {
		configMap := &corev1.ConfigMap{ObjectMeta: meta, Data: content.Text, BinaryData: content.Binary}
		created, err = run.Client.ConfigMaps(key.Namespace).Create(ctx, configMap, options)
	}
	if err != nil || run.DryRun {
		return err
	}
	node := api.SourceOf(key.Kind, created, s.Graph.Config())
	err = run.Client.RewriteFields(ctx, key.Kind.Names().Resource, node.Identity(), func(fields ownership.Fields) ownership.Fields {
		// With no entry at all, the API server would give every field to "before-first-apply" at the next apply. So
		// configrev keeps one for the map of annotations, where it writes its marks anyway.
		return append(slices.DeleteFunc(slices.Clone(fields), func(e metav1.ManagedFieldsEntry) bool {
			return e.Manager == ownership.Manager
		}), metav1.ManagedFieldsEntry{
			Manager: ownership.Manager, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: "v1",
			Time: new(created.GetCreationTimestamp()), FieldsType: "FieldsV1",
			FieldsV1: metav1.NewFieldsV1(`{"f:metadata":{"f:annotations":{}}}`),
		})
	})
	publish(ctx, s, []event.Event{event.New(node, event.Restored, "Made %s again at %s with kubectl configrev rollback.",
		key.Ref, to.Version)})
	return err
}
