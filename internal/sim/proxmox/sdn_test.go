package proxmox_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/proxmox"
)

const (
	zones = "/cluster/sdn/zones"
	vnets = "/cluster/sdn/vnets"
)

func TestAVNetIsNoBridgeUntilApplied(t *testing.T) {
	c := start(t)
	c.sim.SetBehaviour(proxmox.AllGuests, proxmox.Behaviour{AgentDelay: time.Nanosecond})
	const subnet = vnets + "/lan/subnets/lab-10.9.0.0-24"
	c.ok("POST "+zones, "zone=lab", "type=simple", "ipam=pve", "dhcp=dnsmasq")
	c.ok("POST "+vnets, "vnet=lan", "zone=lab")
	c.ok("POST "+vnets+"/lan/subnets", "type=subnet", "subnet=10.9.0.0/24",
		"dhcp-range=start-address=10.9.0.20,end-address=10.9.0.30")
	c.wantFields(subnet, "cidr=10.9.0.0/24", "dhcp-range=[map[end-address:10.9.0.30 start-address:10.9.0.20]]")
	c.wantFields(zones+"/lab?pending=1", "state=new", "ipam=", "pending=map[dhcp:dnsmasq ipam:pve]")
	c.ok("POST "+vms, "vmid=100", "agent=1", "scsi0=local-lvm:1", "net0=virtio,bridge=lan")
	c.fails("task: bridge 'lan' does not exist", "POST "+vm100+"/status/start")

	c.ok("PUT /cluster/sdn")
	c.ok("POST " + vm100 + "/status/start")
	if got := c.firstAddresses(vm100); !slices.Contains(got, "10.9.0.20") {
		t.Errorf("got %v, want the lease", got)
	}
	c.fails("not empty", "DELETE "+subnet)
	c.fails("zone lab is used by vnet lan", "DELETE "+zones+"/lab")
	c.ok("PUT "+vm100+"/config", "delete=net0")
	c.ok("DELETE " + subnet)
	c.ok("DELETE " + vnets + "/lan")
	c.wantList(vnets+"?pending=1", "state", "deleted")
	c.wantList(vnets+"?running=1", "vnet", "lan")
}

func TestEachZoneTypeHasItsOwnRules(t *testing.T) {
	c := start(t)
	c.fails("missing value for required option 'bridge'", "POST "+zones, "zone=za", "type=vlan")
	c.fails("unexpected property 'tag'", "POST "+zones, "zone=za", "type=simple", "tag=4")
	c.fails("500 create sdn zone object failed: 400", "POST "+zones, "zone=za", "type=vxlan")
	c.fails("controller ctl don't exist", "POST "+zones, "zone=za", "type=evpn", "controller=ctl", "vrf-vxlan=9")
	c.ok("POST /cluster/sdn/controllers", "controller=ctl", "type=evpn", "asn=65000", "peers=10.0.0.1")
	c.ok("POST "+zones, "zone=za", "type=evpn", "controller=ctl", "vrf-vxlan=9")
	c.ok("POST "+zones, "zone=zb", "type=vxlan", "peers=10.0.0.1,10.0.0.2")
	c.ok("POST "+zones, "zone=zc", "type=qinq", "bridge=vmbr0", "tag=7", "nodes=pve2,pve")
	c.wantFields(zones+"/zc", "nodes=pve,pve2", "tag=7")
	c.fails("unable to delete required option 'bridge'", "PUT "+zones+"/zc", "delete=bridge")
	c.fails("detected modified configuration", "PUT "+zones+"/zc", "mtu=1400", "digest=0")

	c.ok("POST "+vnets, "vnet=va", "zone=za", "tag=11")
	c.fails("create sdn vnet object failed: 400", "POST "+vnets, "vnet=vb", "zone=zb", "tag=11")
	c.ok("POST "+vnets, "vnet=vb", "zone=zc", "tag=11")
}

func TestSDNLockAndRollback(t *testing.T) {
	c := start(t)
	token := fmt.Sprint("lock-token=", c.ok("POST /cluster/sdn/lock"))
	c.fails("invalid lock token provided!", "POST "+zones, "zone=lab", "type=simple")
	c.ok("POST "+zones, "zone=lab", "type=simple", token)
	c.ok("POST /cluster/sdn/rollback", token, "release-lock=1")
	c.wantList(zones, "zone")
	c.ok("POST "+zones, "zone=lab", "type=simple")
	c.fails("configuration has pending changes", "POST /cluster/sdn/lock")
}

func TestApplyingSDNAppliesStagedInterfaces(t *testing.T) {
	c := start(t, withVMs(1))
	c.must(c.sim.StageNetworkChange("pve"))
	c.wantFields("/nodes/pve/network/vmbr99", "active=")
	c.ok("PUT /cluster/sdn")
	c.ok("PUT "+vm100+"/config", "net1=virtio,bridge=vmbr99")
	c.wantPending(100)
}
