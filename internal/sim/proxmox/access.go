package proxmox

import (
	"crypto/rand"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// access holds the users and their permissions, as the engine's user.cfg does, and the current logins.
type access struct {
	users  map[string]*user
	groups sections
	// roles maps each role, the built-in ones too, to its privileges.
	roles map[string][]string
	// acl holds the roles of each subject, by path.
	acl         map[string]map[subject]grants
	pools       map[string]*pool
	poolOfGuest map[int]string

	tickets map[string]ticket
	// challenges holds the user of each login that waits for its second factor.
	challenges     map[string]string
	authorizedKeys []ssh.PublicKey
}

type user struct {
	settings            values
	password, csrfToken string
	groups              []string
	tokens              map[string]*token
	// oneTimeCodes holds the codes that are still unused. It is nil for a user without a second factor.
	oneTimeCodes map[string]bool
}

type token struct {
	settings values
	secret   string
}

func newAccess(majorVersion int) *access {
	a := &access{
		users: map[string]*user{}, groups: sections{}, roles: builtInRoles(majorVersion),
		acl:   map[string]map[subject]grants{},
		pools: map[string]*pool{}, poolOfGuest: map[int]string{}, tickets: map[string]ticket{},
		challenges: map[string]string{},
	}
	a.addUser(RootUser, RootPassword).settings["email"] = "root@example.com"
	return a
}

func builtInRoles(majorVersion int) map[string][]string {
	const (
		storageAdmin = " Datastore.Allocate Datastore.AllocateSpace Datastore.AllocateTemplate Datastore.Audit"
		sdnAdmin     = " SDN.Allocate SDN.Audit SDN.Use"
		sysAdmin     = " Sys.Audit Sys.Console Sys.Syslog"
		userAdmin    = " Group.Allocate Realm.AllocateUser User.Modify"
		rootsAlone   = " Mapping.Modify Permissions.Modify Realm.Allocate Sys.AccessNetwork Sys.Incoming" +
			" Sys.Modify Sys.PowerMgmt"
	)
	agentAudit, agentUse, vmAdminOnly := "", "", " VM.Monitor"
	if majorVersion >= 9 {
		agentAudit = " VM.GuestAgent.Audit"
		vmAdminOnly = " VM.GuestAgent.Unrestricted VM.Replicate"
		agentUse = agentAudit + " VM.GuestAgent.FileRead VM.GuestAgent.FileSystemMgmt VM.GuestAgent.FileWrite"
	}
	vmUser := "VM.Audit VM.Backup VM.Config.CDROM VM.Config.Cloudinit VM.Console VM.PowerMgmt" + agentUse
	vmAdmin := vmUser + vmAdminOnly + ` VM.Allocate VM.Clone VM.Config.CPU VM.Config.Disk VM.Config.HWType VM.Config.Memory
		VM.Config.Network VM.Config.Options VM.Migrate VM.Snapshot VM.Snapshot.Rollback`
	admin := vmAdmin + storageAdmin + sdnAdmin + sysAdmin + userAdmin +
		" Mapping.Audit Mapping.Use Pool.Allocate Pool.Audit"
	roles := map[string][]string{}
	for role, privileges := range map[string]string{
		"Administrator": admin + rootsAlone, "NoAccess": "", "PVEAdmin": admin,
		"PVEAuditor":        "Datastore.Audit Mapping.Audit Pool.Audit SDN.Audit Sys.Audit VM.Audit" + agentAudit,
		"PVEDatastoreAdmin": storageAdmin, "PVEDatastoreUser": "Datastore.AllocateSpace Datastore.Audit",
		"PVEMappingAdmin": "Mapping.Audit Mapping.Modify Mapping.Use", "PVEMappingUser": "Mapping.Audit Mapping.Use",
		"PVEPoolAdmin": "Pool.Allocate Pool.Audit", "PVEPoolUser": "Pool.Audit",
		"PVESDNAdmin": sdnAdmin, "PVESDNUser": "SDN.Audit SDN.Use", "PVESysAdmin": sysAdmin, "PVEUserAdmin": userAdmin,
		"PVETemplateUser": "VM.Audit VM.Clone", "PVEVMAdmin": vmAdmin, "PVEVMUser": vmUser,
	} {
		roles[role] = sortedSet(strings.Fields(privileges))
	}
	return roles
}

// sortedSet sorts the items and drops duplicates. It never returns nil, so an empty set is encoded as [].
func sortedSet(items []string) []string {
	set := append([]string{}, items...)
	slices.Sort(set)
	return slices.Compact(set)
}

func (a *access) addUser(id, password string) *user {
	a.users[id] = &user{
		settings:  values{"enable": "1", "expire": "0"},
		password:  password,
		csrfToken: rand.Text(),
		tokens:    map[string]*token{},
	}
	return a.users[id]
}

// token finds a token by its full id, or returns nil.
func (a *access) token(id string) *token {
	owner, name, _ := strings.Cut(id, "!")
	if account := a.users[owner]; account != nil {
		return account.tokens[name]
	}
	return nil
}

func (a *access) grant(path string, who subject, role string, propagates bool) {
	if a.acl[path] == nil {
		a.acl[path] = map[subject]grants{}
	}
	if a.acl[path][who] == nil {
		a.acl[path][who] = grants{}
	}
	a.acl[path][who][role] = propagates
}

// revokeAll removes a subject's entries from every path.
func (a *access) revokeAll(who subject) {
	for _, subjects := range a.acl {
		delete(subjects, who)
	}
}
