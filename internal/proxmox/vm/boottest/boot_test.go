// Package boottest boots a real Debian guest with the cloud-init images that the provider uploads.
package boottest

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/attr/shacrypt"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	mac      = "52:54:00:12:34:56"
	password = "it's: secret"
	static   = `ip_config {
      ipv4 {
        address = "192.0.2.50/24"
        gateway = "192.0.2.1"
      }
      ipv6 { address = "fd00::50/64" }
    }`
	dynamic = `ip_config {
      ipv4 { address = "dhcp" }
    }
    dns {
      servers = ["192.0.2.53"]
      domain  = "example.com"
    }`
	config = `
resource "proxmox_virtual_environment_vm" "test" {
  node_name = "pve"
  vm_id     = 100
  name      = "first"
  started   = false
  migrate   = true
  network_device { mac_address = "` + mac + `" }
  initialization {
    upgrade     = false
    user_data   = "\ufeff#cloud-config\nruncmd: ['echo one >>/root/user-data']\n"
    vendor_data = file("vendor-data")
    user_account {
      username = "ops"
      password = "` + password + `"
      keys     = [file("key.pub")]
    }
    ` + static + `
  }
}`
	vendorData = "Content-Type: multipart/mixed; boundary=B\nMIME-Version: 1.0\n\n" +
		"--B\nContent-Type: text/x-shellscript\n\n#!/bin/sh\necho ran >>/root/vendor-data\n--B--\n"
)

func TestADebianGuestFollowsItsImage(t *testing.T) {
	guest := newMachine(t)
	sim := pvetest.New(t)
	sim.Send(http.MethodPut, "/nodes/pve/dns", wire.Object{"dns1": "192.0.2.77", "search": "node.example"})
	publicKey, privateKey := newKeyPair(t)
	w := sim.Workspace()
	w.WriteFile("key.pub", "# made for this test\n"+publicKey)
	w.WriteFile("vendor-data", vendorData)
	applyAndBoot := func(config string, check func(*agent)) {
		w.Configure(config).Apply()
		vm := sim.MustGuest(100)
		volume, _, _ := strings.Cut(vm.Config["ide2"], ",")
		image, found := sim.File(vm.Node, volume)
		if !found {
			t.Fatalf("the VM has no image in ide2: %v", vm.Config)
		}
		guest.boot(image, mac, func(a *agent) {
			a.expect("cat /run/cloud-init/result.json", `DataSourceNoCloud \[seed=/dev/sr0\]`, `"errors": \[\]`)
			check(a)
		})
		if t.Failed() {
			t.FailNow()
		}
	}

	t.Log("first boot: static addresses, the node's resolvers and a plain user")
	applyAndBoot(config, func(a *agent) {
		a.expect("hostname", `^first\n$`)
		a.expect("getent -s files hosts first", `^127\.0\.1\.1 +first`)
		a.expect("ip -brief address show eth0", `192\.0\.2\.50/24`, `fd00::50/64`)
		a.expect("ip route", `default via 192\.0\.2\.1 `)
		a.expect("cat /run/systemd/resolve/resolv.conf", `nameserver 192\.0\.2\.77\n`, `search node\.example\n`)
		a.expect("cat /root/user-data /root/vendor-data", `^one\nran\n$`)
		a.expectAccount("ops", privateKey)
		a.expect("su ops -c 'sudo --non-interactive id -un'", `^root\n$`)
	})

	t.Log("second boot, after an edit: DHCP with declared resolvers, root, and first-boot set-up again")
	edited := acctest.Edit(t, config, `"first"`, `"second"`, "echo one", "echo two", `"ops"`, `"root"`, static, dynamic)
	var hostKey string
	applyAndBoot(edited, func(a *agent) {
		a.expect("hostname --fqdn", `^second\.example\.com\n$`)
		a.expect("until ip -brief -4 address show eth0 | grep 192; do sleep 1; done", ` 192\.0\.2\.100/24 `)
		a.expect("cat /run/systemd/resolve/resolv.conf", `nameserver 192\.0\.2\.53\n`, `search example\.com\n`)
		a.expect("cat /root/user-data /root/vendor-data", `^one\ntwo\nran\nran\n$`)
		a.expectAccount("root", privateKey)
		hostKey = a.run("cat /etc/ssh/ssh_host_ed25519_key.pub")
	})

	t.Log("third boot, after a migration has built the image again: no first-boot set-up")
	applyAndBoot(acctest.Edit(t, edited, `"pve"`, `"pve2"`), func(a *agent) {
		a.expect("cat /root/user-data /root/vendor-data", `^one\ntwo\nran\nran\n$`)
		a.expect("cat /etc/ssh/ssh_host_ed25519_key.pub", "^ssh-ed25519 ", regexp.QuoteMeta(hostKey))
	})
}

func newKeyPair(t *testing.T) (public, private string) {
	t.Helper()
	publicKey, privateKey, err := ed25519.GenerateKey(nil)
	must(t, err)
	authorized, err := ssh.NewPublicKey(publicKey)
	must(t, err)
	block, err := ssh.MarshalPrivateKey(privateKey, "")
	must(t, err)
	return string(ssh.MarshalAuthorizedKey(authorized)), string(pem.EncodeToMemory(block))
}

// expect runs a script in the guest, and checks its output against regular expressions.
func (a *agent) expect(script string, patterns ...string) {
	a.t.Helper()
	output := a.run(script)
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			a.t.Errorf("%q printed %q, want %s", script, output, pattern)
		}
	}
}

// expectAccount checks a user's password, and logs in with the key over the guest's own loopback.
func (a *agent) expectAccount(user, privateKey string) {
	a.t.Helper()
	if hash := a.run("getent shadow " + user + " | cut -d: -f2"); !shacrypt.Matches(strings.TrimSpace(hash), password) {
		a.t.Errorf("%s has the password hash %q", user, hash)
	}
	a.run(fmt.Sprintf("umask 077; echo '%s' >/run/key", privateKey))
	a.expect("systemctl start ssh systemd-user-sessions; ssh -q -i /run/key -o BatchMode=yes "+
		"-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null "+user+"@127.0.0.1 id -un", "^"+user+"\n$")
}
