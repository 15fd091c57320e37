package main

import (
	"strings"
	"testing"

	"github.com/virtform/virtform/spec"
)

// nextModel adds, drops and retypes a member, and adds a value and an operation.
var nextModel = []string{
	`{"name": "origin", "type": "string"}`, `{"name": "turbo", "type": "boolean"}`,
	`{"name": "memory", "type": "integer"}`, `{"name": "memory", "type": "string"}`,
	`{"name": "hd"}`, `{"name": "hd"}, {"name": "usb"}`,
	`{"name": "remove"}`, `{"name": "remove"}, {"name": "freeze"}`,
}

func TestNewVersionOnlyAdds(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "ovirt")
	c.add("4.9", c.sample())
	expectText(t, c.add("4.10", c.sample(nextModel...)),
		"Compared with 4.9",
		"### Added\n\n- `BootDevice=usb`\n- `Vm.turbo` (boolean)\n- operation `POST /vms/{vm_id}/freeze`\n",
		"that have them.\n\n- `Vm.origin` (string)\n",
		"- `Vm.memory` (integer to string)\n",
		"- `BootDevice`: ovirt_vm\n", "- `Vm`: ovirt_vm\n")
	doc := c.doc()
	vm := doc.Components.Schemas["Vm"]
	expectJSON(t, doc.Versions, `["4.9","4.10"]`)
	expectJSON(t, vm.Member("origin"), `{"type":"string","x-versions":["4.9"]}`)
	expectJSON(t, vm.Member("turbo"), `{"type":"boolean","x-versions":["4.10"]}`)
	expectJSON(t, vm.Member("memory"), `{"type":"integer","format":"int64","x-by-version":{"4.10":{"type":"string"}}}`)
	expectJSON(t, doc.Components.Schemas["BootDevice"].Enum, `["cdrom","hd","usb"]`)
	expectJSON(t, doc.Operation("POST", "/vms/{vm_id}/freeze").Versions, `["4.10"]`)
}

func TestLinkedTypeTouchesNoResource(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "ovirt")
	c.add("4.4", c.sample())
	expectText(t, c.add("4.5", c.sample(`"index"`, `"position"`)), "`VirtualNumaNode.position`", "touched\n\nNone.")
}

func TestVendorBuild(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "ovirt")
	c.add("4.4.10", c.sample())
	c.add("4.5.7", c.sample(nextModel...))
	report := c.add("zvirt-4.4", c.sample(`{"name": "memory"`, `{"name": "zone", "type": "string"}, {"name": "memory"`))
	expectText(t, report, "Compared with 4.4.10", "`Vm.zone` (string)")
	if strings.Contains(report, "Dropped") {
		t.Errorf("nothing was dropped from the release that it builds on:\n%s", report)
	}
	doc := c.doc()
	expectJSON(t, doc.Versions, `["4.4.10","4.5.7","zvirt-4.4"]`)
	expectJSON(t, doc.Versions.Releases(), `["4.4.10","4.5.7"]`)
	expectJSON(t, doc.Components.Schemas["Vm"].Member("zone").Versions, `["zvirt-4.4"]`)
}

func TestAddingAVersionAgainReplacesIt(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "ovirt")
	c.add("4.4", c.sample())
	c.add("4.5", c.sample())
	want := c.text()
	c.add("4.5", c.sample(nextModel...))
	expectText(t, c.add("4.5", c.sample()), "the 4.5 that spec/ held")
	if c.text() != want {
		t.Errorf("the mistaken description left traces:\n%s", c.text())
	}
}

func TestEachVersionComesBackExactly(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "proxmox")
	versions := map[string]string{
		"8.4": c.sample(),
		"9.1": c.sample(`"maximum": 64`, `"maximum": 32, "optional": 1`, `["de", "fi"]`, `["fi", "sv"]`, "VM.Config.CPU",
			"VM.Admin",
			"[a-f]+", "[0-9]+", `"optional": 1, "default": "0"`, `"default": "0"`, `"model": {`,
			`"queues": {"type": "integer"}, "model": {`),
		"acme-1": c.sample(`"returns": {"type": "string"}`,
			`"returns": {"type": "array", "items": {"properties": {"a": {"type": "string"}}}}`),
	}
	c.add("8.4", versions["8.4"])
	expectText(t, c.add("9.1", versions["9.1"]),
		"in `POST "+configPath+"`: `keyboard=sv`, `net[n].queues` (integer)\n", "- `POST "+configPath+"`: proxmox_vm\n")
	c.add("acme-1", versions["acme-1"])

	body := c.doc().Operation("POST", configPath).Body()
	expectJSON(t, body.Required, `null`)
	expectJSON(t, body.Member("cores").Maximum, `64`)
	expectJSON(t, body.Member("keyboard").Enum, `["fi","sv","de"]`)
	expectJSON(t, body.Member("affinity").Pattern, `"^(?:(?i:[0-9]+))$|^(?:(?i:[a-f]+))$"`)
	for version, description := range versions {
		alone := newCheckout(t, "proxmox")
		alone.add(version, description)
		got := c.doc().At(version)
		got.Info.Version = version
		text, err := encode(got)
		must(t, err)
		if string(text) != alone.text() {
			t.Errorf("%s is\n%s\nwant\n%s", version, text, alone.text())
		}
	}
}

func TestOperationKeepsItsID(t *testing.T) {
	t.Parallel()
	with := func(paths ...string) *spec.Document {
		doc := newDocument("", "")
		for _, path := range paths {
			doc.Add(&spec.Operation{Method: "GET", Path: path, ID: "Get" + pveNoun(path), Responses: responses(nil)})
		}
		return doc
	}
	doc := merge(merge(&spec.Document{}, with("/pools/{id}"), "1.0"), with("/pool", "/pools/{id}"), "2.0")
	old, clashing := doc.Operation("GET", "/pools/{id}").ID, doc.Operation("GET", "/pool").ID
	if old != "GetPool" || clashing == old {
		t.Errorf("the ids are %s and %s", old, clashing)
	}
}
