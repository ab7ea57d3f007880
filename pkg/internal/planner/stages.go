package planner

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"

	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// Part is what a reader has to do with a staged roll.
type Part uint8

// HoldsUp reports whether later stages must wait.
func (p Part) HoldsUp() bool { return p == HoldingUp || p == OnTrial }

// The parts.
const (
	// Unconcerned readers take no place, or the first that the change concerns might not go first.
	Unconcerned Part = iota
	// HoldingUp readers keep the later stages waiting.
	HoldingUp
	// OnTrial readers do too, and have the new content already.
	OnTrial
	Done
)

// Stages orders the readers of a staged roll. The numbered stages go first, and the rest follow one at a time or, with
// doubling, in batches of 1, 2, 4 and so on. Those of one stage roll together.
//
// Every reader asks for its place several times, so no question visits them all.
type Stages struct {
	doubling bool
	// readers are in the order in which they roll, and the first numbered of them have a numbered stage.
	readers  []*workload.Workload
	numbered int
	index    map[types.UID]int
	// These are ascending indexes into readers. members has all that are not Unconcerned, and holdingUp includes onTrial.
	members, holdingUp, onTrial []int
}

// InStageOrder takes workloads in the order of their names. It puts those with a numbered stage first, and orders the
// rest by the outage that a failure would cost them.
func InStageOrder(workloads []*workload.Workload, outageOf func(*workload.Workload) workload.Outage) []*workload.Workload {
	order := func(w *workload.Workload) uint {
		if w.Settings.Stage == nil {
			return math.MaxInt + 1 + uint(outageOf(w))
		}
		return uint(*w.Settings.Stage)
	}
	return slices.SortedStableFunc(slices.Values(workloads), func(a, b *workload.Workload) int {
		return cmp.Compare(order(a), order(b))
	})
}

// NewStages takes readers in the order that InStageOrder gives.
func NewStages(readers []*workload.Workload, doubling bool, partOf func(*workload.Workload) Part) *Stages {
	s := &Stages{doubling: doubling, readers: readers, index: make(map[types.UID]int, len(readers))}
	for i, w := range s.readers {
		if s.index[w.UID] = i; w.Settings.Stage != nil {
			s.numbered++
		}
		s.Set(w.UID, partOf(w))
	}
	return s
}

// Has reports whether a workload is one of the readers.
func (s *Stages) Has(uid types.UID) bool {
	_, has := s.index[uid]
	return has
}

// Set changes the part of one of the readers.
func (s *Stages) Set(uid types.UID, part Part) {
	s.members = with(s.members, s.index[uid], part != Unconcerned)
	s.holdingUp = with(s.holdingUp, s.index[uid], part.HoldsUp())
	s.onTrial = with(s.onTrial, s.index[uid], part == OnTrial)
}

func with(ascending []int, n int, present bool) []int {
	switch i, found := slices.BinarySearch(ascending, n); {
	case present && !found:
		return slices.Insert(ascending, i, n)
	case !present && found:
		return slices.Delete(ascending, i, i+1)
	}
	return ascending
}

// Turn returns the readers that the first unfinished stage is not done with.
func (s *Stages) Turn() []*workload.Workload {
	if len(s.holdingUp) == 0 {
		return nil
	}
	var turn []*workload.Workload
	first := s.stageOf(s.holdingUp[0])
	for _, i := range s.holdingUp {
		if s.stageOf(i) != first {
			break
		}
		turn = append(turn, s.readers[i])
	}
	return turn
}

// PlaceOf returns a reader's stage, counted from 1, and the name of an earlier reader that it waits for, if any. The
// reader counts as a member, whatever its part.
func (s *Stages) PlaceOf(uid types.UID) (stage int, waitsFor string) {
	i, isReader := s.index[uid]
	if !isReader {
		return 0, ""
	}
	stage = s.stageOf(i)
	if len(s.holdingUp) > 0 && s.holdingUp[0] < i && s.stageOf(s.holdingUp[0]) < stage {
		waitsFor = s.readers[s.holdingUp[0]].String()
	}
	// Scaling can change the order while the first reader is on trial. Until one has passed, there is only one canary.
	nonePassed := len(s.members) == len(s.holdingUp)
	if waitsFor == "" && s.doubling && i >= s.numbered && nonePassed && len(s.onTrial) > 0 && s.onTrial[0] != i {
		waitsFor = s.readers[s.onTrial[0]].String()
	}
	return stage, waitsFor
}

// stageOf counts the stages up to that of a reader. It depends only on the members that come before the reader.
func (s *Stages) stageOf(reader int) int {
	before := s.members[:sort.SearchInts(s.members, reader)]
	numberOf := func(i int) int { return *s.readers[i].Settings.Stage }
	stage := 0
	for len(before) > 0 && before[0] < s.numbered {
		number := numberOf(before[0])
		if reader < s.numbered && numberOf(reader) == number {
			return stage + 1
		}
		stage++
		before = before[sort.Search(len(before), func(i int) bool {
			return before[i] >= s.numbered || numberOf(before[i]) != number
		}):]
	}
	if s.doubling {
		return stage + bits.Len(uint(len(before)+1))
	}
	return stage + len(before) + 1
}
