package revision

import (
	"testing"
	"time"

	"github.com/configrev/configrev/pkg/internal/api"
)

// The last revision is from second 10, and this process began at second 100.
func TestWhenContentCameThatNoWatchShowed(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	for name, c := range map[string]struct {
		born, written int64
		sameContent   bool
		want          int64
	}{
		"an edit, which a patch without a time may have followed": {5, 50, false, 100},
		"a patch that left no time":                               {5, 10, false, 100},
		"made again, which such a patch may have followed":        {50, 50, false, 100},
		"the content that is recorded":                            {5, 50, true, 10},
		"made again with that content, and labelled":              {50, 60, true, 60},
	} {
		was := &api.Revision{Version: "aaaaaaaaaa", Since: at(10)}
		seen := &liveSource{node: &api.Source{}, written: at(c.written)}
		seen.node.Born.Time = at(c.born)
		present := seen.arrival(was, at(100))
		if c.sameContent {
			present.asRecorded(was, seen)
		}
		if got := present.Since.Time.Unix(); got != c.want {
			t.Errorf("%s: dated at second %d, want %d", name, got, c.want)
		}
	}
}
