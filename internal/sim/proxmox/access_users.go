package proxmox

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/uuid"
)

const realmsPath = "/access/domains"

func init() {
	const tokenPath = "/access/users/{userid}/token"
	register(routes{
		"GET /access/users":             listUsers,
		"POST /access/users":            withErrorPrefix("create user failed: ", createUser),
		"GET /access/users/{userid}":    onUser(readUser),
		"PUT /access/users/{userid}":    withErrorPrefix("update user failed: ", updateUser),
		"DELETE /access/users/{userid}": noData(deleteUser),
		"PUT /access/password":          onUser(changePassword),
		"GET " + realmsPath:             listRealms,

		"GET " + tokenPath:                   onUser(func(_ *request, u *user) (any, error) { return u.tokenRows(), nil }),
		"POST " + tokenPath + "/{tokenid}":   onUser(createToken),
		"GET " + tokenPath + "/{tokenid}":    onToken(func(_ *request, t *token) (any, error) { return t.row(), nil }),
		"PUT " + tokenPath + "/{tokenid}":    onToken(updateToken),
		"DELETE " + tokenPath + "/{tokenid}": onToken(deleteToken),
	})
}

// withErrorPrefix adapts a handler that returns no data, and puts the prefix before each of its errors.
func withErrorPrefix(prefix string, act func(r *request) error) handler {
	return noData(func(r *request) error { return prefixError(prefix, act(r)) })
}

func (a *access) userNamed(id string) (*user, error) {
	if a.users[id] == nil {
		return nil, failf("no such user ('%s')", id)
	}
	return a.users[id], nil
}

func (a *access) tokenNamed(id string) (*token, error) {
	owner, name, _ := strings.Cut(id, "!")
	if _, err := a.userNamed(owner); err != nil {
		return nil, err
	}
	if a.token(id) == nil {
		return nil, failf("no such token '%s' for user '%s'", name, owner)
	}
	return a.token(id), nil
}

func onUser(handle func(r *request, u *user) (any, error)) handler {
	return func(r *request) (any, error) {
		u, err := r.access.userNamed(r.params["userid"])
		if err != nil {
			return nil, err
		}
		return handle(r, u)
	}
}

func (r *request) tokenID() string { return r.params["userid"] + "!" + r.params["tokenid"] }

func onToken(handle func(r *request, t *token) (any, error)) handler {
	return func(r *request) (any, error) {
		t, err := r.access.tokenNamed(r.tokenID())
		if err != nil {
			return nil, err
		}
		return handle(r, t)
	}
}

func listRealms(r *request) (any, error) {
	realms, rows := r.sectionsAt(realmsPath), []object{}
	for _, id := range sortedKeys(realms) {
		row := object{"realm": id, "type": realms[id]["type"]}
		if realms[id].has("comment") {
			row["comment"] = realms[id]["comment"]
		}
		if realms[id].flag("default") {
			row["default"] = 1
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (r *request) userRow(u *user) object {
	return u.settings.typed(r.api.Operation("POST /access/users").Params)
}

func listUsers(r *request) (any, error) {
	rows := []object{}
	mayList := func(group string) bool { return r.hasPrivilege("/access/groups/"+group, "User.Modify", "Sys.Audit") }
	for _, id := range sortedKeys(r.access.users) {
		u := r.access.users[id]
		visible := id == userOf(r.caller) || mayList("") || slices.ContainsFunc(u.groups, mayList)
		matchesFilter := cmp.Or(r.params["enabled"], u.settings["enable"]) == u.settings["enable"]
		if !visible || !matchesFilter {
			continue
		}
		row := r.userRow(u)
		row["userid"] = id
		if realm := r.sectionsAt(realmsPath)[realmOf(id)]; realm != nil {
			row["realm-type"] = realm["type"]
		}
		if r.params.flag("full") {
			row["groups"] = strings.Join(u.groups, ",")
			row["tokens"] = nil
			if len(u.tokens) > 0 {
				row["tokens"] = u.tokenRows()
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func readUser(r *request, u *user) (any, error) {
	row := r.userRow(u)
	tokens := object{}
	for name, t := range u.tokens {
		tokens[name] = t.row()
	}
	row["groups"] = sortedSet(u.groups)
	row["tokens"] = nil
	if len(tokens) > 0 {
		row["tokens"] = tokens
	}
	return row, nil
}

func (r *request) checkGroupsParam() error {
	for _, group := range r.params.list("groups") {
		if r.access.groups[group] == nil {
			return failf("no such group '%s'", group)
		}
	}
	return nil
}

func createUser(r *request) error {
	id := r.params["userid"]
	if r.access.users[id] != nil {
		return failf("user '%s' already exists", id)
	}
	if err := r.checkGroupsParam(); err != nil {
		return err
	}
	r.access.addUser(id, r.params["password"])
	return updateUser(r)
}

func updateUser(r *request) error {
	u, err := r.access.userNamed(r.params["userid"])
	if err := firstError(err, r.checkGroupsParam()); err != nil {
		return err
	}
	u.settings.merge(r.params.without("userid", "groups", "append", "password"))
	if r.params.has("groups") && !r.params.flag("append") {
		u.groups = nil
	}
	u.groups = sortedSet(append(u.groups, r.params.list("groups")...))
	return nil
}

// deleteUser succeeds for an unknown user. It keeps root, because the engine adds root again when it reads the file.
func deleteUser(r *request) error {
	id := r.params["userid"]
	if u := r.access.users[id]; u != nil && id != RootUser {
		for name := range u.tokens {
			r.access.revokeAll(subject{"token", id + "!" + name})
		}
		r.access.revokeAll(subject{"user", id})
		delete(r.access.users, id)
	}
	return nil
}

func changePassword(r *request, u *user) (any, error) {
	switch {
	case r.isRoot():
	case r.params["userid"] == RootUser:
		return nil, forbidden("")
	case !r.params.has("confirmation-password"):
		return nil, badParam("confirmation-password", "password is required to modify user")
	case !r.access.checkPassword(r.caller, r.params["confirmation-password"]):
		return nil, failf("invalid credentials")
	}
	u.password = r.params["password"]
	return nil, nil
}

func (t *token) row() object {
	row := object{"privsep": t.settings.number("privsep"), "expire": t.settings.number("expire")}
	if t.settings.has("comment") {
		row["comment"] = t.settings["comment"]
	}
	return row
}

func (u *user) tokenRows() []object {
	rows := []object{}
	for _, name := range sortedKeys(u.tokens) {
		row := u.tokens[name].row()
		row["tokenid"] = name
		rows = append(rows, row)
	}
	return rows
}

func createToken(r *request, u *user) (any, error) {
	if u.tokens[r.params["tokenid"]] != nil {
		return nil, badParam("tokenid", "Token already exists.")
	}
	t := &token{settings: values{"privsep": "1"}, secret: uuid.NewString()}
	t.settings.merge(r.params.without("userid", "tokenid"))
	u.tokens[r.params["tokenid"]] = t
	return object{"full-tokenid": r.tokenID(), "value": t.secret, "info": t.settings.clone()}, nil
}

func updateToken(r *request, t *token) (any, error) {
	t.settings = t.settings.without(r.params.list("delete")...)
	t.settings.merge(r.params.without("userid", "tokenid", "delete", "regenerate"))
	row := t.row()
	if r.params.flag("regenerate") {
		t.secret = uuid.NewString()
		row["value"], row["full-tokenid"] = t.secret, r.tokenID()
	}
	return row, nil
}

func deleteToken(r *request, _ *token) (any, error) {
	delete(r.access.users[r.params["userid"]].tokens, r.params["tokenid"])
	r.access.revokeAll(subject{"token", r.tokenID()})
	return nil, nil
}
