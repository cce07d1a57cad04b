package document

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// list numbers the items of an HTML list as a browser does.
type list struct {
	// style is the type attribute: 1, a, A, i or I. It is empty for bullets.
	style string
	next  int
}

func listOf(t html.Token) list {
	if t.Data == "ul" {
		return list{}
	}
	return list{style: cmp.Or(attribute(t, "type"), "1"), next: number(t, "start", 1)}
}

// label returns what stands before the next item.
func (l *list) label(item html.Token) string {
	if l.style == "" {
		return ""
	}
	n := number(item, "value", l.next)
	l.next = n + 1
	switch {
	case (l.style == "a" || l.style == "A") && 1 <= n && n <= 26:
		return string(rune(l.style[0])+rune(n-1)) + ". "
	case l.style == "i" && 1 <= n && n < 40:
		return roman(n) + ". "
	case l.style == "I" && 1 <= n && n < 40:
		return strings.ToUpper(roman(n)) + ". "
	}
	return strconv.Itoa(n) + ". "
}

// roman writes a number below 40.
func roman(n int) string {
	return strings.Repeat("x", n/10) + [...]string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[n%10]
}
