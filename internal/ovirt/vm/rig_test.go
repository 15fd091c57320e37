package vm_test

import (
	"cmp"
	"fmt"
	"regexp"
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

// rig adds an oVirt simulator to the shared rig. In the configurations, requests and expected values
// that its methods take, a placeholder such as "$cluster" stands for that entry of ids.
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

// resource returns the configuration of a VM. Unless the body says otherwise, the VM is made from the
// template debian-12 in the cluster Default.
func (r *rig) resource(name, body string) string {
	defaults := map[string]string{"name": name, "cluster_id": "$cluster", "template_id": "$template"}
	for attribute, value := range defaults {
		if !regexp.MustCompile(`(?m)^\t*` + attribute + `\s*=`).MatchString(body) {
			body = fmt.Sprintf("%s = %q\n%s", attribute, value, body)
		}
	}
	return r.expand(fmt.Sprintf("resource \"ovirt_vm\" %q {\n%s\n}\n", name, body))
}

// useWeb replaces the configuration with the VM ovirt_vm.web, followed by any other blocks.
func (r *rig) useWeb(body string, more ...string) *acctest.Rig {
	r.T.Helper()
	return r.Use(r.resource("web", body) + r.expand(strings.Join(more, "\n")))
}

// send sends a write as an administrator. The body is JSON or "".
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

// createFloatingDisk creates a disk by hand and returns its ID. The argument more holds extra JSON fields.
func (r *rig) createFloatingDisk(alias, more string) string {
	r.T.Helper()
	body := fmt.Sprintf(`{"alias": %q, "provisioned_size": %d, "format": "raw",
		"storage_domains": {"storage_domain": [{"id": "$data"}]}%s}`, alias, gib, more)
	return r.send("POST", "/disks", body).String("id")
}

// guest is one VM of a rig, as an administrator sees it.
type guest struct {
	*rig
	name, id string
	// attributes holds the VM's state at the time of the lookup.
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

// request sends a write to a path below the VM.
func (g guest) request(method, path, body string) wire.Object {
	g.T.Helper()
	return g.send(method, "/vms/"+g.id+path, body)
}

// disk returns the ID of the disk with a key.
func (g guest) disk(key string) string { return g.attributes.String("disks." + key + ".id") }

// nic returns the path, below the VM, of the NIC with a key.
func (g guest) nic(key string) string { return "/nics/" + g.attributes.String("nics."+key+".id") }

// attachByHand attaches a new disk that the configuration does not know.
func (g guest) attachByHand(alias string) string {
	g.T.Helper()
	id := g.createFloatingDisk(alias, "")
	g.request("POST", "/diskattachments", `{"interface": "virtio", "active": true, "disk": {"id": "`+id+`"}}`)
	return id
}

// read returns the VM's current values. It adds the disks by alias under "disk", the NICs by name under
// "nic", and the configuration of the next run under "next".
func (g guest) read() wire.Object {
	g.T.Helper()
	const links = "disk_attachments.disk,nics,cdroms,watchdogs,tags,affinity_labels,graphics_consoles,host_devices"
	doc := g.engine.Get("/vms/" + g.id + "?all_content=true&follow=" + links)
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

// fields holds expected values by their path, as [acctest.ValueAt] reads it. "" stands for an absent field.
type fields map[string]any

func (g guest) expectFields(where string, doc wire.Object, want fields) {
	g.T.Helper()
	for path, value := range want {
		if got, _ := acctest.ValueAt(doc, path).Text(); got != g.expand(fmt.Sprint(value)) {
			g.T.Errorf("%s: %s has %s = %q, want %q", g.name, where, path, got, g.expand(fmt.Sprint(value)))
		}
	}
}

// expectEngine checks fields of the document from [guest.read].
func (g guest) expectEngine(want fields) {
	g.T.Helper()
	g.expectFields("the engine", g.read(), want)
}

// expectState checks attributes of the VM's current state.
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
