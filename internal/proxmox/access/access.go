// Package access has the overlays for users, groups, tokens, access control entries and pool members.
package access

import (
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// Overlays returns the package's overlays by the names that generator_config.yml uses.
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
