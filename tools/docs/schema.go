package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/generic"
)

// writeSchemas writes what "tofu providers schema -json" would print, with one
// entry for a type and its aliases.
func writeSchemas(ctx context.Context, path string, p providers.Provider) error {
	schemas, err := p.Schemas(ctx)
	if err != nil {
		return err
	}
	var c converter
	provider := &tfjson.ProviderSchema{
		ConfigSchema:             &tfjson.Schema{Block: c.block(schemas.Provider.Block)},
		ResourceSchemas:          c.types(schemas.ResourceSchemas, p.Catalog.Resources),
		DataSourceSchemas:        c.types(schemas.DataSourceSchemas, p.Catalog.DataSources),
		EphemeralResourceSchemas: c.types(schemas.EphemeralResourceSchemas, p.Catalog.Resources),
		ActionSchemas:            map[string]*tfjson.ActionSchema{},
	}
	for name, action := range schemas.ActionSchemas {
		provider.ActionSchemas[name] = &tfjson.ActionSchema{Block: c.block(action.Schema.Block)}
	}
	if c.err != nil {
		return c.err
	}
	data, err := json.Marshal(tfjson.ProviderSchemas{
		FormatVersion: "1.0",
		Schemas:       map[string]*tfjson.ProviderSchema{p.Name: provider},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// converter turns protocol schemas into their JSON form. It keeps the last error, for the caller to check once.
type converter struct{ err error }

func (c *converter) types(
	schemas map[string]*tfprotov6.Schema, definitions []*generic.Definition,
) map[string]*tfjson.Schema {
	converted := map[string]*tfjson.Schema{}
	for name, schema := range schemas {
		converted[name] = &tfjson.Schema{Block: c.block(schema.Block)}
	}
	for _, d := range definitions {
		for _, alias := range d.Names[1:] {
			if converted[alias] == nil {
				continue
			}
			delete(converted, alias)
			converted[d.Names[0]].Block.Description += fmt.Sprintf("\n\n`%s` is another name of this type.", alias)
		}
	}
	return converted
}

func (c *converter) block(block *tfprotov6.SchemaBlock) *tfjson.SchemaBlock {
	converted := &tfjson.SchemaBlock{
		Attributes: c.attributes(block.Attributes), NestedBlocks: map[string]*tfjson.SchemaBlockType{},
		Description: block.Description, DescriptionKind: tfjson.SchemaDescriptionKindMarkdown,
		Deprecated: block.Deprecated,
	}
	for _, nested := range block.BlockTypes {
		converted.NestedBlocks[nested.TypeName] = &tfjson.SchemaBlockType{
			NestingMode: nesting(nested.Nesting),
			Block:       c.block(nested.Block),
		}
	}
	return converted
}

func (c *converter) attributes(attributes []*tfprotov6.SchemaAttribute) map[string]*tfjson.SchemaAttribute {
	converted := map[string]*tfjson.SchemaAttribute{}
	for _, a := range attributes {
		attribute := &tfjson.SchemaAttribute{
			Description: a.Description, DescriptionKind: tfjson.SchemaDescriptionKindMarkdown, Deprecated: a.Deprecated,
			Required: a.Required, Optional: a.Optional, Computed: a.Computed,
			Sensitive: a.Sensitive, WriteOnly: a.WriteOnly,
		}
		converted[a.Name] = attribute
		if a.NestedType != nil {
			attribute.AttributeNestedType = &tfjson.SchemaNestedAttributeType{
				NestingMode: nesting(a.NestedType.Nesting),
				Attributes:  c.attributes(a.NestedType.Attributes),
			}
			continue
		}
		data, err := json.Marshal(a.Type)
		if err == nil {
			err = attribute.AttributeType.UnmarshalJSON(data)
		}
		if err != nil {
			c.err = fmt.Errorf("%s: %w", a.Name, err)
		}
	}
	return converted
}

func nesting(mode fmt.Stringer) tfjson.SchemaNestingMode {
	return tfjson.SchemaNestingMode(strings.ToLower(mode.String()))
}
