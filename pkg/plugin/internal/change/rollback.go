package change

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/ownership"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/event"
	"github.com/configrev/configrev/pkg/internal/executor"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/planner"
	"github.com/configrev/configrev/pkg/internal/revision"
	"github.com/configrev/configrev/pkg/plugin/internal/forecast"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
)

// Rollback puts a version's content back in its source. It says first who will
// roll, which the controller then does as for any edit.
func Rollback(ctx context.Context, s *inventory.Inventory, run *Run, key source.Key, version string) error {
	to, err := findRevision(ctx, s, key, version)
	if err != nil {
		return err
	}
	if err := s.Need(s.Holders()...); err != nil {
		return fmt.Errorf("%s was not changed: who would roll is not known, since %w", key.Ref, err)
	}
	if err := s.NeedAllKinds(); err != nil {
		return fmt.Errorf("%s was not changed: %w", key.Ref, err)
	}
	content, err := s.Store.Content(ctx, key, to.Version)
	if err != nil {
		return err
	}
	if s.Graph.Source(key) == nil {
		return recreate(ctx, s, run, to, content)
	}
	live, from, err := recorded(ctx, s, key)
	if err != nil {
		return err
	}
	if live.Content.Digest() == content.Digest() {
		run.add(key.Ref.String(), Unchanged, "it is at "+to.Version+" already")
		return nil
	}
	if blocker := planner.WriteBlocker(live, content); blocker != 0 {
		return fmt.Errorf("%s cannot be rolled back: %s", key.Ref, blocker)
	}
	edit := executor.Edit{Before: live.Content, After: content, Rollback: true}
	if err := tellWhoRolls(ctx, s, run, live, key, edit); err != nil {
		return err
	}
	if isLastHeld(s, key, from) {
		run.add(key.Ref.String(), Warning,
			"Nothing else holds version "+from+", which an earlier rollback or undo brought back, so it will be pruned.")
	}
	change := fmt.Sprintf("from %s to %s (keys: %s)", from, to.Version,
		source.ListKeys(source.ChangedKeys(live.Content, content)))
	node := s.Graph.Source(key)
	if err = run.check(ctx, to, node); s.Write {
		err = put(ctx, s, to, from, live, content)
	}
	if err != nil {
		return err
	}
	run.add(key.Ref.String(), RolledBack, change)
	if keys := planner.KeysLeftBehind(live, content); len(keys) > 0 {
		run.add(key.Ref.String(), Warning, "A client-side apply does not know of the keys "+strings.Join(keys, ", ")+
			" and will leave them; remove them by hand, or apply with --server-side.")
	}
	if node.Controlled {
		run.add(key.Ref.String(), Warning, "A controller owns it, and may overwrite the rollback.")
	}
	publish(ctx, s, []event.Event{event.New(node, event.Restored, "Restored %s %s with kubectl configrev rollback.",
		key.Ref, change)})
	if !s.Write {
		return nil
	}
	return s.Store.HandBack(ctx, key.Kind, &node.Meta, live.ManagedFields)
}

// findRevision reads the flag --to, which only a source that has been deleted can do without.
func findRevision(ctx context.Context, s *inventory.Inventory, key source.Key, version string) (*api.Revision, error) {
	switch {
	case version == "" && s.Graph.Source(key) == nil:
		return s.Graph.History(key).LastGood(), nil
	case version == "":
		return nil, fmt.Errorf("say which version with --to; kubectl configrev history %s lists them", key.Ref)
	case strings.EqualFold(version, "previous"):
		return s.FindPrevious(ctx, key)
	}
	return s.FindVersion(key, version)
}

// recorded reads a source, and the version that keeps its content from being lost.
func recorded(ctx context.Context, s *inventory.Inventory, key source.Key) (*api.Object, string, error) {
	present, err := s.Present(ctx, key)
	switch {
	case errors.Is(err, revision.ErrUntracked):
		return nil, "", fmt.Errorf("%s was not changed: configrev does not record it, so its present content would be lost",
			key.Ref)
	case err != nil:
		return nil, "", fmt.Errorf("%s was not changed, since its present content may have no revision yet: %w", key.Ref, err)
	case present.Version == source.Absent:
		return nil, "", changedMeanwhile(key.Ref)
	}
	live, err := s.Client.GetSource(ctx, key)
	if err != nil {
		return nil, "", fmt.Errorf("reading %s: %w", key.Ref, err)
	}
	if live.ResourceVersion == s.Graph.Source(key).ResourceVersion {
		return live, present.Version, nil
	}
	// The source was written after the inventory was taken. If that was only the controller's annotations, the content is
	// still that of the version, and the rollback can go on.
	if kept, err := s.Store.Content(ctx, key, present.Version); err != nil || kept.Digest() != live.Content.Digest() {
		return nil, "", changedMeanwhile(key.Ref)
	}
	return live, present.Version, nil
}

// isLastHeld reports whether a version is kept only by being the current one.
func isLastHeld(s *inventory.Inventory, key source.Key, version string) bool {
	r := s.Graph.History(key).Find(version)
	node := s.Graph.Source(key)
	if _, protected := s.Graph.Method(node); r == nil || node.Settings.Keeps(key.Kind, protected) > 1 {
		return false
	}
	holders := s.Graph.Holders(r)
	return len(holders) == 1 && holders[0].Role == graph.PinCurrent
}

func changedMeanwhile(object fmt.Stringer) error {
	return fmt.Errorf("%s changed meanwhile, and was left alone; look at it and try again", object)
}

// tellWhoRolls previews an edit of a source that has the given metadata. A preview changes its graph, so it gets an
// inventory of its own.
func tellWhoRolls(
	ctx context.Context, s *inventory.Inventory, run *Run, meta metav1.Object, key source.Key, edit executor.Edit,
) error {
	scratch, err := s.Again(ctx, false)
	if err != nil {
		return err
	}
	node, isSource := api.SourceOf(key.Kind, meta, scratch.Graph.Config()).(*api.Source)
	if !isSource {
		return changedMeanwhile(key.Ref)
	}
	edit.Object = node
	previews, err := scratch.Executor.Preview(ctx, scratch.Graph.Readers(key), edit)
	for _, p := range previews {
		rolls, why := forecast.Of(p.Report, key.Ref, scratch.Graph.Driver(p.Workload))
		run.add(p.Workload.String(), willRoll(rolls), why)
	}
	return err
}

func noteRollback(ctx context.Context, s *inventory.Inventory, to *api.Revision, from string) error {
	undo := api.Undo{Write: api.Write{Time: time.Now(), Manager: ownership.Manager, Cause: "rollback"}, From: from}
	return s.Store.NoteUndo(ctx, to.Key(), to.Version, undo, true)
}

// mostPuts bounds the tries at a source whose metadata keeps changing.
const mostPuts = 5

func put(
	ctx context.Context, s *inventory.Inventory, to *api.Revision, from string, live *api.Object, content source.Content,
) error {
	key := to.Key()
	// Without this note the controller would take the write for an edit, and prune the content that is being left if
	// nothing runs it. With it, that content stays as the latest revision.
	if err := noteRollback(ctx, s, to, from); err != nil {
		return fmt.Errorf("%s was not changed, since version %s could not be kept: %w", key.Ref, from, err)
	}
	// The controller marks a source a moment after each edit, in two writes, which is no reason to give up.
	for range mostPuts {
		if _, err := s.Store.Put(ctx, key, live, content); !apierrors.IsConflict(err) {
			return err
		}
		again, err := s.Client.GetSource(ctx, key)
		if err != nil {
			return fmt.Errorf("reading %s: %w", key.Ref, err)
		}
		node, isSource := api.SourceOf(key.Kind, again, s.Graph.Config()).(*api.Source)
		config, was := s.Graph.Config(), s.Graph.Source(key)
		if !isSource || again.UID != live.UID || again.Content.Digest() != live.Content.Digest() ||
			node.Method(config) != was.Method(config) {
			break
		}
		live = again
	}
	return changedMeanwhile(key.Ref)
}
