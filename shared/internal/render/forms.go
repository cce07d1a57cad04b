package render

import (
	"io"
	"net/url"
	"slices"
)

// Form is a form of the site. Its texts may be users' own.
type Form struct {
	ID, Title, About string
	// Action is the path that takes the form.
	Action string
	Fields []Field
	Button string
	// Destroys is true if the form deletes something.
	Destroys bool
	// Command does the same from a terminal.
	Command string
	// Refusal says why the form was refused when it was last sent.
	Refusal string
}

// Field is one control of a form.
type Field struct {
	// Type is that of an HTML input, or select, textarea, folder or heading. A radio
	// or a checkbox has a control for each choice.
	Type, Label, Name, Help string
	Values                  []string
	// Choices are only suggestions if the type is text.
	Choices  []Choice
	Required bool
}

// Choice is an option of a field.
type Choice struct{ Label, Value string }

func menu(label, name, value string, choices ...Choice) Field {
	return Field{Type: "select", Label: label, Name: name, Values: []string{value}, Choices: choices}
}

// Value is the field's first value.
func (f Field) Value() string { return append(slices.Clip(f.Values), "")[0] }

// Has reports whether a choice is chosen.
func (f Field) Has(c Choice) bool { return slices.Contains(f.Values, c.Value) }

// Offered leaves out the choices that cannot be sent back.
func (f Field) Offered() []Choice {
	return slices.DeleteFunc(slices.Clone(f.Choices), func(c Choice) bool { return !fitsForm(c.Value) })
}

// fitsForm reports whether a name can be a form's value. A browser would change
// its control characters, and the form would then mean another name.
func fitsForm(name string) bool { return Printable(name) == name }

// Refuse fills the form in as it was sent, and gives the reason why it is shown again.
func (f *Form) Refuse(sent url.Values, reason string) {
	f.Refusal = reason
	for i, field := range f.Fields {
		if field.Type != "hidden" {
			f.Fields[i].Values = sent[field.Name]
		}
	}
}

// Panel is a page of the site that shows no scores: a message, or forms and lists.
type Panel struct {
	Kind, Title string
	// Message stands first. Secret follows it, for the reader to copy.
	Message, Secret string
	Forms           []Form
	Listings        []Listing
}

// Listing lists things that the reader can act on.
type Listing struct {
	ID, Title string
	Items     []Item
}

// Item is one line of a [Listing].
type Item struct {
	Link
	Detail string
	Action Link
}

// maxItems is the most items of a listing.
const maxItems = 2000

// Panel writes a page of messages, forms and lists.
func (s *Site) Panel(w io.Writer, p Panel) error {
	type listing struct {
		ID, Title string
		Items     shortList[Item]
	}
	return writePage(w, "panel.html", func(halved halvings) any {
		return struct {
			header
			Panel    Panel
			Listings []listing
		}{
			header{Kind: p.Kind, Title: safeName(p.Title), Site: s}, p,
			shownOf(p.Listings, 0, func(l Listing) listing { return listing{l.ID, l.Title, firstOf(l.Items, halved.limit(maxItems), same)} }),
		}
	})
}
