package vm_test

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The files in testdata/bpg are the state that bpg/proxmox wrote for main.tf on
// the simulator, and the configurations that it left there.
func peerFile(t testing.TB, name string) string {
	t.Helper()
	return acctest.File(t, "internal", "proxmox", "vm", "testdata", "bpg", name)
}

var ownVolume = regexp.MustCompile(`^local-lvm:(?:vm|base)-(\d+-disk-\d+),(?:.*,)?size=(\w+)`)

// restore recreates the VMs that a release of bpg/proxmox made, and installs that release's state.
func (r *rig) restore(release string) {
	r.T.Helper()
	var guests map[int]map[string]string
	r.Must(json.Unmarshal([]byte(peerFile(r.T, release+".engine.json")), &guests))
	for _, id := range slices.Sorted(maps.Keys(guests)) {
		params := wire.Object{}
		for key, text := range guests[id] {
			if match := ownVolume.FindStringSubmatch(text); match != nil {
				r.CreateVolume(id, "vm-"+match[1], match[2])
			} else if strings.Contains(text, "-cloudinit") {
				text = "local-lvm:cloudinit"
			}
			params[key] = strings.Replace(text, ":base-", ":vm-", 1)
		}
		r.CreateGuest(id, params)
		if params.Has("cipassword") {
			r.SetConfig(id, wire.Object{"cipassword": params["cipassword"]}) // Only an update hashes it.
		}
	}
	r.Post(201, "/status/start", nil)
	r.Post(203, "/status/start", nil)
	r.WriteFile(acctest.StateFile, peerFile(r.T, release+".state.json"))
}

// guideBlock returns the guide's code block that contains the text.
func guideBlock(t testing.TB, guide, text string) string {
	t.Helper()
	return acctest.ReadPage(t, "docs", "templates", "proxmox", "guides", guide).Block(text)
}

// replaceProvider runs the guide's replace-provider command that starts with these providers.
func (r *rig) replaceProvider(from string) {
	r.T.Helper()
	command := "tofu state replace-provider -auto-approve " + from
	line, _, _ := strings.Cut(strings.TrimSpace(guideBlock(r.T, "moving-from-bpg.md", command)), "\n")
	r.Run(strings.Fields(line)[1:]...)
}

func TestMovingFromBPGAsTheGuideSays(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"0.76", "0.111"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.restore(release)
			r.Use(guideBlock(t, "moving-from-bpg.md", `restart = "never"`) + peerFile(t, "main.tf"))
			r.replaceProvider("bpg/proxmox")

			// Only the clone has blocks in state that its manifest lacks.
			r.Plan().ExpectOnly(vmType+".clone", "update").ExpectNoWarning("password")
			r.Edit("example-password", "another-password").Plan().
				ExpectActions(map[string]string{vmType + ".clone": "update", vmType + ".full": "update"})
			r.Edit("another-password", "example-password")
			r.Plan("-refresh=false").ExpectNoWarning("restart")
			r.ExpectText(r.ReadFile(acctest.StateFile), `"schema_version":0`)
			r.ApplyWithoutWrites()
			r.ExpectText(r.ReadFile(acctest.StateFile), `"schema_version":1`)

			// The defaults of bpg/proxmox apply to a VM that it made, and this provider may remove its disks.
			r.SetConfig(203, wire.Object{"onboot": false})
			r.Edit(
				"cores = 2", "cores = 4",
				"example-password", "another-password",
				"  disk {\n    interface = \"scsi1\"\n    size      = 2\n  }\n", "",
			).Apply().
				ExpectOnly(vmType+".full", "update").ExpectWarning("wait for a restart", "cpu.cores")
			r.ExpectConfig(203, map[string]string{"onboot": "1", "scsi1": "", "cipassword": "another-password"})
			r.ExpectRestarts(203, 0)
		})
	}
}

func TestAChildModuleMustNameTheProviderToo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.WriteFile("child/main.tf", guideBlock(t, "moving-from-bpg.md", "0.90.0")+subjectWith("started = false"))
	r.Use("module \"child\" {\nsource = \"./child\"\nproviders = { proxmox = proxmox }\n}").Try("get", "-no-color")
	r.TryPlan().ExpectError("bpg/proxmox")
	r.WriteFile("child/provider_override.tf", guideBlock(t, "moving-from-bpg.md", "provider_override.tf"))
	r.Run("get")
	r.Apply().ExpectOnly("module.child."+subject, "create")
}

func TestMovingBackToBPGWorksBeforeStateIsSaved(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.restore("0.111")
	before := r.Use(peerFile(t, "main.tf")).Resources()
	r.replaceProvider("bpg/proxmox")
	r.Plan()
	r.replaceProvider("registry.local/virtform/proxmox")
	r.ExpectText(r.ReadFile(acctest.StateFile), "bpg/proxmox", `"schema_version":0`)
	if !maps.EqualFunc(before, r.Resources(), func(a, b wire.Object) bool { return wire.Of(a).Equal(wire.Of(b)) }) {
		t.Error("the state has changed")
	}
}

func TestTheRestartGuidesExampleApplies(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createTemplate(templateID)
	r.Use(guideBlock(t, "drift-and-restarts.md.tmpl", "restart_group")).Apply("-var=release=1")
	r.Apply("-var=release=2").ExpectWarning("db-2", "will restart", "restart_triggers")
	r.ExpectRestarts(102, 1)
}

func TestNICsFromAListAsTheGuideShows(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createTemplate(templateID)
	r.Use(`variable "networks" { default = [{ bridge = "vmbr0", vlan_id = 5 }] }` + "\n" +
		subjectWith(
			"started = false",
			cloneOf(templateID),
			guideBlock(t, "moving-from-bpg.md", "dynamic"),
			block("network_device", "enabled = false"),
		)).ApplyAndConverge()
	r.ExpectConfig(subjectID, map[string]string{"net0": "tag=5", "net1": ""})
}
