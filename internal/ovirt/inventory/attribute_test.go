package inventory_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/ovirt/schemas"
	"github.com/virtform/virtform/internal/transport/wire"
)

// partsOfOtherObjects are the types whose update is not a plain update of their own object.
var partsOfOtherObjects = []string{
	"cluster_network", "disk", "disk_attachment", "disk_from_image", "disk_resize", "host_network", "nic",
	"vm_disks_resize", "vm_start",
}

func resourceType(name string) *generic.Type {
	isNamed := func(d *generic.Definition) bool { return d.Names[0] == "ovirt_"+name }
	return schemas.Catalog.Resources[slices.IndexFunc(schemas.Catalog.Resources, isNamed)].Type()
}

func TestEveryWritableAttributeHasAnEdit(t *testing.T) {
	t.Parallel()
	covered := map[string][]string{}
	for _, row := range attributeRows {
		covered[row.typeName] = slices.AppendSeq(covered[row.typeName], maps.Keys(row.edits))
	}
	for _, d := range schemas.Catalog.Resources {
		name := strings.TrimPrefix(d.Names[0], "ovirt_")
		if d.Custom || slices.Contains(partsOfOtherObjects, name) {
			continue
		}
		for _, f := range d.Type().Fields {
			writable := f.Mode != attr.Computed && f.Nesting == attr.Leaf && !f.Local
			writable = writable && !f.Replace && !f.CreateOnly && !f.Unread
			if writable && !slices.Contains(slices.Concat(covered[name], coveredElsewhere[name]), f.Name) {
				t.Errorf("%s.%s has no edit: read the engine's mapper, and add one to attributeRows", name, f.Name)
			}
		}
	}
}

// editedObject is the object on which one attribute of a row is edited.
type editedObject struct {
	attributeRow
	attribute string
	number    int
}

func (o editedObject) name() string { return fmt.Sprintf("%s_%d", o.attribute, o.number) }

func (o editedObject) address() string { return "ovirt_" + o.typeName + "." + o.name() }

// config returns the object's configuration. Before the edit it declares every attribute. After the
// edit it omits those whose value the engine keeps.
func (o editedObject) config(edited bool) string {
	lines := []string{fmt.Sprintf("resource \"ovirt_%s\" %q {", o.typeName, o.name()), o.fixed}
	for attribute, values := range o.edits {
		f := resourceType(o.typeName).Fields.Get(attribute)
		switch {
		case edited && attribute == o.attribute:
			lines = append(lines, attribute+" = "+values[1])
		case !edited || f.Mode != attr.Inherited || tfvalue.Known(f.Default):
			lines = append(lines, attribute+" = "+values[0])
		}
	}
	unique := strings.NewReplacer("NAME", fmt.Sprintf("n%d", o.number), "NUMBER", fmt.Sprintf("%02x", o.number%256))
	return unique.Replace(strings.Join(lines, "\n")) + "\n}\n"
}

// onEngine returns the object's fields by their paths.
func (o editedObject) onEngine(e *ovirttest.Engine, state wire.Object) map[string]string {
	template := cmp.Or(generic.Template(o.path), resourceType(o.typeName).Read.Path)
	values := tfvalue.Object{}
	for _, name := range template.Names() {
		values[name] = tfvalue.String(state.String(name))
	}
	path, _ := template.Expand(values)
	flat := map[string]string{}
	flatten(flat, "", e.Get(path))
	return flat
}

func flatten(into map[string]string, prefix string, doc wire.Object) {
	for name, value := range doc {
		if inner := wire.Of(value).Object(); inner != nil {
			flatten(into, prefix+name+".", inner)
		} else {
			into[prefix+name] = fmt.Sprint(value)
		}
	}
}

func (o editedObject) expectOnlyItsChange(t *testing.T, before, after map[string]string) {
	t.Helper()
	field := strings.TrimSuffix(resourceType(o.typeName).Fields.Get(o.attribute).Wire, ".id")
	all := maps.Clone(before)
	maps.Copy(all, after)
	took := false
	for path := range all {
		isBelow := func(parent string) bool { return path == parent || strings.HasPrefix(path, parent+".") }
		switch {
		case before[path] == after[path]:
		case isBelow(field):
			took = true
		case !slices.ContainsFunc(dependentFields[o.typeName+"."+o.attribute], isBelow):
			t.Errorf("editing %s.%s changed %s from %q to %q", o.typeName, o.attribute, path, before[path], after[path])
		}
	}
	if !took {
		t.Errorf("editing %s.%s did not change %s", o.typeName, o.attribute, field)
	}
}

func inventoryLocals(e *ovirttest.Engine) string {
	vm := e.AddBlankVM("source")
	version := body("name", "debian-12", "vm.id", vm, "version.base_template.id", e.IDs.Template)
	var lines []string
	for name, id := range map[string]string{
		"data_center": e.IDs.DataCenter, "cluster": e.IDs.Cluster, "host": e.IDs.Host1, "domain": e.IDs.DataDomain,
		"backend_profile": e.IDs.BackendProfile, "management_profile": e.IDs.ManagementProfile,
		"network":  e.Get("/vnicprofiles/" + e.IDs.BackendProfile).String("network.id"),
		"vm":       vm,
		"template": e.IDs.Template, "template_version": e.Write("POST", "/templates", version).String("id"),
	} {
		lines = append(lines, fmt.Sprintf("%s = %q\n", name, id))
	}
	return "locals {\n" + strings.Join(lines, "") + "}\n"
}

func TestEditingOneAttributeChangesThatAttributeAlone(t *testing.T) {
	t.Parallel()
	var objects []editedObject
	created, edited := attributeFixtures, attributeFixtures
	for _, row := range attributeRows {
		for _, attribute := range slices.Sorted(maps.Keys(row.edits)) {
			o := editedObject{row, attribute, len(objects)}
			objects = append(objects, o)
			created += o.config(false)
			edited += o.config(true)
		}
	}
	e := ovirttest.New(t)
	w := e.Workspace()
	w.WriteFile("locals.tf", inventoryLocals(e))
	w.Configure(created).Apply().ExpectNoWarning()
	e.WaitIdle() // A pool starts its VMs in the background.
	state := w.Resources()
	before := make([]map[string]string, len(objects))
	for i, o := range objects {
		before[i] = o.onEngine(e, state[o.address()])
	}
	w.Converge(edited)
	for i, o := range objects {
		o.expectOnlyItsChange(t, before[i], o.onEngine(e, state[o.address()]))
	}
}
