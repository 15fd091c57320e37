package vm

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
)

// WholeSuffix is appended to an import id to import the VM's disks, NICs and cloud-init settings as declared,
// so that a configuration that lists them plans no update. A plain import cannot do that, because a destroy
// deletes declared disks and an import cannot see whether the configuration has them.
const WholeSuffix = generic.WholeSuffix

// StoredSecrets returns the paths of the secret attributes that had a value on the engine, by the driver's part of
// private state.
func StoredSecrets(data []byte) ([]string, error) {
	var private privateState
	err := json.Unmarshal(data, &private)
	var paths []string
	for _, field := range private.Secrets {
		paths = append(paths, secretPaths[field])
	}
	return paths, err
}

// declaredImportState returns the state after an import with [WholeSuffix], and assigns a key to each device.
func (r observation) declaredImportState(prior tfvalue.Object, private *privateState) tfvalue.Object {
	prior = maps.Clone(prior)
	declare := func(attribute string, entries tfvalue.Object) {
		if len(entries) > 0 {
			prior[attribute] = entries.Value(fields().Get(attribute).Type)
		}
	}
	declare("disks", declareDisks(r.current.String("name"), private.Disks))
	declare("nics", declareNICs(private.NICs))
	blocks := []string{initializationBlock, "initialization_nic"}
	for _, name := range blocks {
		// A block is read only if the prior state has it.
		prior[name] = fields().Get(name).Value(tfvalue.Object{})
	}
	values := r.state(prior, private)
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

// plainImportState returns the state after any other import. It shows the devices under the keys that the
// configuration most likely has, because "tofu import" evaluates outputs against state alone.
func (r observation) plainImportState(prior tfvalue.Object, private *privateState) tfvalue.Object {
	values, keyed := r.state(prior, private), private.clone()
	if entries := declareDisks(r.current.String("name"), keyed.Disks); len(entries) > 0 {
		values["disks"] = diskEntries(keyed.Disks, entries, true)
	}
	if entries := declareNICs(keyed.NICs); len(entries) > 0 {
		values["nics"] = nicEntries(keyed.NICs, entries, true)
	}
	return values
}

// withoutDevices removes the suggested devices that suggestedState added.
func withoutDevices(values tfvalue.Object) tfvalue.Object {
	values = maps.Clone(values)
	values["disks"] = fields().Get("disks").None()
	values["nics"] = fields().Get("nics").None()
	return values
}

// holdsText reports whether someone filled in the block. An unused block has only the engine's default flags
// and protocol.
func holdsText(block tfvalue.Object) bool {
	for name, value := range block {
		if name != "network_protocol" && tfvalue.AsString(value) != "" {
			return true
		}
	}
	return false
}

// declareDisks assigns a key to each disk and returns the entries of "disks". It leaves Kubernetes volumes to
// their driver. A shared disk or a direct LUN is declared by disk_id, so that the VM does not own it.
func declareDisks(vmName string, disks []Disk) tfvalue.Object {
	// The engine's order must not decide which of two equal aliases gets the plain key.
	slices.SortFunc(disks, func(a, b Disk) int { return cmp.Compare(a.ID, b.ID) })
	entries := tfvalue.Object{}
	typ := tfvalue.ElementType(fields().Get("disks").Type)
	for i := range disks {
		d := &disks[i]
		if isKubernetesVolume(d.Alias) || d.Spare {
			continue
		}
		stem, ours := strings.CutPrefix(d.Alias, vmName+"_")
		if !ours && d.Bootable {
			stem = "root"
		}
		d.Key = freeKey(entries, cmp.Or(stem, "disk"))
		d.Imported = false
		d.Owned = !d.Shareable && d.Domain != ""
		entry := tfvalue.Object{"size": tfvalue.String(attr.FormatSize(d.Size))}
		if !d.Owned {
			entry["disk_id"] = tfvalue.String(d.ID)
		}
		entries[d.Key] = entry.Value(typ)
	}
	return entries
}

func freeKey(taken tfvalue.Object, stem string) string {
	stem = strings.ReplaceAll(stem, ":", "_") // A key must never start with unmanagedPrefix.
	key := stem
	for n := 2; taken[key].Type() != nil; n++ {
		key = stem + "_" + strconv.Itoa(n)
	}
	return key
}

func declareNICs(nics []NIC) tfvalue.Object {
	entries := tfvalue.Object{}
	typ := tfvalue.ElementType(fields().Get("nics").Type)
	for i := range nics {
		nics[i].Key = nics[i].Name
		entries[nics[i].Key] = tfvalue.Object{}.Value(typ)
	}
	return entries
}
