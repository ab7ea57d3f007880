package doctor

import (
	"strings"
	"testing"

	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
	"github.com/configrev/configrev/pkg/internal/planner"
)

func TestAdviceForAWorkloadThatIsKeptBack(t *testing.T) {
	for _, c := range []struct{ runs, present, want string }{
		{"old", "new", "kubectl configrev rollback configmap/app --to old -n shop"},
		{"old", source.Absent, "first make it again"},
		{source.Absent, "new", "kubectl delete configmap/app -n shop"},
		{source.Absent, source.Absent, ""},
	} {
		var l Leaving
		v := planner.Verdict{Source: source.Ref{Kind: source.ConfigMap, Name: "app"}, Runs: c.runs, UsesSnapshot: true}
		v.Version, v.Behind = c.present, c.present != source.Absent
		w := &workload.Workload{Meta: object.Meta{Namespace: "shop", Name: "web"}, Kind: &workload.Deployment}
		l.addVerdicts(w, planner.Report{Verdicts: []planner.Verdict{v}})
		got := ""
		for _, d := range l.Dependents {
			got += d.Why
		}
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("it runs %s, and the source holds %s: got %q, want %q", c.runs, c.present, got, c.want)
		}
	}
}
