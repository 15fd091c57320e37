package vm

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// WholeSuffix ends the id of an import that declares the VM's disks, NICs and
// cloud-init settings, so that a configuration which lists them plans no update.
// A plain import cannot do that: destroy deletes declared disks, and an import
// does not see whether the configuration has them.
const WholeSuffix = "/whole"

// wholeState gives the state of such an import, and gives each device its key.
func (r reading) wholeState(prior tfvalue.Object, rec *record) tfvalue.Object {
	prior = maps.Clone(prior)
	declare := func(attribute string, entries tfvalue.Object) {
		if len(entries) > 0 {
			prior[attribute] = entries.Value(fields().Get(attribute).Type)
		}
	}
	declare("disks", declareDisks(r.current.String("name"), rec.Disks))
	declare("nics", declareNICs(rec.NICs))
	blocks := []string{initializationBlock, "initialization_nic"}
	for _, name := range blocks {
		// Only a block that state has is read.
		prior[name] = fields().Get(name).Value(tfvalue.Object{})
	}
	values := r.state(prior, rec)
	for _, f := range fields() {
		switch {
		case f.Codec == "size" && values.Known(f.Name):
			values[f.Name] = tfvalue.String(attr.FormatSize(bytesOf(values[f.Name])))
		case slices.Contains(blocks, f.Name) && !slices.ContainsFunc(values.Objects(f.Name), holdsText):
			values[f.Name] = f.None()
		}
	}
	return values
}

// suggestedState gives the state after any other import. It shows the devices under the keys that the
// configuration most likely has, because "tofu import" evaluates outputs against state alone.
func (r reading) suggestedState(prior tfvalue.Object, rec *record) tfvalue.Object {
	values, keyed := r.state(prior, rec), rec.clone()
	if entries := declareDisks(r.current.String("name"), keyed.Disks); len(entries) > 0 {
		values["disks"] = diskEntries(keyed.Disks, entries, true)
	}
	if entries := declareNICs(keyed.NICs); len(entries) > 0 {
		values["nics"] = nicEntries(keyed.NICs, entries, true)
	}
	return values
}

// withoutDevices undoes suggestedState.
func withoutDevices(values tfvalue.Object) tfvalue.Object {
	values = maps.Clone(values)
	values["disks"], values["nics"] = fields().Get("disks").None(), fields().Get("nics").None()
	return values
}

// holdsText tells a block that someone filled in from one with the engine's switches alone.
func holdsText(block tfvalue.Object) bool {
	for name, value := range block {
		if name != "network_protocol" && tfvalue.AsString(value) != "" {
			return true
		}
	}
	return false
}

// declareDisks leaves Kubernetes volumes to their driver, and declares a shared
// disk or a direct LUN as one that the VM does not own.
func declareDisks(vmName string, disks []Disk) tfvalue.Object {
	// The engine's order must not decide which of two equal aliases gets the plain key.
	slices.SortFunc(disks, func(a, b Disk) int { return cmp.Compare(a.ID, b.ID) })
	entries, typ := tfvalue.Object{}, tfvalue.ElementType(fields().Get("disks").Type)
	for i := range disks {
		d := &disks[i]
		if kubernetesVolume(d.Alias) {
			continue
		}
		stem, ours := strings.CutPrefix(d.Alias, vmName+"_")
		if !ours && d.Bootable {
			stem = "root"
		}
		d.Key, d.Found, d.Owned = freeKey(entries, cmp.Or(stem, "disk")), false, !d.Shareable && d.Domain != ""
		entry := tfvalue.Object{"size": tfvalue.String(attr.FormatSize(d.Size))}
		if !d.Owned {
			entry["disk_id"] = tfvalue.String(d.ID)
		}
		entries[d.Key] = entry.Value(typ)
	}
	return entries
}

func freeKey(taken tfvalue.Object, stem string) string {
	stem = strings.ReplaceAll(stem, ":", "_") // never the prefix of undeclared devices
	key := stem
	for n := 2; taken[key].Type() != nil; n++ {
		key = stem + "_" + strconv.Itoa(n)
	}
	return key
}

func declareNICs(nics []NIC) tfvalue.Object {
	entries, typ := tfvalue.Object{}, tfvalue.ElementType(fields().Get("nics").Type)
	for i := range nics {
		nics[i].Key = nics[i].Name
		entries[nics[i].Key] = tfvalue.Object{}.Value(typ)
	}
	return entries
}
