package vm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
)

const (
	vmType = "proxmox_virtual_environment_vm"
	// subject is the VM of most tests, and subjectID is its ID.
	subject   = vmType + ".test"
	subjectID = 100
	sshKey    = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops@example.com"
)

// rig lets each test file add helpers of its own to the shared rig.
type rig struct{ *pvetest.Rig }

func newRig(t *testing.T, options ...server.Options) *rig {
	t.Helper()
	return &rig{pvetest.NewRig(t, "qemu", subject, options...)}
}

// named returns the configuration of a VM on the first node.
func named(name string, id int, body ...string) string {
	identity := fmt.Sprintf("node_name = \"pve\"\nvm_id = %d\nname = %q", id, name)
	return block(fmt.Sprintf("resource %q %q", vmType, name), identity, strings.Join(body, "\n"))
}

func subjectWith(body ...string) string { return named("test", subjectID, body...) }

var block = acctest.Block

func disk(slot string, size int, more ...string) string {
	return block("disk", append([]string{fmt.Sprintf("interface = %q\nsize = %d", slot, size)}, more...)...)
}

// fileOf returns the volume ID in a drive's property string.
func fileOf(drive string) string {
	file, _, _ := strings.Cut(drive, ",")
	return file
}
