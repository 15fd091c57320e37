package schema

import (
	"errors"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

const (
	dnsLabel  = `[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?`
	dnsName   = `(` + dnsLabel + `\.)*` + dnsLabel
	simpleID  = `[A-Za-z0-9._-]+`
	realmID   = `[A-Za-z][A-Za-z0-9._-]+`
	userID    = `[^\s:/]+@` + realmID
	storageID = `(?i:[a-z][a-z0-9._-]*[a-z0-9])`
	volumeID  = storageID + `:.+`
	email     = `[\w+~-]+(\.[\w+~-]+)*@[a-zA-Z0-9-]+(\.[a-zA-Z0-9-]+)*`
	aliasName = `((dc|guest)/)?[A-Za-z][\w-]+`
)

// format is a named format. The API schema has only the name, so the rule is implemented here.
type format struct {
	accepts func(string) bool
	// message is the error message, with {} where the engine quotes the value.
	message string
}

// formats holds the formats by name, except those that one group of endpoints checks itself. A format that is
// not listed accepts any text.
var formats = map[string]format{
	"CIDR":     {isPrefix, "value does not look like a valid CIDR network"},
	"CIDRv4":   {both(isPrefix, isV4), "value does not look like a valid CIDR network"},
	"CIDRv6":   {both(isPrefix, isV6), "value does not look like a valid CIDR network"},
	"IPorCIDR": {either(isAddress, isPrefix), "value does not look like a valid IP address or CIDR network"},
	"IPorCIDRorAlias": {
		either(isAddress, isPrefix, matches(aliasName)),
		"value does not look like a valid IP address or CIDR network",
	},
	"address":   {either(isAddress, matches(dnsName)), "value does not look like a valid address: {}"},
	"disk-size": {matches(`\d+(\.\d+)?([KMGT](iB)?)?`), "value does not look like a valid disk size: {}"},
	"dns-name":  {matches(dnsName), "value does not look like a valid DNS name"},
	"email":     {matches(email), "value does not look like a valid email address"},
	"ip":        {isAddress, "value does not look like a valid IP address"},
	"ipv4":      {both(isAddress, isV4), "value does not look like a valid IPv4 address"},
	"ipv6":      {both(isAddress, isV6), "value does not look like a valid IPv6 address"},
	"mac-addr": {
		matches(`(?i)[0-9a-f][02468ace](:[0-9a-f]{2}){5}`),
		"value does not look like a valid unicast MAC address",
	},
	"mac-prefix": {
		matches(`(?i)[0-9a-f][02468ace](:[0-9a-f]{2}){0,2}:?`),
		"value is not a valid unicast MAC address prefix",
	},
	"pve-bridge-id": {matches(`[-_.\w]+`), "invalid bridge ID '{}'"},
	"pve-configid":  {matches(`(?i)[a-z][a-z0-9_-]+`), "invalid configuration ID '{}'"},
	"pve-cpuset":    {matches(`\d+(-\d+)?(,\d+(-\d+)?)*`), "invalid range: {}"},
	"pve-groupid":   {matches(simpleID), "group name '{}' contains invalid characters"},
	"pve-hotplug-features": {
		matches(`[01]|((network|disk|cpu|memory|usb|cloudinit)[,; ]*)*`),
		"invalid hotplug feature '{}'",
	},
	"pve-iface": {matches(`(?i)[a-z][a-z0-9_]{1,20}([:.]\d+)?`), "invalid network interface name '{}'"},
	"pve-ipv4-config": {
		either(matches(`dhcp|manual`), both(isPrefix, isV4)),
		"value does not look like a valid ipv4 network configuration",
	},
	"pve-ipv6-config": {
		either(matches(`auto|dhcp|manual`), both(isPrefix, isV6)),
		"value does not look like a valid ipv6 network configuration",
	},
	"pve-node": {matches(dnsLabel), "value does not look like a valid node name"},
	"pve-poolid": {
		matches(simpleID + `(/` + simpleID + `){0,2}`),
		"pool name '{}' contains invalid characters",
	},
	"pve-realm":  {matches(realmID), "value does not look like a valid realm"},
	"pve-roleid": {matches(simpleID), "role name '{}' contains invalid characters"},
	"pve-sdn-subnet-id": {
		either(isPrefix, matches(`\w+-[0-9a-fA-F.:]+-\d+`)),
		"value does not look like a valid CIDR network",
	},
	"pve-sdn-vnet-id": {matches(`(?i)[a-z][a-z0-9]{1,7}`), "vnet ID '{}' contains illegal characters"},
	"pve-sdn-zone-id": {matches(`(?i)[a-z][a-z0-9]{1,7}`), "zone ID '{}' contains illegal characters"},
	"pve-storage-content": {
		matches(`images|rootdir|vztmpl|iso|backup|snippets|import|none`),
		"invalid content type '{}'",
	},
	"pve-storage-id": {matches(storageID), "storage ID '{}' contains illegal characters"},
	"pve-tag":        {matches(`(?i)[a-z0-9_][a-z0-9_+.-]*`), "invalid characters in tag"},
	"pve-tokenid":    {matches(userID + `!` + realmID), "value '{}' does not look like a valid token ID"},
	"pve-userid":     {matches(userID), "value '{}' does not look like a valid user name"},
	"pve-vmid":       {matches(`[1-9]\d{2,8}`), "value does not look like a valid VM ID"},
	"pve-volume-id":  {matches(volumeID), "unable to parse volume ID '{}'"},
	"urlencoded":     {matches(`[-%a-zA-Z0-9_.!~*'()]*`), "invalid urlencoded string: {}"},

	"pve-volume-id-or-absolute-path": {matches(`/.*|` + volumeID), "unable to parse volume ID '{}'"},
	"pve-volume-id-or-qm-path":       {matches(`none|cdrom|/.*|` + volumeID), "unable to parse volume ID '{}'"},
}

func checkNamedFormat(name, value string) error {
	items := []string{value}
	if itemFormat, isList := strings.CutSuffix(name, "-list"); isList {
		name, items = itemFormat, SplitList(value)
	}
	name, mayBeEmpty := strings.CutSuffix(name, "-opt")
	check, known := formats[name]
	if !known || (mayBeEmpty && value == "") {
		return nil
	}
	for _, item := range items {
		if !check.accepts(item) {
			return errors.New(strings.ReplaceAll(check.message, "{}", item))
		}
	}
	return nil
}

func matches(pattern string) func(string) bool {
	return regexp.MustCompile(`^(?:` + pattern + `)$`).MatchString
}

func either(checks ...func(string) bool) func(string) bool {
	return func(text string) bool {
		return slices.ContainsFunc(checks, func(check func(string) bool) bool { return check(text) })
	}
}

func both(first, second func(string) bool) func(string) bool {
	return func(text string) bool { return first(text) && second(text) }
}

func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

func isPrefix(text string) bool {
	_, err := netip.ParsePrefix(text)
	return err == nil
}

func isV6(text string) bool { return strings.Contains(text, ":") }

func isV4(text string) bool { return !isV6(text) }
