package proxmox

import (
	"slices"
	"strings"
)

func init() {
	register(routes{
		"GET /access/groups":              listGroups,
		"POST /access/groups":             withErrorPrefix("create group failed: ", createGroup),
		"GET /access/groups/{groupid}":    readGroup,
		"PUT /access/groups/{groupid}":    withErrorPrefix("update group failed: ", updateGroup),
		"DELETE /access/groups/{groupid}": withErrorPrefix("delete group failed: ", deleteGroup),

		"GET /access/roles":             listRoles,
		"POST /access/roles":            noData(createRole),
		"GET /access/roles/{roleid}":    readRole,
		"PUT /access/roles/{roleid}":    noData(updateRole),
		"DELETE /access/roles/{roleid}": noData(deleteRole),

		"GET /access/acl":         listACL,
		"PUT /access/acl":         noData(updateACL),
		"GET /access/permissions": readPermissions,
	})
}

// checkExists returns the engine's error for a group, role, pool or user that does not exist.
func checkExists(exists bool, kind, id string) error {
	if !exists {
		return failf("%s '%s' does not exist", kind, id)
	}
	return nil
}

func (r *request) checkGroup() error {
	return checkExists(r.access.groups[r.params["groupid"]] != nil, "group", r.params["groupid"])
}

func (a *access) membersOf(group string) []string {
	return slices.DeleteFunc(sortedSet(sortedKeys(a.users)), func(id string) bool {
		return !slices.Contains(a.users[id].groups, group)
	})
}

func withComment(row object, comment string) object {
	if comment != "" {
		row["comment"] = comment
	}
	return row
}

func listGroups(r *request) (any, error) {
	rows := []object{}
	for _, id := range sortedKeys(r.access.groups) {
		if r.hasPrivilege("/access/groups/"+id, "User.Modify", "Sys.Audit", "Group.Allocate") {
			row := object{"groupid": id, "users": strings.Join(r.access.membersOf(id), ",")}
			rows = append(rows, withComment(row, r.access.groups[id]["comment"]))
		}
	}
	return rows, nil
}

func readGroup(r *request) (any, error) {
	id := r.params["groupid"]
	return withComment(object{"members": r.access.membersOf(id)}, r.access.groups[id]["comment"]), r.checkGroup()
}

func createGroup(r *request) error {
	if r.checkGroup() == nil {
		return failf("group '%s' already exists", r.params["groupid"])
	}
	r.access.groups[r.params["groupid"]] = values{}
	return updateGroup(r)
}

func updateGroup(r *request) error {
	err := r.checkGroup()
	if err == nil {
		r.access.groups[r.params["groupid"]].merge(r.params.without("groupid"))
	}
	return err
}

func deleteGroup(r *request) error {
	if err := r.checkGroup(); err != nil {
		return err
	}
	id := r.params["groupid"]
	for _, u := range r.access.users {
		u.groups = slices.DeleteFunc(u.groups, func(group string) bool { return group == id })
	}
	r.access.revokeAll(subject{"group", id})
	delete(r.access.groups, id)
	return nil
}

func isBuiltInRole(id string) bool {
	return id == "Administrator" || id == "NoAccess" || strings.HasPrefix(id, "PVE")
}

func (a *access) checkRole(id string) error { return checkExists(a.roles[id] != nil, "role", id) }

func (r *request) checkPrivileges() error {
	for _, privilege := range r.params.list("privs") {
		if !slices.Contains(r.access.roles["Administrator"], privilege) {
			return badParam("privs", "invalid format - invalid privilege '%s'", privilege)
		}
	}
	return nil
}

func listRoles(r *request) (any, error) {
	rows := []object{}
	for _, id := range sortedKeys(r.access.roles) {
		rows = append(rows, object{
			"roleid": id, "privs": strings.Join(r.access.roles[id], ","), "special": boolToInt(isBuiltInRole(id)),
		})
	}
	return rows, nil
}

func readRole(r *request) (any, error) {
	privileges := object{}
	for _, privilege := range r.access.roles[r.params["roleid"]] {
		privileges[privilege] = 1
	}
	return privileges, r.access.checkRole(r.params["roleid"])
}

func createRole(r *request) error {
	id := r.params["roleid"]
	switch err := r.checkPrivileges(); {
	case err != nil:
		return err
	case strings.HasPrefix(strings.ToUpper(id), "PVE"):
		return badParam("roleid", "cannot use role ID starting with the (case-insensitive) 'PVE' namespace")
	case r.access.roles[id] != nil:
		return failf("create role failed: role '%s' already exists", id)
	}
	r.access.roles[id] = sortedSet(r.params.list("privs"))
	return nil
}

func updateRole(r *request) error {
	id, privileges := r.params["roleid"], r.params.list("privs")
	if isBuiltInRole(id) && r.access.roles[id] != nil {
		return failf("auto-generated role '%s' cannot be modified", id)
	}
	if err := firstError(r.checkPrivileges(), prefixError("update role failed: ", r.access.checkRole(id))); err != nil {
		return err
	}
	if r.params.flag("append") {
		privileges = append(privileges, r.access.roles[id]...)
	}
	r.access.roles[id] = sortedSet(privileges)
	return nil
}

func deleteRole(r *request) error {
	id := r.params["roleid"]
	if err := r.access.checkRole(id); err != nil {
		return prefixError("delete role failed: ", err)
	}
	if isBuiltInRole(id) {
		return failf("auto-generated role '%s' cannot be deleted", id)
	}
	delete(r.access.roles, id)
	for _, subjects := range r.access.acl {
		for _, roles := range subjects {
			delete(roles, id)
		}
	}
	return nil
}
