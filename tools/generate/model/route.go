package model

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/tools/generate/config"
)

// routes resolves the other collections of an entry with parents or kinds.
func (a *api) routes(t *Type, e *config.Entry) error {
	kinds := slices.Sorted(maps.Keys(e.Kinds))
	for _, kind := range kinds {
		if err := a.addNewFields(t, e.Kinds[kind]); err != nil {
			return err
		}
	}
	for _, kind := range kinds {
		if err := a.addRoute(t, kind, e.Kinds[kind]); err != nil {
			return err
		}
	}
	for _, parent := range e.Parents {
		if err := a.addRoute(t, "", parent+e.Path); err != nil {
			return err
		}
	}
	for i := range t.Routes {
		r := &t.Routes[i]
		for _, name := range e.ParentAttributes() {
			Find(t.Attributes, name).Path = true
			if !slices.Contains(r.List.Path.Names(), name) {
				r.Lacks = append(r.Lacks, name)
			}
		}
	}
	return nil
}

// minimalEntry returns an entry whose only attributes are the fields that newer engine versions added.
func minimalEntry(path string) *config.Entry {
	return &config.Entry{
		Path:       path,
		Item:       path + "/{id}",
		Members:    listedMembers,
		Attributes: map[string]*config.Attribute{},
	}
}

// addNewFields adds the fields that a newer engine version has for only one of a type's kinds.
func (a *api) addNewFields(t *Type, path string) error {
	ops, err := a.operations(minimalEntry(path))
	if err != nil {
		return err
	}
	attributes, err := a.attributes(minimalEntry(path), ops)
	for _, attribute := range attributes {
		if Find(t.Attributes, attribute.Name) == nil {
			t.Attributes = sorted(append(t.Attributes, attribute))
		}
	}
	return err
}

func (a *api) addRoute(t *Type, kind, path string) error {
	ops, err := a.operations(minimalEntry(path))
	if err != nil {
		return err
	}
	r := generic.Route{
		Kind:   kind,
		Create: ops.create.call,
		Read:   ops.read.call,
		Update: ops.update.call,
		Delete: ops.remove.call,
		List:   ops.list.call,
	}
	for _, attribute := range t.Attributes {
		if kind != "" && attribute.Wire != "" && a.find(a.scope(ops), attribute.Wire).best().schema == nil {
			r.Lacks = append(r.Lacks, attribute.Name)
		}
	}
	t.Routes = append(t.Routes, r)
	return nil
}

// checkCollections fails if an option "collection" names no collection below the item.
func (a *api) checkCollections(t *Type, e *config.Entry) error {
	for _, attribute := range t.Attributes {
		if c := attribute.Collection; c != nil && a.byRoute[route(http.MethodPost, e.Item+"/"+c.Segment)] == nil {
			return fmt.Errorf("%s: the API has no collection %s/%s", attribute.Name, e.Item, c.Segment)
		}
	}
	return nil
}
