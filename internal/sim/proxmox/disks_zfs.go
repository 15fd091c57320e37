package proxmox

import (
	"regexp"
	"slices"
	"strings"
)

const spareDiskSize = tib

// spareDisk matches the disks that every node has in addition to its boot disk.
var spareDisk = regexp.MustCompile(`^/dev/sd[b-z]$`)

var minDisks = map[string]int{
	"single": 1, "mirror": 2, "raid10": 4,
	"raidz": 3, "raidz2": 4, "raidz3": 5,
	"draid": 3, "draid2": 4, "draid3": 5,
}

func init() {
	register(routes{
		"GET /nodes/{node}/disks/list":          listDisks,
		"GET /nodes/{node}/disks/zfs":           listZFSPools,
		"POST /nodes/{node}/disks/zfs":          createZFSPool,
		"GET /nodes/{node}/disks/zfs/{name}":    readZFSPool,
		"DELETE /nodes/{node}/disks/zfs/{name}": destroyZFSPool,
	})
}

func (r *request) zfsPools() sections { return r.sectionsAt("/nodes/" + r.node.name + "/disks/zfs") }

// usedDisks holds the disks that have been in a pool since they were last wiped.
func (r *request) usedDisks() sections { return r.sectionsAt("/nodes/" + r.node.name + "/disks/list") }

// listDisks shows a disk as used by ZFS until it is wiped, even if its pool was destroyed.
func listDisks(r *request) (any, error) {
	if r.params.flag("include-partitions") {
		return nil, notModelled("listing partitions")
	}
	rows := []object{}
	for letter := 'a'; letter <= 'z'; letter++ {
		device := "/dev/sd" + string(letter)
		row := object{"devpath": device, "size": spareDiskSize, "gpt": 0, "mounted": 0, "osdid": -1}
		switch {
		case !spareDisk.MatchString(device):
			row["used"], row["gpt"], row["size"] = "BIOS boot", 1, nodeDisk
		case r.usedDisks()[device] != nil:
			row["used"], row["gpt"] = r.usedDisks()[device]["used"], 1
		}
		if !r.params.has("type") || row["used"] == nil {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func listZFSPools(r *request) (any, error) {
	rows := []object{}
	for _, name := range sortedKeys(r.zfsPools()) {
		rows = append(rows, object{
			"name": name, "health": "ONLINE", "size": spareDiskSize, "free": spareDiskSize,
			"alloc": 0, "frag": 0, "dedup": 1,
		})
	}
	return rows, nil
}

func readZFSPool(r *request) (any, error) {
	name := r.params["name"]
	pool := r.zfsPools()[name]
	if pool == nil {
		return nil, failf("command '/sbin/zpool status -P %s' failed: exit code 1", name)
	}
	var disks []object
	for _, device := range pool.list("devices") {
		disks = append(disks, object{"name": device + "1", "state": "ONLINE", "leaf": 1})
	}
	return object{
		"name": name, "state": "ONLINE", "errors": "No known data errors", "leaf": 0,
		"children": []object{{"name": name, "state": "ONLINE", "leaf": 0, "children": disks}},
	}, nil
}

func checkZFSLayout(params values) error {
	level := params["raidlevel"]
	count := len(params.list("devices"))
	draid := parseProperties(params["draid-config"], "")
	switch needed := minDisks[level] - 2 + draid.number("data") + draid.number("spares"); {
	case len(draid) > 0 && !strings.HasPrefix(level, "draid"):
		return failf("draid-config set without using dRAID level")
	case level == "raid10" && count%2 != 0:
		return failf("raid10 needs an even number of disks")
	case level == "single" && count > 1:
		return failf("please give only one disk for single disk mode")
	case count < minDisks[level]:
		return failf("%s needs at least %d disks", level, minDisks[level])
	case count < needed:
		return failf("At least %d disks needed for current dRAID config", needed)
	}
	return nil
}

func createZFSPool(r *request) (any, error) {
	name := r.params["name"]
	for _, device := range r.params.list("devices") {
		switch {
		case device == "/dev/sda" || r.usedDisks()[device] != nil:
			return nil, failf("device '%s' is already in use", device)
		case !spareDisk.MatchString(device):
			return nil, failf("got unusual device path '%s'", device)
		}
	}
	if r.zfsPools()[name] != nil {
		return nil, failf("pool '%s' already exists on node '%s'", name, r.node.name)
	}
	if err := firstError(checkZFSLayout(r.params), r.checkPoolStorage(name)); err != nil {
		return nil, err
	}
	return r.forkTask("zfscreate", name, func(*task) error {
		r.zfsPools()[name] = r.params.clone()
		for _, device := range r.params.list("devices") {
			r.usedDisks()[device] = values{"used": "ZFS"}
		}
		if storages := r.sectionsAt(storagesPath); r.params.flag("add_storage") {
			if storages[name] == nil {
				storages[name] = values{"type": "zfspool", "pool": name, "content": "images,rootdir"}
			}
			storages[name]["nodes"] = strings.Join(sortedSet(append(storages[name].list("nodes"), r.node.name)), ",")
		}
		return nil
	}), nil
}

// checkPoolStorage checks that the new pool can be added as a storage. It may join an existing storage for the
// pool of the same name on other nodes.
func (r *request) checkPoolStorage(name string) error {
	switch existing := r.sectionsAt(storagesPath)[name]; {
	case !r.params.flag("add_storage"):
		return nil
	case existing == nil:
	case !existing.has("nodes") || slices.Contains(existing.list("nodes"), r.node.name):
		return failf("Storage ID '%s' already exists on node %s", name, r.node.name)
	case existing["type"] != "zfspool" || existing["pool"] != name:
		return failf("Option 'pool' (%s) does not match existing storage configuration '%s'", name, existing["pool"])
	}
	return r.require(storagesPath, "Datastore.Allocate")
}

func destroyZFSPool(r *request) (any, error) {
	name := r.params["name"]
	return r.forkTask("zfsremove", name, func(*task) error {
		pool := r.zfsPools()[name]
		if pool == nil {
			return failf("command 'zpool destroy %s' failed: exit code 1", name)
		}
		delete(r.zfsPools(), name)
		if r.params.flag("cleanup-disks") {
			for _, device := range pool.list("devices") {
				delete(r.usedDisks(), device)
			}
		}
		if r.params.flag("cleanup-config") {
			r.leavePoolStorages(name)
		}
		return nil
	}), nil
}

// leavePoolStorages removes the node from a pool's storages, and deletes any storage that has no node left.
func (r *request) leavePoolStorages(pool string) {
	storages := r.sectionsAt(storagesPath)
	for _, id := range storages.idsWith("pool", pool) {
		var others []string
		for _, n := range r.nodes {
			if n != r.node && (!storages[id].has("nodes") || slices.Contains(storages[id].list("nodes"), n.name)) {
				others = append(others, n.name)
			}
		}
		switch {
		case storages[id]["type"] != "zfspool":
		case len(others) == 0:
			delete(storages, id)
		default:
			storages[id]["nodes"] = strings.Join(others, ",")
		}
	}
}
