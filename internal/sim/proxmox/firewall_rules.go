package proxmox

import (
	"maps"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

var (
	ruleKeys = strings.Fields("type action macro iface source dest proto enable sport dport log comment icmp-type")

	macros = strings.Fields(`Amanda Auth BGP BitTorrent BitTorrent32 Ceph CVS Citrix DAAP DCC DHCPfwd DHCPv6 DNS
		Distcc FTP Finger GNUnet GRE Git HKP HTTP HTTPS ICPV2 ICQ IMAP IMAPS IPIP IPsec IPsecah IPsecnat IRC Jetdirect
		L2TP LDAP LDAPS MSNP MSSQL Mail MDNS Munin MySQL NNTP NNTPS NTP NeighborDiscovery OSPF OpenVPN PCA PMG POP3
		POP3S PPtP Ping PostgreSQL Printer RDP RIP RNDC Razor Rdate Rsync SANE SMB SMBswat SMTP SMTPS SNMP SPAMD SSH
		SVN SixXS SPICEproxy Squid Submission Syslog TFTP Telnet Telnets Time Trcrt VNC VNCL Web Webcache Webmin Whois`)

	protocolsWithPorts = strings.Fields("tcp udp udplite dccp sctp 6 17 33 132 136")
	icmpVersions       = map[string]int{"icmp": 4, "icmpv6": 6, "ipv6-icmp": 6}

	firewallName = regexp.MustCompile(`^(?:(dc|guest|sdn)/)?([A-Za-z][\w-]+)$`)
	portList     = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*(:\d+)?(,[a-z0-9][a-z0-9-]*(:\d+)?)*$`)
	guestNIC     = regexp.MustCompile(`^net\d+$`)
)

// ruleRoutes serves one list of rules. Rules have no id, only a position.
func ruleRoutes(path string, find func(r *request) (*entryList, error)) routes {
	onList := func(handle func(r *request, rules *entryList) (any, error)) handler {
		return func(r *request) (any, error) {
			rules, err := find(r)
			if err != nil {
				return nil, err
			}
			return handle(r, rules)
		}
	}
	onRule := func(handle func(r *request, rules *entryList, position int) (any, error)) handler {
		return onList(func(r *request, rules *entryList) (any, error) {
			position := r.params.number("pos")
			if err := checkDigest(r.params["digest"], rules.digest()); err != nil {
				return nil, err
			}
			if position >= len(rules.entries) {
				return nil, failf("no rule at position %d", position)
			}
			return handle(r, rules, position)
		})
	}
	return routes{
		"GET " + path:               onList(listRules),
		"POST " + path:              onList(createRule),
		"GET " + path + "/{pos}":    onRule(readRule),
		"PUT " + path + "/{pos}":    onRule(updateRule),
		"DELETE " + path + "/{pos}": onRule(deleteRule),
	}
}

// ruleRow returns a rule for a response. It validates the rule again, because an alias or IP set may have been deleted.
func (r *request) ruleRow(rule values, digest string) object {
	row := object{"digest": digest}
	for key, value := range rule {
		row[key] = value
	}
	row["enable"] = rule.number("enable")
	check := r.checkRule(rule)
	if check.ipVersion != 0 {
		row["ipversion"] = check.ipVersion
	}
	if len(check.problems) > 0 {
		row["errors"] = check.problems
	}
	return row
}

func listRules(r *request, rules *entryList) (any, error) {
	rows, digest := make([]object, len(rules.entries)), rules.digest()
	for i, rule := range rules.entries {
		rows[i] = r.ruleRow(rule, digest)
		rows[i]["pos"] = i
	}
	return rows, nil
}

func readRule(r *request, rules *entryList, position int) (any, error) {
	row := r.ruleRow(rules.entries[position], rules.digest())
	row["pos"] = r.params["pos"]
	return row, nil
}

// editedRule applies the request's parameters to a rule, and checks the result.
func (r *request) editedRule(rule values) (values, error) {
	rule = rule.clone()
	for _, key := range ruleKeys {
		if r.params.has(key) {
			rule[key] = strings.TrimSpace(r.params[key])
		}
	}
	maps.DeleteFunc(rule, func(_, value string) bool { return value == "" || value == "-" })
	for _, key := range r.params.list("delete") {
		if !slices.Contains(ruleKeys, key) {
			return nil, badParam("delete", "no such property ('%s')", key)
		}
		if key == "type" || key == "action" {
			return nil, badParam("delete", "unable to delete required property '%s'", key)
		}
		delete(rule, key)
	}
	if i := slices.IndexFunc(macros, func(name string) bool { return strings.EqualFold(name, rule["macro"]) }); i >= 0 {
		rule["macro"] = macros[i]
	}
	if check := r.checkRule(rule); check.first != "" {
		return nil, badParam(check.first, "%s", check.problems[check.first])
	}
	return rule, nil
}

// createRule inserts the rule at the top and ignores the pos parameter. A new rule is disabled by default.
func createRule(r *request, rules *entryList) (any, error) {
	rule, err := r.editedRule(values{"enable": "0"})
	if err == nil {
		rules.entries = slices.Insert(rules.entries, 0, rule)
	}
	return nil, err
}

// updateRule edits a rule. With the moveto parameter, it only moves the rule in front of the one at that position.
func updateRule(r *request, rules *entryList, position int) (any, error) {
	rule := rules.entries[position]
	if target := r.params.numberOr("moveto", position); target != position {
		rest := slices.Delete(rules.entries, position, position+1)
		rules.entries = slices.Insert(rest, min(target-boolToInt(target > position), len(rest)), rule)
		return nil, nil
	}
	rule, err := r.editedRule(rule)
	if err == nil {
		rules.entries[position] = rule
	}
	return nil, err
}

func deleteRule(_ *request, rules *entryList, position int) (any, error) {
	rules.entries = slices.Delete(rules.entries, position, position+1)
	return nil, nil
}

// ruleCheck collects the problems of a rule. A write fails with the first problem, and a read reports them all.
type ruleCheck struct {
	*request
	rule, problems values
	first          string
	ipVersion      int
}

func (r *request) checkRule(rule values) *ruleCheck {
	c := &ruleCheck{request: r, rule: rule, problems: values{}, ipVersion: icmpVersions[rule["proto"]]}
	c.checkAction()
	c.checkPorts()
	c.checkAddresses("source")
	c.checkAddresses("dest")
	return c
}

func (c *ruleCheck) rejectIf(wrong bool, key, problem string) {
	if wrong && !c.problems.has(key) {
		c.problems[key] = problem
		if c.first == "" {
			c.first = key
		}
	}
}

func (c *ruleCheck) checkAction() {
	kind := c.rule["type"]
	ruleAction := c.rule["action"]
	inGroup := c.params.has("group")
	level := c.firewall().level
	c.rejectIf(kind == "forward" && level == "vm", "type", "invalid rule type 'forward' for rule_env 'vm'")
	c.rejectIf(kind == "forward" && ruleAction == "REJECT", "action", "cannot define REJECT rules on forward chain")
	knownAction := slices.Contains([]string{"ACCEPT", "DROP", "REJECT"}, ruleAction)
	c.rejectIf(kind != "group" && !knownAction, "action", "unknown action '"+ruleAction+"'")
	c.rejectIf(kind == "group" && inGroup, "type", "security groups not allowed")
	if c.rule.has("iface") {
		c.rejectIf(inGroup, "type", "parameter -i not allowed for this rule type")
		isGuestNIC := guestNIC.MatchString(c.rule["iface"])
		c.rejectIf(level == "vm" && !isGuestNIC, "iface", `value does not match the regex pattern 'net\d+'`)
	}
	macro := c.rule["macro"]
	c.rejectIf(c.rule.has("macro") && !slices.Contains(macros, macro), "macro", "unknown macro '"+macro+"'")
}

func (c *ruleCheck) checkPorts() {
	protocol := c.rule["proto"]
	isICMP := icmpVersions[protocol] != 0
	for _, key := range []string{"dport", "sport"} {
		if c.rule.has(key) {
			c.rejectIf(!validPorts(c.rule[key]), key, "invalid port '"+c.rule[key]+"'")
			c.rejectIf(protocol == "", "proto", "missing property - '"+key+"' requires this property")
			supported := slices.Contains(protocolsWithPorts, protocol) || (isICMP && key == "dport")
			c.rejectIf(!supported, key, "protocol '"+protocol+"' does not support ports")
		}
	}
	if c.rule.has("icmp-type") {
		c.rejectIf(!isICMP, "proto", "missing property - 'icmp-type' requires this property")
		c.rejectIf(c.rule.has("dport"), "icmp-type", "'icmp-type' cannot be specified together with 'dport'")
	}
}

// validPorts reports whether all port numbers are in range and all ranges ascend. Any name passes as a service name.
func validPorts(list string) bool {
	for item := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(item, ":")
		if max(atoi(first), atoi(last)) > math.MaxUint16 || (isRange && atoi(last) < atoi(first)) {
			return false
		}
	}
	return portList.MatchString(list)
}

func (c *ruleCheck) checkAddresses(key string) {
	value := c.rule[key]
	set, isSet := strings.CutPrefix(value, "+")
	switch name := firewallName.FindStringSubmatch(set); {
	case value == "":
	case isSet && name == nil:
		c.rejectIf(true, key, "invalid ipset name '"+value+"'")
	case isSet:
		known := slices.ContainsFunc(c.firewallsInScope(), func(f *firewall) bool { return f.ipsets[name[2]] != nil })
		c.rejectIf(!known && name[1] != "sdn", key, "no such ipset '"+name[2]+"'")
	case name != nil:
		alias := c.findAlias(value)
		c.rejectIf(alias == nil, key, "no such alias '"+value+"'")
		c.useIPVersion(key, ipVersion(alias["cidr"]))
	default:
		c.rejectIf(strings.Contains(value, "-") && strings.Contains(value, ","), key,
			"you can't use a range in a list")
		for address := range strings.SplitSeq(strings.ReplaceAll(value, "-", ","), ",") {
			c.rejectIf(ipVersion(address) == 0, key, "invalid IP address: "+address)
			c.useIPVersion(key, ipVersion(address))
		}
	}
}

func (c *ruleCheck) useIPVersion(key string, version int) {
	if version != 0 {
		c.rejectIf(c.ipVersion != 0 && c.ipVersion != version, key, "detected mixed ipv4/ipv6 addresses in rule")
		c.ipVersion = version
	}
}

// ipVersion is 4 or 6 for an address or a network, and 0 for any other text.
func ipVersion(text string) int {
	text, _, _ = strings.Cut(text, "/")
	switch address, err := netip.ParseAddr(text); {
	case err != nil:
		return 0
	case address.Is4():
		return 4
	}
	return 6
}
