package main

import (
	"encoding/json"
	"strings"
	"testing"
)

const configPath = "/nodes/{node}/qemu/{vmid}/config"

func expectJSON(t *testing.T, value any, want string) {
	t.Helper()
	got, err := json.Marshal(value)
	must(t, err)
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestNoSentenceCarriesOver(t *testing.T) {
	t.Parallel()
	for engine := range engines {
		c := newCheckout(t, engine)
		c.add("1.0", c.sample())
		if strings.Contains(c.text(), "publisher") {
			t.Errorf("%s:\n%s", engine, c.text())
		}
	}
}

func TestOvirt(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "ovirt")
	c.add("4.5", c.sample())
	doc := c.doc()
	var operations []string
	for _, op := range doc.Operations() {
		operations = append(operations, op.ID+" "+operationName(op))
	}
	expectJSON(t, operations,
		`["ListVms GET /vms","AddVm POST /vms","RemoveVm DELETE /vms/{vm_id}",`+
			`"CancelMigrationVm POST /vms/{vm_id}/cancelmigration"]`)
	add := doc.Operation("POST", "/vms")
	expectJSON(t, add.Parameters, `[{"name":"clone","in":"query","schema":{"type":"boolean"}}]`)
	expectJSON(t, doc.Operation("POST", "/vms/{vm_id}/cancelmigration").ActionMembers, `["async"]`)

	vm := doc.Resolve(add.Body())
	expectJSON(t, vm.Member("href"), `{"type":"string","xml":{"attribute":true},"x-common":true}`)
	expectJSON(t, vm.Member("start_time"), `{"type":"integer","format":"int64","x-format":"date"}`)
	expectJSON(t, vm.Member("host_numa_nodes"), `{"$ref":"#/components/schemas/VirtualNumaNodeList","x-link":true}`)
	nodes := doc.Resolve(vm.Member("host_numa_nodes"))
	devices := doc.Resolve(doc.Resolve(vm.Member("os")).Member("devices"))
	expectJSON(t, []string{nodes.XML.Name, nodes.List, devices.XML.Name, devices.List},
		`["vm_numa_nodes","vm_numa_node","devices","device"]`)

	_, err := c.try("4.6", c.sample(`"type": "date"`, `"type": "moment"`))
	expectError(t, err, "vm.start_time", "moment")
}

func TestProxmox(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "proxmox")
	c.add("9.1", c.sample())
	get, post := c.doc().Operation("GET", configPath), c.doc().Operation("POST", configPath)
	expectJSON(t, post.ID, `"PostNodeQemuConfig"`)
	expectJSON(t, post.Traits,
		`{"x-permissions":{"check":["perm","/vms/{vmid}",["VM.Config.CPU"]]},"x-no-token":true,"x-task":true}`)
	expectJSON(t, post.Input().Required, `["cores","node","vmid"]`)
	startup := `{"type":"string","x-format":"pve-startup-order",` +
		`"x-property-string":{"type":"object","required":["mode"],"properties":{` +
		`"mode":{"type":"string","enum":["fast","slow"]},"on":{"type":"boolean"},` +
		`"order":{"type":"integer","format":"int64","x-default-key":true}}}}`
	for name, want := range map[string]string{
		"vmid":     `{"type":"string","x-format":"pve-vmid","x-type":"integer"}`,
		"cores":    `{"type":"integer","format":"int64","default":1,"minimum":1,"maximum":64}`,
		"shares":   `{"type":"integer","format":"int64"}`,
		"keyboard": `{"type":"string","enum":["de","fi"]}`,
		"affinity": `{"type":"string","pattern":"^(?:(?i:[a-f]+))$","x-pattern":"(?^i:[a-f]+)","x-requires":"cores"}`,
		"hint":     `{"type":"string","x-pattern":"(?!x).*"}`,
		"startup":  startup,
		"net31": `{"type":"string","x-max-index":31,` +
			`"x-property-string":{"type":"object","required":["model"],"properties":{` +
			`"model":{"type":"string","x-default-key":true},"virtio":{"x-alias":"macaddr","x-key-alias":"model"}}}}`,
		"net32": `null`,
		"net01": `null`,
		"net":   `null`,
	} {
		expectJSON(t, post.Input().Member(name), want)
	}
	expectJSON(t, get.Input().Member("current"), `{"type":"boolean","default":false}`)
	expectJSON(t, get.Answer().Member("data").Member("startup"), startup)
	expectJSON(t, get.Answer().Member("data").Member("parent"), `{"type":"string"}`)
}
