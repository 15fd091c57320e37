package proxmox

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// pool is a resource pool. Its guests are in access.poolOfGuest, because a guest is in at most one pool.
type pool struct {
	comment  string
	storages []string
}

func init() {
	update := withErrorPrefix("update pools failed: ", updatePool)
	remove := withErrorPrefix("delete pool failed: ", deletePool)
	register(routes{
		"GET /pools":             listPools,
		"GET /pools/{poolid}":    readPool,
		"POST /pools":            withErrorPrefix("create pool failed: ", createPool),
		"PUT /pools":             update,
		"PUT /pools/{poolid}":    update,
		"DELETE /pools":          remove,
		"DELETE /pools/{poolid}": remove,
	})
	destroyHooks = append(destroyHooks, func(c *cluster, g *guest, _ bool) {
		delete(c.access.poolOfGuest, g.id)
		delete(c.access.acl, g.aclPath())
	})
}

// poolsHolding lists the pools that have the guest or storage of an ACL path.
func (a *access) poolsHolding(aclPath string) []string {
	if id, isGuest := strings.CutPrefix(aclPath, "/vms/"); isGuest && a.poolOfGuest[atoi(id)] != "" {
		return []string{a.poolOfGuest[atoi(id)]}
	}
	if id, isStorage := strings.CutPrefix(aclPath, "/storage/"); isStorage {
		return slices.DeleteFunc(sortedKeys(a.pools), func(name string) bool {
			return !slices.Contains(a.pools[name].storages, id)
		})
	}
	return nil
}

func (r *request) poolParam() (string, *pool, error) {
	id := r.params["poolid"]
	return id, r.access.pools[id], checkExists(r.access.pools[id] != nil, "pool", id)
}

func listPools(r *request) (any, error) {
	if r.params.has("poolid") {
		row, err := readPool(r)
		return []any{row}, firstError(r.require("/pool/"+r.params["poolid"], "Pool.Audit"), err)
	}
	rows := []object{}
	for _, id := range sortedKeys(r.access.pools) {
		if r.hasPrivilege("/pool/"+id, "Pool.Audit") {
			rows = append(rows, withComment(object{"poolid": id}, r.access.pools[id].comment))
		}
	}
	return rows, nil
}

func readPool(r *request) (any, error) {
	id, p, err := r.poolParam()
	if err != nil {
		return nil, err
	}
	members := []object{}
	for _, vmid := range r.access.guestsInPool(id) {
		if g := r.guests[vmid]; g != nil && cmp.Or(r.params["type"], g.kind.name) == g.kind.name {
			members = append(members, r.guestResource(g))
		}
	}
	for _, storageID := range p.storages {
		if s, err := r.storageOn(r.node, storageID); err == nil && cmp.Or(r.params["type"], "storage") == "storage" {
			members = append(members, s.resource())
		}
	}
	return withComment(object{"poolid": id, "members": members}, p.comment), nil
}

func (a *access) guestsInPool(id string) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.poolOfGuest)), func(vmid int) bool {
		return a.poolOfGuest[vmid] != id
	})
}

func createPool(r *request) error {
	id := r.params["poolid"]
	if r.access.pools[id] != nil {
		return failf("pool '%s' already exists", id)
	}
	if parent := path.Dir(id); parent != "." && r.access.pools[parent] == nil {
		return failf("parent '%s' of pool '%s' does not exist", parent, id)
	}
	r.access.pools[id] = &pool{comment: r.params["comment"]}
	return nil
}

func updatePool(r *request) error {
	id, p, err := r.poolParam()
	if err != nil {
		return err
	}
	if err := firstError(r.checkGuestMoves(id), r.checkStorageMoves(p)); err != nil {
		return err
	}
	for _, vmid := range r.params.list("vms") {
		r.access.poolOfGuest[atoi(vmid)] = id
		if r.params.flag("delete") {
			delete(r.access.poolOfGuest, atoi(vmid))
		}
	}
	named := r.params.list("storage")
	p.storages = sortedSet(append(p.storages, named...))
	if r.params.flag("delete") {
		p.storages = slices.DeleteFunc(p.storages, func(storageID string) bool {
			return slices.Contains(named, storageID)
		})
	}
	if r.params.has("comment") {
		p.comment = r.params["comment"]
	}
	return nil
}

// checkGuestMoves validates the guests that join or leave a pool. Like the engine, it does not check that they exist.
func (r *request) checkGuestMoves(id string) error {
	for _, vmid := range r.params.list("vms") {
		current := r.access.poolOfGuest[atoi(vmid)]
		err := r.authorizeACLChange("/vms/" + vmid)
		switch {
		case err != nil:
			return err
		case r.params.flag("delete") && current != id:
			return failf("VM %s is not a pool member", vmid)
		case r.params.flag("delete"):
		case current == id:
			return failf("VM %s is already a pool member", vmid)
		case current != "" && !r.params.flag("allow-move"):
			return failf("VM %s belongs already to pool '%s' and 'allow-move' is not set", vmid, current)
		}
	}
	return nil
}

func (r *request) checkStorageMoves(p *pool) error {
	for _, id := range r.params.list("storage") {
		member := slices.Contains(p.storages, id)
		err := r.authorizeACLChange("/storage/" + id)
		switch {
		case err != nil:
			return err
		case r.params.flag("delete") && !member:
			return failf("Storage '%s' is not a pool member", id)
		case !r.params.flag("delete") && member:
			return failf("Storage '%s' is already a pool member", id)
		}
	}
	return nil
}

func deletePool(r *request) error {
	id, p, err := r.poolParam()
	if err != nil {
		return err
	}
	for _, other := range sortedKeys(r.access.pools) {
		if path.Dir(other) == id {
			return failf("pool '%s' is not empty (contains pool '%s')", id, other)
		}
	}
	for _, vmid := range r.access.guestsInPool(id) {
		if r.guests[vmid] != nil {
			return failf("pool '%s' is not empty (contains VM %d)", id, vmid)
		}
	}
	for _, storageID := range p.storages {
		if r.sectionsAt(storagesPath)[storageID] != nil {
			return failf("pool '%s' is not empty (contains storage '%s')", id, storageID)
		}
	}
	maps.DeleteFunc(r.access.poolOfGuest, func(_ int, pool string) bool { return pool == id })
	delete(r.access.pools, id)
	delete(r.access.acl, "/pool/"+id)
	return nil
}
