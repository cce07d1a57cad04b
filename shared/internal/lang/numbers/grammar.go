package numbers

import (
	"math"
	"strconv"
	"strings"
)

// kind is the role of a word in a number.
type kind uint8

const (
	small    kind = iota + 1 // 0 to 99
	hundreds                 // one word for 200 to 900
	scale                    // hundred, thousand, lakh, million, crore and so on
	fraction                 // डेढ़ and ढाई, which are 1.5 and 2.5
	modifier                 // सवा, साढ़े and पौने, which add to the next word or take from it
	half                     // adds a half to the word before
	point
	and
	article  // the "a" of "a hundred"
	oh       // a zero in a year or a decimal
	written  // a number in digits
	ordinary // no number word
)

// meaning is what a table says of a word.
type meaning struct {
	kind  kind
	value float64
	// notFirst and notLast say that the word is no number at that end of one.
	notFirst, notLast bool
}

// part is a number word in a text, or one of those that a joined word is made of.
type part struct {
	meaning
	digits   string // for the kind written
	from, to int    // the offsets of the whole word
	joined   bool   // whether it continues the word of the part before
}

// limit is above every number that is read. Below it a float64 is exact.
const limit = 1e15

// group is an amount of at most a few digits, before any scale applies to it.
type group struct {
	value  float64
	digits string // set for a decimal or written digits, which keep their zeros
	end    int    // the index of the part after it
}

// term is an amount with its scale, such as "five lakh".
type term struct {
	value, scale float64
	end          int
}

// readNumber reads the longest number that parts start with. It returns its digits
// and the number of parts in it, which is 0 if there is no number.
//
// A number is a list of terms with falling scales, and then a last group. A scale
// multiplies the group and all smaller terms before it, so "दो लाख पचास हज़ार करोड़"
// is one term. Words that cannot continue a number start the next: "दो तीन" is 2 3.
func (s *style) readNumber(parts []part) (digits string, used int) {
	if parts[0].joined || parts[0].notFirst {
		return "", 0
	}
	if year, end := s.readYear(parts); end > 0 {
		return year, end
	}
	for {
		digits, used = s.readTerms(parts)
		if used == 0 || !parts[used-1].notLast && (used == len(parts) || !parts[used].joined) {
			return digits, used
		}
		// The number cannot end here, so read it again without its last word.
		for used--; parts[used].joined; {
			used--
		}
		if parts = parts[:used]; used == 0 {
			return "", 0
		}
	}
}

func (s *style) readTerms(parts []part) (digits string, used int) {
	var buffer [8]term
	terms := buffer[:0]
	for at := 0; ; {
		g, found := s.readGroup(parts, at, terms)
		if kindAt(parts, g.end) != scale {
			if found && (len(terms) == 0 || g.value > 0 && g.value < terms[len(terms)-1].scale) {
				return total(terms, g), g.end
			}
			return total(terms, group{}), at
		}
		t, kept := term{value: g.value, scale: parts[g.end].value, end: g.end + 1}, len(terms)
		for ; kept > 0 && terms[kept-1].scale < t.scale; kept-- {
			t.value += terms[kept-1].value
		}
		if !found && kept == len(terms) {
			t.value = 1 // "सौ" alone is "एक सौ"
		}
		switch t.value *= t.scale; {
		case kept > 0 && t.value >= terms[kept-1].scale: // "दो सौ तीन सौ" is two numbers
			return total(terms[:kept], group{}), terms[kept-1].end
		case len(terms) == 0 && (t.value == 0 || t.value >= limit):
			return total(nil, g), g.end
		case t.value == 0 || t.value >= limit:
			return total(terms, group{}), at
		}
		terms, at = append(terms[:kept], t), t.end
	}
}

// readGroup reads the group at parts[at], after the given terms. If there is none,
// the group ends where it would have started.
func (s *style) readGroup(parts []part, at int, terms []term) (g group, found bool) {
	none := group{end: at}
	if len(terms) > 0 {
		if last := terms[len(terms)-1]; math.Mod(last.value, last.scale) != 0 {
			return none, false // nothing is added to "ढाई सौ"
		}
		if kindAt(parts, at) == and && kindAt(parts, at+1) == small {
			at++
		}
	}
	switch kindAt(parts, at) {
	case written:
		g = group{parts[at].value, parts[at].digits, at + 1}
		if strings.Contains(g.digits, ".") {
			return g, true
		}
	case fraction:
		return group{value: parts[at].value, end: at + 1}, true
	case article:
		if at > 0 || kindAt(parts, at+1) != scale {
			return none, false
		}
		return group{value: 1, end: at + 1}, true
	case modifier:
		return s.readModified(parts, at, none)
	case hundreds:
		if g, found = s.readSmall(parts, at+1); found && g.value > 0 {
			g.value += parts[at].value
		} else {
			g = group{value: parts[at].value, end: at + 1}
		}
	default:
		if g, found = s.readSmall(parts, at); !found {
			return none, false
		}
	}
	return s.readFraction(parts, g), true
}

// readSmall reads 0 to 99.
func (s *style) readSmall(parts []part, at int) (group, bool) {
	if kindAt(parts, at) != small {
		return group{end: at}, false
	}
	g := group{value: parts[at].value, end: at + 1}
	if s.tensTakeUnits && g.value >= 20 && int(g.value)%10 == 0 && isUnit(parts, at+1) {
		g.value, g.end = g.value+parts[at+1].value, at+2
	}
	return g, true
}

// readModified reads "साढ़े तीन", or the "सवा" of "सवा लाख".
func (s *style) readModified(parts []part, at int, none group) (group, bool) {
	g, found := s.readSmall(parts, at+1)
	switch next := kindAt(parts, at+1); {
	case next == scale && parts[at].value != 0.5:
		g.value = 1
	case next == written && parts[at+1].value >= 1 && !strings.Contains(parts[at+1].digits, "."):
		g = group{value: parts[at+1].value, end: at + 2}
	case !found || g.value == 0:
		return none, false
	}
	g.value += parts[at].value
	return g, true
}

// readFraction adds any "and a half" or "point two five" to a group.
func (s *style) readFraction(parts []part, g group) group {
	at := g.end
	if kindAt(parts, at) == and && kindAt(parts, at+1) == article && kindAt(parts, at+2) == half {
		return group{value: g.value + 0.5, end: at + 3}
	}
	if kindAt(parts, at) == half && parts[at].joined {
		return group{value: g.value + 0.5, end: at + 1}
	}
	if kindAt(parts, at) != point {
		return g
	}
	decimals, at := s.readDecimals(parts, at+1)
	if decimals == nil {
		return g
	}
	digits := total(nil, g) + "." + string(decimals)
	value, _ := strconv.ParseFloat(digits, 64) // they are digits, and too many only lose precision
	return group{value, digits, at}
}

// readDecimals reads the digits after a decimal point, and returns where they end.
func (s *style) readDecimals(parts []part, at int) (decimals []byte, end int) {
	for {
		switch next, found := s.readSmall(parts, at); {
		case found && !parts[at].notLast && (next.value < 10 || decimals == nil):
			decimals, at = strconv.AppendInt(decimals, int64(next.value), 10), next.end
		case kindAt(parts, at) == oh:
			decimals, at = append(decimals, '0'), at+1
		case kindAt(parts, at) == written && decimals == nil && !strings.Contains(parts[at].digits, "."):
			return append(decimals, parts[at].digits...), at + 1
		default:
			return decimals, at
		}
	}
}

// readYear reads a year that is said in two halves: "nineteen forty seven" or
// "nineteen oh five". It returns no parts if there is none.
func (s *style) readYear(parts []part) (digits string, used int) {
	if !s.yearsInHalves || parts[0].kind != small || parts[0].value < 11 || parts[0].value > 20 {
		return "", 0
	}
	g, found := s.readSmall(parts, 1)
	if kindAt(parts, 1) == oh && isUnit(parts, 2) {
		g = group{value: parts[2].value, end: 3}
	} else if !found || g.value < 10 {
		return "", 0
	}
	if next := kindAt(parts, g.end); next == scale || next == point || next != 0 && parts[g.end].joined {
		return "", 0
	}
	return format(100*parts[0].value + g.value), g.end
}

// kindAt is 0 past the end.
func kindAt(parts []part, i int) kind {
	if i >= len(parts) {
		return 0
	}
	return parts[i].kind
}

func isUnit(parts []part, i int) bool {
	return kindAt(parts, i) == small && 1 <= parts[i].value && parts[i].value <= 9
}

// total returns the digits of the sum of the terms and the group.
func total(terms []term, g group) string {
	if len(terms) == 0 && g.digits != "" {
		return g.digits
	}
	sum := 0.0
	for _, t := range terms {
		sum += t.value
	}
	if _, decimals, found := strings.Cut(g.digits, "."); found {
		return format(sum+math.Floor(g.value)) + "." + decimals
	}
	return format(sum + g.value)
}

// format rounds to 15 digits, which removes the error of products such as 2.3 × 100000.
func format(value float64) string {
	if value != math.Trunc(value) {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64) // it has just been formatted
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strconv.FormatInt(int64(value), 10)
}
