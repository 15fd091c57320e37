package vm

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
)

// testValues holds attributes as strings, ints and booleans.
type testValues map[string]any

func (p testValues) values() tfvalue.Object {
	values := tfvalue.Object{}
	for name, value := range p {
		switch v := value.(type) {
		case string:
			values[name] = tfvalue.String(v)
		case int:
			values[name] = tfvalue.Int(int64(v))
		case bool:
			values[name] = tfvalue.Bool(v)
		case tftypes.Value:
			values[name] = v
		}
	}
	return values
}

func runningVM(settings, running testValues) VM {
	all := testValues{
		"cpu_sockets": 2, "cpu_cores": 1, "cpu_threads": 1, "os_type": "other", "huge_pages": 0, "cluster_id": "a",
		"memory": "2GiB", "memory_guaranteed": "1GiB", "maximum_memory": "8GiB",
	}
	maps.Copy(all, settings)
	return VM{Status: "up", Host: "host1", Settings: all.values(), Running: running.values()}
}

func TestStepsNameTheSettingsThatNeedARestart(t *testing.T) {
	t.Parallel()
	hosts := func(id string) tftypes.Value {
		return stringCollection(fields().Get("placement_policy_host_ids").Type, []string{id})
	}
	for name, c := range map[string]struct {
		have, running, want testValues
		restarts            string
	}{
		"comment":                {want: testValues{"comment": "new"}},
		"more sockets":           {want: testValues{"cpu_sockets": 4}},
		"fewer sockets":          {want: testValues{"cpu_sockets": 1}, restarts: "cpu_sockets"},
		"fewer sockets on Linux": {have: testValues{"os_type": "rhel_9x64"}, want: testValues{"cpu_sockets": 1}},
		"sockets with cores": {
			want:     testValues{"cpu_sockets": 4, "cpu_cores": 2},
			restarts: "cpu_cores cpu_sockets",
		},
		"sockets beside pending cores": {
			have:     testValues{"cpu_cores": 2},
			running:  testValues{"cpu_cores": 1},
			want:     testValues{"cpu_sockets": 4},
			restarts: "cpu_sockets",
		},
		"more memory":             {want: testValues{"memory": "4GiB", "memory_guaranteed": "3GiB"}},
		"an odd amount more":      {want: testValues{"memory": "2100MiB"}, restarts: "memory"},
		"memory past its maximum": {want: testValues{"memory": "16GiB"}, restarts: "maximum_memory memory"},
		"memory past the running limit": {
			have:     testValues{"maximum_memory": "64GiB"},
			running:  testValues{"maximum_memory": "8GiB"},
			want:     testValues{"memory": "16GiB"},
			restarts: "memory",
		},
		"less memory": {want: testValues{"memory": "512MiB"}, restarts: "memory memory_guaranteed"},
		"memory with huge pages": {
			have:     testValues{"huge_pages": 2048},
			want:     testValues{"memory": "4GiB"},
			restarts: "memory",
		},
		"taking back a pending change": {
			have:    testValues{"cpu_cores": 4},
			running: testValues{"cpu_cores": 1},
			want:    testValues{"cpu_cores": 1},
		},
		"a third value": {
			have:     testValues{"cpu_cores": 4},
			running:  testValues{"cpu_cores": 1},
			want:     testValues{"cpu_cores": 2},
			restarts: "cpu_cores",
		},
		"cluster": {want: testValues{"cluster_id": "b", "comment": "new"}, restarts: "cluster_id"},
		"pinning where it runs": {
			want: testValues{"placement_policy_affinity": "pinned", "placement_policy_host_ids": hosts("host1")},
		},
		"pinning elsewhere": {
			want:     testValues{"placement_policy_affinity": "pinned", "placement_policy_host_ids": hosts("host2")},
			restarts: "placement_policy_affinity placement_policy_host_ids",
		},
	} {
		all, err := Steps(runningVM(c.have, c.running), Desired{Settings: c.want.values()})
		if got := strings.Join(all.Restarting(), " "); err != nil || len(all) == 0 || got != c.restarts {
			t.Errorf("%s: %d steps restart for %q, want some for %q (%v)", name, len(all), got, c.restarts, err)
		}
	}
}

func TestEquivalentValuesNeedNoStep(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ have, running, want testValues }{
		"nothing declared":     {},
		"another spelling":     {want: testValues{"memory": "2048 mib"}},
		"less than a MiB more": {want: testValues{"memory": "2147483649"}},
		"a pending change": {
			have:    testValues{"cpu_cores": 4},
			running: testValues{"cpu_cores": 1},
			want:    testValues{"cpu_cores": 4},
		},
		"no link, declared so":  {want: testValues{"lease": ""}},
		"a mode that is alike":  {have: testValues{"cpu_mode": "custom"}, want: testValues{"cpu_mode": "host_model"}},
		"a value not yet known": {want: testValues{"cpu_cores": tfvalue.UnknownOf(tftypes.Number)}},
		"availability, no lease": {
			have: testValues{"high_availability": false},
			want: testValues{"high_availability": false},
		},
	} {
		all, err := Steps(runningVM(c.have, c.running), Desired{Settings: c.want.values()})
		if err != nil || len(all) > 0 {
			t.Errorf("%s: got %d steps (%v), want none", name, len(all), err)
		}
	}
}

func TestKeysBindToDisks(t *testing.T) {
	t.Parallel()
	boot := Disk{ID: "boot", Alias: "debian", Attachment: Attachment{Bootable: true}}
	for name, c := range map[string]struct {
		disks []Disk
		want  map[string]testValues
		// bound lists key=id, or holds a word of the error.
		bound string
	}{
		"by boot flag": {
			[]Disk{boot},
			map[string]testValues{"root": {"bootable": true}, "data": {}},
			"root=boot",
		},
		"own disk first": {
			[]Disk{{ID: "1", Key: "data", Alias: "x"}, {ID: "2", Alias: "web_data"}},
			map[string]testValues{"data": {}},
			"data=1",
		},
		"own detached disk": {
			[]Disk{{ID: "1", Key: "data", Presence: detached}, {ID: "2", Alias: "web_data"}},
			map[string]testValues{"data": {}},
			"data=1",
		},
		"restored disk": {
			[]Disk{{ID: "1", Key: "data", Presence: deleted}, {ID: "2", Alias: "web_data"}},
			map[string]testValues{"data": {}},
			"data=2",
		},
		"alias before key": {
			[]Disk{{ID: "1", Alias: "data"}, {ID: "2", Alias: "web_data"}, {ID: "3", Alias: "db"}},
			map[string]testValues{"data": {"alias": "db"}},
			"data=3",
		},
		"default before key": {
			[]Disk{{ID: "1", Alias: "data"}, {ID: "2", Alias: "web_data"}},
			map[string]testValues{"data": {}},
			"data=2",
		},
		"disk_id before others": {
			[]Disk{{ID: "1", Key: "a", Alias: "web_a"}},
			map[string]testValues{"a": {}, "b": {"disk_id": "1"}},
			"b=1",
		},
		"renamed key": {
			[]Disk{{ID: "1", Key: "old", Alias: "web_old"}},
			map[string]testValues{"new": {"alias": "web_old"}},
			"new=1",
		},
		"claimed disk": {[]Disk{{ID: "1", Key: "a", Alias: "b"}}, map[string]testValues{"a": {}, "b": {}}, "a=1"},
		"two disks": {
			[]Disk{{ID: "1", Alias: "data"}, {ID: "2", Alias: "data"}},
			map[string]testValues{"data": {}},
			"several",
		},
		"two keys": {
			[]Disk{{ID: "1", Alias: "x"}},
			map[string]testValues{"a": {"alias": "x"}, "b": {"alias": "x"}},
			"both",
		},
	} {
		want := Desired{Name: "web", Disks: map[string]DiskSpec{}}
		for key, entry := range c.want {
			want.Disks[key] = readDiskSpec(entry.values())
		}
		b, err := bindDisks(VM{Disks: c.disks}, want)
		var pairs []string
		for _, key := range slices.Sorted(maps.Keys(b.disks)) {
			pairs = append(pairs, key+"="+b.disks[key].ID)
		}
		ok := strings.Join(pairs, " ") == c.bound
		if err != nil {
			ok = strings.Contains(err.Error(), c.bound)
		}
		if !ok {
			t.Errorf("%s: bound %v (%v), want %s", name, pairs, err, c.bound)
		}
	}
}

// A field that a newer engine adds has no options and no conversion.
func TestFieldWithoutOptionsWaitsForTheNextBoot(t *testing.T) {
	t.Parallel()
	s := setting{Field: attr.Field{Name: "vendor_knob", Type: tftypes.Number, Wire: "vendor.knob", Kind: attr.Integer}}
	body, err := encode([]setting{s}, testValues{"vendor_knob": 7}.values())
	decoded := tfvalue.AsInt(s.decode(body, tftypes.Value{}))
	if err != nil || body.Int("vendor.knob") != 7 || decoded != 7 || costOf(s) != guest.NextBoot {
		t.Errorf("encoded %v (%v) at cost %v", body, err, costOf(s))
	}
}

func TestTablesNameWhatExists(t *testing.T) {
	t.Parallel()
	for name := range conversions() {
		if _, ok := fields().Find(name); !ok {
			t.Errorf("there is a conversion for %s, which is no attribute", name)
		}
	}
	for _, s := range settings() {
		if !slices.Contains([]string{"", costLive, costHot, costOffline}, s.Cost) {
			t.Errorf("%s has the unknown cost %q", s.Name, s.Cost)
		}
	}
	for _, row := range Costs() {
		if _, ok := fields().Find(row.Attribute); !ok {
			t.Errorf("the table of costs has %s, which is no attribute", row.Attribute)
		}
	}
	for _, part := range followedCollections {
		if call := part.list("id"); call.Method != http.MethodGet {
			t.Errorf("the request for %s is not a read", part.field)
		}
	}
}
