package vm_test

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const gib = 1 << 30

// Pieces of a VM's configuration.
const (
	running  = "power_state = \"running\"\n"
	withData = "disks = { root = { bootable = true }, data = { size = \"1GiB\" } }\n"
	withNIC  = "nics = { nic1 = { vnic_profile_id = \"$mgmt\" } }\n"
)

// rig is a simulator and a workspace. Texts given to it may name the ids of
// its inventory, as "$cluster".
type rig struct {
	*acctest.Rig
	engine *ovirttest.Engine
	ids    map[string]string
}

func newRig(t *testing.T, options ...server.Options) *rig {
	t.Helper()
	e := ovirttest.New(t, options...)
	return newRigWith(t, e, e.Provider())
}

func newRigWith(t *testing.T, e *ovirttest.Engine, provider acctest.Provider) *rig {
	t.Helper()
	return &rig{
		Rig:    &acctest.Rig{Workspace: acctest.New(t, provider), Subject: "ovirt_vm.web"},
		engine: e,
		ids: map[string]string{
			"datacenter":    e.IDs.DataCenter,
			"cluster":       e.IDs.Cluster,
			"host1":         e.IDs.Host1,
			"host2":         e.IDs.Host2,
			"template":      e.IDs.Template,
			"template_disk": e.IDs.TemplateDisk,
			"blank":         ovirt.BlankTemplate,
			"data":          e.IDs.DataDomain,
			"fast":          e.IDs.FastDomain,
			"mgmt":          e.IDs.ManagementProfile,
			"backend":       e.IDs.BackendProfile,
		},
	}
}

var placeholder = regexp.MustCompile(`\$[a-z][a-z0-9_]*`)

func (r *rig) expand(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(r.ids[name[1:]], name) })
}

// resource writes a VM, from the template debian-12 in the cluster Default unless the body says otherwise.
func (r *rig) resource(name, body string) string {
	for attribute, value := range map[string]string{"name": name, "cluster_id": "$cluster", "template_id": "$template"} {
		if !regexp.MustCompile(`(?m)^\t*` + attribute + `\s*=`).MatchString(body) {
			body = fmt.Sprintf("%s = %q\n%s", attribute, value, body)
		}
	}
	return r.expand(fmt.Sprintf("resource \"ovirt_vm\" %q {\n%s\n}\n", name, body))
}

// useWeb configures the one VM ovirt_vm.web, and whatever else is given.
func (r *rig) useWeb(body string, more ...string) *acctest.Rig {
	r.T.Helper()
	return r.Use(r.resource("web", body) + r.expand(strings.Join(more, "\n")))
}

// send writes as an administrator; the body is JSON or "".
func (r *rig) send(method, path, body string) wire.Object {
	r.T.Helper()
	var doc wire.Object
	if body != "" {
		var err error
		doc, err = wire.Decode([]byte(r.expand(body)))
		r.Must(err)
	}
	return r.engine.Write(method, r.expand(path), doc)
}

// createFloatingDisk makes a disk by hand.
func (r *rig) createFloatingDisk(alias, more string) string {
	r.T.Helper()
	return r.send("POST", "/disks", fmt.Sprintf(
		`{"alias": %q, "provisioned_size": %d, "format": "raw", "storage_domains": {"storage_domain": [{"id": "$data"}]}%s}`, alias, gib, more)).String("id")
}

// expectCount fails the test unless a collection has that many items.
func (r *rig) expectCount(path string, want int) {
	r.T.Helper()
	if got := len(r.engine.List(path)); got != want {
		r.T.Errorf("%s has %d items, want %d", path, got, want)
	}
}

// guest is one VM of a rig, as an administrator sees it.
type guest struct {
	*rig
	name, id string
	// attributes holds its attributes in state at the time when it was looked up.
	attributes wire.Object
}

func (r *rig) guest(name string) guest {
	r.T.Helper()
	attributes := r.Resources()["ovirt_vm."+name]
	if attributes == nil {
		r.T.Fatalf("state has no VM %s", name)
	}
	return guest{r, name, attributes.String("id"), attributes}
}

func (g guest) address() string { return "ovirt_vm." + g.name }

// request writes to a path below the VM.
func (g guest) request(method, path, body string) wire.Object {
	g.T.Helper()
	return g.send(method, "/vms/"+g.id+path, body)
}

func (g guest) disk(key string) string { return g.attributes.String("disks." + key + ".id") }

func (g guest) nic(key string) string { return "/nics/" + g.attributes.String("nics."+key+".id") }

// attachByHand attaches a new disk that the configuration does not know.
func (g guest) attachByHand(alias string) string {
	g.T.Helper()
	id := g.createFloatingDisk(alias, "")
	g.request("POST", "/diskattachments", `{"interface": "virtio", "active": true, "disk": {"id": "`+id+`"}}`)
	return id
}

// read gives the VM's current values, with its disks by alias under "disk" and its NICs by name under "nic".
func (g guest) read() wire.Object {
	g.T.Helper()
	doc := g.engine.Get("/vms/" + g.id + "?all_content=true&follow=disk_attachments.disk,nics,cdroms,watchdogs,tags,affinity_labels,graphics_consoles,host_devices")
	if doc == nil {
		g.T.Fatalf("the engine has no VM %s", g.name)
	}
	for _, attachment := range doc.Objects("disk_attachments.disk_attachment") {
		attachment.Merge(attachment.Object("disk"))
		doc.Set("disk."+attachment.String("alias"), attachment)
	}
	for _, nic := range doc.Objects("nics.nic") {
		doc.Set("nic."+nic.String("name"), nic)
	}
	doc.Set("next", g.engine.Get("/vms/"+g.id+"?next_run=true"))
	return doc
}

// fields are wanted values by path. "" is an absent member, a number steps into a list, and "#" counts.
type fields map[string]any

func (g guest) expectFields(where string, doc wire.Object, want fields) {
	g.T.Helper()
	for path, value := range want {
		if got, _ := acctest.ValueAt(doc, path).Text(); got != g.expand(fmt.Sprint(value)) {
			g.T.Errorf("%s: %s has %s = %q, want %q", g.name, where, path, got, g.expand(fmt.Sprint(value)))
		}
	}
}

// expectEngine checks the engine.
func (g guest) expectEngine(want fields) {
	g.T.Helper()
	g.expectFields("the engine", g.read(), want)
}

// expectState checks the state.
func (g guest) expectState(want fields) {
	g.T.Helper()
	g.expectFields("state", g.Resources()[g.address()], want)
}

func (g guest) expectRestarts(want int) {
	g.T.Helper()
	if got := g.engine.Restarts(g.id); got != want {
		g.T.Errorf("%s: booted %d times after its first, want %d", g.name, got, want)
	}
}

// scenario is what happens to one VM: it is created, someone may meddle, the
// configuration may change, and one apply must settle it in place.
type scenario struct {
	before  string
	outside func(guest)
	// edit holds pairs of old and new text, and add is appended.
	edit []string
	add  string

	// emptyPlan stories plan no change.
	emptyPlan bool
	// restart is whether the plan announces one. Boots counts further starts.
	restart bool
	boots   int
	// warns holds words of a warning about this VM.
	warns []string
	// newDisks lists the keys that get another disk.
	newDisks []string

	engine, state fields
	check         func(guest)
}

// runScenarios runs stories side by side in one workspace, each on a VM of its name.
func (r *rig) runScenarios(scenarios map[string]scenario) {
	r.T.Helper()
	var before, after string
	names := slices.Sorted(maps.Keys(scenarios))
	for _, name := range names {
		s := scenarios[name]
		before += r.resource(name, s.before)
		after += r.resource(name, acctest.Edit(r.T, s.before, s.edit...)+"\n"+s.add)
	}
	r.Converge(before).ExpectNoWarning()
	guests := map[string]guest{}
	for _, name := range names {
		if guests[name] = r.guest(name); scenarios[name].outside != nil {
			scenarios[name].outside(guests[name])
		}
	}
	plan := r.Configure(after).Plan()
	applied := r.ApplyPlan().ExpectNoWarning("engine holds another")
	r.engine.WaitIdle()
	for _, name := range names {
		scenarios[name].verify(guests[name], plan, applied)
	}
	r.Plan().ExpectEmpty()
}

func (s scenario) verify(g guest, plan, applied *acctest.Result) {
	g.T.Helper()
	if action := plan.Actions[g.address()]; action != map[bool]string{false: "update"}[s.emptyPlan] {
		g.T.Errorf("%s: planned %q", g.name, action)
	}
	title := fmt.Sprintf("VM %q", g.name)
	if plan.Warned(title, "will restart") != s.restart {
		g.T.Errorf("%s: a restart announced is %t, want %t", g.name, !s.restart, s.restart)
	}
	if words := append([]string{title}, s.warns...); s.warns != nil && !plan.Warned(words...) && !applied.Warned(words...) {
		g.T.Errorf("%s: no warning with %q among %q", g.name, s.warns, slices.Concat(plan.Warnings, applied.Warnings))
	}
	restarts := map[bool]int{true: 1}[s.restart]
	g.expectRestarts(restarts + s.boots)
	now := g.guest(g.name)
	now.expectState(fields{"id": g.id, "restart_count": restarts})
	for key := range now.attributes.Object("disks") {
		if same := now.disk(key) == g.disk(key); same == slices.Contains(s.newDisks, key) && !strings.HasPrefix(key, "unmanaged:") {
			g.T.Errorf("%s: that disk %s kept its id is %t", g.name, key, same)
		}
	}
	g.expectEngine(s.engine)
	g.expectState(s.state)
	if s.check != nil {
		s.check(g)
	}
}
