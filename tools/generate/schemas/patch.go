package schemas

import (
	"fmt"
	"os"
	"slices"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/transport/wire"
	"github.com/virtform/virtform/tools/generate/model"
)

var computability = map[attr.Mode]string{
	attr.Inherited: "computed_optional", attr.Required: "required",
	attr.Clears: "optional", attr.Computed: "computed",
}

// patchFile puts into the provider code specification what codegen-openapi
// ignores or cannot be told: who sets a value, secrets, and blocks.
func patchFile(path string, types []*model.Type) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	doc, err := wire.Decode(data)
	if err != nil {
		return err
	}
	for _, t := range types {
		section := "resources"
		if t.DataSource {
			section = "datasources"
		}
		entry := named(doc.Objects(section), t.Key)
		if entry == nil {
			return fmt.Errorf("codegen-openapi skipped %s", t.Label())
		}
		entry.Set("schema.markdown_description", t.Description)
		if err := patch(entry.Object("schema"), t.Attributes); err != nil {
			return fmt.Errorf("%s: %w", t.Label(), err)
		}
	}
	return writeJSON(path, doc)
}

func named(objects []wire.Object, name string) wire.Object {
	if i := slices.IndexFunc(objects, func(o wire.Object) bool { return o.String("name") == name }); i >= 0 {
		return objects[i]
	}
	return nil
}

func patch(holder wire.Object, want []*model.Attribute) error {
	generated := holder.Objects("attributes")
	holder.Delete("attributes")
	for _, a := range want {
		entry := named(generated, a.Name)
		body := bodyOf(entry)
		if body == nil {
			return fmt.Errorf("codegen-openapi skipped the attribute %s", a.Name)
		}
		section := "blocks"
		body.Delete("computed_optional_required")
		if !a.Block {
			section = "attributes"
			body.Set("computed_optional_required", computability[a.Mode])
			if a.ReportedSecret() {
				body.Set("computed_optional_required", computability[attr.Inherited])
			}
		}
		holder.Set(section, append(holder.Objects(section), entry))
		body.Set("description", a.Description)
		if a.Sensitive && !a.Block {
			body.Set("sensitive", true)
		}
		if a.Deprecated != "" {
			body.Set("deprecation_message", a.Deprecated)
		}
		if a.Nesting == attr.Leaf {
			continue
		}
		if a.Nesting != attr.Single {
			body = body.Object("nested_object")
		}
		if err := patch(body, a.Children); err != nil {
			return fmt.Errorf("%s: %w", a.Name, err)
		}
	}
	return nil
}

// bodyOf returns the only field of an attribute other than its name, such as "string" or "list_nested".
func bodyOf(entry wire.Object) wire.Object {
	for kind := range entry {
		if kind != "name" {
			return entry.Object(kind)
		}
	}
	return nil
}
