package planner

import (
	"time"

	"github.com/configrev/configrev/pkg/internal/api/format"
	"github.com/configrev/configrev/pkg/internal/api/object"
)

// A source may go from A to B and back to A without a roll in between. The workload then looks in step, though a pod
// that started meanwhile runs B. So the time at which the source left A is kept until the workload rolls, or checkPods
// has found no such pod.
//
// For a wait that may outlast this process, that time is stored in the workload's state. Every ordinary roll waits a
// few seconds for the settle time, and would cost a further write, so for that wait it is only remembered.

// Divergence is a time in which a source held other content than a workload's template runs.
type Divergence struct {
	// Runs is the version that the template ran.
	Runs string
	From object.Moment
	// Until is the latest that the source can have come back. It is set only if no leader saw it leave.
	Until time.Time
}

// Downtime is the time in which no replica led, before this one began to. It is zero if that is not known.
type Downtime struct {
	From  object.Moment
	Until time.Time
}

// DivergenceOf returns what this process knows of a divergence, or the zero value.
func (f *Facts) DivergenceOf(s *Source, down Downtime) Divergence {
	if known, ok := f.Timers.Divergences[s.Ref]; ok && known.Runs == s.Runs {
		return known
	}
	looksUntouched := s.Version == s.Runs && s.Version == s.Stored.Seen && s.Stored.Diverged == ""
	// The plugin looks at the pods itself when it restores a source.
	restoredMeanwhile := s.Stored.Phase == format.Restored && s.Since.Time.After(down.From.Time.Add(-time.Second))
	if down.From.Order == 0 || s.Object == nil || s.Object.Order() <= down.From.Order || !looksUntouched ||
		restoredMeanwhile {
		return Divergence{}
	}
	// The source was written after the last leader's end, and has the same content as before. It may have had another
	// in between, and only managedFields can say until when.
	if until := f.latestReturn(s, down); !until.IsZero() {
		return Divergence{Runs: s.Runs, From: down.From, Until: until}
	}
	return Divergence{}
}

// latestReturn is the latest that a source can have got its content back in a downtime. It is zero if there is another
// explanation for the write.
func (f *Facts) latestReturn(s *Source, down Downtime) time.Time {
	// managedFields have whole seconds.
	from, created := down.From.Time.Truncate(time.Second), f.templateCreated().Time
	switch {
	case s.Written.Before(from):
		// No writer of the content has a time in the downtime. A resourceVersion alone shows nothing: a storage migration
		// changes it too, and where Leases have an etcd of their own, every source would be suspect at every takeover.
		return time.Time{}
	case s.Written.After(down.Until) || !s.Written.After(latest(s.Object.Born.Time, created)):
		// The write came after the downtime, or it created the source, or no pod of the template is older.
		return time.Time{}
	case s.Previous == "" && !s.Written.After(s.revision().Since):
		// The last leader outlived its last renewal, and recorded this write.
		return time.Time{}
	case !s.MetadataWritten.Before(s.Written):
		// Most releases change a label on each source. They would all roll twice if their new pods were suspect.
		return s.Written
	}
	// A patch that only removes a key leaves no time, so one may have come at the very end.
	return down.Until
}

// noteDivergence is for a source that has changed, and has just been through the gates.
func (p *builder) noteDivergence(d *decision) {
	// Pods that mount a snapshot cannot read the other content, so for them only a wait that counts from the first
	// change needs this time.
	if d.gate == nil || d.next.Diverged != "" || (d.UsesSnapshot && !p.timing().FromFirstChange) {
		return
	}
	if d.divergence.Runs == "" {
		d.divergence = Divergence{Runs: d.Runs, From: d.Since}
		// Since has the resourceVersion of the last write. If the source went A, B, C, or nothing dated the change, then
		// pods from before that write may have read other content too, so only a time is kept.
		if leeway := d.revision().Leeway; leeway > 0 || d.Previous != d.Runs {
			d.divergence.From = object.Moment{Time: d.Since.Time.Add(-leeway)}
		}
	}
	// If a tool keeps reverting the stamp, it would revert the label too, and each write would provoke another.
	if !d.isSettlingBriefly() && !d.isStoppedBy(Reverted) {
		d.next.Diverged = format.At(p.arrivalOf(d.Source, d.Version))
	}
}

func (d *decision) isSettlingBriefly() bool { return d.isStoppedBy(Settling) && !d.waitsLong() }
