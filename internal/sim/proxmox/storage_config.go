package proxmox

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

// storageContents holds the content types that each type of storage supports, and its default ones.
var storageContents = map[string]struct{ possible, usual string }{
	"dir":     {fileContents + " none", "images,rootdir"},
	"nfs":     {fileContents, "images"},
	"cifs":    {fileContents, "images"},
	"pbs":     {"backup none", "backup"},
	"lvm":     {"images rootdir", "images"},
	"lvmthin": {"images rootdir", "images,rootdir"},
	"zfspool": {"images rootdir", "images,rootdir"},
	"rbd":     {"images rootdir", "images"},
}

const fileContents = "backup images import iso rootdir snippets vztmpl"

func init() {
	const (
		common  = " nodes disable content"
		backups = common + " prune-backups max-protected-backups maxfiles"
		files   = backups + " bwlimit content-dirs format mkdir create-base-path create-subdirs preallocation" +
			" snapshot-as-volume-chain"
	)
	family := (&sectionConfig{
		path: storagesPath, idParam: "storage",
		missing:   "storage '{}' does not exist",
		duplicate: "storage ID '{}' already defined",
		failure:   "{} storage failed: ",
		types: map[string]string{
			"dir":  "path!! shared is_mountpoint" + files,
			"nfs":  "server!! export!! path options" + files,
			"cifs": "server!! share!! path options subdir username password domain smbversion" + files,
			"pbs":  "server!! datastore!! namespace port username password encryption-key fingerprint" + backups,
			"lvm": `vgname!! base shared saferemove saferemove_throughput saferemove-stepsize tagged_only
				snapshot-as-volume-chain bwlimit` + common,
			"lvmthin": "vgname!! thinpool!! bwlimit" + common,
			"zfspool": "pool!! blocksize sparse mountpoint bwlimit" + common,
			"rbd":     "pool data-pool krbd namespace bwlimit" + common,
		},
		secrets: []string{"password"},
		visible: func(r *request, id string, _ values) bool {
			return r.hasPrivilege("/storage/"+id, "Datastore.Audit", "Datastore.AllocateSpace")
		},
		check: checkStorage,
		remove: func(r *request, id string, _ values) error {
			delete(r.access.acl, "/storage/"+id)
			return nil
		},
		view: func(_ *request, _ string, settings values, row object) {
			if (&storage{settings: settings}).shared() {
				row["shared"] = 1
			}
		},
	}).routes()
	for _, name := range []string{"POST /storage", "PUT /storage/{storage}"} {
		family[name] = withStorageResponse(family[name])
	}
	register(family)
}

// withStorageResponse adds the response to a create or update. No other response contains the encryption key.
func withStorageResponse(write handler) handler {
	return func(r *request) (any, error) {
		if r.params["encryption-key"] == "autogen" {
			secret := rand.Text()
			fingerprint := strings.ToLower(fingerprintOf([]byte(secret)))
			r.params["encryption-key"] = fmt.Sprintf(`{"kdf":null,"data":%q,"fingerprint":%q}`, secret, fingerprint)
		}
		if _, err := write(r); err != nil {
			return nil, err
		}
		id := r.params["storage"]
		response := object{"storage": id, "type": r.sectionsAt(storagesPath)[id]["type"]}
		if response["type"] == "pbs" {
			config := values{}
			config.merge(values{"encryption-key": r.params["encryption-key"]})
			response["config"] = config
		}
		return response, nil
	}
}

func fingerprintOf(data []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(data)), " ", ":")
}

func checkStorage(r *request, id string, old, next values) error {
	s := &storage{id: id, settings: next}
	const chain = "snapshot-as-volume-chain"
	if old != nil && s.root() != "" && (r.params.has(chain) || old[chain] != next[chain]) {
		return failf("can't change value of fixed parameter '%s'", chain)
	}
	if s.is("dir") && !path.IsAbs(next["path"]) {
		return failf("illegal path for directory storage: %s", next["path"])
	}
	if s.root() != "" {
		next["path"] = path.Clean(s.root())
	}
	if text := r.params["encryption-key"]; text != "" {
		var key struct{ Data, Fingerprint string }
		if json.Unmarshal([]byte(text), &key) != nil || key.Data == "" {
			return failf("Value does not seems like a valid, JSON formatted encryption key!")
		}
		next["encryption-key"] = cmp.Or(key.Fingerprint, "1")
	}
	return firstError(checkRetention(r.params), normalizeContent(next))
}

// normalizeContent silently drops the content types that the storage's type does not support, as the engine does.
func normalizeContent(settings values) error {
	contents := storageContents[settings["type"]]
	possible := strings.Fields(contents.possible)
	settings["content"] = cmp.Or(settings["content"], contents.usual)
	held := slices.DeleteFunc(sortedSet(settings.list("content")), func(content string) bool {
		return !slices.Contains(possible, content)
	})
	switch {
	case len(held) > 1 && slices.Contains(held, "none"):
		return failf("unable to combine 'none' with other content types")
	case len(held) == 0 && !slices.Contains(possible, "none"):
		return failf("storage does not support content type 'none'")
	}
	settings["content"] = cmp.Or(strings.Join(held, ","), "none")
	return nil
}

// checkRetention validates the prune-backups parameter.
func checkRetention(params values) error {
	keep := parseProperties(params["prune-backups"], "")
	counted := slices.ContainsFunc(keep.without("keep-all").keys(), func(key string) bool { return keep.number(key) > 0 })
	if keep.flag("keep-all") && counted {
		return badParam("prune-backups", "invalid format - keep-all cannot be set together with other options.")
	}
	return nil
}
