package proxmox_test

import "testing"

func TestFirewallRulesHaveOnlyPositions(t *testing.T) {
	c := start(t)
	const rules = "/nodes/pve/firewall/rules"
	for _, comment := range []string{"c", "b", "a"} {
		c.ok("POST "+rules, "type=in", "action=ACCEPT", "pos=9", "comment="+comment)
	}
	c.ok("PUT "+rules+"/0", "moveto=2", "comment=ignored")
	c.wantList(rules, "comment", "b", "a", "c")
	c.ok("PUT "+rules+"/2", "moveto=0")
	c.ok("DELETE " + rules + "/1")
	c.wantList(rules, "comment", "c", "a")
	c.wantFields(rules+"/1", "enable=0")
	c.fails("500 no rule at position 2", "GET "+rules+"/2")
	c.fails("400 …requires this property", "PUT "+rules+"/0", "sport=53")
	for _, ports := range []string{"65536", "22,90:80", "22;23"} {
		c.fails("400 …invalid port", "PUT "+rules+"/0", "proto=tcp", "dport="+ports)
	}
	c.wantList("/nodes/pve2/firewall/rules", "comment")
}

func TestFirewallReferences(t *testing.T) {
	c := start(t, withVMs(1))
	const cluster, guest = "/cluster/firewall", vm100 + "/firewall"
	c.ok("POST "+cluster+"/aliases", "name=Lab", "cidr=2001:db8::/32")
	c.ok("POST "+guest+"/ipset", "name=Peers")
	c.ok("POST "+guest+"/ipset/peers", "cidr=10.0.0.1/32", "nomatch=1")
	c.ok("POST "+guest+"/ipset/peers", "cidr=10.1.0.7/24")
	c.wantList(guest+"/ipset/peers", "cidr", "10.0.0.1", "10.1.0.0/24")
	c.wantFields(guest+"/ipset/peers/10.0.0.1", "nomatch=1")
	c.fails("400 …no such ipset 'peers'", "POST "+cluster+"/rules", "type=in", "action=DROP", "source=+peers")
	c.fails("400 …mixed ipv4/ipv6", "POST "+guest+"/rules", "type=in", "action=DROP", "source=lab", "dest=10.0.0.1")
	c.ok("POST "+guest+"/rules", "type=in", "action=DROP", "source=+peers", "dest=dc/lab")
	c.ok("DELETE " + cluster + "/aliases/lab")
	c.wantFields(guest+"/rules/0", "errors=map[dest:no such alias 'dc/lab']")

	c.ok("POST "+cluster+"/groups", "group=web")
	c.ok("POST "+guest+"/rules", "type=group", "action=web")
	c.ok("POST "+cluster+"/groups", "group=www", "rename=web")
	c.wantList(guest+"/rules", "action", "www", "DROP")
	c.fails("500 IPSet 'peers' is not empty", "DELETE "+guest+"/ipset/peers")
}
