package proxmox

import (
	"net/netip"
	"slices"
	"strings"
)

var ipsets = namedLists{
	param: "name", noun: "IPSet", missing: "no such IPSet '{}'",
	in: func(f *firewall) map[string]*entryList { return f.ipsets },
}

func aliasRoutes(path string) routes {
	item := path + "/{name}"
	return routes{
		"GET " + path: listAliases, "POST " + path: noData(createAlias),
		"GET " + item: readAlias, "PUT " + item: noData(updateAlias), "DELETE " + item: noData(deleteAlias),
	}
}

// storedNetwork drops the prefix length of a single address, as the engine does when it writes the file.
func storedNetwork(cidr string) string {
	if ipVersion(cidr) == 4 {
		return strings.TrimSuffix(cidr, "/32")
	}
	return strings.TrimSuffix(cidr, "/128")
}

// findAlias resolves an alias name, which may start with dc/ or guest/. It returns nil if there is no such alias.
func (r *request) findAlias(reference string) values {
	name := firewallName.FindStringSubmatch(strings.ToLower(reference))
	for _, f := range r.firewallsInScope() {
		if name != nil && (name[1] == "" || name[1] == f.scope()) && f.aliases[name[2]] != nil {
			return f.aliases[name[2]]
		}
	}
	return nil
}

func aliasRow(alias values) object {
	row := object{"name": alias["name"], "cidr": alias["cidr"], "ipversion": ipVersion(alias["cidr"])}
	return withComment(row, alias["comment"])
}

func listAliases(r *request) (any, error) {
	aliases, rows := r.firewall().aliases, []object{}
	digest := digestOf(aliases)
	for _, name := range sortedKeys(aliases) {
		row := aliasRow(aliases[name])
		row["digest"] = digest
		rows = append(rows, row)
	}
	return rows, nil
}

func readAlias(r *request) (any, error) {
	alias := r.firewall().aliases[strings.ToLower(r.params["name"])]
	if alias == nil {
		return nil, badParam("name", "no such alias")
	}
	return aliasRow(alias), nil
}

func createAlias(r *request) error { return r.saveAlias("", r.params["name"]) }

// updateAlias replaces the whole alias, so a comment that is not sent again is lost.
func updateAlias(r *request) error {
	_, missing := readAlias(r)
	if err := firstError(checkDigest(r.params["digest"], digestOf(r.firewall().aliases)), missing); err != nil {
		return err
	}
	name := r.params["name"]
	if rename := r.params["rename"]; rename != "" && !strings.EqualFold(rename, name) {
		return r.saveAlias(name, rename)
	}
	return r.saveAlias(name, name)
}

func (r *request) saveAlias(replaced, name string) error {
	aliases := r.firewall().aliases
	if name != replaced && aliases[strings.ToLower(name)] != nil {
		return badParam("name", "alias '%s' already exists", name)
	}
	delete(aliases, strings.ToLower(replaced))
	aliases[strings.ToLower(name)] = values{
		"name":    name,
		"cidr":    storedNetwork(r.params["cidr"]),
		"comment": strings.TrimSpace(r.params["comment"]),
	}
	return nil
}

func deleteAlias(r *request) error {
	err := checkDigest(r.params["digest"], digestOf(r.firewall().aliases))
	if err == nil {
		delete(r.firewall().aliases, strings.ToLower(r.params["name"]))
	}
	return err
}

func ipsetRoutes(path string) routes {
	onSet := func(handle func(r *request, set *entryList) (any, error)) handler {
		return func(r *request) (any, error) {
			set, err := ipsets.find(r)
			if err == nil {
				err = checkDigest(r.params["digest"], set.digest())
			}
			if err != nil {
				return nil, err
			}
			return handle(r, set)
		}
	}
	family := ipsets.routes(path)
	set := path + "/{name}"
	family["GET "+set] = onSet(listNetworks)
	family["POST "+set] = onSet(addNetwork)
	family["GET "+set+"/{cidr}"] = onSet(readNetwork)
	family["PUT "+set+"/{cidr}"] = onSet(updateNetwork)
	family["DELETE "+set+"/{cidr}"] = onSet(deleteNetwork)
	return family
}

func (l *entryList) indexOf(cidr string) int {
	return slices.IndexFunc(l.entries, func(entry values) bool { return entry["cidr"] == cidr })
}

func networkRow(entry values, digest string) object {
	row := withComment(object{"cidr": entry["cidr"], "digest": digest}, entry["comment"])
	if entry.flag("nomatch") {
		row["nomatch"] = 1
	}
	return row
}

func (r *request) networkEntry(cidr string) values {
	return values{"cidr": cidr, "nomatch": r.params["nomatch"], "comment": strings.TrimSpace(r.params["comment"])}
}

func listNetworks(_ *request, set *entryList) (any, error) {
	rows, digest := make([]object, len(set.entries)), set.digest()
	for i, entry := range set.entries {
		rows[i] = networkRow(entry, digest)
	}
	return rows, nil
}

func addNetwork(r *request, set *entryList) (any, error) {
	cidr := r.params["cidr"]
	if network, err := netip.ParsePrefix(cidr); err == nil {
		cidr = storedNetwork(network.Masked().String())
	}
	switch {
	case ipVersion(cidr) == 0 && r.findAlias(cidr) == nil:
		return nil, failf("no such alias '%s'", cidr)
	case set.indexOf(cidr) >= 0:
		return nil, badParam("cidr", "address '%s' already exists", cidr)
	case strings.HasSuffix(cidr, "/0"):
		return nil, badParam("cidr", "a zero prefix is not allowed in ipset entries")
	}
	set.entries = append(set.entries, r.networkEntry(cidr))
	slices.SortFunc(set.entries, func(a, b values) int { return strings.Compare(a["cidr"], b["cidr"]) })
	return nil, nil
}

func readNetwork(r *request, set *entryList) (any, error) {
	if i := set.indexOf(r.params["cidr"]); i >= 0 {
		return networkRow(set.entries[i], set.digest()), nil
	}
	return nil, badParam("cidr", "no such IP/Network")
}

func updateNetwork(r *request, set *entryList) (any, error) {
	_, err := readNetwork(r, set)
	if err == nil {
		set.entries[set.indexOf(r.params["cidr"])] = r.networkEntry(r.params["cidr"])
	}
	return nil, err
}

func deleteNetwork(r *request, set *entryList) (any, error) {
	set.entries = slices.DeleteFunc(set.entries, func(entry values) bool { return entry["cidr"] == r.params["cidr"] })
	return nil, nil
}
