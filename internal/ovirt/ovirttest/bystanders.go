package ovirttest

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/wire"
)

// bystanders are someone else's running VM and floating disk. Their names are those that the
// tests' VM "web" and its disks have, or start like them.
type bystanders struct {
	engine *Engine
	vm     string
	// paths has the API path of each object, and before what it held at the start.
	paths  []string
	before map[string]wire.Object
	// ids are left out of the listings that tests see.
	ids []string
}

func addBystanders(e *Engine) *bystanders {
	e.t.Helper()
	defer e.Jobs.SetTaskTime(e.Jobs.TaskTime())
	e.Jobs.SetTaskTime(time.Microsecond)

	disk := func(alias string) wire.Object {
		return wire.Object{
			"alias": alias, "format": "cow", "provisioned_size": 1 << 30,
			"storage_domains": wire.Object{"storage_domain": []wire.Object{{"id": e.IDs.FastDomain}}},
		}
	}
	b := &bystanders{engine: e}
	b.vm = b.add("/vms", wire.Object{
		"name": "web-theirs", "memory": 256 << 20,
		"cluster": wire.Object{"id": e.IDs.Cluster}, "template": wire.Object{"id": ovirt.BlankTemplate},
	})
	vm := "/vms/" + b.vm
	attached := b.add("/disks", disk("web_root"))
	b.add("/disks", disk("web_data"))
	b.add(vm+"/diskattachments", wire.Object{
		"disk": wire.Object{"id": attached}, "interface": "virtio_scsi", "bootable": true, "active": true,
	})
	b.add(vm+"/nics", wire.Object{"name": "nic1", "vnic_profile": wire.Object{"id": e.IDs.ManagementProfile}})
	e.Send(http.MethodPost, vm+"/start", nil)
	e.Events.Reset()
	b.before = b.read()
	return b
}

func (b *bystanders) add(collection string, body wire.Object) string {
	b.engine.t.Helper()
	id := b.engine.Write(http.MethodPost, collection, body).String("id")
	b.ids = append(b.ids, id)
	b.paths = append(b.paths, collection+"/"+id)
	return id
}

func (b *bystanders) read() map[string]wire.Object {
	objects := map[string]wire.Object{}
	for _, path := range b.paths {
		object := b.engine.Get(path)
		// A test may take a host away, which moves the VM or hides its status.
		for _, field := range []string{"host", "status", "display"} {
			object.Delete(field)
		}
		objects[path] = object
	}
	return objects
}

// Check implements [acctest.Bystanders].
func (b *bystanders) Check() error {
	if b.paths == nil {
		return nil
	}
	if diff := cmp.Diff(b.before, b.read()); diff != "" {
		return fmt.Errorf("someone else's objects were changed (-before +now):\n%s", diff)
	}
	if history := b.engine.History(b.vm); len(history.Boots) > 1 || history.CleanShutdowns+history.PowerOffs > 0 {
		return fmt.Errorf("someone else's VM %s was stopped", b.vm)
	}
	return nil
}

// Dismiss implements [acctest.Bystanders].
func (b *bystanders) Dismiss() {
	b.engine.t.Helper()
	if b.paths == nil {
		return
	}
	b.engine.Send(http.MethodPost, "/vms/"+b.vm+"/stop", nil)
	for _, path := range b.paths {
		if b.engine.Get(path) != nil {
			b.engine.Send(http.MethodDelete, path, nil)
		}
	}
	b.paths = nil
}

// hide returns a listing without the bystanders.
func (b *bystanders) hide(items []wire.Object) []wire.Object {
	if b == nil {
		return items
	}
	return slices.DeleteFunc(items, func(item wire.Object) bool { return slices.Contains(b.ids, item.String("id")) })
}
