package ovirt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/sim/server"
)

// zeroID is the id of the Blank template, the root tag and every CD-ROM.
const zeroID = "00000000-0000-0000-0000-000000000000"

// object is something that the engine stores. Read it through its doc, and change it only through update or
// replace, which keep the index correct.
type object struct {
	doc
	locks

	engine   *engine
	kind     *kind
	id       string
	href     string
	serial   int64
	parent   *object
	children map[*kind]map[string]*object
	removed  bool

	// state is set on a VM, and content on a disk that had bytes uploaded.
	state   *vmState
	content *image
	// deletedFrom is set on a disk that is being deleted. It is the id of the VM that had it.
	deletedFrom string

	indexed []indexKey
	weight  int64
}

// indexKey finds the objects of a kind by a name, an address or a reference, so that no request has to scan them
// all. The value is in lower case.
type indexKey struct {
	kind        *kind
	path, value string
}

type bucket struct {
	members map[*object]struct{}
	weight  int64
}

// indexedFieldNames are the names of the fields that are indexed, at any depth.
var indexedFieldNames = []string{"id", "name", "address", "image_id", "correlation_id", "_correlation_id"}

// create stores a child of o. It takes its id from the doc, or gets a new one.
func (o *object) create(k *kind, d doc) *object {
	e := o.engine
	e.serial++
	child := &object{engine: e, kind: k, id: d.str("id"), serial: e.serial, parent: o}
	if child.id == "" {
		child.id = uuid.NewString()
	}
	child.href = o.href + "/" + k.segment + "/" + child.id
	if o.children == nil {
		o.children = map[*kind]map[string]*object{}
	}
	if o.children[k] == nil {
		o.children[k] = map[string]*object{}
	}
	o.children[k][child.id] = child
	child.replace(d)
	child.recordEvent(server.Created)
	return child
}

// transient returns an object that exists only for one response, such as a VM's CD-ROM.
func (o *object) transient(k *kind, id string, d doc) *object {
	return &object{
		engine: o.engine, kind: k, id: id, href: o.href + "/" + k.segment + "/" + id, parent: o,
		doc: d.with(doc{"id": id}),
	}
}

// update sets paths of the object.
func (o *object) update(fields doc) { o.replace(o.with(fields)) }

// replace makes d the object's content.
func (o *object) replace(d doc) {
	o.unindex()
	d["id"] = o.id
	o.doc = d
	if o.removed {
		return
	}
	o.weight = d.num(o.kind.weight)
	o.index("", d)
}

func (o *object) index(prefix string, d doc) {
	for name, value := range d {
		switch v := value.(type) {
		case doc:
			o.index(prefix+name+".", v)
		case []doc:
			for _, item := range v {
				o.index(prefix+name+".", item)
			}
		case string:
			if slices.Contains(indexedFieldNames, name) {
				o.addToIndex(indexKey{o.kind, prefix + name, strings.ToLower(v)})
			}
		}
	}
}

func (o *object) addToIndex(key indexKey) {
	b := o.engine.index[key]
	if b == nil {
		b = &bucket{members: map[*object]struct{}{}}
		o.engine.index[key] = b
	}
	if _, present := b.members[o]; !present {
		b.members[o] = struct{}{}
		b.weight += o.weight
		o.indexed = append(o.indexed, key)
	}
}

func (o *object) unindex() {
	for _, key := range o.indexed {
		b := o.engine.index[key]
		b.weight -= o.weight
		delete(b.members, o)
		if len(b.members) == 0 {
			delete(o.engine.index, key)
		}
	}
	o.indexed = o.indexed[:0]
}

// remove deletes the object and everything below it.
func (o *object) remove() {
	if o.removed {
		return
	}
	o.recordRemoval()
	o.removed = true
	for k := range o.children {
		removeAll(o.list(k))
	}
	o.unindex()
	delete(o.parent.children[o.kind], o.id)
}

func removeAll(objects []*object) {
	for _, o := range objects {
		o.remove()
	}
}

// list returns the children of a kind, oldest first.
func (o *object) list(k *kind) []*object {
	return slices.SortedFunc(maps.Values(o.children[k]), olderFirst)
}

func olderFirst(a, b *object) int { return cmp.Compare(a.serial, b.serial) }

func (o *object) child(k *kind, id string) *object { return o.children[k][id] }

func (o *object) name() string { return o.str("name") }

func (o *object) status() string { return o.str("status") }

// ref returns a reference to the object, or nil if o is nil.
func (o *object) ref() doc {
	if o == nil {
		return nil
	}
	return doc{"href": o.href, "id": o.id}
}

func refs(objects []*object) []doc {
	list := make([]doc, len(objects))
	for i, o := range objects {
		list[i] = o.ref()
	}
	return list
}

// linked returns the object that the reference at path names, or nil.
func (o *object) linked(path string, k *kind) *object { return o.engine.find(k, o.str(path+".id")) }

// referrers returns the objects of a kind whose reference at path names o.
func (o *object) referrers(k *kind, path string) []*object {
	return o.engine.where(k, path+".id", o.id)
}

// usage returns how many objects referrers would list, and the sum of their weights.
func (o *object) usage(k *kind, path string) (count int, weight int64) {
	if b := o.engine.index[indexKey{k, path + ".id", o.id}]; b != nil {
		return len(b.members), b.weight
	}
	return 0, 0
}

func (o *object) usedBy(k *kind, path string) bool {
	count, _ := o.usage(k, path)
	return count > 0
}

// unlink clears the reference at path in every object of a kind that names o.
func (o *object) unlink(k *kind, path string) {
	for _, user := range o.referrers(k, path) {
		user.update(doc{path: nil})
	}
}

// removeFromLists takes o out of the list of references at path in every object of a kind.
func (o *object) removeFromLists(k *kind, path string) {
	for _, user := range o.referrers(k, path) {
		user.update(doc{path: without(user.docs(path), o.id)})
	}
}

func without(list []doc, id string) []doc {
	return filter(list, func(item doc) bool { return item.str("id") != id })
}

// where looks objects up by an indexed field, ignoring case.
func (e *engine) where(k *kind, path, value string) []*object {
	if b := e.index[indexKey{k, path, strings.ToLower(value)}]; b != nil {
		return slices.SortedFunc(maps.Keys(b.members), olderFirst)
	}
	return nil
}

func (e *engine) find(k *kind, id string) *object { return first(e.where(k, "id", id)) }

func (e *engine) findAll(k *kind, references []doc) []*object {
	var found []*object
	for _, reference := range references {
		if o := e.find(k, reference.str("id")); o != nil {
			found = append(found, o)
		}
	}
	return found
}

// named returns the objects with exactly this name.
func (e *engine) named(k *kind, name string) []*object {
	return having(e.where(k, "name", name), "name", name)
}

// having returns the objects whose field at path is one of the values.
func having(objects []*object, path string, values ...string) []*object {
	return filter(objects, func(o *object) bool { return o.is(path, values...) })
}

// except returns the objects without the given one.
func except(objects []*object, left *object) []*object {
	return filter(objects, func(o *object) bool { return o != left })
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func first(objects []*object) *object {
	if len(objects) == 0 {
		return nil
	}
	return objects[0]
}

func parents(objects []*object) []*object {
	owners := make([]*object, len(objects))
	for i, o := range objects {
		owners[i] = o.parent
	}
	return owners
}

func namesOf(objects []*object) []string {
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = o.name()
	}
	return names
}

func listNames(objects []*object) string { return strings.Join(namesOf(objects), ", ") }
