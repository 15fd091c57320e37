package container_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	containerType = "proxmox_virtual_environment_container"
	// subject is the container of most tests, and subjectID is its ID.
	subject   = containerType + ".test"
	subjectID = 100
	archive   = "local:vztmpl/debian-13.tar.zst"
	sshKey    = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops@example.com"
	// fromArchive holds the arguments that a container needs besides its node.
	fromArchive = "unprivileged = true\noperating_system {\ntemplate_file_id = \"" + archive + "\"\n}\n" +
		"disk {\ndatastore_id = \"local-lvm\"\nsize = 4\n}"
	dhcp = "ip_config {\nipv4 { address = \"dhcp\" }\n}"
)

// rig adds helpers for containers to the shared rig.
type rig struct{ *pvetest.Rig }

// newRig starts a simulator that has a template archive on both nodes, and the shared storage "nas".
func newRig(t *testing.T, options ...server.Options) *rig {
	t.Helper()
	r := &rig{pvetest.NewRig(t, "lxc", subject, options...)}
	for _, node := range []string{"pve", "pve2"} {
		r.Must(r.Sim.PutFile(node, archive, []byte("files")))
	}
	r.Must(r.Sim.AddSharedStorage("nas"))
	return r
}

// named returns the configuration of a container on the first node.
func named(name string, id int, body ...string) string {
	identity := fmt.Sprintf("node_name = \"pve\"\nvm_id = %d", id)
	return block(fmt.Sprintf("resource %q %q", containerType, name), identity, strings.Join(body, "\n"))
}

func subjectWith(body ...string) string {
	return named("test", subjectID, append([]string{fromArchive}, body...)...)
}

var block = acctest.Block

func mountPoint(path, volume, size string, more ...string) string {
	required := fmt.Sprintf("path = %q\nvolume = %q\nsize = %q", path, volume, size)
	return block("mount_point", append([]string{required}, more...)...)
}

func nic(name string, more ...string) string {
	return block("network_interface", append([]string{fmt.Sprintf("name = %q", name)}, more...)...)
}

// createContainer creates a container from the archive by hand.
func (r *rig) createContainer(id int, params wire.Object) {
	r.T.Helper()
	params["ostemplate"] = archive
	params["storage"] = "local-lvm"
	r.CreateGuest(id, params)
}

// expectRestartsAndPending checks that a container is running, how often it has restarted, and which
// keys still wait for a restart.
func (r *rig) expectRestartsAndPending(id, restarts int, pending ...string) {
	r.T.Helper()
	r.ExpectRestarts(id, restarts)
	r.ExpectPending(id, pending...)
}
