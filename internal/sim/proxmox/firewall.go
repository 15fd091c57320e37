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
	// aliases, ipsets and groups are keyed by their names in lower case.
	aliases        sections
	ipsets, groups map[string]*entryList
}

// entryList is a list of rules, or of an IP set's networks.
type entryList struct {
	comment string
	entries []values
}

// firewalls holds each firewall file by its owner: "cluster", "host/<node>" or "vm/<id>". As in the engine, a
// guest need not exist to have a file.
type firewalls struct{ byOwner map[string]*firewall }

func (f *firewalls) setUp(*cluster) { f.byOwner = map[string]*firewall{} }

func init() {
	for _, base := range []string{"/cluster", "/nodes/{node}", vmPath, "/nodes/{node}/lxc/{vmid}"} {
		path := base + "/firewall"
		register(routes{
			"GET " + path + "/options": readFirewallOptions,
			"PUT " + path + "/options": noData(updateFirewallOptions),
		})
		register(ruleRoutes(path+"/rules", func(r *request) (*entryList, error) { return r.firewall().rules, nil }))
		if base != "/nodes/{node}" {
			register(aliasRoutes(path + "/aliases"))
			register(ipsetRoutes(path + "/ipset"))
			register(routes{"GET " + path + "/refs": listFirewallRefs})
		}
	}
	register(securityGroups.routes("/cluster/firewall/groups"))
	register(ruleRoutes("/cluster/firewall/groups/{group}", securityGroups.find))
	destroyHooks = append(destroyHooks, func(c *cluster, g *guest, _ bool) {
		delete(stateOf[firewalls](c).byOwner, "vm/"+g.vmid())
	})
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

// firewall returns the file that the request's path is about.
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
	copied.options = f.options.clone()
	copied.rules = f.rules.clone()
	copied.aliases = f.aliases.clone()
	copied.ipsets = map[string]*entryList{}
	for name, set := range f.ipsets {
		copied.ipsets[name] = set.clone()
	}
	return &copied
}

func (l *entryList) clone() *entryList {
	copied := &entryList{comment: l.comment}
	for _, entry := range l.entries {
		copied.entries = append(copied.entries, entry.clone())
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
				rows = append(rows, withComment(object{
					"type": kind, "name": name, "ref": ref, "scope": f.scope(),
				}, comment))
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
