package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/spec"
)

// pveNode is a node of the tree in apidata.js.
type pveNode struct {
	Path     string          `json:"path"`
	Info     json.RawMessage `json:"info"`
	Children []pveNode       `json:"children"`
	Leaf     ignored         `json:"leaf"`
	Text     ignored         `json:"text"`

	// operations is Info, decoded, by method.
	operations map[string]*pveOperation
}

type pveOperation struct {
	AllowToken  *pveFlag        `json:"allowtoken"`
	ProxyTo     string          `json:"proxyto"`
	Permissions *pvePermissions `json:"permissions"`
	Parameters  pveSchema       `json:"parameters"`
	Returns     pveSchema       `json:"returns"`

	Name        ignored `json:"name"`
	Method      ignored `json:"method"`
	Description ignored `json:"description"`
	// These say how the engine runs the operation, which a client does not notice.
	Protected         ignored `json:"protected"`
	DownloadAllowed   ignored `json:"download_allowed"`
	ExposeCredentials ignored `json:"expose_credentials"`
}

type pvePermissions struct {
	spec.Permissions
	Description ignored `json:"description"`
}

var pveVerbs = map[string]string{
	http.MethodGet:    "Get",
	http.MethodPost:   "Post",
	http.MethodPut:    "Put",
	http.MethodDelete: "Delete",
}

type pveConverter struct {
	overlay *pveOverlay
	// formats holds the sub-keys of the property strings that the description only names.
	formats map[string]map[string]*pveSchema
}

// pveTreeStart finds the tree, a list of objects, inside the JavaScript.
var pveTreeStart = regexp.MustCompile(`\[\s*\{\s*"`)

// convertProxmox turns one version's apidata.js or apidoc.js into OpenAPI.
func convertProxmox(root string, data []byte) (*spec.Document, error) {
	overlay, err := readOverlay(root)
	if err != nil {
		return nil, overlayError{err}
	}
	start := pveTreeStart.FindIndex(data)
	if start == nil {
		return nil, errors.New("it holds no list of API paths")
	}
	var tree []pveNode
	// A decoder stops after one value, and so skips the viewer's code in apidoc.js.
	if err := json.NewDecoder(bytes.NewReader(data[start[0]:])).Decode(&tree); err != nil {
		return nil, err
	}
	if tree[0].Path == "" {
		return nil, errors.New("it holds no list of API paths")
	}
	if err := decodeStrictly(data[start[0]:], new([]pveNode)); err != nil {
		return nil, err
	}
	nodes := flatten(tree)
	for i := range nodes {
		if err := nodes[i].decodeOperations(); err != nil {
			return nil, fmt.Errorf("%s: %w", nodes[i].Path, err)
		}
	}
	c := pveConverter{overlay: overlay, formats: namedFormats(nodes, overlay)}
	doc := newDocument("Proxmox VE", "/api2/json")
	for _, node := range nodes {
		for method, source := range node.operations {
			if pveVerbs[method] == "" || !strings.HasPrefix(node.Path, "/") {
				return nil, fmt.Errorf("%q on %q is no operation", method, node.Path)
			}
			doc.Add(c.operation(method, node.Path, source))
		}
	}
	return doc, nil
}

func (n *pveNode) decodeOperations() error {
	if n.Info == nil {
		return nil
	}
	operations, err := decodeEach[pveOperation](n.Info)
	if err != nil {
		return err
	}
	for method, op := range operations {
		if !op.Parameters.isFlatObject() {
			return unknownShape("%s: the parameters are not an object", method)
		}
	}
	n.operations = operations
	return nil
}

func flatten(tree []pveNode) []pveNode {
	var nodes []pveNode
	for _, node := range tree {
		nodes = append(append(nodes, node), flatten(node.Children)...)
	}
	return nodes
}

func (c *pveConverter) operation(method, path string, source *pveOperation) *spec.Operation {
	key := method + " " + path
	op := &spec.Operation{Method: method, Path: path, ID: pveVerbs[method] + pveNoun(path)}
	if source.Permissions != nil {
		op.Permissions = &source.Permissions.Permissions
	}
	op.NoToken = source.AllowToken != nil && !bool(*source.AllowToken)
	op.ProxyTo = source.ProxyTo
	op.Task = method != http.MethodGet && source.Returns.Type == spec.String && !slices.Contains(c.overlay.NotTasks, key)

	input := c.object(source.Parameters.Properties)
	op.Parameters = takePathParameters(input, path)
	switch {
	case method == http.MethodGet || method == http.MethodDelete:
		for _, name := range slices.Sorted(maps.Keys(input.Properties)) {
			op.Parameters = append(op.Parameters, &spec.Parameter{
				Name: name, In: spec.InQuery, Required: slices.Contains(input.Required, name), Schema: input.Properties[name],
			})
		}
	case slices.Contains(c.overlay.Multipart, key):
		op.RequestBody = payload(multipartMedia, input)
	default:
		op.RequestBody = payload(jsonMedia, input)
	}
	op.Responses = responses(c.response(&source.Returns, c.overlay.Answers[key]))
	return op
}

// takePathParameters moves the parameters that path names out of input.
func takePathParameters(input *spec.Schema, path string) []*spec.Parameter {
	var parameters []*spec.Parameter
	for segment := range strings.SplitSeq(path, "/") {
		name, ok := pathParameter(segment)
		if !ok {
			continue
		}
		schema := input.Properties[name]
		if schema == nil {
			schema = &spec.Schema{Type: spec.String}
		}
		if schema.Type != spec.String {
			schema.EngineType, schema.Type, schema.Format = schema.Type, spec.String, ""
		}
		schema.Default = nil
		parameters = append(parameters, &spec.Parameter{Name: name, In: spec.InPath, Required: true, Schema: schema})
		delete(input.Properties, name)
		input.Required = slices.DeleteFunc(input.Required, func(other string) bool { return other == name })
	}
	return parameters
}

// response wraps the described response, with the overlay's corrections, in the envelope.
func (c *pveConverter) response(returns *pveSchema, corrections map[string]*pveSchema) *spec.Schema {
	data := c.schema(returns)
	object := data
	if data.Items != nil {
		object = data.Items
	}
	for name, member := range corrections {
		if object.Type == spec.Object {
			object.Properties[name] = c.schema(member)
		}
	}
	dropRequired(data)
	return &spec.Schema{Type: spec.Object, Properties: map[string]*spec.Schema{"data": data}}
}

// dropRequired makes every member optional: the engine does not check its
// responses against their description.
func dropRequired(s *spec.Schema) {
	if s == nil {
		return
	}
	s.Required = nil
	dropRequired(s.Items)
	for _, member := range s.Properties {
		dropRequired(member)
	}
}

// notPlurals end in "s" and stand before a parameter.
var notPlurals = []string{"dns", "fs", "mds", "status"}

// pveNoun names a path in an operation id: "/nodes/{node}/qemu" is NodeQemu,
// and "/nodes/{node}/qemu/{vmid}" is NodeQemuByVmid.
func pveNoun(path string) string {
	var noun, word, by string
	for segment := range strings.SplitSeq(path, "/") {
		name, ok := pathParameter(segment)
		switch {
		case !ok:
			noun, word, by = noun+pascal(word), segment, ""
		case by == "" && singular(word) != word && !slices.Contains(notPlurals, word):
			noun, word = noun+pascal(singular(word)), ""
		default:
			by += "By" + pascal(name)
		}
	}
	return noun + pascal(word) + by
}
