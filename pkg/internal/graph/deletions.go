package graph

import (
	"hash/maphash"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// rememberedDeletions must cover the deletions during one request, so that a late reply does not bring an object back.
const rememberedDeletions = 4096

var uidSeed = maphash.MakeSeed()

// deletions remembers the UIDs that were deleted last. It keeps their hashes, so its size is small and fixed.
type deletions struct {
	ring  []uint64
	count int
}

func (d *deletions) add(uid types.UID) {
	if len(d.ring) < rememberedDeletions {
		d.ring = append(d.ring, 0)
	}
	d.ring[d.count%rememberedDeletions] = maphash.Comparable(uidSeed, uid)
	d.count++
}

func (d *deletions) has(uid types.UID) bool {
	return slices.Contains(d.ring, maphash.Comparable(uidSeed, uid))
}
