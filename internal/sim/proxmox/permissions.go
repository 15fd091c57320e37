package proxmox

import (
	"regexp"
	"slices"
	"strings"
)

// grants maps a role to whether it propagates to deeper paths.
type grants map[string]bool

// subject is the user, group or token that an ACL entry applies to.
type subject struct{ kind, id string }

// privilegeAt reports whether a user or token has a privilege at a path, and whether it propagates to deeper paths.
func (a *access) privilegeAt(caller, path, privilege string) (held, propagates bool) {
	if caller == RootUser {
		return true, true
	}
	if token := a.token(caller); token != nil {
		// A token never has more privileges than its user. Without privsep it has exactly the user's.
		held, propagates = a.privilegeAt(userOf(caller), path, privilege)
		if !held || !token.settings.flag("privsep") {
			return held, propagates
		}
	}
	roles := a.rolesWithPools(caller, path)
	if _, denied := roles["NoAccess"]; denied {
		return false, false
	}
	held, propagates = false, false
	for role, rolePropagates := range roles {
		if slices.Contains(a.roles[role], privilege) {
			held = true
			propagates = propagates || rolePropagates
		}
	}
	return held, propagates
}

// rolesWithPools adds the roles that a guest or storage inherits from its pools.
func (a *access) rolesWithPools(caller, path string) grants {
	roles := a.rolesAt(caller, path)
	for _, pool := range a.poolsHolding(path) {
		for role := range a.rolesAt(caller, "/pool/"+pool) {
			roles[role] = true
		}
	}
	return roles
}

// rolesAt returns the caller's roles at a path. Entries on deeper paths replace those on higher ones. On the
// same path, a user's own entries replace those of the user's groups.
func (a *access) rolesAt(caller, path string) grants {
	own := []subject{{"user", caller}}
	var groups []subject
	if isToken(caller) {
		own = []subject{{"token", caller}}
	} else if account := a.users[caller]; account != nil {
		for _, group := range account.groups {
			groups = append(groups, subject{"group", group})
		}
	}
	roles := grants{}
	for end := 1; end <= len(path); end++ {
		if end > 1 && end < len(path) && path[end] != '/' {
			continue
		}
		for _, subjects := range [][]subject{groups, own} {
			if found := a.entries(path[:end], subjects, end == len(path)); len(found) > 0 {
				roles = found
			}
		}
	}
	return roles
}

func (a *access) entries(path string, subjects []subject, final bool) grants {
	found := grants{}
	for _, who := range subjects {
		for role, propagates := range a.acl[path][who] {
			if final || propagates {
				found[role] = found[role] || propagates
			}
		}
	}
	return found
}

func cleanPath(path string) string {
	return "/" + strings.Join(strings.FieldsFunc(path, func(r rune) bool { return r == '/' }), "/")
}

func (r *request) isRoot() bool { return r.caller == RootUser }

// hasPrivilege reports whether the caller has any of the privileges at the path.
func (r *request) hasPrivilege(path string, privileges ...string) bool {
	return slices.ContainsFunc(privileges, func(privilege string) bool {
		held, _ := r.access.privilegeAt(r.caller, cleanPath(path), privilege)
		return held
	})
}

// requireAny returns a status 403 error unless the caller has at least one of the privileges at the path.
func (r *request) requireAny(path string, privileges ...string) error {
	if r.hasPrivilege(path, privileges...) {
		return nil
	}
	return forbidden(cleanPath(path) + ", " + strings.Join(privileges, "|"))
}

// require returns a status 403 error unless the caller has all of the privileges at the path.
func (r *request) require(path string, privileges ...string) error {
	for _, privilege := range privileges {
		if err := r.requireAny(path, privilege); err != nil {
			return err
		}
	}
	return nil
}

// rootOnly fails if a caller other than root sets any of the named parameters, such as skiplock.
func (r *request) rootOnly(names ...string) error {
	for _, name := range names {
		if value := r.params[name]; value != "" && value != "0" && !r.isRoot() {
			return badParam(name, "Only root may use this option.")
		}
	}
	return nil
}

// authorize checks the permissions that the API schema declares for the operation.
func (r *request) authorize() error {
	declared := r.operation.Permissions
	switch {
	case r.isRoot() || (declared != nil && declared.User != ""):
		return nil
	case declared == nil:
		return forbidden("user != root@pam")
	}
	return r.evaluate(declared.Check)
}

func (r *request) evaluate(check []any) error {
	words := toStrings(check)
	if len(words) < 2 {
		return forbidden("")
	}
	switch words[0] {
	case "and", "or":
		return r.evaluateAll(words[0] == "or", check[1:])
	case "perm":
		return r.evaluatePerm(words[1], toStrings(check[2]), words[3:])
	case "perm-modify":
		return r.authorizeACLChange(r.expand(words[1]))
	case "userid-group":
		return r.authorizeUserChange(toStrings(check[1]), words[len(words)-1])
	case "userid-param":
		if words[1] != "self" {
			return r.require("/access/realm/"+realmOf(r.params["userid"]), words[1])
		}
		if r.params["userid"] == r.caller {
			return nil
		}
	}
	return forbidden("")
}

func (r *request) evaluateAll(oneSuffices bool, checks []any) error {
	for _, check := range checks {
		expression, _ := check.([]any)
		if err := r.evaluate(expression); (err == nil) == oneSuffices {
			return err
		}
	}
	if oneSuffices {
		return forbidden("")
	}
	return nil
}

func (r *request) evaluatePerm(template string, privileges, options []string) error {
	if i := slices.Index(options, "require_param"); i >= 0 && !r.params.has(options[i+1]) {
		return forbidden("")
	}
	if slices.Contains(options, "any") {
		return r.requireAny(r.expand(template), privileges...)
	}
	return r.require(r.expand(template), privileges...)
}

var placeholder = regexp.MustCompile(`\{[^}]+\}`)

func (r *request) expand(template string) string {
	return placeholder.ReplaceAllStringFunc(template, func(name string) string {
		return r.params[strings.Trim(name, "{}")]
	})
}

func (r *request) authorizeACLChange(path string) error {
	privileges := []string{"Permissions.Modify"}
	substitutes := map[string]string{
		"/storage/": "Datastore.Allocate", "/vms/": "VM.Allocate", "/pool/": "Pool.Allocate",
	}
	for prefix, substitute := range substitutes {
		if strings.HasPrefix(path, prefix) {
			privileges = append(privileges, substitute)
		}
	}
	return r.requireAny(path, privileges...)
}

// authorizeUserChange requires the privileges on all groups, or else on one of the user's current groups and on every
// group that the user is joining.
func (r *request) authorizeUserChange(privileges []string, mode string) error {
	denied := r.requireAny("/access/groups", privileges...)
	if denied == nil {
		return nil
	}
	manages := func(group string) bool { return r.hasPrivilege("/access/groups/"+group, privileges...) }
	account := r.access.users[r.params["userid"]]
	joining := r.params.list("groups")
	allowed := len(joining) > 0
	if mode != "create" {
		allowed = account != nil && slices.ContainsFunc(account.groups, manages)
	}
	if !allowed {
		return denied
	}
	if slices.ContainsFunc(joining, func(group string) bool { return !manages(group) }) {
		return denied
	}
	return nil
}

// toStrings converts a JSON array from the API schema to strings. Items that are not strings become "".
func toStrings(array any) []string {
	items, _ := array.([]any)
	words := make([]string, len(items))
	for i, item := range items {
		words[i], _ = item.(string)
	}
	return words
}

func realmOf(user string) string { return user[strings.LastIndex(user, "@")+1:] }
