package ovirt

import (
	"cmp"
	"slices"
	"strings"
)

// permissionTargets are the kinds that a permission can name.
var permissionTargets = []*kind{dataCenters, clusters, hosts, storageDomains, vms, vmPools, templates, disks}

// permissionCollection serves an object's permissions. Those that it inherits are listed
// too, and labelled as if they were set on it.
func permissionCollection() *collection {
	return &collection{
		kind:          permissions,
		findsUnlisted: true,
		add:           addPermission,
		remove:        removePermission,
		access:        writesNeed("manipulate_permissions").forEveryone(),
		list:          func(_ *call, o *object) []*object { return inheritedPermissions(o) },
		view: func(c *call, permission *object, d doc) {
			d.drop(permission.parent.kind.element)
			if listed, _, nested := strings.Cut(c.path, "/permissions"); nested && listed != "" {
				if p, err := c.locate(listed); err == nil {
					labelPermission(d, p.item)
				}
			} else {
				labelPermission(d, permission.parent)
			}
		},
	}
}

func labelPermission(d doc, target *object) {
	d.drop(target.kind.element)
	if slices.Contains(permissionTargets, target.kind) {
		d.set(target.kind.element, target.ref())
	}
}

func holderOf(permission *object) string {
	return cmp.Or(permission.str("user.id"), permission.str("group.id"))
}

// grant grants a user or a group a role on an object. If they already have it, grant returns the existing
// permission.
func grant(target, role, holder *object) *object {
	holding := holder.id + role.id
	if existing := first(having(target.list(permissions), "_holding.id", holding)); existing != nil {
		return existing
	}
	return target.create(permissions, doc{
		"role": role.ref(), holder.kind.element: holder.ref(), "_holding": doc{"id": holding},
	})
}

// grantToEveryone grants the group Everyone a role on an object.
func (e *engine) grantToEveryone(o *object, role string) {
	grant(o, first(e.named(roles, role)), e.find(groups, everyoneID))
}

func addPermission(c *call, target *object) (*object, error) {
	holderKind := users
	if c.body.has("group") {
		holderKind = groups
	}
	if err := c.require("role.id|name", holderKind.element+".id"); err != nil {
		return nil, err
	}
	role, roleErr := c.resolve(roles, c.body.sub("role"))
	holder, holderErr := c.resolve(holderKind, c.body.sub(holderKind.element))
	if err := cmp.Or(roleErr, holderErr); err != nil {
		return nil, err
	}
	err := cmp.Or(
		c.mayGrant(role),
		conflictIf(target.has("vm_pool"), "Permissions cannot be set on a member of a pool."),
	)
	if err != nil {
		return nil, err
	}
	return grant(target, role, holder), nil
}

// grantTo adds a permission below its holder, where the body names the object.
func grantTo(c *call, holder *object) (*object, error) {
	c.body.drop("user", "group").set(holder.kind.element, holder.ref())
	for _, k := range permissionTargets {
		if !c.body.has(k.element) {
			continue
		}
		target, err := c.resolve(k, c.body.sub(k.element))
		if err != nil {
			return nil, err
		}
		if err := c.authorize("manipulate_permissions", target); err != nil {
			return nil, err
		}
		return addPermission(c, target)
	}
	return nil, c.require("data_center|cluster|host|storage_domain|vm|vm_pool|template")
}

// mayGrant allows only the system's super users to grant or revoke an administrative role.
func (c *call) mayGrant(role *object) error {
	superUser := c.hasPermission(c.root, func(held, _ *object) bool { return held.id == superUserID })
	return errIf(role.isTrue("administrative") && !superUser, errNotAuthorized)
}

func removePermission(c *call, permission *object) error {
	onSystem := permission.parent == c.root
	isLastSuperUser := permission.is("role.id", superUserID) &&
		len(having(c.root.list(permissions), "role.id", superUserID)) == 1
	err := cmp.Or(
		c.mayGrant(permission.linked("role", roles)),
		conflictIf(onSystem && isLastSuperUser,
			"The last SuperUser permission on the system cannot be removed."),
		conflictIf(onSystem && permission.is("group.id", everyoneID),
			"The system permissions of the group Everyone cannot be removed."),
	)
	if err == nil {
		permission.remove()
	}
	return err
}
