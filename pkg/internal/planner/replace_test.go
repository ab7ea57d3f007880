package planner

import (
	"testing"

	"github.com/configrev/configrev/pkg/internal/api"
)

func TestAWaitingReaderAvoidsASecretOnWhichItFails(t *testing.T) {
	live := useSecret(t)
	onA := func(p *api.PodStatus) { p.Snapshots = map[string]string{key: a} }
	crashedOnA := func(p *api.PodStatus) { crashed(p); onA(p) }
	type pods = []func(*api.PodStatus)
	for name, c := range map[string]struct {
		// There is one pass before the edit, and one for each of the others.
		before  pods
		later   []pods
		newPods string
		deletes int
	}{
		"a healthy pod":                       {pods{well}, []pods{{well}, {well}}, "", 0},
		"the pod webhook hears of it first":   {pods{well}, []pods{{crashed}}, a, 0},
		"the pod is then replaced":            {pods{well}, []pods{{crashed}, {crashed}, {onA}, {onA}}, a, 1},
		"the old Secret fails too":            {pods{well, well}, []pods{{crashed, well}, {crashed, well}, {crashedOnA, well}, {crashedOnA, crashed}}, "", 1},
		"a pod that was failing before, only": {pods{crashed, well}, []pods{{crashed, well}, {crashed, well}}, "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			m := passes{steps: []step{live, rolled(a), provenA, staged, func(x *scene) {
				x.Config.PodWebhook, x.Config.Protect, x.Config.DeleteFailingPods = true, true, true
			}}}
			m.after(0, c.before...)
			m.steps = append(m.steps, holds(b, 101), func(x *scene) { x.s.WaitsFor = "deployment/api" })
			deletes := 0
			for _, changes := range c.later {
				deletes += len(m.after(20, changes...).Deletes)
			}
			if got := m.last.ConfigStatus.Sources[0].NewPods; got != c.newPods || deletes != c.deletes || m.quarantine != nil {
				t.Errorf("new pods get %q, %d were deleted, and the quarantine is %v", got, deletes, m.quarantine)
			}
			m.expectRolls(t)
		})
	}
}
