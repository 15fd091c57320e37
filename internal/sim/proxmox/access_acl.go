package proxmox

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var aclPathPattern = regexp.MustCompile(`^/(|access(/groups(/[\w.-]+)?|/realm(/[\w.-]+)?)?|` +
	`nodes(/[\w.-]+)?|pool(/[\w.-]+){0,3}|` +
	`sdn(/(controllers|dns|ipams|fabrics)(/[\w.-]+)?|/zones(/[\w.-]+(/[\w.-]+(/[1-9]\d{0,3})?)?)?)?|` +
	`storage(/[\w.-]+)?|vms(/[1-9]\d{2,})?|mapping(/[\w.-]+){0,2})$`)

func listACL(r *request) (any, error) {
	rows := []object{}
	for _, path := range sortedKeys(r.access.acl) {
		if !r.hasPrivilege("/access", "Sys.Audit") && r.authorizeACLChange(path) != nil {
			continue
		}
		subjects := r.access.acl[path]
		byID := func(a, b subject) int { return strings.Compare(a.id, b.id) }
		for _, who := range slices.SortedFunc(maps.Keys(subjects), byID) {
			for _, role := range sortedKeys(subjects[who]) {
				rows = append(rows, object{
					"path": path, "type": who.kind, "ugid": who.id, "roleid": role,
					"propagate": boolToInt(subjects[who][role]),
				})
			}
		}
	}
	return rows, nil
}

func updateACL(r *request) error {
	path := cleanPath(r.params["path"])
	subjects, err := r.aclSubjects()
	if len(subjects) == 0 {
		const needed = "either 'users', 'groups' or 'tokens' is required."
		return badParams(map[string]string{"users": needed, "groups": needed, "tokens": needed})
	}
	if !aclPathPattern.MatchString(path) && !r.params.flag("delete") {
		return badParam("path", "invalid ACL path '%s'", r.params["path"])
	}
	for _, role := range r.params.list("roles") {
		err = firstError(r.access.checkRole(role), err)
	}
	if err != nil {
		return prefixError("ACL update failed: ", err)
	}
	for _, who := range subjects {
		for _, role := range r.params.list("roles") {
			if r.params.flag("delete") {
				delete(r.access.acl[path][who], role)
			} else {
				r.access.grant(path, who, role, r.params.flagOr("propagate", true))
			}
		}
	}
	return nil
}

// aclSubjects lists the groups, users and tokens that the request names. The error is about the first unknown one.
func (r *request) aclSubjects() (subjects []subject, err error) {
	for _, id := range r.params.list("groups") {
		subjects = append(subjects, subject{"group", id})
		err = firstError(err, checkExists(r.access.groups[id] != nil, "group", id))
	}
	for _, id := range r.params.list("users") {
		subjects = append(subjects, subject{"user", id})
		err = firstError(err, checkExists(r.access.users[id] != nil, "user", id))
	}
	for _, id := range r.params.list("tokens") {
		_, unknown := r.access.tokenNamed(id)
		subjects = append(subjects, subject{"token", id})
		err = firstError(err, unknown)
	}
	return subjects, err
}

func readPermissions(r *request) (any, error) {
	who := r.caller
	if asked := r.params["userid"]; asked != "" && asked != who {
		if err := r.require("/access", "Sys.Audit"); err != nil && userOf(asked) != who {
			return nil, err
		}
		who = asked
	}
	paths := []string{cleanPath(r.params["path"])}
	if !r.params.has("path") {
		paths = r.access.defaultPermissionPaths()
	}
	response := object{}
	for _, path := range paths {
		privileges := object{}
		for _, privilege := range r.access.roles["Administrator"] {
			if held, propagates := r.access.privilegeAt(who, path, privilege); held {
				privileges[privilege] = boolToInt(propagates)
			}
		}
		if len(privileges) > 0 || r.params.has("path") {
			response[path] = privileges
		}
	}
	return response, nil
}

// defaultPermissionPaths returns the top-level paths, the paths with ACL entries, and the
// guests of pools with ACL entries.
func (a *access) defaultPermissionPaths() []string {
	paths := append(sortedKeys(a.acl), "/", "/access", "/access/groups", "/nodes", "/pool", "/sdn", "/storage", "/vms")
	for id, pool := range a.poolOfGuest {
		if a.acl["/pool/"+pool] != nil {
			paths = append(paths, "/vms/"+strconv.Itoa(id))
		}
	}
	return paths
}
