package planner

import (
	"testing"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/event"
)

func writtenAt(resourceVersion string) func(*api.PodStatus) {
	return func(p *api.PodStatus) { p.ResourceVersion = resourceVersion }
}

var lateStart = want{status: Due, stamp: a, events: told(event.Rolled)}

func TestASourceThatGoesBackWithinTheSettleTime(t *testing.T) {
	x, waited := play(rolled(a), holds(b, 99), func(x *scene) { x.s.Since.Order, x.s.Previous = 20, a })
	returned := func(pod step) []step {
		return []step{rolled(a), holds(a, 100), pod, func(y *scene) { y.Timers = waited.TimersAfter(x.Facts, false) }}
	}
	check(t, []row{
		{"a pod started meanwhile", returned(running(99, writtenAt("21"))), lateStart},
		{"a pod started earlier in that second", returned(running(99, writtenAt("19"))), inStep},
		{"an old pod", returned(running(11, writtenAt("21"))), inStep},
	})
	if y, p := play(returned(running(11))...); len(p.TimersAfter(y.Facts, false).Divergences) > 0 {
		t.Error("the pods would be checked again at the next pass")
	}
}

func TestASourceThatGoesBackWhereItRollsNobody(t *testing.T) {
	for status, m := range map[SyncStatus]step{Shared: method(settings.IgnoreWhenShared, true), Never: method(settings.Never, false)} {
		_, refused := play(edited(m)...)
		returned := func(pod step) []step { return []step{rolled(a), m, label(refused.States[key]), holds(a, 80), pod} }
		check(t, []row{
			{"a pod started meanwhile", returned(running(60)), skipped(status, "")},
			{"an old pod", returned(running(11)), inStep},
			{"a pod from afterwards", returned(running(90)), inStep},
		})
	}
}

// The last leader ended at second 40, and this one began at second 90.
func TestASourceThatWasRewrittenWhileNobodyLed(t *testing.T) {
	rewritten := func(second int, resourceVersion string, pod step) []step {
		return []step{rolled(a), pod, func(x *scene) {
			x.s.Written, x.s.MetadataWritten, x.s.Object.ResourceVersion = at(second).Time, at(second).Time, resourceVersion
			x.downtime = Downtime{From: object.Moment{Time: at(40).Time, Order: 20}, Until: at(90).Time}
		}}
	}
	madeAgain := func(x *scene) { x.s.Object.Born = at(70) }
	labelled := func(second int) step { return func(x *scene) { x.s.MetadataWritten = at(second).Time } }
	check(t, []row{
		{"a pod started meanwhile", rewritten(70, "30", running(60)), lateStart},
		{"an old pod", rewritten(70, "30", running(11)), inStep},
		{"a pod from afterwards", rewritten(70, "30", running(71)), inStep},
		{"somebody else changed its metadata", append(rewritten(5, "30", running(60)), labelled(70)), inStep},
		{"only its resourceVersion is newer", rewritten(5, "30", running(60)), inStep},
		{"a patch that leaves no time may have followed an edit", append(rewritten(70, "30", running(71)), labelled(5)), lateStart},
		{"a release in the second of the write", append(rewritten(70, "30", running(70)), func(x *scene) {
			x.entries[0].Born = at(70)
		}), inStep},
		{"the last leader saw the write", rewritten(40, "19", running(40)), inStep},
		{"it recorded the write after its last renewal", append(rewritten(41, "21", running(42)), labelled(5), holds(a, 41)), inStep},
		{"it is known to have had other content", append(rewritten(70, "30", running(71)),
			label(format.State{Stamp: a, Seen: b}), holds(b, 30), holds(a, 90)), lateStart},
		{"deleted and made again", append(rewritten(70, "30", running(60)), madeAgain), inStep},
	})
}
