package planner

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// stagesOf takes names such as "b2", for stage 2. A leading "+" marks a reader that is done, "*" one on trial, and "-" an
// unconcerned one.
func stagesOf(readers string, doubling bool) (*Stages, []*workload.Workload) {
	var all []*workload.Workload
	parts := map[types.UID]Part{}
	for word := range strings.FieldsSeq(readers) {
		name := strings.TrimLeft(word, "+-*")
		w := &workload.Workload{Meta: object.Meta{Name: name, UID: types.UID(name)}, Kind: &workload.Deployment}
		if stage, err := strconv.Atoi(name[1:]); err == nil {
			w.Settings.Stage = &stage
		}
		parts[w.UID] = map[string]Part{"": HoldingUp, "+": Done, "-": Unconcerned, "*": OnTrial}[strings.TrimSuffix(word, name)]
		all = append(all, w)
	}
	return NewStages(InStageOrder(all, func(w *workload.Workload) workload.Outage { return w.Status.Outage }), doubling, func(w *workload.Workload) Part { return parts[w.UID] }), all
}

// placesOf gives each reader's stage and whom it waits for, and then those whose turn it is.
func placesOf(stages *Stages, readers []*workload.Workload) string {
	var words []string
	for _, w := range readers {
		stage, waitsFor := stages.PlaceOf(w.UID)
		words = append(words, fmt.Sprint(stage, strings.TrimPrefix(waitsFor, "deployment/")))
	}
	words = append(words, "|")
	for _, w := range stages.Turn() {
		words = append(words, w.Name)
	}
	return strings.Join(words, " ")
}

func TestStages(t *testing.T) {
	for _, c := range []struct {
		readers  string
		doubling bool
		want     string
	}{
		{"a b c", false, "1 2a 3a | a"},
		{"+a b c", false, "1 2 3b | b"},
		{"+a +b", false, "1 2 |"},
		{"a b c d e f g h", true, "1 2a 2a 3a 3a 3a 3a 4a | a"},
		{"+a b c d", true, "1 2 2 3b | b c"},
		{"+a +b c d", true, "1 2 2 3c | c"},
		{"a b2 c10 d2 e f g", true, "3b2 1 2b2 1 4b2 4b2 5b2 | b2 d2"},
		{"a +b2 c10 +d2", false, "3c10 1 2 1 | c10"},
		// An unconcerned reader takes no place, but is told the one that it would take.
		{"-a b c d", true, "1 1 2b 2b | b"},
		{"-a1 b2 -c3 d", false, "1 1 2b2 2b2 | b2"},
		// Until one has passed there is one canary, even if scaling has moved it down the order.
		{"a *b c", true, "1b 2a 2a | a"},
		{"+a b *c", true, "1 2 2 | b c"},
	} {
		if got := placesOf(stagesOf(c.readers, c.doubling)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.readers, got, c.want)
		}
	}
}

func TestStagesFollowTheirReaders(t *testing.T) {
	stages, readers := stagesOf("a b c d", true)
	for _, step := range []struct {
		uid  types.UID
		part Part
		want string
	}{
		{"a", Unconcerned, "1 1 2b 2b | b"},
		{"b", Done, "1 1 2 2 | c d"},
		{"a", HoldingUp, "1 2a 2a 3a | a"},
	} {
		if stages.Set(step.uid, step.part); placesOf(stages, readers) != step.want {
			t.Errorf("after %s: got %q, want %q", step.uid, placesOf(stages, readers), step.want)
		}
	}
}
