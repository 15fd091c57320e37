package ovirt

import "slices"

// access says who may use a collection.
type access struct {
	// add, update and remove are the permits that those operations require.
	add, update, remove string
	// public is true if every user can see the collection's members.
	public bool
	// adminOnly refuses every filtered read. adminOnlyList refuses only a filtered listing.
	adminOnly, adminOnlyList bool
}

// writesNeed returns the access of a collection whose writes all require one permit.
func writesNeed(permit string) access { return access{add: permit, update: permit, remove: permit} }

func (a access) forAdmins() access {
	a.adminOnly = true
	return a
}

func (a access) forEveryone() access {
	a.public = true
	return a
}

// rights summarizes a user's permissions.
type rights struct {
	// principals are the ids of the user and of the groups that the user is in.
	principals           []string
	login, administrator bool
}

func (e *engine) rightsOf(user *object) rights {
	r := rights{principals: []string{user.id}}
	for _, group := range e.groupsOf(user) {
		r.principals = append(r.principals, group.id)
	}
	for _, role := range e.root.children[roles] {
		held := slices.ContainsFunc(r.principals, func(id string) bool {
			return e.index[indexKey{permissions, "_holding.id", id + role.id}] != nil
		})
		r.login = r.login || (held && slices.Contains(role.strs("_permits"), "login"))
		r.administrator = r.administrator || (held && role.isTrue("administrative"))
	}
	// The permissions of the group Everyone do not count for logging in.
	r.principals = append(r.principals, everyoneID)
	return r
}

// containers returns the objects that o inherits permissions from.
func (o *object) containers() []*object {
	switch {
	case o.kind == system:
		return nil
	case o.parent.kind != system:
		return []*object{o.parent}
	case o.kind == disks:
		return slices.Concat(domainsOf(o), parents(attachmentsOf(o)), []*object{o.parent})
	case o.kind == templates && o.linked("cluster", clusters) != nil:
		return o.linked("cluster", clusters).containers()
	case o.kind == imageTransfers && o.linked("image", disks) != nil:
		return []*object{o.linked("image", disks)}
	}
	for _, k := range []*kind{clusters, networks, storageDomains, dataCenters} {
		if container := o.linked(k.element, k); container != nil {
			return []*object{container}
		}
	}
	return []*object{o.parent}
}

// dataCenter returns the data center that an object is in, or nil.
func (o *object) dataCenter() *object {
	for o != nil && o.kind != dataCenters {
		o = first(o.containers())
	}
	return o
}

// inheritedPermissions returns the permissions on o and on every object that contains it.
func inheritedPermissions(o *object) []*object {
	all := o.list(permissions)
	for _, container := range o.containers() {
		for _, permission := range inheritedPermissions(container) {
			if !slices.Contains(all, permission) {
				all = append(all, permission)
			}
		}
	}
	return all
}

// hasPermission reports whether the caller has a permission for o that passes the test.
func (c *call) hasPermission(o *object, test func(role, target *object) bool) bool {
	return slices.ContainsFunc(inheritedPermissions(o), func(permission *object) bool {
		heldByCaller := slices.Contains(c.rights.principals, holderOf(permission))
		return heldByCaller && test(permission.linked("role", roles), permission.parent)
	})
}

func (c *call) authorize(permit string, o *object) error {
	hasPermit := func(role, _ *object) bool { return slices.Contains(role.strs("_permits"), permit) }
	permitted := permit == "" || c.hasPermission(o, hasPermit)
	return errIf(!permitted, errNotAuthorized)
}

// addTarget returns the object on which an add requires its permit.
func (c *call) addTarget(parent *object) *object {
	if parent.kind != system {
		return parent
	}
	for _, k := range []*kind{clusters, networks, storageDomains, dataCenters} {
		if reference := c.body.sub(k.element); reference != nil {
			if o, err := c.resolve(k, reference); err == nil {
				return o
			}
		}
	}
	return parent
}

// canSee reports whether a read shows o. For a filtered request, other objects do not exist.
func (c *call) canSee(col *collection, o *object) bool {
	if !c.filtered || col.access.public || col.access.adminOnly || o.parent.kind != system {
		return true
	}
	return c.mayView(o) || c.canViewConsumerOf(o)
}

func (c *call) mayView(o *object) bool {
	inherits := func(role, target *object) bool { return target == o || !role.isTrue("_creator") }
	switch o.kind {
	case vms, templates, vmPools, vnicProfiles:
		return c.hasPermission(o, inherits)
	case disks:
		ownerVisible := func(owner *object) bool { return c.mayView(owner) || c.canViewConsumerOf(owner) }
		return c.hasPermission(o, inherits) || slices.ContainsFunc(parents(attachmentsOf(o)), ownerVisible)
	case events:
		return o.str("user.id") == c.user.id || c.hasRoleOn(o)
	case users:
		return o == c.user || c.hasRoleOn(o)
	case dataCenters:
		return c.hasRoleOn(o) || slices.ContainsFunc(o.referrers(clusters, "data_center"), c.hasRoleOn)
	case networks:
		return c.hasRoleOn(o) || slices.ContainsFunc(o.referrers(vnicProfiles, "network"), c.hasRoleOn)
	}
	return c.hasRoleOn(o)
}

// canViewConsumerOf reports whether the caller has a role on a VM or a template that uses o. Such a role also
// makes o visible.
func (c *call) canViewConsumerOf(o *object) bool {
	if !slices.Contains([]*kind{templates, clusters, dataCenters, storageDomains, vnicProfiles}, o.kind) {
		return false
	}
	for _, id := range c.rights.principals {
		held := slices.Concat(c.where(permissions, "user.id", id), c.where(permissions, "group.id", id))
		isConsumer := func(owner *object) bool { return (owner.kind == vms || owner.kind == templates) && uses(owner, o) }
		if slices.ContainsFunc(parents(held), isConsumer) {
			return true
		}
	}
	return false
}

func uses(owner, o *object) bool {
	return owner.is("template.id", o.id) || owner.is("cluster.id", o.id) || owner.dataCenter() == o ||
		len(having(owner.list(nics), "vnic_profile.id", o.id)) > 0 ||
		slices.ContainsFunc(disksOf(owner), func(disk *object) bool { return slices.Contains(domainsOf(disk), o) })
}

func (c *call) hasRoleOn(o *object) bool {
	return c.hasPermission(o, func(role, _ *object) bool { return role.name() != profileEditorRole })
}

// grantToCreator grants the caller a role on an object that they created, unless they are an administrator.
func (c *call) grantToCreator(o *object, role string) {
	if !c.rights.administrator {
		grant(o, first(c.named(roles, role)), c.user)
	}
}
