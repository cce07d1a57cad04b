package stacktest

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// The names that the template's references resolve to.
const (
	Bucket  = "tula"
	Region  = "us-east-1"
	Account = "123456789012"
	// QueueURLPrefix is followed by a queue's name, which is its logical id.
	QueueURLPrefix = "https://sqs.invalid/" + Account + "/"
	queueARNPrefix = "arn:aws:sqs:" + Region + ":" + Account + ":"
	// BucketARN is the resource of the bucket itself.
	BucketARN = "arn:aws:s3:::" + Bucket
)

// Root is the folder that holds template.yaml.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..", "..")
}

type template struct {
	Parameters map[string]yaml.Node `yaml:"Parameters"`
	Globals    struct {
		Function functionProperties `yaml:"Function"`
	} `yaml:"Globals"`
	Resources map[string]Resource `yaml:"Resources"`
	Outputs   map[string]struct {
		Value string `yaml:"Value"`
	} `yaml:"Outputs"`
}

// Resource is one resource of the template, with its references resolved.
type Resource struct {
	Type           string    `yaml:"Type"`
	DeletionPolicy string    `yaml:"DeletionPolicy"`
	Condition      string    `yaml:"Condition"`
	Properties     yaml.Node `yaml:"Properties"`
}

// Decode reads the resource's properties into a struct or a map.
func (r Resource) Decode(t testing.TB, into any) {
	t.Helper()
	must(t, r.Properties.Decode(into))
}

func readTemplate(t testing.TB) template {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(Root(), "template.yaml"))
	must(t, err)
	var document yaml.Node
	must(t, yaml.Unmarshal(data, &document))
	var outline struct {
		Parameters map[string]struct {
			Default string `yaml:"Default"`
		} `yaml:"Parameters"`
		Resources map[string]Resource `yaml:"Resources"`
	}
	must(t, document.Decode(&outline))

	names := map[string]string{"AWS::Partition": "aws", "AWS::Region": Region, "AWS::AccountId": Account}
	for name, parameter := range outline.Parameters {
		names[name] = parameter.Default
	}
	for name, resource := range outline.Resources {
		names[name] = name
		if resource.Type == "AWS::SQS::Queue" {
			names[name], names[name+".Arn"], names[name+".QueueName"] = QueueURLPrefix+name, queueARNPrefix+name, name
		}
	}
	names["BucketName"] = Bucket
	resolve(&document, names)
	var resolved template
	must(t, document.Decode(&resolved))
	return resolved
}

// resolve replaces !Ref, !GetAtt and !Sub with their values.
func resolve(node *yaml.Node, names map[string]string) {
	switch node.Tag {
	case "!Ref", "!GetAtt":
		node.Value, node.Tag, node.Style = names[node.Value], "", 0
	case "!Sub":
		node.Value = regexp.MustCompile(`\$\{[^}]*\}`).ReplaceAllStringFunc(node.Value, func(name string) string {
			if variable, literal := strings.CutPrefix(name, "${!"); literal { // a variable of IAM's
				return "${" + variable
			}
			return names[strings.Trim(name, "${}")]
		})
		node.Tag, node.Style = "!!str", 0
	}
	for _, child := range node.Content {
		resolve(child, names)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("template.yaml: %v", err)
	}
}
