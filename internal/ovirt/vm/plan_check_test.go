package vm_test

import (
	"fmt"
	"testing"
)

const noSuchID = "11111111-2222-3333-4444-555555555555"

func TestPlanRefusesWhatTheEngineWould(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ids["none"] = noSuchID
	cases := map[string][]string{
		`cluster_id = "$none"`:  {"cluster_id", "names no cluster"},
		`template_id = "$none"`: {"template_id", "names no template"},
		`tag_ids = ["$none"]`:   {"tag_ids", "names no tag"},

		`nics = { a = { vnic_profile_id = "$none" } }`:                 {`nics["a"].vnic_profile_id`, noSuchID},
		`disks = { a = { size = "1G", storage_domain_id = "$none" } }`: {`disks["a"].storage_domain_id`, noSuchID},
		`disks = { a = { disk_id = "$none" } }`:                        {`disks["a"].disk_id`, noSuchID},

		`disks = { a = { size = "1G", format = "raw", sparse = true, storage_domain_id = "$fast" } }`: {"block storage"},
		`disks = { a = { size = "1G", format = "cow", sparse = false } }`:                             {"always sparse"},
		`disks = { a = { size = "1G", interface = "ide" } }`:                                          {"i440fx_sea_bios"},

		"tpm_enabled = true\nbios_type = \"q35_sea_bios\"":       {"tpm_enabled", "UEFI"},
		"os_type = \"windows_2022\"\ntimezone = \"Europe/Oslo\"": {"timezone", "GMT Standard Time"},

		`os_type = "plan9"`:          {"os_type", "rhel_9x64"},
		`serial_policy = "custom"`:   {"serial_policy_value"},
		`cpu_pinning = { 0 = "1" }`:  {"cpu_pinning", "placement_policy_host_ids"},
		`lease = "$data"`:            {"lease", "high_availability"},
		`memory_guaranteed = "1TiB"`: {"memory_guaranteed", "set memory too"},
		`description = "a – b"`:      {"description", "comment"},
		`monitors = 3`:               {"monitors", "1, 2 or 4"},
	}
	var config string
	for body := range cases {
		config += r.resource(fmt.Sprint("vm", len(config)), body)
	}
	result := r.Configure(config).TryPlan()
	for _, words := range cases {
		result.ExpectError(words...)
	}
}

func TestRepairThatCannotWorkDoesNotBlockADestroy(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ids["tag"] = r.send("POST", "/tags", `{"name": "short-lived"}`).String("id")
	const body = withData + "tpm_enabled = true\ntag_ids = [\"$tag\"]\n"
	r.useWeb(body).Apply()
	g := r.guest("web")
	r.useWeb(body+`bios_type = "q35_sea_bios"`).TryPlan().ExpectError("bios_type", "UEFI")

	r.send("DELETE", "/tags/$tag", "")
	g.request("PUT", "", `{"tpm_enabled": false, "bios": {"type": "q35_sea_bios"}}`)
	r.useWeb(body).Plan().ExpectWarning("tag_ids", "names no tag").ExpectWarning("tpm_enabled", "UEFI")

	r.send("DELETE", "/disks/"+g.disk("data"), "")
	g.attachByHand("web_data")
	g.attachByHand("web_data")
	r.TryApply().ExpectWarning("Cannot tell the disks").ExpectError("matches several disks")
	r.Destroy()
	r.engine.ExpectCount("/vms", 0)
	r.engine.ExpectCount("/disks", 3)
}
