package metrics

import "math/bits"

// maxOrder is the longest n-gram that any metric counts.
const maxOrder = 6

// byOrder holds a count for unigrams, one for bigrams, and so on.
type byOrder [maxOrder]int64

// overlap holds how many of a prediction's n-grams are in its references. An
// n-gram matches at most as often as a reference has it.
type overlap struct {
	orders int       // how many are known
	each   []byOrder // against each reference alone
	any    byOrder   // against whichever reference has the n-gram most often
}

// matches returns the pair's overlap, for at least the given orders.
func (p *pair) matches(w *worker, orders int) *overlap {
	if o := &p.overlap; o.orders < orders {
		o.orders, o.each, o.any = orders, zeroed(o.each, len(p.refs)), byOrder{}
		if len(p.refs) == 1 && min(len(p.refs[0]), len(p.hyp)) <= 64 {
			w.ngrams.countShort(p, orders)
		} else {
			w.ngrams.count(p, orders)
		}
	}
	return &p.overlap
}

// ngrams is the number of n-grams in a text of the given length, for n = order+1.
func ngrams(length, order int) int64 { return int64(max(length-order, 0)) }

// ngramCounter numbers n-grams exactly, in linear time and with no hashing.
//
// The texts are laid end to end, each closed by a unit of its own, so that an
// n-gram that runs off a text equals no other. Two places start the same n-gram
// if they hold the same unit and the same (n-1)-gram follows. So the places are
// sorted by unit once, and each order is one walk over them.
type ngramCounter struct {
	places   []place
	numbers  []int32 // of the n-gram that starts at each place
	shorter  []int32 // the same for the order before
	latest   []int32 // for each (n-1)-gram, the n-gram that last ended in it
	stock    []int32 // for each n-gram, the matches that a reference can still give
	greatest []int32 // the most stock that any reference had

	where, starts []uint64 // see countShort
}

// place is a position in the texts. The places with the same unit form a run.
type place struct{ position, runStart int32 }

// countShort is count for two texts, one of which has a bit in an integer for each of its
// places. Each n-gram of the other text takes the first free place at which it starts.
func (c *ngramCounter) countShort(p *pair, orders int) {
	short, other := p.refs[0], p.hyp
	if len(short) > 64 {
		short, other = other, short
	}
	c.where, c.starts = zeroed(c.where, p.size), resize(c.starts, len(other))
	for i, u := range short {
		c.where[u] |= 1 << i
	}
	for i, u := range other {
		c.starts[i] = c.where[u]
	}
	for order := range min(orders, len(other)) {
		var taken uint64
		for i, last := range other[order:] {
			c.starts[i] &= c.where[last] >> order
			free := c.starts[i] &^ taken
			taken |= free & -free
		}
		p.overlap.any[order] = int64(bits.OnesCount64(taken))
	}
	p.overlap.each[0] = p.overlap.any
}

func (c *ngramCounter) count(p *pair, orders int) {
	c.numbers = c.numbers[:0]
	for i, side := range p.sides {
		c.numbers = append(append(c.numbers, side...), int32(p.size+i))
	}
	units := p.size + len(p.sides)
	size := max(len(c.numbers)+1, units) // every number is below this
	c.sortPlaces(units)
	c.numbers = append(c.numbers, 0) // what follows the last place
	c.shorter = resize(c.shorter, len(c.numbers))

	for order := range orders {
		if order > 0 {
			c.numbers, c.shorter = c.shorter, c.numbers
			c.latest = zeroed(c.latest, size)
			lengthen(c.numbers, c.shorter, c.latest, c.places)
		}
		if c.match(p, order, size); p.overlap.any[order] == 0 {
			break
		}
	}
}

// sortPlaces is a counting sort by unit.
func (c *ngramCounter) sortPlaces(units int) {
	starts := zeroed(c.latest, units)
	for _, u := range c.numbers {
		starts[u]++
	}
	total := int32(0)
	for u, n := range starts {
		starts[u], total = total, total+n
	}
	next := resize(c.stock, units)
	copy(next, starts)
	places := resize(c.places, len(c.numbers))
	for position, u := range c.numbers {
		places[next[u]] = place{int32(position), starts[u]}
		next[u]++
	}
	c.places, c.latest, c.stock = places, starts, next
}

// lengthen numbers each n-gram by the rank, from 1, of the first place that starts it.
func lengthen(numbers, shorter, latest []int32, places []place) {
	for rank, p := range places {
		rest := shorter[p.position+1]
		number := latest[rest]
		if number <= p.runStart {
			number = int32(rank + 1)
		}
		latest[rest], numbers[p.position] = number, number
	}
	numbers[len(places)] = 0
}

func (c *ngramCounter) match(p *pair, order, size int) {
	o := &p.overlap
	several := len(p.refs) > 1
	c.stock = zeroed(c.stock, size)
	if several {
		c.greatest = zeroed(c.greatest, size)
	}
	stock, hyp, rest := c.stock, c.numbers[:len(p.hyp)], c.numbers[len(p.hyp)+1:]
	for i := range p.refs {
		ref := rest[:len(p.refs[i])]
		rest = rest[len(ref)+1:]
		for _, n := range ref {
			stock[n]++
		}
		if !several {
			o.each[i][order] = draw(stock, hyp)
			o.any[order] = o.each[i][order]
			return
		}
		for _, n := range ref {
			c.greatest[n] = max(c.greatest[n], stock[n])
		}
		o.each[i][order] = draw(stock, hyp)
		for _, n := range ref {
			stock[n] = 0
		}
		for _, n := range hyp {
			stock[n] = 0
		}
	}
	o.any[order] = draw(c.greatest, hyp)
}

// draw takes one from stock for each n-gram, and counts those that were in stock.
// What runs out goes below zero.
func draw(stock, wanted []int32) (found int64) {
	for _, n := range wanted {
		left := stock[n] - 1
		stock[n] = left
		found += int64(^uint32(left) >> 31)
	}
	return found
}
