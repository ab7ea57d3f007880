package answer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/graph/view"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

// Graph is the controller's view of revisions and what leads to them, with each
// pin folded into its source.
type Graph struct {
	view.View
	// roots are the sources, and the revisions that have outlived theirs.
	roots []types.UID
	// below has each vertex's children in the tree.
	below         map[types.UID][]branch
	where         string
	allNamespaces bool
}

// GraphOf covers the inventory, or only what is around one object.
func GraphOf(ctx context.Context, s *inventory.Inventory, only *target.Target) (*Graph, error) {
	whole := view.Of(s.Graph, s.Namespace)
	if err := addCronJobs(ctx, s, &whole); err != nil {
		return nil, err
	}
	if only != nil {
		ids, err := idsOf(s, *only)
		if err != nil {
			return nil, err
		}
		whole = whole.Around(ids)
	}
	g := &Graph{View: fold(s.Graph, whole), where: s.Where(), allNamespaces: s.Namespace == ""}
	g.plant(s.Graph)
	return g, nil
}

func idsOf(s *inventory.Inventory, t target.Target) ([]types.UID, error) {
	switch t.Class {
	case target.Workload:
		w, err := s.FindWorkload(t)
		if err != nil {
			return nil, err
		}
		return []types.UID{w.UID}, nil
	case target.Revision:
		r, err := s.FindRevision(t)
		if err != nil {
			return nil, err
		}
		return []types.UID{r.UID}, nil
	}
	key, err := s.FindSource(t)
	var ids []types.UID
	if node := s.Graph.Source(key); node != nil {
		ids = append(ids, node.UID)
	}
	for _, r := range s.Graph.History(key) {
		ids = append(ids, r.UID)
	}
	return ids, err
}

// fold lets a source stand for its pin, joins parallel edges, and sorts.
func fold(g *graph.Graph, whole view.View) view.View {
	folded := view.View{Vertices: []view.Vertex{}, Edges: []view.Edge{}}
	pins := map[types.UID]bool{}
	for _, v := range whole.Vertices {
		if pins[v.ID] = v.Virtual; !v.Virtual {
			v.Name = inventory.ShortName(g.Node(v.ID))
			folded.Vertices = append(folded.Vertices, v)
		}
	}
	slices.SortFunc(folded.Vertices, func(a, b view.Vertex) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	place := map[types.UID]int{}
	for i, v := range folded.Vertices {
		place[v.ID] = i
	}
	for _, e := range whole.Edges {
		if pins[e.To] {
			place[e.To] = place[e.From]
		}
	}
	edges := slices.DeleteFunc(slices.Clone(whole.Edges), func(e view.Edge) bool { return pins[e.To] })
	slices.SortStableFunc(edges, func(a, b view.Edge) int {
		return cmp.Or(place[a.From]-place[b.From], place[a.To]-place[b.To])
	})
	for _, e := range edges {
		e.From = folded.Vertices[place[e.From]].ID
		if last := len(folded.Edges) - 1; last >= 0 && folded.Edges[last].From == e.From && folded.Edges[last].To == e.To {
			folded.Edges[last].Label += ", " + e.Label
		} else {
			folded.Edges = append(folded.Edges, e)
		}
	}
	return folded
}

type branch struct {
	id   types.UID
	role string
}

// plant lays the graph out as a tree: sources, their readers and revisions, and
// each revision's holders. Each level has other kinds, so there is no cycle.
func (g *Graph) plant(nodes *graph.Graph) {
	g.below = map[types.UID][]branch{}
	pinned, shown := map[types.UID]string{}, map[types.UID]bool{}
	for _, e := range g.Edges {
		switch from := nodes.Node(e.From); from.(type) {
		case *api.Source:
			pinned[e.To] = e.Label
		case *api.Revision:
			g.below[e.From] = append(g.below[e.From], branch{e.To, e.Label})
		default:
			if _, held := nodes.Node(e.To).(*api.Revision); held {
				g.below[e.To] = append(g.below[e.To],
					branch{e.From, explain(nodes, graph.Holder{Node: from, Role: graph.Role(e.Label)})})
			} else if _, read := nodes.Node(e.To).(*api.Source); read {
				g.below[e.To] = append(g.below[e.To], branch{e.From, "reader"})
			}
		}
	}
	for _, v := range g.Vertices {
		shown[v.ID] = true
	}
	for _, v := range g.Vertices {
		switch n := nodes.Node(v.ID).(type) {
		case *api.Source:
			g.roots = append(g.roots, v.ID)
			for _, r := range nodes.History(n.Key()) {
				if shown[r.UID] {
					g.below[v.ID] = append(g.below[v.ID], branch{r.UID, cmp.Or(pinned[r.UID], "older")})
				}
			}
		case *api.Revision:
			if s := nodes.Source(n.Key()); s == nil || !shown[s.UID] {
				g.roots = append(g.roots, v.ID)
			}
		}
	}
}

// Print writes the tree.
func (g *Graph) Print(p *term.Printer) {
	if len(g.roots) == 0 {
		p.Line("There are no revisions to show %s.", g.where)
		return
	}
	vertices := map[types.UID]view.Vertex{}
	for _, v := range g.Vertices {
		vertices[v.ID] = v
	}
	var rows []term.Row
	var walk func(b branch, stem, indent string)
	walk = func(b branch, stem, indent string) {
		row := term.Row{Cells: []string{vertices[b.id].Namespace, stem + vertices[b.id].Name, b.role}}
		if strings.HasPrefix(b.role, string(graph.PinCurrent)) {
			row.Style = term.Green
		}
		rows = append(rows, row)
		for i, child := range g.below[b.id] {
			if i == len(g.below[b.id])-1 {
				walk(child, indent+"└─", indent+"  ")
			} else {
				walk(child, indent+"├─", indent+"│ ")
			}
		}
	}
	for _, root := range g.roots {
		walk(branch{id: root}, "", "")
	}
	p.Table([]string{namespaceHeader(g.allNamespaces), "NAME", "ROLE"}, rows)
}
