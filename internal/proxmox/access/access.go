// Package access holds the life cycles of users, groups, tokens, access entries
// and pool members, where they differ from a plain resource's.
package access

import (
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// Overlays gives the package's overlays by the names that entries use.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"user": {Store: func(c *engine.Client, plain generic.Store) generic.Store {
			return principalStore{userStore{plain, c}, c, "user"}
		}},
		"group": {Store: func(c *engine.Client, plain generic.Store) generic.Store {
			return principalStore{plain, c, "group"}
		}},
		"user_token": {Store: func(_ *engine.Client, plain generic.Store) generic.Store { return tokenStore{plain} }},
		"acl": {
			Store:    func(c *engine.Client, plain generic.Store) generic.Store { return aclStore{plain, c} },
			Validate: generic.RequireOne("user_id", "group_id", "token_id"),
			Import:   importACL,
		},
		"pool_membership": {
			Store:    func(_ *engine.Client, plain generic.Store) generic.Store { return membershipStore{plain} },
			Validate: generic.RequireOne("vm_id", "storage_id"),
		},
	}
}
