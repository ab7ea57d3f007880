package graph

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/api"
)

// dedupe has a new node use the graph's copies of the names and UIDs that it repeats, so that the copies which came
// with the decoded object can be freed.
func (g *Graph) dedupe(old, node api.Node) {
	meta := node.Identity()
	if edges := g.namespaces[meta.Namespace]; edges != nil {
		meta.Namespace = edges.name
	}
	if old != nil {
		meta.UID = old.Identity().UID
	}
	switch n := node.(type) {
	case *api.Revision:
		g.dedupeOwners(n.Owners)
	case *api.Snapshot:
		g.dedupeOwners(n.Owners)
	}
}

func (g *Graph) dedupeOwners(owners []metav1.OwnerReference) {
	for i, owner := range owners {
		if node := g.nodes[owner.UID]; node != nil && node.Identity().Name == owner.Name {
			owners[i].UID, owners[i].Name = node.Identity().UID, node.Identity().Name
		}
	}
}
