package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/effect/change"
)

// describePossible adds what the rest of the plan tells about an effect whose whole list is unknown.
func (res *resource) describePossible(e effect.Effect, effects change.JSON, planned differences) effect.Effect {
	var causes []string
	for _, d := range planned {
		if !d.computed && d.to == unknownText {
			causes = append(causes, d.root())
		}
	}
	if len(causes) > 0 {
		e.Reason = "depends on " + strings.Join(slices.Compact(causes), ", ")
	}
	disks := effects.Destroy.OfKind(effect.DeleteData)
	switch {
	case e.Kind == effect.DeleteData && len(disks) > 0 && res.before != nil:
		if boot := res.bootDisk(disks); len(boot) > 0 && onlyRebuilds(effects.Planned, planned) {
			e.Name, e.Size = "its boot "+withNoun(res.effectLine(boot[0]).Object), boot[0].Size
			break
		}
		var names []string
		for _, disk := range disks {
			names = append(names, res.effectLine(disk).Object)
		}
		e.Name = "any disk, such as " + strings.Join(names, ", ")
		if len(disks) == 1 {
			e.Size = disks[0].Size
		}
	case e.Kind == effect.Overwrite && res.before == nil:
		e.Name = cmp.Or(asText(res.after["id"]), res.describe(res.after))
		e.Reason = "only if it exists already"
	case e.Kind == effect.Overwrite && !res.isGuest():
		e.Name = cmp.Or(res.describe(res.before), asText(res.before["id"]))
	case res.isGuest() && !slices.Contains([]effect.Kind{effect.DeleteData, effect.Delete, effect.Detach}, e.Kind):
		e.Name = res.describe(res.before)
	}
	return e
}

// withNoun starts a disk's name with the word "disk", which Proxmox VE's names lack.
func withNoun(name string) string { return "disk " + strings.TrimPrefix(name, "disk ") }

// onlyRebuilds reports whether a rebuild is the only thing in an update that could delete a disk.
func onlyRebuilds(effects effect.List, planned differences) bool {
	mayDelete := func(d difference) bool {
		root := d.root()
		removes := d.whole && d.from != noneText || strings.HasSuffix(d.path, ".disk_id") ||
			strings.HasSuffix(d.path, ".path_in_datastore") && d.to != unknownText
		return root == "efi_disk" || root == "tpm_state" || strings.HasPrefix(root, "disk") && removes
	}
	return len(effects.OfKind(effect.Rebuild)) > 0 && !slices.ContainsFunc(planned, mayDelete)
}

// bootDisk returns the one among a guest's disks that came from its origin, if the prior state tells.
func (res *resource) bootDisk(disks effect.List) effect.List {
	var ids []string
	declared := slices.AppendSeq(slices.Clone(asList(res.before["disk"])), maps.Values(asObject(res.before["disks"])))
	for _, element := range declared {
		disk := asObject(element)
		switch {
		case disk["bootable"] == true:
			ids = append(ids, asText(disk["id"]))
		case !isEmpty(disk["file_id"]) || !isEmpty(disk["import_from"]):
			ids = append(ids, asText(disk["datastore_id"])+":"+asText(disk["path_in_datastore"]))
		}
	}
	switch {
	case len(disks) == 1:
		return disks
	case len(ids) != 1:
		return nil
	}
	return slices.DeleteFunc(slices.Clone(disks), func(e effect.Effect) bool { return e.ID != ids[0] })
}
