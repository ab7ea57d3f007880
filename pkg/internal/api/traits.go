package api

import (
	"reflect"
	"slices"
	"sync"

	"github.com/configrev/configrev/pkg/internal/api/compat"
	"github.com/configrev/configrev/pkg/internal/api/settings"
)

// Traits is the part of a Source that is alike for most of them. Such sources share one copy, so it must not be changed.
type Traits struct {
	Settings settings.Source
	// Compat is what Reloader's annotations say. Inert has the settings that do nothing here.
	Compat compat.Marks
	Inert  []string
	Backup string
	// Claimed holds the keys of the marks that an applier has made its own.
	Claimed []string
	// HelmHook means that the source is a hook.
	HelmHook bool
	// Synced means that the Secrets Store CSI driver keeps the source as a copy of what it has mounted.
	Synced bool
}

// rememberedTraits is how many different Traits a new source is compared with.
const rememberedTraits = 16

// recentTraits has those that were used last, most recent first. Package unique cannot hold them, since they have slices.
var recentTraits struct {
	sync.Mutex
	all []*Traits
}

// shared returns an equal copy that other sources use, or else t itself. It is called as each object is trimmed, since
// a list holds all the sources of a cluster before the graph gets any.
func (t *Traits) shared() *Traits {
	recentTraits.Lock()
	defer recentTraits.Unlock()
	all := recentTraits.all
	if i := slices.IndexFunc(all, func(o *Traits) bool { return reflect.DeepEqual(o, t) }); i >= 0 {
		t = all[i]
		all = slices.Delete(all, i, i+1)
	}
	recentTraits.all = slices.Insert(all[:min(len(all), rememberedTraits-1)], 0, t)
	return t
}
