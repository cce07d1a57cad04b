package stacktest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Policy is a list of IAM statements.
type Policy []Statement

type policyDocument struct {
	Statement Policy `yaml:"Statement"`
}

// Statement is an IAM statement. Its Condition maps an operator to context keys and their values.
type Statement struct {
	Effect    string                         `yaml:"Effect"`
	Action    Patterns                       `yaml:"Action"`
	Resource  Patterns                       `yaml:"Resource"`
	Condition map[string]map[string]Patterns `yaml:"Condition"`
}

// Context holds the context keys of a request, such as s3:prefix. Conditions and
// policy variables read them.
type Context map[string]string

// TeamTag is the context key of the principal tag that names a caller's team.
const TeamTag = "aws:PrincipalTag/tula-team"

// Patterns is one string or a list. In each, * matches any text and ? any one
// character, and both match a slash.
type Patterns []string

// UnmarshalYAML reads either form.
func (p *Patterns) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*p = Patterns{node.Value}
		return nil
	}
	return node.Decode((*[]string)(p))
}

// match fills in policy variables first. A pattern whose variable has no value
// matches nothing. A tag cannot hold * or ?, so values are not escaped.
func (p Patterns) match(s string, context Context) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		before, rest, hasVariable := strings.Cut(pattern, "${")
		if !hasVariable {
			return wildcard(pattern, s)
		}
		variable, after, _ := strings.Cut(rest, "}")
		value, ok := context[variable]
		return ok && Patterns{before + value + after}.match(s, context)
	})
}

func wildcard(pattern, s string) bool {
	at := strings.IndexAny(pattern, "*?")
	if at < 0 {
		return pattern == s
	}
	s, ok := strings.CutPrefix(s, pattern[:at])
	if !ok {
		return false
	}
	// A ? takes a byte here. That is enough for "?*", which is its only use.
	if pattern[at] == '?' {
		return s != "" && wildcard(pattern[at+1:], s[1:])
	}
	rest := pattern[at+1:]
	for i := len(s); i >= 0; i-- {
		mayStart := rest == "" || rest[0] == '*' || rest[0] == '?' || i < len(s) && s[i] == rest[0]
		if mayStart && wildcard(rest, s[i:]) {
			return true
		}
	}
	return false
}

// applies reports whether every condition of the statement holds.
func (s Statement) applies(context Context) bool {
	for operator, keys := range s.Condition {
		for key, values := range keys {
			if !holds(operator, key, values, context) {
				return false
			}
		}
	}
	return true
}

func holds(operator, key string, values Patterns, context Context) bool {
	value, present := context[key]
	switch operator {
	case "StringLike":
		return present && values.match(value, context)
	case "StringNotLike":
		return !present || !values.match(value, context)
	case "Bool":
		return present && slices.Contains(values, value)
	case "Null":
		return slices.Contains(values, "false") == present
	}
	panic("template.yaml uses the condition operator " + operator + "; add it to package stacktest")
}

// Allows decides a request that has no context keys.
func (p Policy) Allows(action, resource string) bool { return p.AllowsWith(action, resource, nil) }

// AllowsWith decides as IAM does: some statement must allow, and none may deny.
func (p Policy) AllowsWith(action, resource string, context Context) bool {
	allowed := false
	for _, s := range p {
		if !s.Action.match(action, nil) || !s.Resource.match(resource, context) || !s.applies(context) {
			continue
		}
		if s.Effect != "Allow" {
			return false
		}
		allowed = true
	}
	return allowed
}

// ObjectARN is the resource of a key in the bucket.
func ObjectARN(key string) string { return BucketARN + "/" + key }

// RouteARN is the resource of a request to the API, such as GET and /v1/metrics.
func RouteARN(method, path string) string {
	return "arn:aws:execute-api:" + Region + ":" + Account + ":Api/$default/" + method + path
}
