package ovirttest

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/transport/wire"
)

// bystanders are someone else's objects.
type bystanders struct {
	engine *Engine

	mu      sync.Mutex
	objects []bystander
}

type bystander struct {
	collection, id string
	// before is what the object held when it was made.
	before wire.Object
}

func (b bystander) path() string { return b.collection + "/" + b.id }

// addBystanders makes a running VM with a tag, and a floating disk. Their names equal, or start
// with, the names of the tests' own objects.
func (e *Engine) addBystanders() {
	e.t.Helper()
	defer e.Jobs.SetTaskTime(e.Jobs.TaskTime())
	e.Jobs.SetTaskTime(time.Microsecond)
	vm := e.AddBystander("web-theirs")
	tag := e.addObject("/tags", wire.Object{"name": "production-theirs"})
	assignment := e.addObject("/vms/"+vm+"/tags", wire.Object{"id": tag.id})
	e.bystanders.watch(tag, assignment, e.addBystanderDisk("web_data"))
	e.Events.Reset()
}

// AddBystander makes someone else's running VM with a disk and a NIC, and returns its ID. From then
// on it is checked after each apply, and left out of listings. It is safe to call from a fault.
func (e *Engine) AddBystander(name string) string {
	e.t.Helper()
	vm := e.addObject("/vms", wire.Object{
		"name": name, "memory": 256 << 20,
		"cluster": wire.Object{"id": e.IDs.Cluster}, "template": wire.Object{"id": ovirt.BlankTemplate},
	})
	disk := e.addBystanderDisk("web_root")
	attachment := e.addObject(vm.path()+"/diskattachments", wire.Object{
		"disk": wire.Object{"id": disk.id}, "interface": "virtio_scsi", "bootable": true, "active": true,
	})
	nic := e.addObject(vm.path()+"/nics", wire.Object{
		"name": "nic1", "vnic_profile": wire.Object{"id": e.IDs.ManagementProfile},
	})
	e.Send(http.MethodPost, vm.path()+"/start", nil)
	e.bystanders.watch(vm, disk, attachment, nic)
	return vm.id
}

func (e *Engine) addBystanderDisk(alias string) bystander {
	e.t.Helper()
	return e.addObject("/disks", wire.Object{
		"alias": alias, "format": "cow", "provisioned_size": 1 << 30,
		"storage_domains": wire.Object{"storage_domain": []wire.Object{{"id": e.IDs.FastDomain}}},
	})
}

func (e *Engine) addObject(collection string, body wire.Object) bystander {
	e.t.Helper()
	return bystander{collection: collection, id: e.Write(http.MethodPost, collection, body).String("id")}
}

func (b *bystanders) watch(objects ...bystander) {
	for i := range objects {
		objects[i].before = b.read(objects[i])
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.objects = append(b.objects, objects...)
}

func (b *bystanders) all() []bystander {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.objects)
}

func (b *bystanders) read(object bystander) wire.Object {
	fields := b.engine.Get(object.path())
	// A test may take a host away, which moves a VM or hides its status.
	for _, name := range []string{"host", "status", "display"} {
		fields.Delete(name)
	}
	return fields
}

// Check implements [acctest.Bystanders].
func (b *bystanders) Check() error {
	for _, object := range b.all() {
		if diff := cmp.Diff(object.before, b.read(object)); diff != "" {
			return fmt.Errorf("someone else's %s was changed (-before +now):\n%s", object.path(), diff)
		}
		history := b.engine.History(object.id)
		if len(history.Boots) > 1 || history.CleanShutdowns+history.PowerOffs > 0 {
			return fmt.Errorf("someone else's %s was stopped", object.path())
		}
	}
	return nil
}

// Dismiss implements [acctest.Bystanders].
func (b *bystanders) Dismiss() {
	b.engine.t.Helper()
	for _, object := range b.all() {
		if object.collection == "/vms" {
			b.engine.Send(http.MethodPost, object.path()+"/stop", nil)
		}
		if b.engine.Get(object.path()) != nil {
			b.engine.Send(http.MethodDelete, object.path(), nil)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.objects = nil
}

// isListed reports whether an item of a listing is a bystander.
func (b *bystanders) isListed(item wire.Object) bool {
	return slices.ContainsFunc(b.all(), func(object bystander) bool { return object.id == item.String("id") })
}
