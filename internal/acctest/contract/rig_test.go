package contract

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
)

// role is what a disk is for, and also its size in GiB. The size tells disks apart on every engine.
type role int64

const (
	dataDisk       role = 5
	logDisk        role = 6
	foreignDisk    role = 7
	byHandDisk     role = 8
	standaloneDisk role = 9
	bootDisk       role = 10
	// newImage and badImage are the boot disks of two other origins. A guest never answers with the second.
	newImage role = 11
	badImage role = 12
	// grownDisk is a size that no new disk has, so it stands for a disk's data where IDs change.
	grownDisk role = 57
)

// spec describes a guest's configuration in terms that hold for every kind. Each has a boot disk and a NIC.
type spec struct {
	// Name may use ${count.index}.
	Name, Description string
	// Count makes several guests.
	Count int
	// Setting is a number that only a restart changes.
	Setting int
	// LeavePower leaves the power undeclared. Otherwise the guest is to run.
	LeavePower bool
	Disks      []diskSpec
	// DiskKeys is an expression for a list. Each element makes a data disk with delete_on_remove.
	DiskKeys  string
	Protected bool
	Group     string
	// Clone makes the guest a clone. Setting OtherOrigin is an edit that replaces the guest.
	Clone, OtherOrigin bool
	// Image is the boot disk of the template that a clone comes from, if that is not bootDisk.
	Image role
	// TimeLimit bounds an update.
	TimeLimit time.Duration
	// More is added to the resource's body as it is.
	More string
}

type diskSpec struct {
	Role role
	// Existing is the ID of a disk to attach. The role standaloneDisk attaches that resource instead.
	Existing       string
	DeleteOnRemove bool
	OnOtherStorage bool
}

// guest is a VM or a container as the engine has it.
type guest struct {
	ID, Name, Description string
	Running, Protected    bool
	// Setting is the running value of [spec.Setting], and MemoryMiB that of the next boot.
	Setting, MemoryMiB int64
	Boots, NICs        int
	Unlinked           bool
	MAC                string
	// Image is the role of the disk that it boots from.
	Image role
	// Disks has the IDs of the attached disks.
	Disks []string
}

// disk is a disk as the engine has it. Two values are equal only if they are the same disk.
type disk struct {
	ID      string
	Role    role
	Created time.Time
	// OnOtherStorage is true where the disk is not on the storage that new disks get.
	OnOtherStorage bool
}

// snapshot is a snapshot as the engine has it.
type snapshot struct {
	ByHand bool
	// Setting is the value of [spec.Setting] that it holds.
	Setting int64
}

// request names one of the provider's writes.
type request int

const (
	createRequest request = iota
	settingRequest
	newDiskRequest
	shutdownRequest
	startRequest
)

// platform is one kind of guest on its simulator.
type platform interface {
	provider() acctest.Provider
	resourceType() string
	// powerAttribute returns the name of the attribute that declares whether the guest runs.
	powerAttribute() string
	// render returns the resource with the label "web".
	render(spec) string
	// renderStandalone returns a disk resource with the label "standalone", and its type.
	renderStandalone() (config, resourceType string)
	rule(request) server.Rule
	// limitedLogin returns the variables of a login that can manage guests, and no more.
	limitedLogin() map[string]string

	// guests and disks leave out templates and bystanders.
	guests() []guest
	disks() []disk
	// snapshots returns a guest's snapshots, oldest first.
	snapshots(id string) []snapshot

	administrator
}

// administrator changes the engine by hand.
type administrator interface {
	// makeGuest makes a running guest with a boot disk, a data disk and a NIC.
	makeGuest(name string) (id, importID string)
	// addBystander makes someone else's guest, with the lowest free ID where clients choose IDs.
	addBystander(name string) (id string)
	// takeFreeID is addBystander on an engine whose clients choose IDs, and does nothing on any other.
	takeFreeID(name string)
	deleteGuest(id string)
	setPower(id string, on bool)
	setMemory(id string, mib int64)
	rename(id, name string)
	addNIC(id string)
	unlinkNIC(id string)
	takeSnapshot(id string)
	makeDisk(role) (diskID string)
	// attach uses the slot that a configuration would give to a disk of that role.
	attach(id, diskID string, slot role)
	detach(id, diskID string)
	grow(id, diskID string, to role)
	moveToOtherStorage(id, diskID string)
	// disguiseVolumes makes the engine name disks in a way that does not reveal their owner.
	disguiseVolumes()
}

var platforms = map[string]func(*testing.T) platform{
	"ovirt_vm":   newOvirtVM,
	"proxmox_vm": newProxmoxVM,
	"container":  newContainer,
}

// taskTime keeps the engines' background work short.
const taskTime = 5 * time.Millisecond

// rig is a workspace on a platform.
type rig struct {
	*acctest.Workspace
	platform
	t      *testing.T
	engine *server.Server
	// spec is the guest's configuration, and otherConfig is the rest of the workspace's.
	spec        spec
	otherConfig string
	// failsWith is part of the error of an operation that is meant to fail.
	failsWith string
}

func newRig(t *testing.T, kind string) *rig {
	t.Helper()
	p := platforms[kind](t)
	provider := p.provider()
	return &rig{
		Workspace: acctest.New(t, provider), platform: p, t: t, engine: provider.Simulator,
		spec: spec{Name: "web", Description: "old", Setting: 1, Disks: []diskSpec{{Role: dataDisk}}},
	}
}

// hasRebuild reports whether a kind of guest has on_origin_change.
func hasRebuild(kind string) bool { return kind != "container" }

// onEveryGuest runs a test once for each kind of guest.
func onEveryGuest(t *testing.T, test func(t *testing.T, kind string)) {
	t.Helper()
	for _, kind := range slices.Sorted(maps.Keys(platforms)) {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

func (r *rig) address() string { return r.resourceType() + ".web" }

// configure writes the configuration from spec and otherConfig.
func (r *rig) configure() *acctest.Workspace {
	r.t.Helper()
	return r.Configure(r.render(r.spec) + r.otherConfig)
}

// create applies the configuration, and returns the one guest.
func (r *rig) create() guest {
	r.t.Helper()
	r.configure().Apply()
	return r.guest()
}

// importRunning imports a running guest, and leaves its power undeclared.
func (r *rig) importRunning() guest {
	r.t.Helper()
	_, importID := r.makeGuest(r.spec.Name)
	r.spec.LeavePower = true
	r.otherConfig += fmt.Sprintf("import {\nto = %s\nid = %q\n}\n", r.address(), importID)
	return r.create()
}

// addForeignDisk makes a disk by hand, and adds it to the configuration.
func (r *rig) addForeignDisk() disk {
	r.t.Helper()
	r.spec.Disks = append(r.spec.Disks, diskSpec{Role: foreignDisk, Existing: r.makeDisk(foreignDisk)})
	return r.disk(foreignDisk)
}

// addStandaloneDisk adds a disk resource to the configuration, and returns its address.
func (r *rig) addStandaloneDisk() string {
	config, resourceType := r.renderStandalone()
	r.otherConfig += config
	r.spec.Disks = append(r.spec.Disks, diskSpec{Role: standaloneDisk})
	return resourceType + ".standalone"
}

// guest returns the engine's only guest, once the engine is idle.
func (r *rig) guest() guest {
	r.t.Helper()
	r.engine.Jobs.Wait()
	guests := r.guests()
	if len(guests) != 1 {
		r.t.Fatalf("want one guest, and the engine has %+v", guests)
	}
	return guests[0]
}

// disk returns the engine's only disk of a role.
func (r *rig) disk(wanted role) disk {
	r.t.Helper()
	found := slices.DeleteFunc(r.disks(), func(d disk) bool { return d.Role != wanted })
	if len(found) != 1 {
		r.t.Fatalf("want one disk of %d GiB, and the engine has %+v", wanted, r.disks())
	}
	return found[0]
}

// expectDisks checks that the engine has exactly these disks.
func (r *rig) expectDisks(want ...role) {
	r.t.Helper()
	r.engine.Jobs.Wait()
	var got []role
	for _, d := range r.disks() {
		got = append(got, d.Role)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		r.t.Errorf("want disks of %v GiB, and the engine has %+v", want, r.disks())
	}
}

// expectKept checks that a disk still exists, and is not a new one of its name.
func (r *rig) expectKept(d disk) {
	r.t.Helper()
	if !slices.Contains(r.disks(), d) {
		r.t.Errorf("the disk %+v is lost: the engine has %+v", d, r.disks())
	}
}

func (r *rig) expectAttached(d disk) {
	r.t.Helper()
	r.expectKept(d)
	if g := r.guest(); !slices.Contains(g.Disks, d.ID) {
		r.t.Errorf("the guest has the disks %q, want %s among them", g.Disks, d.ID)
	}
}

func (r *rig) expectNoGuest() {
	r.t.Helper()
	r.engine.Jobs.Wait()
	if guests := r.guests(); len(guests) > 0 {
		r.t.Errorf("the engine still has %+v", guests)
	}
}

// expectConverged checks that every guest runs with the configured setting, and that the plan is empty.
func (r *rig) expectConverged() {
	r.t.Helper()
	r.engine.Jobs.Wait()
	guests := r.guests()
	behind := func(g guest) bool { return !g.Running || g.Setting != int64(r.spec.Setting) }
	if len(guests) != max(r.spec.Count, 1) || slices.ContainsFunc(guests, behind) {
		r.t.Errorf("want %d running with the setting %d, and got %+v", max(r.spec.Count, 1), r.spec.Setting, guests)
	}
	r.Plan().ExpectEmpty()
}

// injectOnce injects a fault into the first request of a kind, and fails the test if that never happens.
func (r *rig) injectOnce(at request, fault server.Fault) {
	rule := r.rule(at)
	rule.Fault = fault
	injection := r.engine.Inject(rule)
	r.t.Cleanup(func() {
		if injection.Fired() == 0 {
			r.t.Error("the fault never fired")
		}
	})
}

// refuse makes every request of a kind fail, until the injection is removed.
func (r *rig) refuse(at request) *server.Injection {
	rule := r.rule(at)
	rule.Times = server.Always
	rule.Fault = server.ProxyPage(http.StatusInternalServerError)
	return r.engine.Inject(rule)
}

// diagnosticsOf returns all of a command's warnings and errors.
func diagnosticsOf(result *acctest.Result) string {
	return strings.Join(slices.Concat(result.Warnings, result.Errors), "\n")
}

// offersImport reports whether a command showed how to import a guest.
func offersImport(result *acctest.Result, g guest) bool {
	return strings.Contains(diagnosticsOf(result), "import {") && strings.Contains(diagnosticsOf(result), g.ID)
}

// lines joins those of a block's arguments that are not empty.
func lines(arguments ...string) string {
	return strings.Join(slices.DeleteFunc(arguments, func(text string) bool { return text == "" }), "\n")
}

func block(header string, arguments ...string) string {
	return header + " {\n" + lines(arguments...) + "\n}\n"
}

// when returns a formatted argument if the condition holds, and nothing otherwise.
func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// sharedArguments returns the arguments that are the same for every kind of guest.
func (s spec) sharedArguments() string {
	return lines(
		when(s.Count > 0, "count = %d", s.Count),
		fmt.Sprintf("description = %q", s.Description),
		when(s.Group != "", "restart_group = %q", s.Group),
		s.More,
	)
}
