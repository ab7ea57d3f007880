package oracle

import (
	"strings"
	"testing"
)

var canary = ID{"Deployment", "canary"}

type state int

const (
	rolling state = iota
	healthy
	failed
)

// run writes a workload that undoes failed rolls, and the history entry of its template.
func (s *story) run(by Author, id ID, value string, is state) {
	w := stampedAs(id, value)
	w.Annotations = map[string]string{"configrev.io/on-failure": "undo"}
	w.RolledOut, w.Failed = is == healthy, is == failed
	s.write(by, w, false)
	entry := stampedAs(ID{"ReplicaSet", id.Name + "-" + value}, value)
	entry.Template.Labels = map[string]string{"app": id.Name}
	s.write(Others, entry, false)
}

// stage edits the key k, which the canary reads, and another. The version is made of both values.
func (s *story) stage(k, other string) {
	content := Content{"k": k, "other": other}
	source := &Object{Kind: app.Kind, Content: content}
	source.Name, source.Annotations = app.Name, map[string]string{"updateMethod": "stagedWhenShared"}
	s.write(User, source, false)
	r := revision(k+other, true, app)
	r.Content = content
	s.write(Others, r, false)
}

// due adds the objections of one rule that Outstanding checks.
func (s *story) due(rule func(*pair) error) {
	for _, p := range s.pairs {
		if s.objection == nil {
			s.objection = rule(p)
		}
	}
}

func TestOracleOnFailingRolls(t *testing.T) {
	fail := func(s *story) { s.run(Others, canary, "b", rolling); s.run(Others, canary, "b", failed) }
	undo := func(s *story) { fail(s); s.run(Others, canary, "a", healthy) }
	// The canary's status says that it is rolling, whatever its pod says.
	lags := func(value string, ready bool) func(*story) {
		return func(s *story) {
			s.run(Others, canary, "b", rolling)
			pod := stampedAs(ID{"Pod", "canary-1"}, value)
			pod.Labels, pod.Ready = map[string]string{"app": canary.Name}, ready
			s.write(Others, pod, false)
			s.run(Others, web, "b", rolling)
		}
	}
	// Each story goes on from here: the canary and web are healthy on a, and the source has just gone to b.
	for name, test := range map[string]struct {
		story func(*story)
		want  string
	}{
		"one after the other":          {func(s *story) { s.run(Others, canary, "b", healthy); s.run(Others, web, "b", healthy) }, ""},
		"the second goes first":        {func(s *story) { s.run(Others, web, "b", rolling) }, "out of turn"},
		"the first is still rolling":   {func(s *story) { s.run(Others, canary, "b", rolling); s.run(Others, web, "b", rolling) }, "out of turn"},
		"only its status lags":         {lags("b", true), ""},
		"its new pod is not ready":     {lags("b", false), "out of turn"},
		"its old pod is ready":         {lags("a", true), "out of turn"},
		"the first has failed":         {func(s *story) { undo(s); s.run(Others, web, "b", rolling) }, "out of turn"},
		"an unread key ends the halt":  {func(s *story) { undo(s); s.stage("b", "x"); s.run(Others, web, "bx", rolling) }, "out of turn"},
		"the halt stands":              {func(s *story) { undo(s); s.stage("b", "x"); s.due(s.dueRoll); s.due(s.dueUndo) }, ""},
		"the halt outlasts a fix":      {func(s *story) { undo(s); s.stage("c", ""); s.run(Others, canary, "c", healthy); s.due(s.dueRoll) }, "missed roll"},
		"a failed roll is not undone":  {func(s *story) { fail(s); s.due(s.dueUndo) }, "missed undo"},
		"an undo before the failure":   {func(s *story) { s.run(Others, canary, "b", rolling); s.run(Others, canary, "a", healthy) }, "has not failed"},
		"two undos for one edit":       {func(s *story) { undo(s); s.stage("b", "x"); undo(s) }, "undone twice"},
		"the user's release is undone": {func(s *story) { s.run(User, canary, "b", failed); s.run(Others, canary, "a", healthy) }, "not configrev's roll"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &story{Oracle: New([]ID{app}, []Read{{Workload: canary, Source: app, Key: "k"}, {Workload: web, Source: app}})}
			s.stage("a", "")
			s.run(User, canary, "a", healthy)
			s.run(User, web, "a", healthy)
			s.Quiet()
			s.stage("b", "")
			test.story(s)
			if (s.objection == nil) != (test.want == "") || s.objection != nil && !strings.Contains(s.objection.Error(), test.want) {
				t.Errorf("the oracle says %v, want %q", s.objection, test.want)
			}
		})
	}
}
