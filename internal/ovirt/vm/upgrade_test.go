package vm_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// madeByV2 is the VM of testdata/v2.tf as that provider leaves it on the engine.
const madeByV2 = `{
	"id": "$id", "name": "web", "comment": "made by v2",
	"cluster": {"id": "$cluster"}, "template": {"id": "$template"},
	"os": {"type": "rhel_9x64"}, "type": "server",
	"cpu": {"mode": "host_model", "topology": {"sockets": 1, "cores": 2, "threads": 1}},
	"memory": 2147483648, "memory_policy": {"max": 8589934592, "ballooning": false},
	"console": {"enabled": true}, "soundcard_enabled": false,
	"custom_properties": {"custom_property": [{"name": "hugepages", "value": "2048"}]},
	"placement_policy": {"affinity": "user_migratable", "hosts": {"host": [{"id": "$host1"}]}},
	"disk_attachments": {"disk_attachment": [{"disk": {"id": "$template_disk", "format": "raw"}}]},
	"initialization": {"host_name": "web.example.com", "custom_script": "packages: [nginx]\n",
	  "nic_configurations": {"nic_configuration": [{
		"name": "eth0", "on_boot": true, "boot_protocol": "static",
		"ip": {"address": "192.0.2.10", "netmask": "255.255.255.0", "gateway": "", "version": "v4"},
		"ipv6": {"address": "2001:db8::10", "netmask": "64", "gateway": "", "version": "v6"}}]}}
}`

func TestStateOfV2(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	state := acctest.File(t, "internal", "ovirt", "vm", "testdata", "v2.state.json")
	doc, err := wire.Decode([]byte(state))
	if err != nil {
		t.Fatal(err)
	}
	old := doc.Objects("resources")[0].Objects("instances")[0].Object("attributes")
	r.ids["id"] = old.String("id")
	r.send("POST", "/vms?clone=true", madeByV2)
	r.WriteFile(acctest.StateFile, r.expand(strings.NewReplacer(
		old.String("cluster_id"), "$cluster",
		old.String("template_id"), "$template",
		old.Strings("placement_policy_host_ids")[0], "$host1",
		old.Objects("template_disk_attachment_override")[0].String("disk_id"), "$template_disk",
		"registry.opentofu.org/ovirt/ovirt", r.Provider.Address(),
	).Replace(state)))
	variables, err := json.Marshal(r.ids)
	if err != nil {
		t.Fatal(err)
	}
	r.Provider.Env["TF_VAR_ids"] = string(variables)

	config := acctest.File(t, "internal", "ovirt", "vm", "testdata", "v2.tf")
	r.Configure(acctest.Edit(t, config, "3221225472", "2147483648")).Plan().ExpectEmpty().ExpectNoWarning()
	r.Converge(config).ExpectOnly("ovirt_vm.web", "update")
	r.guest("web").expectEngine(fields{"id": "$id", "memory": 3 * gib})
	if writes := r.engine.Writes(); len(writes) != 1 || writes[0].Body != `{"memory":3221225472}` {
		t.Errorf("the edit that v2 never sent took the writes %+v", writes)
	}
	r.Destroy()
	r.engine.ExpectCount("/disks", 1)
}

func TestStateOfV0IsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.WriteFile(acctest.StateFile, `{"version": 4, "serial": 1, "lineage": "v0", "resources": [{
		"mode": "managed", "type": "ovirt_vm", "name": "web", "provider": "provider[\"`+r.Provider.Address()+`\"]",
		"instances": [{"schema_version": 0,
			"attributes": {"id": "1", "name": "web", "cores": 2, "memory": 2048, "nics": []}}]}]}`)
	r.useWeb("").TryPlan().ExpectError("v0.x", "import")
}
