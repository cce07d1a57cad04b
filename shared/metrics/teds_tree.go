package metrics

import (
	"iter"
	"slices"

	"github.com/tula-eval/tula/shared/internal/align"
	"github.com/tula-eval/tula/shared/internal/document"
)

// tableTree is a table as teds compares it. Its nodes are in postorder, so each
// subtree is a run of them that ends with its root.
type tableTree struct {
	nodes []treeNode
	// elements counts those below the table, with the inline tags in its cells.
	elements int
}

type treeNode struct {
	// first is where the node's subtree starts.
	first            int
	tag              string
	colSpan, rowSpan int
	// content numbers a cell's characters and inline tags.
	content []int32
	source  *document.Node
}

// tableTrees makes the trees of one page's tables, each once.
type tableTrees struct {
	readsCells bool
	numbers    map[string]int32
	// made holds the trees as written, and then the plain ones.
	made [2]map[*document.Table]*tableTree
}

func newTableTrees(readsCells bool) *tableTrees {
	return &tableTrees{readsCells, map[string]int32{}, [2]map[*document.Table]*tableTree{{}, {}}}
}

// pair returns two tables' trees. Markdown has no sections, and marks header cells and
// inline tags in its own way, so if either table is Markdown, both trees are plain.
func (t *tableTrees) pair(a, b *document.Table) (x, y *tableTree) {
	isPlain := a.Markdown || b.Markdown
	tree := func(table *document.Table) *tableTree {
		made := t.made[0]
		if isPlain {
			made = t.made[1]
		}
		if made[table] == nil {
			if made[table] = new(tableTree); isPlain {
				t.addPlain(made[table], table)
			} else {
				t.add(made[table], &table.Node)
			}
			made[table].elements-- // the table itself
		}
		return made[table]
	}
	return tree(a), tree(b)
}

// add follows PubTabNet's script, in which only td is a cell. A th has no text and no
// spans there, and its inline tags are nodes.
func (t *tableTrees) add(tree *tableTree, n *document.Node) {
	node := treeNode{first: len(tree.nodes), tag: n.Tag, source: n}
	tree.elements++
	if n.Tag == "td" {
		node.colSpan, node.rowSpan, node.content = n.ColSpan, n.RowSpan, t.appendContent(nil, tree, n)
	} else {
		for _, child := range n.Children {
			if child.Tag != "" {
				t.add(tree, child)
			}
		}
	}
	tree.nodes = append(tree.nodes, node)
}

func (t *tableTrees) appendContent(content []int32, tree *tableTree, n *document.Node) []int32 {
	for _, child := range n.Children {
		if child.Tag == "" {
			content = t.appendText(content, child.Text)
			continue
		}
		tree.elements++
		content = t.appendContent(t.appendUnit(content, "<"+child.Tag+">"), tree, child)
		if child.Tag != "unk" { // which stands for one character in PubTabNet's models
			content = t.appendUnit(content, "</"+child.Tag+">")
		}
	}
	return content
}

// addPlain makes a tree of rows and cells alone, with the text that a reader sees.
func (t *tableTrees) addPlain(tree *tableTree, table *document.Table) {
	for _, row := range table.Rows() {
		first := len(tree.nodes)
		for _, cell := range row {
			tree.nodes = append(tree.nodes, treeNode{len(tree.nodes), "td", cell.ColSpan, cell.RowSpan, t.appendText(nil, cell.Plain()), cell})
		}
		tree.nodes = append(tree.nodes, treeNode{first: first, tag: "tr"})
	}
	tree.nodes = append(tree.nodes, treeNode{tag: "table"})
	tree.elements = len(tree.nodes)
}

func (t *tableTrees) appendText(content []int32, text string) []int32 {
	for _, r := range text {
		content = t.appendUnit(content, string(r))
	}
	return content
}

func (t *tableTrees) appendUnit(content []int32, unit string) []int32 {
	if !t.readsCells {
		return nil
	}
	n, known := t.numbers[unit]
	if !known {
		n = int32(len(t.numbers))
		t.numbers[unit] = n
	}
	return append(content, n)
}

// keyRoots returns, in order, the highest node above each leaf that has that leaf as its first.
func (t *tableTree) keyRoots() (roots []int) {
	seen := make([]bool, len(t.nodes))
	for i, node := range slices.Backward(t.nodes) {
		if !seen[node.first] {
			roots, seen[node.first] = append(roots, i), true
		}
	}
	slices.Reverse(roots)
	return roots
}

// changeCost is what it costs to turn one node into another, from 0 to 1.
func changeCost(aligner *align.Aligner, x, y *treeNode) float64 {
	switch {
	case x.tag != y.tag || x.colSpan != y.colSpan || x.rowSpan != y.rowSpan:
		return 1
	case len(x.content)+len(y.content) == 0:
		return 0
	}
	return float64(aligner.Count(x.content, y.content).Edits()) / float64(max(len(x.content), len(y.content)))
}

// treeDistance is the edit distance of Zhang and Shasha (1989), in which adding or
// removing a node costs 1. Tables are shallow, so it takes a few steps for each pair of nodes.
type treeDistance struct {
	aligner *align.Aligner
	a, b    []treeNode
	// subtrees holds the distance between each subtree of a and each of b.
	subtrees []float64
	// forests holds the distances between the starts of two subtrees, by their lengths.
	forests []float64
}

func (d *treeDistance) between(aligner *align.Aligner, a, b *tableTree) float64 {
	d.aligner, d.a, d.b = aligner, a.nodes, b.nodes
	d.subtrees, d.forests = resize(d.subtrees, len(d.a)*len(d.b)), resize(d.forests, (len(d.a)+1)*(len(d.b)+1))
	others := b.keyRoots()
	for _, i := range a.keyRoots() {
		select {
		case <-aligner.Done:
			return 0
		default:
		}
		for _, j := range others {
			d.fill(i, j)
		}
	}
	return d.subtrees[len(d.subtrees)-1]
}

// fill computes the forests of the subtrees at i and j, and returns the width of their table.
func (d *treeDistance) fill(i, j int) (width int) {
	firstA, firstB := d.a[i].first, d.b[j].first
	width = j - firstB + 2
	for column := range width {
		d.forests[column] = float64(column)
	}
	for x := firstA; x <= i; x++ {
		above, here := d.forests[(x-firstA)*width:][:width], d.forests[(x-firstA+1)*width:][:width]
		before, subtrees := d.forests[(d.a[x].first-firstA)*width:], d.subtrees[x*len(d.b):]
		here[0] = above[0] + 1
		for y, column := firstB, 1; y <= j; y, column = y+1, column+1 {
			cost := min(above[column], here[column-1]) + 1
			if d.a[x].first == firstA && d.b[y].first == firstB { // both forests are whole trees
				cost = min(cost, above[column-1]+changeCost(d.aligner, &d.a[x], &d.b[y]))
				subtrees[y] = cost
			} else {
				cost = min(cost, before[d.b[y].first-firstB]+subtrees[y])
			}
			here[column] = cost
		}
	}
	return width
}

// unchanged yields the pairs of nodes that the cheapest edit keeps as they are.
func (d *treeDistance) unchanged(aligner *align.Aligner, a, b *tableTree) iter.Seq2[*treeNode, *treeNode] {
	return func(yield func(x, y *treeNode) bool) {
		d.between(aligner, a, b)
		for todo := [][2]int{{len(d.a) - 1, len(d.b) - 1}}; len(todo) > 0; todo = todo[1:] {
			x, y := todo[0][0], todo[0][1]
			firstA, firstB, width := d.a[x].first, d.b[y].first, d.fill(x, y)
			upTo := func(x, y int) float64 { return d.forests[(x-firstA+1)*width+y-firstB+1] }
			for x >= firstA && y >= firstB {
				whole := d.a[x].first == firstA && d.b[y].first == firstB
				switch change := changeCost(aligner, &d.a[x], &d.b[y]); {
				case whole && upTo(x, y) == upTo(x-1, y-1)+change:
					if change == 0 && !yield(&d.a[x], &d.b[y]) {
						return
					}
					x, y = x-1, y-1
				case !whole && upTo(x, y) == upTo(d.a[x].first-1, d.b[y].first-1)+d.subtrees[x*len(d.b)+y]:
					todo = append(todo, [2]int{x, y})
					x, y = d.a[x].first-1, d.b[y].first-1
				case upTo(x, y) == upTo(x-1, y)+1:
					x--
				default:
					y--
				}
			}
		}
	}
}
