package firewall

import (
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// listRequests are the requests on a list of rules or of IP set entries, which are alike at every
// scope. The key of a rule is its position, and that of an entry is its address.
type listRequests struct {
	list           api.ListRequest[wire.Object]
	add            api.Call
	update, remove func(key string) api.Call
	// removeAll deletes the security group or IP set itself.
	removeAll api.Call
}

// guestOf returns the guest whose firewall the values address, if there is one.
func guestOf(values tfvalue.Object) (guest api.Guest, found bool) {
	node := values.String("node_name")
	switch {
	case values.Known("vm_id"):
		return engine.Guest{Kind: engine.QEMU, Node: node, ID: values.Int("vm_id")}.Ref(), true
	case values.Known("container_id"):
		return engine.Guest{Kind: engine.LXC, Node: node, ID: values.Int("container_id")}.Ref(), true
	}
	return api.Guest{}, false
}

func ruleRequests(values tfvalue.Object) listRequests {
	if guest, found := guestOf(values); found {
		return listRequests{
			list:   api.GetNodeGuestFirewallRules(guest).Raw(),
			add:    api.PostNodeGuestFirewallRules(guest).Call,
			update: func(pos string) api.Call { return api.PutNodeGuestFirewallRule(guest, pos).Call },
			remove: func(pos string) api.Call { return api.DeleteNodeGuestFirewallRule(guest, pos).Call },
		}
	}
	if node := values.String("node_name"); node != "" {
		return listRequests{
			list:   api.GetNodeFirewallRules(node).Raw(),
			add:    api.PostNodeFirewallRules(node).Call,
			update: func(pos string) api.Call { return api.PutNodeFirewallRule(node, pos).Call },
			remove: func(pos string) api.Call { return api.DeleteNodeFirewallRule(node, pos).Call },
		}
	}
	return listRequests{
		list:   api.GetClusterFirewallRules().Raw(),
		add:    api.PostClusterFirewallRules().Call,
		update: func(pos string) api.Call { return api.PutClusterFirewallRule(pos).Call },
		remove: func(pos string) api.Call { return api.DeleteClusterFirewallRule(pos).Call },
	}
}

func securityGroupRequests(group string) listRequests {
	return listRequests{
		list:      api.GetClusterFirewallGroup(group).Raw(),
		add:       api.PostClusterFirewallGroup(group).Call,
		update:    func(pos string) api.Call { return api.PutClusterFirewallGroupByPos(group, pos).Call },
		remove:    func(pos string) api.Call { return api.DeleteClusterFirewallGroupByPos(group, pos).Call },
		removeAll: api.DeleteClusterFirewallGroup(group).Call,
	}
}

func ipSetRequests(values tfvalue.Object) listRequests {
	name := values.String("name")
	if guest, found := guestOf(values); found {
		force := api.DeleteNodeGuestFirewallIpsetByNameParams{Force: new(true)}
		return listRequests{
			list: api.GetNodeGuestFirewallIpsetByName(guest, name).Raw(),
			add:  api.PostNodeGuestFirewallIpsetByName(guest, name).Call,
			update: func(cidr string) api.Call {
				return api.PutNodeGuestFirewallIpsetByNameByCidr(guest, name, cidr).Call
			},
			remove: func(cidr string) api.Call {
				return api.DeleteNodeGuestFirewallIpsetByNameByCidr(guest, name, cidr).Call
			},
			removeAll: api.DeleteNodeGuestFirewallIpsetByName(guest, name, force).Call,
		}
	}
	force := api.DeleteClusterFirewallIpsetByNameParams{Force: new(true)}
	return listRequests{
		list:      api.GetClusterFirewallIpsetByName(name).Raw(),
		add:       api.PostClusterFirewallIpsetByName(name).Call,
		update:    func(cidr string) api.Call { return api.PutClusterFirewallIpsetByNameByCidr(name, cidr).Call },
		remove:    func(cidr string) api.Call { return api.DeleteClusterFirewallIpsetByNameByCidr(name, cidr).Call },
		removeAll: api.DeleteClusterFirewallIpsetByName(name, force).Call,
	}
}
