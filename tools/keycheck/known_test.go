package keycheck

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/spec"
)

const root = "../.."

var specs = map[string]func() *spec.Document{"ovirt": spec.Ovirt, "proxmox": spec.Proxmox}

// typesByPackage narrows the attributes that a package may name to those of the types that it serves.
// Any other package of an engine may name those of all the engine's types.
var typesByPackage = map[string]string{
	"ovirt/vm":          "ovirt_vm(_power|_snapshot|_rollback)?",
	"ovirt/provider":    "provider",
	"proxmox/vm":        "proxmox_virtual_environment_vm",
	"proxmox/container": "proxmox_virtual_environment_container",
	"proxmox/driver":    "proxmox_virtual_environment_(vm|container)",
	"proxmox/provider":  "provider",
	"guest":             "ovirt_vm|proxmox_virtual_environment_(vm|container)",
}

// vocabulary holds the keys that are right for one engine.
type vocabulary struct {
	doc *spec.Document
	// holders lists the objects that have a member, by the member's name without any index.
	holders map[string][]*spec.Schema
	// attributes lists the types that have an attribute, by each ending of the attribute's path.
	attributes map[string][]string
	// fieldPaths holds the paths of members that the generated schemas map attributes to.
	fieldPaths map[string]bool
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var fieldPath = regexp.MustCompile(`Wire: +"([^"]+)"`)

func newVocabulary(t *testing.T, engine string) *vocabulary {
	t.Helper()
	v := &vocabulary{specs[engine](), map[string][]*spec.Schema{}, map[string][]string{}, map[string]bool{}}
	for _, schema := range v.doc.Components.Schemas {
		v.addMembers(schema)
	}
	for _, op := range v.doc.Operations() {
		v.addMembers(op.Answer())
		if engine == "proxmox" {
			v.addMembers(op.Input())
		}
	}
	for line := range strings.Lines(readFile(t, filepath.Join(root, "spec", engine, "schema.snapshot"))) {
		name, _, _ := strings.Cut(line, " ")
		typeName, path, nested := strings.Cut(name[strings.Index(name, ":")+1:], ".")
		for ; nested; _, path, nested = strings.Cut(path, ".") {
			v.attributes[path] = append(v.attributes[path], typeName)
		}
	}
	schemas, _ := filepath.Glob(filepath.Join(root, "internal", engine, "schemas", "*_gen.go"))
	for _, file := range schemas {
		for _, match := range fieldPath.FindAllStringSubmatch(readFile(t, file), -1) {
			v.fieldPaths[match[1]] = true
		}
	}
	return v
}

func stem(name string) string { return strings.TrimRight(name, "0123456789") }

func (v *vocabulary) addMembers(s *spec.Schema) {
	if s == nil {
		return
	}
	for _, members := range []map[string]*spec.Schema{s.Properties, s.Indexed} {
		for name, schema := range members {
			v.holders[stem(name)] = append(v.holders[stem(name)], s)
			v.addMembers(schema)
		}
	}
	v.addMembers(s.Items)
	v.addMembers(s.PropertyString)
}

// hasMember reports whether a whole dotted path can be followed from some object of the API.
func (v *vocabulary) hasMember(path string) bool {
	names := strings.Split(path, ".")
	return v.fieldPaths[path] || slices.ContainsFunc(v.holders[stem(names[0])], func(s *spec.Schema) bool {
		for _, name := range names {
			s = v.doc.Resolve(s.Member(name))
			if s != nil && s.PropertyString != nil {
				s = s.PropertyString
			}
		}
		return s != nil
	})
}

func (v *vocabulary) has(k key) bool {
	if k.kind == member {
		return v.hasMember(k.text)
	}
	served, isNarrowed := typesByPackage[k.pkg]
	if !isNarrowed {
		return len(v.attributes[k.text]) > 0
	}
	return slices.ContainsFunc(v.attributes[k.text], regexp.MustCompile("^("+served+")$").MatchString)
}

// unknownKeys returns the keys that neither their engine nor undescribed.txt knows.
// A package that serves both engines may use the keys of either.
func unknownKeys(t *testing.T, keys []key) []key {
	t.Helper()
	listed := map[string]bool{}
	for line := range strings.Lines(readFile(t, "undescribed.txt")) {
		line, _, _ = strings.Cut(line, "#")
		scope, names, _ := strings.Cut(line, ":")
		for name := range strings.FieldsSeq(names) {
			listed[scope+" "+name] = true
		}
	}
	vocabularies := map[string]*vocabulary{}
	for engine := range specs {
		vocabularies[engine] = newVocabulary(t, engine)
	}
	return slices.DeleteFunc(keys, func(k key) bool {
		engine, _, _ := strings.Cut(k.pkg, "/")
		if k.text == "" || listed[k.pkg+" "+string(k.kind)+" "+k.text] || listed[engine+" "+string(k.kind)+" "+k.text] {
			return true
		}
		if own, ok := vocabularies[engine]; ok {
			return own.has(k)
		}
		return vocabularies["ovirt"].has(k) || vocabularies["proxmox"].has(k)
	})
}
