package command

import (
	"context"
	"errors"
	"time"

	"github.com/configrev/configrev/pkg/internal/queue"
	"github.com/configrev/configrev/pkg/plugin/internal/answer"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Each poll lists the namespace, so the pause between two grows from the shortest. Where the lists are slow, it is at
// least pauseFactor times as long as they took.
const (
	shortestPause = 500 * time.Millisecond
	pauseFactor   = 4
)

// repeat polls until that is done, or ctx ends. Once a poll has worked, an error that may pass is only noted: an API
// server that restarts in the middle of a long roll should not fail the deploy.
func (p *plugin) repeat(ctx context.Context, longestPause time.Duration, poll func() (done bool, err error)) error {
	worked, trouble := false, ""
	for pause := shortestPause; ; pause = min(pause+pause/2, longestPause) {
		began := time.Now()
		switch done, err := poll(); {
		case done:
			return err
		case err == nil:
			worked, trouble = true, ""
		case ctx.Err() != nil || errors.Is(err, queue.ErrStale):
		case !worked || answer.IsFinal(err):
			return err
		case err.Error() != trouble:
			trouble = err.Error()
			term.New(p.ErrOut).Styled(term.Yellow, "Note: %s; trying again.", trouble)
		}
		select {
		case <-time.After(max(pause, pauseFactor*time.Since(began))):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
