package proxmox

import (
	"cmp"
	"strings"
)

// namedLists serves the listing, creation, renaming and deletion of security groups or IP sets.
type namedLists struct {
	// param is the parameter that names a list. noun starts error messages. missing is the message for an
	// unknown list, with {} for its name.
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
	return routes{
		"GET " + path:                           n.list,
		"POST " + path:                          noData(n.save),
		"DELETE " + path + "/{" + n.param + "}": noData(n.remove),
	}
}

// find returns the list that the request names. It is case-sensitive, although names are stored in lower case.
func (n namedLists) find(r *request) (*entryList, error) {
	if list := n.in(r.firewall())[r.params[n.param]]; list != nil {
		return list, nil
	}
	return nil, failf("%s", fillTemplate(n.missing, r.params[n.param]))
}

func (n namedLists) digest(r *request) string {
	comments := values{}
	for name, list := range n.in(r.firewall()) {
		comments[name] = list.comment
	}
	return digestOf(comments)
}

func (n namedLists) list(r *request) (any, error) {
	lists := n.in(r.firewall())
	digest := n.digest(r)
	rows := []object{}
	for _, name := range sortedKeys(lists) {
		rows = append(rows, withComment(object{n.param: name, "digest": digest}, lists[name].comment))
	}
	return rows, nil
}

// save creates a list. With the rename parameter, it changes the name or comment of that existing list instead.
func (n namedLists) save(r *request) error {
	lists := n.in(r.firewall())
	name := r.params[n.param]
	old := r.params["rename"]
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
