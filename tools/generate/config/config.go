// Package config reads generator_config.yml. docs/adding-a-resource.md explains each option.
package config

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"
)

// FileName is the configuration's name at the top of the checkout.
const FileName = "generator_config.yml"

// Engine is one provider's part of the configuration.
type Engine struct {
	// Prefixes start the types' names. Each one after the first gives an alias.
	Prefixes []string `yaml:"prefixes"`
	// Curated lists the versions whose fields the entries were written for.
	Curated []string `yaml:"curated"`
	// Envelope is the field of every response that holds the payload.
	Envelope string `yaml:"envelope"`
	// LargestInteger bounds the whole numbers of an engine whose description does not. Sizes are exempt.
	LargestInteger *float64 `yaml:"largest_integer"`
	// Ignore and Computed apply to these fields in every type whose entry does not mention them.
	Ignore   []string `yaml:"ignore"`
	Computed []string `yaml:"computed"`

	Adopt Adopt `yaml:"adopt"`

	Resources   map[string]*Entry `yaml:"resources"`
	DataSources map[string]*Entry `yaml:"data_sources"`
}

// Entry is one resource or data source.
type Entry struct {
	Prefix  string `yaml:"prefix"`
	Like    string `yaml:"like"`
	Overlay string `yaml:"overlay"`
	Custom  bool   `yaml:"custom"`

	Path   string `yaml:"path"`
	Item   string `yaml:"item"`
	Create string `yaml:"create"`
	Read   string `yaml:"read"`
	Update string `yaml:"update"`
	Delete string `yaml:"delete"`
	List   string `yaml:"list"`

	Parents        []string          `yaml:"parents"`
	Kinds          map[string]string `yaml:"kinds"`
	Background     bool              `yaml:"background"`
	OneOf          []string          `yaml:"one_of"`
	Together       [][]string        `yaml:"together"`
	DestroyWarning string            `yaml:"destroy_warning"`
	Effects        bool              `yaml:"effects"`

	Constants map[string]string `yaml:"constants"`
	Find      []string          `yaml:"find"`
	Reset     bool              `yaml:"reset"`
	ID        string            `yaml:"id"`
	Import    []string          `yaml:"import"`
	Timeout   string            `yaml:"timeout"`

	Members    string                `yaml:"members"`
	Omitted    string                `yaml:"omitted"`
	Ignore     []string              `yaml:"ignore"`
	Attributes map[string]*Attribute `yaml:"attributes"`
	Flags      `yaml:",inline"`

	Lookup    []string          `yaml:"lookup"`
	Listing   string            `yaml:"listing"`
	By        []string          `yaml:"by"`
	Reread    bool              `yaml:"reread"`
	Revisions *Revisions        `yaml:"revisions"`
	Items     string            `yaml:"items"`
	Settable  bool              `yaml:"settable"`
	Columns   map[string]string `yaml:"columns"`
	Sets      []string          `yaml:"sets"`
	Order     string            `yaml:"order"`
}

// Revisions names the attributes that tell an object's versions apart.
type Revisions struct {
	Family string `yaml:"family"`
	Number string `yaml:"number"`
}

// Load reads the configuration of the checkout at root, by engine.
func Load(root string) (map[string]*Engine, error) {
	var engines map[string]*Engine
	if err := DecodeFile(filepath.Join(root, FileName), &engines); err != nil {
		return nil, err
	}
	for name, engine := range engines {
		if err := engine.expand(); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", FileName, name, err)
		}
	}
	return engines, nil
}

// DecodeFile reads a YAML file and refuses keys that into does not have.
func DecodeFile[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := decodeStrictly(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func decodeStrictly[T any](data []byte, into *T) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	return decoder.Decode(into)
}

// expand resolves the short forms: lists of flags, and a resource's data sources.
func (e *Engine) expand() error {
	if e.DataSources == nil {
		e.DataSources = map[string]*Entry{}
	}
	for name, entry := range e.Resources {
		if entry == nil {
			return fmt.Errorf("the entry %s is empty", name)
		}
		entry.applyFlags()
		entry.addRouteAttributes()
		for source, derived := range entry.dataSources(name) {
			if e.DataSources[source] != nil {
				return fmt.Errorf("the data source %s has an entry, and the resource %s asks for it too",
					source, name)
			}
			entry.addRouteInputs(derived)
			e.DataSources[source] = derived
		}
	}
	for name, entry := range e.DataSources {
		if entry == nil {
			return fmt.Errorf("the entry %s is empty", name)
		}
		entry.applyFlags()
	}
	return nil
}

func (e *Entry) dataSources(name string) map[string]*Entry {
	sources := map[string]*Entry{}
	if e.Lookup != nil {
		sources[name] = &Entry{Like: name, By: e.Lookup}
	}
	if e.Listing != "" {
		listing := &Entry{Like: name, Items: e.Listing}
		for _, attribute := range e.Lookup {
			if attribute != "id" {
				listing.By = append(listing.By, attribute)
			}
		}
		sources[e.Listing] = listing
	}
	return sources
}
