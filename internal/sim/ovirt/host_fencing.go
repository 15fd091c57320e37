package ovirt

import (
	"cmp"
	"slices"
	"strings"
)

var fenceTypes = strings.Fields(`amt_ws apc apc_snmp bladecenter cisco_ucs drac5 drac7 eps hpblade
	ilo ilo2 ilo3 ilo4 ilo_ssh ipmilan redfish rsa rsb wti`)

func fenceAgentCollection() *collection {
	return rules{
		required: []string{"address", "order", "type", "username", "password"},
		defaults: doc{"encrypt_options": false},
		readOnly: []string{"concurrent", "name", "description", "comment"},
		secrets:  []string{"password"},
		check:    checkFenceAgent,
	}.apply(&collection{kind: fenceAgents, access: writesNeed("manipulate_host").forAdmins()})
}

func checkFenceAgent(c *call, ch change) error {
	// A port is also stored as an option, and replaces the stored options unless some are sent.
	if c.body.has("port") {
		options := filter(c.body.docs("options.option"), func(option doc) bool { return !option.is("name", "port") })
		ch.set("options.option", append(options, doc{"name": "port", "value": c.body.str("port")}))
	}
	ch.clearBlank(ch.doc, "options")
	return cmp.Or(
		badRequestIf(!slices.Contains(fenceTypes, ch.str("type")), "The selected Power Management Agent is not supported."),
		badRequestIf(!hostAddress.MatchString(ch.str("address")),
			"The agent's address is not a valid host name or IP address."),
		badRequestIf(ch.has("port") && !isPort(ch.num("port")), "The agent's port is not valid."),
	)
}

func isPort(n int64) bool { return n >= 1 && n <= 65535 }

// fenceHost models only the status query.
func fenceHost(c *call, host *object) error {
	if err := c.require("fence_type"); err != nil {
		return err
	}
	if !strings.EqualFold(c.body.str("fence_type"), "status") {
		return notModelled("fence_type " + c.body.str("fence_type"))
	}
	dataCenter := host.dataCenter()
	canFence := host.isTrue("power_management.enabled") && len(host.children[fenceAgents]) > 0
	err := cmp.Or(
		conflictIf(!canFence, "Power Management is not enabled for the Host."),
		conflictIf(dataCenter == nil || len(except(upHostsOf(dataCenter), host)) == 0,
			"There is no other Host in the Data Center that can be used as a proxy."),
	)
	if err == nil {
		c.body.set("power_management.status", "on")
	}
	return err
}
