// Package spec embeds each engine's API as an OpenAPI 3.0 document, the union
// of the supported versions, and reads it into plain structs. README.md in this
// folder explains the extensions.
package spec

import (
	_ "embed" // for the documents
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

var (
	//go:embed ovirt/wire.json
	ovirtJSON []byte
	//go:embed proxmox/wire.json
	proxmoxJSON []byte
)

// Ovirt returns oVirt's document. It is parsed once and shared: do not change it.
func Ovirt() *Document { return ovirt() }

// Proxmox returns Proxmox VE's document. It is parsed once and shared: do not change it.
func Proxmox() *Document { return proxmox() }

var (
	ovirt   = sync.OnceValue(func() *Document { return mustParse(ovirtJSON) })
	proxmox = sync.OnceValue(func() *Document { return mustParse(proxmoxJSON) })
)

func mustParse(data []byte) *Document {
	doc, err := Parse(data)
	if err != nil {
		panic(fmt.Sprintf("embedded API document: %v", err))
	}
	return doc
}

// File returns the path of an engine's document in the checkout at root.
func File(root, engine string) string {
	return filepath.Join(root, "spec", engine, "wire.json")
}

// Read parses an engine's document from the checkout at root.
func Read(root, engine string) (*Document, error) {
	data, err := os.ReadFile(File(root, engine))
	if err != nil {
		return nil, err
	}
	doc, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", File(root, engine), err)
	}
	return doc, nil
}

// Parse decodes a document.
func Parse(data []byte) (*Document, error) {
	var doc Document
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil, err
	}
	for path, item := range doc.Paths {
		for method, op := range item {
			op.locate(method, path)
		}
	}
	return &doc, nil
}
