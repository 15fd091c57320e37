package proxmox

import (
	"cmp"
	"slices"
	"strconv"
)

const (
	cephPoolsPath      = "/nodes/{node}/ceph/pool"
	defaultCephMinSize = 2
	cephID             = "5f1c7c0e-8d0b-4a57-9b52-3f6a2c9d7e10"
)

// The cluster has a healthy Ceph installation with a monitor on each node. It starts without pools.
func init() {
	register(routes{
		"GET /cluster/ceph/status":                readCephStatus,
		"GET /nodes/{node}/ceph/status":           readCephStatus,
		"GET " + cephPoolsPath:                    listCephPools,
		"POST " + cephPoolsPath:                   createCephPool,
		"GET " + cephPoolsPath + "/{name}/status": readCephPool,
		"PUT " + cephPoolsPath + "/{name}":        updateCephPool,
		"DELETE " + cephPoolsPath + "/{name}":     destroyCephPool,
	})
}

func readCephStatus(r *request) (any, error) {
	health, quorum := "HEALTH_OK", []string{}
	for _, n := range r.nodes {
		if n.down {
			health = "HEALTH_WARN"
		} else {
			quorum = append(quorum, n.name)
		}
	}
	return object{"fsid": cephID, "health": object{"status": health}, "quorum_names": quorum}, nil
}

// cephPoolRow returns the fields that the pool listing and a pool's status have in common.
func (r *request) cephPoolRow(pool values) object {
	row := pool.without("type", "application").typed(r.api.Operation("POST " + cephPoolsPath).Params)
	if pool.has("target_size") {
		row["target_size"] = parseSize(pool["target_size"], 1)
	}
	if ratio, err := strconv.ParseFloat(pool["target_size_ratio"], 64); err == nil {
		row["target_size_ratio"] = ratio
	}
	return row
}

func listCephPools(r *request) (any, error) {
	pools, rows := r.sectionsAt(cephPoolsPath), []object{}
	for _, name := range sortedKeys(pools) {
		pool, applications := pools[name], object{}
		for _, application := range pool.list("application") {
			applications[application] = object{}
		}
		row := r.cephPoolRow(pool)
		row["pool_name"] = name
		row["type"] = pool["type"]
		row["application_metadata"] = applications
		row["crush_rule"] = 0
		row["crush_rule_name"] = pool["crush_rule"]
		rows = append(rows, row)
	}
	return rows, nil
}

func (r *request) cephPool() (values, error) {
	if pool := r.sectionsAt(cephPoolsPath)[r.params["name"]]; pool != nil {
		return pool, nil
	}
	return nil, failf("error with 'osd pool get': mon_cmd failed - unrecognized pool '%s'", r.params["name"])
}

func readCephPool(r *request) (any, error) {
	pool, err := r.cephPool()
	row := r.cephPoolRow(pool)
	row["name"] = r.params["name"]
	if r.params.flag("verbose") {
		row["application_list"] = pool.list("application")
	}
	return row, err
}

// createCephPool creates a pool. With erasure coding it creates two: a data pool and a replicated metadata pool.
func createCephPool(r *request) (any, error) {
	name := r.params["name"]
	coding := parseProperties(r.params["erasure-coding"], "")
	addStorage := r.params.flagOr("add_storages", len(coding) > 0)
	if err := r.require(storagesPath, "Datastore.Allocate"); addStorage && err != nil {
		return nil, err
	}
	pool := values{
		"type": "replicated", "application": "rbd", "crush_rule": "replicated_rule",
		"size": "3", "min_size": "2", "pg_num": "128", "pg_autoscale_mode": "warn",
	}
	pool.merge(r.params.without("node", "name", "add_storages", "erasure-coding"))
	made := sections{name: pool}
	storage := values{"type": "rbd", "pool": name, "krbd": "0", "content": "images,rootdir"}
	if len(coding) > 0 {
		data := pool.clone()
		pieces := coding.number("k")
		data.merge(values{
			"type": "erasure", "crush_rule": name + "-data",
			"size": strconv.Itoa(pieces + coding.number("m")), "min_size": strconv.Itoa(pieces),
		})
		pool["pg_num"] = "32"
		storage["pool"] = name + "-metadata"
		storage["data-pool"] = name + "-data"
		made = sections{name + "-data": data, name + "-metadata": pool}
	}
	return r.forkTask("cephcreatepool", name, func(*task) error {
		pools := r.sectionsAt(cephPoolsPath)
		for _, id := range sortedKeys(made) {
			if pools[id] != nil {
				return failf("pool '%s' already exists", id)
			}
			pools[id] = made[id]
		}
		if !addStorage {
			return nil
		}
		storage["storage"] = name
		_, err := r.call("POST", storagesPath, storage)
		return prefixError("adding PVE storage for ceph pool '"+name+"' failed: ", err)
	}), nil
}

// updateCephPool updates a pool. A new application is added to the pool's existing ones.
func updateCephPool(r *request) (any, error) {
	return r.forkTask("cephsetpool", r.params["name"], func(*task) error {
		pool, err := r.cephPool()
		if err != nil {
			return err
		}
		changes := r.params.without("node", "name", "application")
		if pool["type"] == "erasure" {
			changes = changes.without("size", "crush_rule")
		}
		if changes.has("size") && changes["size"] != pool["size"] {
			// Ceph resets min_size to the cluster's default whenever the size changes.
			pool["min_size"] = strconv.Itoa(min(defaultCephMinSize, changes.number("size")))
		}
		pool.merge(changes)
		application := r.params["application"]
		if application != "" && !slices.Contains(pool.list("application"), application) {
			pool["application"] += "," + application
		}
		return nil
	}), nil
}

func destroyCephPool(r *request) (any, error) {
	name, storages := r.params["name"], r.sectionsAt(storagesPath)
	return r.forkTask("cephdestroypool", name, func(*task) error {
		if _, err := r.cephPool(); err != nil {
			return err
		}
		users := slices.DeleteFunc(storages.idsWith("type", "rbd"), func(id string) bool {
			return cmp.Or(storages[id]["pool"], "rbd") != name && storages[id]["data-pool"] != name
		})
		for _, id := range users {
			if s, err := r.storageOn(r.node, id); err == nil && len(s.volumes()) > 0 && !r.params.flag("force") {
				return failf("ceph pool '%s' still in use by storage '%s'", name, id)
			}
		}
		delete(r.sectionsAt(cephPoolsPath), name)
		for _, id := range users {
			if r.params.flag("remove_storages") {
				delete(storages, id)
			}
		}
		return nil
	}), nil
}
