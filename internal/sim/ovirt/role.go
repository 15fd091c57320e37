package ovirt

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

const rolePermit = "manipulate_roles"

// roleCollection serves roles. A role stores the names of its permits in _permits.
func roleCollection() *collection {
	return rules{
		required: []string{"name", "permits"},
		defaults: doc{"mutable": true, "administrative": false},
		readOnly: []string{"mutable", "comment"},
		check:    checkRole,
		checkRemove: func(_ *call, role *object) error {
			return cmp.Or(
				checkCustomRole(role.doc),
				conflictIf(role.usedBy(permissions, "role"), "One or more permissions is still associated with the Role."),
			)
		},
	}.apply(&collection{
		kind: roles, access: writesNeed(rolePermit).forEveryone(),
		children: []*collection{
			{kind: permits, list: permitsOf, add: addPermit, remove: removePermit, access: writesNeed(rolePermit)},
		},
	})
}

func checkCustomRole(role doc) error {
	return conflictIf(!role.isTrue("mutable"), "The Role is read-only.")
}

func checkRole(c *call, ch change) error {
	if ch.isNew() {
		var names []string
		for _, sent := range c.body.docs("permits.permit") {
			if !sent.has("id") {
				return rejected("Incomplete parameters", "Role [permits.id] required for add")
			}
			name, err := permitFor(ch.doc, sent)
			if err != nil {
				return err
			}
			names = append(names, name)
		}
		ch.set("_permits", names)
	}
	return cmp.Or(
		checkCustomRole(ch.doc),
		checkName(ch.str("name"), anyScriptName, 126),
		nameInUse(ch.nameTaken(roles), roles),
		badRequestIf(ch.alters("administrative"), "The type of a Role cannot be changed."),
	)
}

// allPermits returns every permit as the API shows it, in the order of their ids.
func allPermits() []doc {
	var list []doc
	ids := slices.AppendSeq(slices.Collect(maps.Keys(userPermits)), maps.Keys(adminPermits))
	slices.Sort(ids)
	for _, id := range ids {
		list = append(list, build(doc{
			"id": strconv.Itoa(id), "name": permitName(id), "administrative": adminPermits[id] != "",
		}))
	}
	return list
}

// permitFor returns the name of the permit that a reference names, if the role may have it.
func permitFor(role, reference doc) (string, error) {
	key := "name"
	if reference.has("id") {
		key = "id"
	}
	for _, permit := range allPermits() {
		if permit.is(key, reference.str(key)) {
			forbidden := permit.isTrue("administrative") && !role.isTrue("administrative")
			return permit.str("name"), badRequestIf(forbidden, "A user Role cannot have an administrative permit.")
		}
	}
	return "", rejected(operationFailed, "%s is not a valid permit.", reference.str(key))
}

func permitsOf(_ *call, role *object) []*object {
	var list []*object
	for _, permit := range allPermits() {
		if slices.Contains(role.strs("_permits"), permit.str("name")) {
			list = append(list, role.transient(permits, permit.str("id"), permit))
		}
	}
	return list
}

func addPermit(c *call, role *object) (*object, error) {
	name, err := permitFor(role.doc, c.body)
	err = cmp.Or(
		c.require("name|id"),
		checkCustomRole(role.doc),
		err,
		conflictIf(slices.Contains(role.strs("_permits"), name), "The Role already has this permit."),
	)
	if err != nil {
		return nil, err
	}
	role.update(doc{"_permits": append(role.strs("_permits"), name)})
	return first(having(permitsOf(c, role), "name", name)), nil
}

func removePermit(_ *call, permit *object) error {
	role := permit.parent
	err := checkCustomRole(role.doc)
	if err == nil {
		role.update(doc{"_permits": filter(role.strs("_permits"), func(name string) bool { return name != permit.name() })})
	}
	return err
}
