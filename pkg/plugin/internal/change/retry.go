package change

import (
	"context"
	"fmt"
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
)

// Retry ends the quarantine of a source's present content, or the halt of its staged roll. The controller then starts
// the stages again.
func Retry(ctx context.Context, s *inventory.Inventory, run *Run, key source.Key) error {
	present, _ := s.Executor.ReadSource(ctx, key, time.Time{})
	switch {
	case present.Err != nil:
		return present.Err
	case present.HaltedAt == "":
		run.add(key.Ref.String(), Unchanged, "its content is not quarantined")
		return nil
	}
	if r := present.Revisions.Find(present.Version); r != nil {
		if err := run.check(ctx, r); err != nil {
			return err
		}
	}
	if err := s.Store.Note(ctx, key, present.Version, api.Notes{Lift: true}); err != nil {
		return fmt.Errorf("ending the quarantine of %s: %w", key.Ref, err)
	}
	run.add(key.Ref.String(), Retried, fmt.Sprintf("%s, on which %s failed, gets a new trial from the first stage",
		present.Version, present.HaltedAt))
	return nil
}
