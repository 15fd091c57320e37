package vm_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

// Core plans again once the values are known, and fails the apply unless both plans agree.
func TestPlansAgreeWhateverUnknownValuesTurnOutToBe(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const (
		data    = `disks = { data = { size = "1GiB", delete_on_remove = true } }`
		twoNICs = `nics = { a = { mac = "02:00:00:00:00:01" }, b = {} }`
		onHost1 = running + "host_id = \"$host1\"\n"
	)
	// In each case, after has %s in place of an unknown value, and late is what that value turns out to be.
	cases := map[string]struct {
		before, after, late string
		engine              fields
	}{
		"same_disks":  {data, "disks = %s", `{ data = { size = "1GiB", delete_on_remove = true } }`, fields{"disk.#": 2}},
		"no_disks":    {data, "disks = %s", "{}", fields{"disk.#": 1}},
		"entry":       {data, "disks = { data = %s }", `{ size = "2GiB", storage_domain_id = "$fast" }`, fields{"disk.#": 2}},
		"same_domain": {data, `disks = { data = { storage_domain_id = %s } }`, `"$data"`, fields{"disk.#": 2}},
		"new_domain": {
			data, `disks = { data = { storage_domain_id = %s } }`, `"$fast"`,
			fields{"disk.new_domain_data.storage_domains.storage_domain.0.id": "$fast"},
		},
		"renamed":  {data, `disks = { db = { alias = %s } }`, `"renamed_data"`, fields{"disk.renamed_data.active": true}},
		"no_nics":  {`nics = { b = {} }`, "nics = %s", "{}", fields{"nic.#": 1}},
		"same_mac": {twoNICs, "nics = { c = { mac = %s }, b = {} }", `"02-00-00-00-00-01"`, fields{"nic.#": 3}},
		"host":     {onHost1, running + "host_id = %s", `"$host2"`, fields{"host.id": "$host2"}},
		"os":       {running, running + "os_type = %s", `"windows_2022"`, fields{"time_zone.name": "GMT Standard Time"}},
		"cores":    {onHost1, onHost1 + "cpu_cores = %s", "1", fields{"status": "up"}},
	}
	var before, after string
	names := slices.Sorted(maps.Keys(cases))
	for _, name := range names {
		c := cases[name]
		before += r.resource(name, c.before)
		after += r.resource(name, fmt.Sprintf(c.after, "terraform_data."+name+".output")) +
			r.expand(fmt.Sprintf("resource \"terraform_data\" %q { input = %s }\n", name, c.late))
	}
	r.Configure(before).Apply()
	r.Converge(after).ExpectWarning(`VM "no_disks" may have a disk deleted`).ExpectWarning(`VM "os" may restart`)
	for _, name := range names {
		r.guest(name).expectEngine(cases[name].engine)
	}
}
