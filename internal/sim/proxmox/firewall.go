package proxmox

import (
	"cmp"
	"slices"
	"strings"
)

// firewall is one firewall file: the cluster's, a node's or a guest's.
type firewall struct {
	// level is "cluster", "host" or "vm", as in the engine's messages.
	level   string
	options values
	rules   *entryList
	// aliases, ipsets and groups are filed under their names in lower case.
	aliases        sections
	ipsets, groups map[string]*entryList
}

// entryList is a list of rules, or of an IP set's networks.
type entryList struct {
	comment string
	entries []values
}

// firewalls holds each file under its owner: "cluster", a node's name after "host/", or a
// guest's id after "vm/". As in the engine, a guest need not exist to have one.
type firewalls struct{ byOwner map[string]*firewall }

func (f *firewalls) setUp(*cluster) { f.byOwner = map[string]*firewall{} }

func init() {
	for _, base := range []string{"/cluster", "/nodes/{node}", vmPath, "/nodes/{node}/lxc/{vmid}"} {
		path := base + "/firewall"
		serve(routes{"GET " + path + "/options": readFirewallOptions, "PUT " + path + "/options": action(updateFirewallOptions)})
		serve(ruleRoutes(path+"/rules", func(r *request) (*entryList, error) { return r.firewall().rules, nil }))
		if base != "/nodes/{node}" {
			serve(aliasRoutes(path + "/aliases"))
			serve(ipsetRoutes(path + "/ipset"))
			serve(routes{"GET " + path + "/refs": listFirewallRefs})
		}
	}
	serve(securityGroups.routes("/cluster/firewall/groups"))
	serve(ruleRoutes("/cluster/firewall/groups/{group}", securityGroups.find))
	destroyHooks = append(destroyHooks, func(c *cluster, g *guest, _ bool) { delete(stateOf[firewalls](c).byOwner, "vm/"+g.vmid()) })
	cloneHooks = append(cloneHooks, func(c *cluster, source, clone *guest) {
		if original := stateOf[firewalls](c).byOwner["vm/"+source.vmid()]; original != nil {
			stateOf[firewalls](c).byOwner["vm/"+clone.vmid()] = original.clone()
		}
	})
}

func (c *cluster) firewallOf(owner string) *firewall {
	files := stateOf[firewalls](c).byOwner
	if files[owner] == nil {
		level, _, _ := strings.Cut(owner, "/")
		files[owner] = &firewall{
			level: level, options: values{}, rules: &entryList{}, aliases: sections{},
			ipsets: map[string]*entryList{}, groups: map[string]*entryList{},
		}
	}
	return files[owner]
}

// firewall gives the file that the request's path is about.
func (r *request) firewall() *firewall {
	switch {
	case r.params.has("vmid"):
		return r.firewallOf("vm/" + r.params["vmid"])
	case r.params.has("node"):
		return r.firewallOf("host/" + r.node.name)
	}
	return r.firewallOf("cluster")
}

// firewallsInScope lists the files whose aliases and IP sets the request may refer to.
func (r *request) firewallsInScope() []*firewall {
	return slices.Compact([]*firewall{r.firewall(), r.firewallOf("cluster")})
}

func (f *firewall) clone() *firewall {
	copied := *f
	copied.options, copied.rules, copied.aliases = f.options.without(), f.rules.clone(), f.aliases.clone()
	copied.ipsets = map[string]*entryList{}
	for name, set := range f.ipsets {
		copied.ipsets[name] = set.clone()
	}
	return &copied
}

func (l *entryList) clone() *entryList {
	copied := &entryList{comment: l.comment}
	for _, entry := range l.entries {
		copied.entries = append(copied.entries, entry.without())
	}
	return copied
}

func (l *entryList) digest() string { return digestOf(l.entries) }

func readFirewallOptions(r *request) (any, error) {
	options := r.firewall().options
	row := options.typed(r.api.Operation(strings.Replace(r.operation.Name, "GET", "PUT", 1)).Params)
	row["digest"] = digestOf(options)
	return row, nil
}

func updateFirewallOptions(r *request) error {
	f := r.firewall()
	if err := checkDigest(r.params["digest"], digestOf(f.options)); err != nil {
		return err
	}
	for _, key := range r.params.list("delete") {
		if r.operation.Params.Member(key) == nil {
			return badParam("delete", "no such option '%s'", key)
		}
	}
	f.options = f.options.without(r.params.list("delete")...)
	f.options.merge(r.params.without("node", "vmid", "delete", "digest"))
	return nil
}

func listFirewallRefs(r *request) (any, error) {
	rows := []object{}
	for _, f := range r.firewallsInScope() {
		add := func(kind, name, ref, comment string) {
			if cmp.Or(r.params["type"], kind) == kind {
				rows = append(rows, withComment(object{"type": kind, "name": name, "ref": ref, "scope": f.scope()}, comment))
			}
		}
		for _, name := range sortedKeys(f.ipsets) {
			add("ipset", name, "+"+name, f.ipsets[name].comment)
		}
		for _, name := range sortedKeys(f.aliases) {
			add("alias", name, name, f.aliases[name]["comment"])
		}
	}
	return rows, nil
}

// scope is the prefix by which a rule can name this file's aliases and IP sets.
func (f *firewall) scope() string {
	if f.level == "cluster" {
		return "dc"
	}
	return "guest"
}

// namedLists serves the listing, creation, renaming and deletion of security groups or IP sets.
type namedLists struct {
	// param names the list in a request. noun starts a message, and missing has {} for the name.
	param, noun, missing string
	in                   func(f *firewall) map[string]*entryList
	renamed              func(c *cluster, from, to string)
}

var securityGroups = namedLists{
	param: "group", noun: "Security group", missing: "no such security group '{}'",
	in:      func(f *firewall) map[string]*entryList { return f.groups },
	renamed: renameGroupInRules,
}

func renameGroupInRules(c *cluster, from, to string) {
	for _, f := range stateOf[firewalls](c).byOwner {
		for _, rule := range f.rules.entries {
			if rule["type"] == "group" && rule["action"] == from {
				rule["action"] = to
			}
		}
	}
}

func (n namedLists) routes(path string) routes {
	return routes{"GET " + path: n.list, "POST " + path: action(n.save), "DELETE " + path + "/{" + n.param + "}": action(n.remove)}
}

// find does not fold case, although a name is stored in lower case.
func (n namedLists) find(r *request) (*entryList, error) {
	if list := n.in(r.firewall())[r.params[n.param]]; list != nil {
		return list, nil
	}
	return nil, failf("%s", fill(n.missing, r.params[n.param]))
}

func (n namedLists) digest(r *request) string {
	comments := values{}
	for name, list := range n.in(r.firewall()) {
		comments[name] = list.comment
	}
	return digestOf(comments)
}

func (n namedLists) list(r *request) (any, error) {
	lists, digest, rows := n.in(r.firewall()), n.digest(r), []object{}
	for _, name := range sortedKeys(lists) {
		rows = append(rows, withComment(object{n.param: name, "digest": digest}, lists[name].comment))
	}
	return rows, nil
}

// save creates a list or, given rename, changes the name or comment of that one.
func (n namedLists) save(r *request) error {
	lists, name, old := n.in(r.firewall()), r.params[n.param], r.params["rename"]
	switch err := checkDigest(r.params["digest"], n.digest(r)); {
	case old == "" && lists[name] != nil:
		return badParam(n.param, "%s '%s' already exists", n.noun, name)
	case old == "":
	case err != nil:
		return err
	case lists[old] == nil:
		return badParam(n.param, "%s '%s' does not exist", n.noun, old)
	case lists[name] != nil && name != old:
		return badParam(n.param, "%s '%s' does already exist", n.noun, name)
	}
	list := cmp.Or(lists[old], lists[strings.ToLower(name)], &entryList{})
	if r.params.has("comment") {
		list.comment = strings.TrimSpace(r.params["comment"])
	}
	delete(lists, old)
	lists[strings.ToLower(name)] = list
	if old != "" && n.renamed != nil {
		n.renamed(r.cluster, old, name)
	}
	return nil
}

func (n namedLists) remove(r *request) error {
	list, err := n.find(r)
	if err != nil {
		return err
	}
	if len(list.entries) > 0 && !r.params.flag("force") {
		return failf("%s '%s' is not empty", n.noun, r.params[n.param])
	}
	delete(n.in(r.firewall()), r.params[n.param])
	return nil
}
