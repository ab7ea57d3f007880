package revisiongc

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/deletion"
	"github.com/configrev/configrev/pkg/internal/graph"
)

var token = source.Ref{Kind: source.Secret, Name: "token"}

func metaOf(name string) object.Meta {
	return object.Meta{Namespace: "shop", Name: name, UID: types.UID(name)}
}

func tokenSource(keep int) *api.Source {
	return &api.Source{Meta: metaOf(token.Name), Kind: token.Kind, Traits: &api.Traits{Settings: settings.Source{Keep: keep}}}
}

func revision(number int64, current bool) *api.Revision {
	version := fmt.Sprint("v", number)
	return &api.Revision{Meta: metaOf(version), Source: token, Version: version, Sequence: number, Current: current, Latest: current}
}

func snapshot(version string, owners int) *api.Snapshot {
	return &api.Snapshot{Meta: metaOf("snapshot-" + version), Source: token, Version: version, Owners: make([]metav1.OwnerReference, owners)}
}

func reader(enabled settings.Switch) *workload.Workload {
	return &workload.Workload{Meta: metaOf("web"), Kind: &workload.Deployment, Reads: workload.Reads{{Ref: token}}, Settings: settings.Workload{Enabled: enabled}}
}

func pod(version string) *api.Pod {
	return &api.Pod{Meta: metaOf("pod"), Stamps: []api.Stamp{{Key: token.StampKey(), Version: version}}}
}

// step changes the graph, runs a pass at a second of the clock, and expects what is due.
type step struct {
	second float64
	put    []api.Node
	delete types.UID
	due    string
}

// Each story starts with a Secret that a Deployment reads, and its current revision v1.
func TestWhatBecomesDue(t *testing.T) {
	edit := []api.Node{revision(2, true), revision(1, false)}
	terminating := revision(0, false)
	terminating.Terminating = true
	reborn := tokenSource(1)
	reborn.UID = "reborn"
	off := reader(settings.Off)
	off.Meta, off.Reads, off.Borrows = metaOf("rollout"), nil, "web"

	for name, steps := range map[string][]step{
		"the pin holds":       {{second: 0}, {second: 100}},
		"the pin moves on":    {{put: edit}, {second: 3.9}, {second: 4, due: "v1"}},
		"the source goes":     {{delete: "token"}, {second: 4, due: "v1"}},
		"the source returns":  {{delete: "token"}, {second: 3, put: []api.Node{reborn}}, {second: 100}},
		"the reader goes":     {{delete: "web"}, {second: 4, due: "v1"}},
		"the reader opts out": {{put: []api.Node{reader(settings.Off)}}, {second: 4, due: "v1"}},
		"its driver opts out": {{put: []api.Node{off}}, {second: 4, due: "v1"}},
		"keep is lowered": {
			{put: append(edit, tokenSource(2))}, {second: 10, put: []api.Node{tokenSource(1)}}, {second: 14, due: "v1"}},
		"the last pod goes": {{put: append(edit, pod("v1"))}, {second: 10, delete: "pod"}, {second: 14, due: "v1"}},
		"a holder comes and goes between passes": {
			{put: edit}, {second: 3, put: []api.Node{pod("v1")}, delete: "pod"}, {second: 6}, {second: 7, due: "v1"}},
		"other changes do not put it off": {{put: edit}, {second: 4, put: []api.Node{tokenSource(1), revision(1, false)}, due: "v1"}},
		"a finalizer holds":               {{put: []api.Node{terminating, snapshot("v0", 1)}}, {second: 100}},
		"a snapshot follows its revision": {{put: []api.Node{snapshot("v1", 1)}}, {second: 10, delete: "v1"}, {second: 12, due: "snapshot-v1"}},
		"a named snapshot outlives it": {
			{put: []api.Node{snapshot("v1", 1), pod("v1")}, delete: "v1"}, {second: 100, delete: "pod"}, {second: 102, due: "snapshot-v1"}},
		"a snapshot with no owner": {{put: []api.Node{snapshot("v0", 0)}}, {second: 6*3600 - 1}, {second: 6 * 3600, due: "snapshot-v0"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := graph.NewFromLists(new(settings.Defaults()))
			for _, node := range []api.Node{&api.Namespace{Meta: metaOf("shop")}, tokenSource(1), reader(settings.Unset), revision(1, true)} {
				g.Watched(node)
			}
			c := New(nil, g, nil, deletion.Deleter{})
			defer g.Listen(c.onChange)()
			// The first pass takes the versions that were dirty at the start, so each story must make its own dirty.
			for _, s := range append([]step{{}}, steps...) {
				for _, node := range s.put {
					g.Watched(node)
				}
				g.Deleted(s.delete)
				now := time.Unix(0, 0).Add(time.Duration(s.second * float64(time.Second)))
				found, dirty := c.take("shop")
				found.update(g, "shop", dirty, now)
				c.putBack("shop", found)
				var due []string
				for _, node := range found.due(now) {
					due = append(due, node.Identity().Name)
				}
				if got := strings.Join(due, " "); got != s.due {
					t.Fatalf("at second %v: due are %q, want %q", s.second, got, s.due)
				}
			}
		})
	}
}
