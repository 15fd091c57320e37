package proxmox

import "cmp"

func init() {
	const (
		common = " nodes disable content bwlimit"
		files  = common + " content-dirs format mkdir create-base-path create-subdirs preallocation prune-backups max-protected-backups maxfiles snapshot-as-volume-chain"
	)
	serve((&sectionConfig{
		path: storagesPath, idParam: "storage",
		missing: "storage '{}' does not exist", duplicate: "storage ID '{}' already defined", failure: "{} storage failed: ",
		types: map[string]string{
			"dir":     "path!! shared is_mountpoint" + files,
			"nfs":     "server!! export!! path options" + files,
			"lvm":     "vgname!! base shared saferemove saferemove_throughput saferemove-stepsize tagged_only snapshot-as-volume-chain" + common,
			"lvmthin": "vgname!! thinpool!!" + common,
			"zfspool": "pool!! blocksize sparse mountpoint" + common,
		},
		visible: func(r *request, id string, _ values) bool {
			return r.may("/storage/"+id, "Datastore.Audit", "Datastore.AllocateSpace")
		},
		check: func(_ *request, id string, _, next values) error {
			next["content"] = cmp.Or(next["content"], "images")
			if next["type"] == "nfs" {
				next["path"] = (&storage{id: id, settings: next}).root()
			}
			return nil
		},
		written: func(id string, settings values) any { return object{"storage": id, "type": settings["type"]} },
	}).routes())
}
