package proxmox

import (
	"cmp"
	"slices"
	"strings"
)

const directoryOptions = `server1! server2 port secure mode sslversion verify capath cert certkey bind_dn password
	filter sync_attributes user_classes group_dn group_name_attr group_filter group_classes sync-defaults-options
	case-sensitive default comment tfa`

func init() {
	realms := &sectionConfig{
		path: realmsPath, idParam: "realm",
		missing: "domain '{}' does not exist", duplicate: "domain '{}' already exists",
		failure: "{} auth server failed: ",
		types: map[string]string{
			"pam":  "default comment tfa",
			"pve":  "default comment tfa",
			"ldap": directoryOptions + " base_dn! user_attr!",
			"ad":   directoryOptions + " base_dn user_attr domain!",
			"openid": `issuer-url! client-id! client-key autocreate username-claim groups-claim groups-autocreate
				groups-overwrite prompt scopes acr-values query-userinfo default comment`,
		},
		secrets: []string{"password"},
		guard:   refuseConnectionCheck,
		check:   checkRealm,
		view:    func(_ *request, _ string, _ values, row object) { delete(row, "realm") },
	}
	family := realms.routes()
	delete(family, "GET "+realmsPath) // listRealms serves the listing.
	family["POST "+realmsPath+"/{realm}/sync"] = syncRealm
	register(family)
}

func refuseConnectionCheck(r *request) error {
	if r.params.flag("check-connection") {
		return notModelled("connecting to a directory server")
	}
	delete(r.params, "check-connection")
	return nil
}

func checkRealm(r *request, _ string, old, next values) error {
	if kind := next["type"]; old == nil && (kind == "pam" || kind == "pve") {
		return failf("unable to create builtin type '%s'", kind)
	}
	if options := next["sync-defaults-options"]; options != "" {
		next["sync-defaults-options"] = printProperties(withRemoveVanished(parseProperties(options, "")), "")
	}
	if r.params.flag("default") {
		for _, other := range r.sectionsAt(realmsPath) {
			delete(other, "default")
		}
	}
	return nil
}

// withRemoveVanished converts the older sync options, full and purge, to remove-vanished.
func withRemoveVanished(options values) values {
	var vanished []string
	if options.flag("full") {
		vanished = append(vanished, "entry", "properties")
	}
	if options.flag("purge") {
		vanished = append(vanished, "acl")
	}
	options = options.without("full", "purge")
	options.merge(values{"remove-vanished": cmp.Or(options["remove-vanished"], strings.Join(vanished, ";"))})
	return options
}

// syncRealm contacts no directory server, and treats every directory as empty.
func syncRealm(r *request) (any, error) {
	id := r.params["realm"]
	realm := r.sectionsAt(realmsPath)[id]
	if realm == nil {
		return nil, badParam("realm", "Realm does not exist.")
	}
	if kind := realm["type"]; kind != "ldap" && kind != "ad" {
		return nil, failf("Cannot sync realm type '%s'! Only LDAP/AD realms can be synced.", kind)
	}
	options := parseProperties(realm["sync-defaults-options"], "")
	options.merge(r.params)
	if !options.has("scope") {
		return nil, badParam("scope", "Not passed as parameter and not defined in realm default sync options.")
	}
	if options.flag("dry-run") {
		return r.forkTask("auth-realm-sync-test", id, func(*task) error { return nil }), nil
	}
	return r.forkTask("auth-realm-sync", id, func(t *task) error {
		t.access.removeVanished(id, options["scope"], withRemoveVanished(options).list("remove-vanished"))
		return nil
	}), nil
}

// removeVanished treats all users and groups of a realm as gone from its directory.
func (a *access) removeVanished(realm, scope string, remove []string) {
	vanish := func(who subject, deleteEntry func()) {
		entry := slices.Contains(remove, "entry")
		if entry {
			deleteEntry()
		}
		if entry || slices.Contains(remove, "acl") {
			a.revokeAll(who)
		}
	}
	for id := range a.users {
		if scope != "groups" && realmOf(id) == realm {
			vanish(subject{"user", id}, func() { delete(a.users, id) })
		}
	}
	for id := range a.groups {
		if scope != "users" && strings.HasSuffix(id, "-"+realm) {
			vanish(subject{"group", id}, func() {
				delete(a.groups, id)
				for _, u := range a.users {
					u.groups = slices.DeleteFunc(u.groups, func(group string) bool { return group == id })
				}
			})
		}
	}
}
