package metrics

// Catalog lists every metric and recipe.
type Catalog struct {
	Metrics []MetricInfo `json:"metrics"`
	Recipes []RecipeInfo `json:"recipes"`
}

// MetricInfo describes a metric.
type MetricInfo struct {
	Name           string       `json:"name"`
	Summary        string       `json:"summary"`
	HigherIsBetter bool         `json:"higher_is_better"`
	Options        []OptionInfo `json:"options"`
	// Shorthands holds the metric's other names, such as "chrf++".
	Shorthands []Shorthand `json:"shorthands,omitempty"`
}

// OptionInfo describes an option of a metric.
type OptionInfo struct {
	Name string `json:"name"`
	// Default is empty if it depends on the language or on other options.
	Default string `json:"default,omitempty"`
	// Values holds every valid value, the default first. If it is empty, Takes
	// says what kind of value is valid.
	Values []string `json:"values,omitempty"`
	Takes  string   `json:"takes,omitempty"`
}

// Shorthand is a name that stands for a spec.
type Shorthand struct {
	Name string `json:"name"`
	Spec string `json:"spec"`
}

// Describe returns what [New] and [Recipe] accept. Every metric also takes the
// option lang.
func Describe() Catalog {
	catalog := Catalog{Recipes: recipes()}
	for _, d := range definitions() {
		info := MetricInfo{Name: d.name, Summary: d.summary, HigherIsBetter: !d.lowerIsBetter, Options: []OptionInfo{}}
		for _, o := range d.options {
			info.Options = append(info.Options, o.describe())
		}
		for _, short := range d.shorthands {
			info.Shorthands = append(info.Shorthands, Shorthand{short.name, d.name + ":" + short.option + "=" + short.value})
		}
		catalog.Metrics = append(catalog.Metrics, info)
	}
	return catalog
}

func (o option) describe() OptionInfo {
	info := OptionInfo{Name: o.name, Takes: o.free}
	if len(o.values) > 0 {
		info.Default = o.values[0]
	}
	if o.free == "" {
		info.Values = o.values
	}
	return info
}
