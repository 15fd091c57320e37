package engine_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func refusal(message string) server.Fault {
	body := fmt.Sprintf(`{"data":null,"message":%q}`, message)
	return server.Respond(http.StatusInternalServerError, "application/json", body)
}

func TestNotFoundIsOnlyAboutTheRequestedObject(t *testing.T) {
	e := withVM(t)
	client := e.Connect()
	content := at("/nodes/{node}/storage/{storage}/content", "pve", "tank")
	group := at("/cluster/ha/groups/{group}", "g")
	user := at("/access/users/{userid}", "bob@pve")
	for _, c := range []struct {
		path    engine.Path
		message string
		kind    error
	}{
		{config, "Configuration file 'nodes/pve/qemu-server/100.conf' does not exist", engine.ErrNotFound},
		{config, "unable to find configuration file for VM 100 on node 'pve'", engine.ErrNotFound},
		{config, "Configuration file 'nodes/pve/qemu-server/1000.conf' does not exist", nil},
		{config, "volume 'local:iso/a.iso' does not exist", nil},
		{config, "bridge 'vmbr1' does not exist", nil},
		{config, "no such cluster node 'pve'", nil},
		{config, "", engine.ErrUnexplained},
		{user, "no such user ('bob@pve')", engine.ErrNotFound},
		{user, "no such group 'ops'", nil},
		{at("/pools"), "pool 'a/b' does not exist", engine.ErrNotFound},
		{at("/storage/{storage}", "tank"), "storage 'tank' does not exist", engine.ErrNotFound},
		{at("/cluster/firewall/ipset/{name}", "Web"), "no such IPSet 'web'", engine.ErrNotFound},
		{at("/cluster/firewall/rules/{pos}", "0"), "no such alias 'office'", nil},
		{group, "ha groups have been migrated to rules", engine.ErrMigratedToRules},
		{content, "storage 'tank' does not exist", engine.ErrNoStorage},
		{content, "storage 'tank' is not online", engine.ErrStorageUnavailable},
		{content, "could not activate storage 'tank', no such pool available", engine.ErrStorageUnavailable},
		{content, "zfs error: cannot open 'tank': dataset does not exist", nil},
		{content, "no such logical volume pve/data", nil},
	} {
		injection := e.Inject(server.Rule{Fault: refusal(c.message)})
		_, err := client.Get(t.Context(), c.path, nil)
		injection.Remove()
		if fault, ok := errors.AsType[*engine.Fault](err); !ok || !errors.Is(fault.Unwrap(), c.kind) {
			t.Errorf("%s: got %v, want the kind %v", c.message, err, c.kind)
		}
	}
}

func TestBriefFaultsAreRetried(t *testing.T) {
	e := withVM(t)
	e.Send(http.MethodPost, "/nodes/pve/qemu/100/config", wire.Object{"scsi0": "local-lvm:1"})
	resize := at("/nodes/{node}/qemu/{vmid}/resize", "pve", "100")
	for i, message := range []string{"got no worker upid - start worker failed", "volume 'a:b' does not exist"} {
		e.Inject(server.Rule{Path: "/resize$", Nth: 1, Fault: refusal(message)})
		size := fmt.Sprintf("%dG", i+2)
		_, err := e.Connect().Write(t.Context(), http.MethodPut, resize, wire.Object{"disk": "scsi0", "size": size})
		if drive := e.Get("/nodes/pve/qemu/100/config").String("scsi0"); err != nil || !strings.Contains(drive, size) {
			t.Errorf("after %q: got %v and %s", message, err, drive)
		}
	}
}

func TestFailedTaskHidesTheSecretsOfURLs(t *testing.T) {
	e := withVM(t)
	e.FailTask("qmcreate", "https://u:SECRET@example.com/SECRET/a?sig=SECRET and http://u:SEC/RET@example.com gave 403")
	_, err := e.Connect().Write(t.Context(), http.MethodPost, vms, wire.Object{"vmid": 101})
	if text := fmt.Sprint(err); strings.Contains(text, "SEC") || !strings.Contains(text, "https://example.com/") {
		t.Errorf("got %s, want the host without secrets", text)
	}
}

func TestRefusedPrivilegedContainerPointsToUnprivileged(t *testing.T) {
	e := withVM(t)
	token, err := e.AddUser("weak@pve", "a-password", "VM.Allocate")
	expect(t, err, nil)
	params := wire.Object{"vmid": 101, "ostemplate": "local:vztmpl/a.tar.zst", "unprivileged": false}
	client := e.Connect(map[string]string{"PROXMOX_VE_API_TOKEN": token})
	_, err = client.Write(t.Context(), http.MethodPost, at("/nodes/{node}/lxc", "pve"), params)
	expect(t, err, engine.ErrPermission, "unprivileged = true")
}

func TestOwnerAndUsesOfAVolume(t *testing.T) {
	e := withVM(t)
	const volume = "local-lvm:vm-100-disk-0"
	e.Send(http.MethodPost, "/nodes/pve/qemu/100/config", wire.Object{"scsi0": "local-lvm:1"})
	e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{"vmid": 101, "scsi3": volume})
	e.Send(http.MethodPost, "/nodes/pve/qemu/101/snapshot", wire.Object{"snapname": "before"})
	e.Send(http.MethodPost, "/nodes/pve2/qemu", wire.Object{"vmid": 102})
	client := e.Connect()
	if owner, listed, err := client.VolumeOwner(t.Context(), "pve", volume); owner != 100 || !listed || err != nil {
		t.Errorf("got the owner %d, %t, %v", owner, listed, err)
	}
	query := engine.UseQuery{Node: "pve", Volumes: []string{volume}, Except: 100, Snapshots: true}
	uses, err := client.VolumeUses(t.Context(), query)
	if got := fmt.Sprint(uses); err != nil || got != `[scsi3 of guest 101 snapshot "before" of guest 101]` {
		t.Errorf("got %s, %v", got, err)
	}
	if count(e, "/102/pending") != 0 {
		t.Error("a guest that cannot reach the storage was read")
	}
}

func TestUsesOfAVolumeFollowAGuestThatHasJustMigrated(t *testing.T) {
	e := withVM(t)
	e.Must(e.AddSharedStorage("nas"))
	const volume = "nas:100/vm-100-disk-0.raw"
	e.Send(http.MethodPost, "/nodes/pve/qemu/100/config", wire.Object{"scsi0": "nas:1"})
	client := e.Connect()
	_, err := client.Guests(t.Context())
	expect(t, err, nil)
	e.Send(http.MethodPost, "/nodes/pve/qemu/100/migrate", wire.Object{"target": "pve2"})
	uses, err := client.VolumeUses(t.Context(), engine.UseQuery{Node: "pve", Volumes: []string{volume}})
	if err != nil || len(uses) != 1 || uses[0].Guest.Node != "pve2" {
		t.Errorf("got %+v, %v", uses, err)
	}
}
