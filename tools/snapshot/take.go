package main

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/generic"
)

// take reads a provider's schemas. An alias only names its type, whose attributes it shares.
func take(ctx context.Context, p providers.Provider) (snapshot, error) {
	schemas, err := p.Schemas(ctx)
	if err != nil {
		return nil, err
	}
	s := snapshot{}
	s.addType("provider", schemas.Provider, nil)
	s.addAll("ephemeral:", schemas.EphemeralResourceSchemas, nil)
	s.addAll("resource:", schemas.ResourceSchemas, p.Catalog.Resources)
	s.addAll("data:", schemas.DataSourceSchemas, p.Catalog.DataSources)
	for name, action := range schemas.ActionSchemas {
		s.addType("action:"+name, action.Schema, nil)
	}
	return s, nil
}

func (s snapshot) addAll(kind string, schemas map[string]*tfprotov6.Schema, definitions []*generic.Definition) {
	for name, schema := range schemas {
		i := slices.IndexFunc(definitions, func(d *generic.Definition) bool { return slices.Contains(d.Names, name) })
		switch {
		case i < 0:
			s.addType(kind+name, schema, nil)
		case definitions[i].Names[0] == name:
			s.addType(kind+name, schema, definitions[i].Type().Fields)
		default:
			s[kind+name] = entry{Type: "alias:" + definitions[i].Names[0], Use: optional}
		}
	}
}

func (s snapshot) addType(name string, schema *tfprotov6.Schema, fields attr.Fields) {
	s[name] = entry{Type: "type", Use: optional}
	s.addBlock(name, schema.Block, fields)
}

func (s snapshot) addBlock(parent string, block *tfprotov6.SchemaBlock, fields attr.Fields) {
	s.addAttributes(parent, block.Attributes, fields)
	for _, nested := range block.BlockTypes {
		field, _ := fields.Find(nested.TypeName)
		e := entry{Type: "block:" + strings.ToLower(nested.Nesting.String()), Use: optional, Replaces: field.Replace}
		if field.Mode == attr.Required {
			e.Use = required
		}
		s[parent+"."+nested.TypeName] = e
		s.addBlock(parent+"."+nested.TypeName, nested.Block, field.Fields)
	}
}

var plainType = strings.NewReplacer("tftypes.", "", " ", "")

func (s snapshot) addAttributes(parent string, attributes []*tfprotov6.SchemaAttribute, fields attr.Fields) {
	for _, a := range attributes {
		field, _ := fields.Find(a.Name)
		e := entry{Use: computed, Replaces: field.Replace}
		if a.Required {
			e.Use = required
		} else if a.Optional {
			e.Use = optional
		}
		if a.NestedType == nil {
			e.Type = strings.ToLower(plainType.Replace(a.Type.String()))
		} else {
			e.Type = "object:" + strings.ToLower(a.NestedType.Nesting.String())
			s.addAttributes(parent+"."+a.Name, a.NestedType.Attributes, field.Fields)
		}
		s[parent+"."+a.Name] = e
	}
}
