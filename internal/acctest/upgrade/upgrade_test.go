package upgrade

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func forEachFixture(t *testing.T, test func(*testing.T, fixture, *engine, *acctest.Workspace)) {
	t.Helper()
	dirs, err := filepath.Glob(filepath.Join("testdata", "*", "*"))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("there are no fixtures: %v", err)
	}
	for _, dir := range dirs {
		t.Run(strings.TrimPrefix(filepath.ToSlash(dir), "testdata/"), func(t *testing.T) {
			t.Parallel()
			f, e, w := restore(t, dir)
			test(t, f, e, w)
		})
	}
}

func TestReleasedStateOpensAndIsEdited(t *testing.T) {
	t.Parallel()
	forEachFixture(t, func(t *testing.T, f fixture, e *engine, w *acctest.Workspace) {
		disks := e.disks()
		resources := w.Resources()
		guest := guestAddress(resources)
		replayed := len(e.Events.All())
		plan := w.Plan()
		switch f.Plan {
		case "replace":
			plan.ExpectOnly(guest, "replace")
			w.ApplyPlan()
		case "restart":
			plan.ExpectOnly(guest, "update").ExpectWarning("restart")
			if effects := w.PlannedEffects(); len(effects) != 1 || effects[0].Kind != effect.Restart {
				t.Errorf("the effects are %+v, want the restart alone", effects)
			}
			w.ApplyPlan()
			expectEvents(t, e.Events.All()[replayed:], server.Stopped, server.Started)
			w.ExpectAttrs(guest, map[string]string{"pending_changes.#": "0"})
		default:
			plan.ExpectEmpty().ExpectNoWarning()
			w.ApplyPlan()
			if writes := e.Writes(); len(writes) > 0 {
				t.Errorf("the upgrade wrote %v", writes)
			}
			for address, now := range w.Resources() {
				if !strings.HasPrefix(address, "data.") {
					expectKeptValues(t, address, wire.Of(resources[address]), wire.Of(now))
				}
			}
		}

		before := len(e.Events.All())
		edited := acctest.Edit(t, w.ReadFile(configFile), `"before"`, `"after"`)
		w.Converge(edited).ExpectOnly(guest, "update")
		expectEvents(t, e.Events.All()[before:])
		if got := e.descriptions(); len(got) != 1 || strings.TrimSpace(got[0]) != "after" {
			t.Errorf("after the edit the guests' descriptions are %q", got)
		}
		if diff := cmp.Diff(disks, e.disks()); diff != "" && f.Plan != "replace" {
			t.Errorf("the disks changed (-before +now):\n%s", diff)
		}
		w.Destroy()
		expectDestroyed(t, f, e, disks)
	})
}

func TestReleasedStateIsDestroyedWithoutAnApply(t *testing.T) {
	t.Parallel()
	forEachFixture(t, func(t *testing.T, f fixture, e *engine, w *acctest.Workspace) {
		if f.Plan == "" {
			w.Plan("-refresh=false").ExpectEmpty()
		}
		disks := e.disks()
		w.Destroy()
		expectDestroyed(t, f, e, disks)
	})
}

func guestAddress(resources map[string]wire.Object) string {
	for address := range resources {
		if strings.HasSuffix(address, ".web") {
			return address
		}
	}
	return ""
}

// leased names the attributes that hold addresses, which differ in each run of a simulator.
var leased = []string{"ip_address", "ip_addresses", "ipv4", "ipv6", "ipv4_addresses", "ipv6_addresses"}

// expectKeptValues checks that every value which the release stored is still in state.
func expectKeptValues(t *testing.T, path string, old, now wire.Value) {
	t.Helper()
	for name, field := range old.Object() {
		if !slices.Contains(leased, name) {
			expectKeptValues(t, path+"."+name, wire.Of(field), wire.Of(now.Object()[name]))
		}
	}
	if old.Object() != nil || old.Absent() {
		return
	}
	if oldText, scalar := old.Text(); scalar {
		text, _ := now.Text()
		// A mount point's volume used to read as its storage alone.
		corrected := strings.HasSuffix(path, "mount_point[].volume") && strings.HasPrefix(text, oldText+":")
		if text != oldText && !corrected {
			t.Errorf("%s was %q, and is now %q", path, oldText, text)
		}
		return
	}
	if len(old.List()) != len(now.List()) {
		t.Errorf("%s had %d elements, and now has %d", path, len(old.List()), len(now.List()))
		return
	}
	for i, element := range sortedIfScalars(old) {
		expectKeptValues(t, path+"[]", element, sortedIfScalars(now)[i])
	}
}

// sortedIfScalars returns a list's elements, with scalars sorted. The order of a set of IDs depends on the IDs.
func sortedIfScalars(list wire.Value) []wire.Value {
	return slices.SortedStableFunc(slices.Values(list.List()), func(a, b wire.Value) int {
		first, _ := a.Text()
		second, _ := b.Text()
		return strings.Compare(first, second)
	})
}

func expectEvents(t *testing.T, events []server.Event, want ...server.EventKind) {
	t.Helper()
	isOfKind := func(event server.Event, kind server.EventKind) bool { return event.Kind == kind }
	if !slices.EqualFunc(events, want, isOfKind) {
		t.Errorf("the engine did %v, want %v", events, want)
	}
}

// expectDestroyed checks that the guest and its own disks are gone, and that the others are the same.
func expectDestroyed(t *testing.T, f fixture, e *engine, before map[string]string) {
	t.Helper()
	if guests := e.descriptions(); len(guests) > 0 {
		t.Errorf("destroy left %d guests", len(guests))
	}
	want := maps.Clone(before)
	maps.DeleteFunc(want, func(name, _ string) bool { return !slices.Contains(f.Kept, name) })
	if len(want) != len(f.Kept) {
		t.Fatalf("the replay made the disks %v, want %q among them", before, f.Kept)
	}
	if diff := cmp.Diff(want, e.disks()); diff != "" {
		t.Errorf("the disks after destroy (-want +got):\n%s", diff)
	}
}
