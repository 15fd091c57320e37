package ovirt

import (
	"cmp"
	"net/http"
	"strings"
)

const (
	systemID   = "aaa00000-0000-0000-0000-123456789aaa"
	everyoneID = "eee00000-0000-0000-0000-123456789eee"

	userPermit = "manipulate_users"
)

var userFields = searchFields{
	"usrname": valueAt("user_name"), "name": valueAt("name"), "lastname": valueAt("last_name"),
	"email": valueAt("email"),
}

// domainCollection serves the directory, whose entries the engine can only register.
func domainCollection() *collection {
	return &collection{kind: domains, access: access{public: true}, children: []*collection{
		{kind: directoryUsers, search: userFields}, {kind: directoryGroups, search: searchFields{"name": valueAt("name")}},
	}}
}

func (e *engine) addDirectoryUser(name string, groupNames ...string) *object {
	return e.directory.create(directoryUsers, build(doc{
		"id": hexID(name), "name": name, "principal": name, "user_name": name + "@" + authz, "namespace": "*",
		"last_name": "", "email": "", "department": "", "_groups": groupNames,
	}))
}

func (e *engine) addDirectoryGroup(name string) {
	e.directory.create(directoryGroups, doc{"id": hexID(name), "name": name, "namespace": "*"})
}

// register returns the engine's user or group for a directory entry, and creates it if necessary.
func (e *engine) register(k *kind, entry *object) *object {
	if existing := first(e.where(k, "_entry.id", entry.id)); existing != nil {
		return existing
	}
	return e.root.create(k, entry.clone().with(doc{
		"id": nil, "_entry.id": entry.id, "domain_entry_id": entry.id, "domain": e.directory.ref().with(doc{"name": authz}),
	}))
}

func (e *engine) groupsOf(user *object) []*object {
	return having(e.root.list(groups), "name", user.strs("_groups")...)
}

// directoryEntry finds the entry that a body names as name@authz, or with a domain.
func (c *call) directoryEntry(k *kind, name string) (*object, error) {
	domain := cmp.Or(c.body.str("domain.name"), c.body.str("domain.id"))
	if at := strings.LastIndex(name, "@"); at >= 0 {
		name, domain = name[:at], cmp.Or(domain, name[at+1:])
	}
	if domain == "" {
		return nil, rejected(operationFailed,
			"The name must end in '@' and the authorization provider's name, or come with a domain.")
	}
	entry := first(having(c.directory.list(k), "name", name))
	if entry == nil || (domain != authz && domain != c.directory.id) {
		return nil, plainText(http.StatusBadRequest, "No such "+k.element+": "+name+" in domain "+domain)
	}
	return entry, nil
}

func userCollection() *collection {
	col := principalCollection(users, directoryUsers, "user_name")
	col.search = userFields
	col.children = append(col.children, &collection{kind: groups, list: func(c *call, user *object) []*object {
		return c.groupsOf(user)
	}})
	return col
}

func groupCollection() *collection { return principalCollection(groups, directoryGroups, "name") }

func principalCollection(k, entries *kind, nameField string) *collection {
	held := permissionCollection()
	held.list = func(_ *call, principal *object) []*object { return principal.referrers(permissions, k.element) }
	held.view = func(_ *call, permission *object, d doc) { labelPermission(d, permission.parent) }
	held.add = grantTo
	held.access.add = ""
	return &collection{
		kind: k, search: searchFields{"name": valueAt("name")}, access: writesNeed(userPermit),
		children: []*collection{held, assignedTagCollection()},
		add: func(c *call, _ *object) (*object, error) {
			if err := c.require(nameField); err != nil {
				return nil, err
			}
			entry, err := c.directoryEntry(entries, c.body.str(nameField))
			if err != nil {
				return nil, err
			}
			return c.register(k, entry), nil
		},
		remove: rules{
			checkRemove: func(c *call, principal *object) error {
				return cmp.Or(
					conflictIf(principal == c.user, "A user cannot remove their own account."),
					conflictIf(principal.id == everyoneID, "The group Everyone cannot be removed."),
				)
			},
			afterRemove: func(_ *call, principal *object) { removeAll(principal.referrers(permissions, k.element)) },
		}.remove,
	}
}
