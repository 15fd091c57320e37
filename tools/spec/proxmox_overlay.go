package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/virtform/virtform/spec"
)

// pveOverlay is spec/proxmox/overlay.yml, which explains each key.
type pveOverlay struct {
	MaxIndex  map[string]*int                  `json:"max_index"`
	Formats   map[string]map[string]*pveSchema `json:"formats"`
	NotTasks  []string                         `json:"not_tasks"`
	Multipart []string                         `json:"multipart"`
	Answers   map[string]map[string]*pveSchema `json:"answers"`
}

// overlayError is an error in overlay.yml, as opposed to one in the engine's description.
type overlayError struct{ error }

func readOverlay(root string) (*pveOverlay, error) {
	path := filepath.Join(root, "spec", "proxmox", "overlay.yml")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// Converting to JSON lets the overlay's schemas share the description's decoder.
	var tree any
	if err := yaml.Unmarshal(data, &tree); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if data, err = json.Marshal(tree); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var overlay pveOverlay
	if err := decodeStrictly(data, &overlay); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &overlay, nil
}

// namedFormats finds the sub-keys of each named property string. Only
// parameters spell them out, but responses use the same names.
func namedFormats(nodes []pveNode, overlay *pveOverlay) map[string]map[string]*pveSchema {
	formats := map[string]map[string]*pveSchema{}
	add := func(name string, keys map[string]*pveSchema) {
		if formats[name] == nil {
			formats[name] = map[string]*pveSchema{}
		}
		maps.Copy(formats[name], keys)
	}
	for _, node := range nodes {
		for _, method := range slices.Sorted(maps.Keys(node.operations)) {
			parameters := node.operations[method].Parameters.Properties
			for _, name := range slices.Sorted(maps.Keys(parameters)) {
				if p := parameters[name]; p != nil && p.Format.name != "" && typetextKey.MatchString(p.Typetext) {
					add(p.Format.name, parseTypetext(p.Typetext))
				}
			}
		}
	}
	for name, keys := range overlay.Formats {
		add(name, keys)
	}
	return formats
}

var (
	// typetextKey matches one sub-key in "[[model=]<a|b>] ,size=<integer> [,ssd=<1|0>]".
	typetextKey  = regexp.MustCompile(`(?:^| )(\[*),?([\w-]+)=(\]?)(<[^>]*>|[^\]\s]*)`)
	typetextEnum = regexp.MustCompile(`^<[a-z/][a-z0-9/]*(\|[a-z/][a-z0-9/]*)+>$`)
)

func parseTypetext(typetext string) map[string]*pveSchema {
	keys := map[string]*pveSchema{}
	for _, match := range typetextKey.FindAllStringSubmatch(typetext, -1) {
		opened, name, closed, value := match[1], match[2], match[3], match[4]
		key := &pveSchema{Type: spec.String, Optional: len(opened) > len(closed), DefaultKey: closed != ""}
		switch {
		case value == "<1|0>":
			key.Type = spec.Boolean
		case value == "<integer>" || value == "<N>" || value == `\d+`:
			key.Type = spec.Integer
		case value == "<number>":
			key.Type = spec.Number
		case typetextEnum.MatchString(value):
			for choice := range strings.SplitSeq(strings.Trim(value, "<>"), "|") {
				key.Enum = append(key.Enum, choice)
			}
		}
		keys[name] = key
	}
	return keys
}
