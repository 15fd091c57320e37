package adopt

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/display"
	"github.com/virtform/virtform/internal/generic"
)

// object is one object on the engine. Of Guest, a plain object uses all but the tags and places.
type object struct {
	Guest
	kind *kind
	// label is the resource's label, and mark identifies the object in a comment in its block.
	label, mark string
	// qualifiedName is the name, after that of the parent if the object has one.
	qualifiedName string
	// claim is set if the folder manages the object already.
	claim *claim
	// values is the state after an import. It is nil unless the object is going to be written.
	values  tfvalue.Object
	secrets []secret
	// uses holds the objects that this one's configuration refers to.
	uses []*object
}

func (o *object) address() string { return o.kind.Name + "." + o.label }

// title names the object in messages.
func (o *object) title() string {
	return display.Printable(cmp.Or(o.qualifiedName, o.Name, o.ImportID))
}

// listing holds the objects of one kind, and finds them.
type listing struct {
	objects []*object
	// byKey holds the objects under every key that leads to them.
	byKey map[key][]*object
	// indexed holds the attributes whose values are in byKey.
	indexed map[string]bool
}

// key is a value by which objects are found. Its source is an attribute's name or one of the constants below.
type key struct{ source, value string }

const (
	byIdentity = "<identity>"
	byID       = "<id>"
	byImportID = "<import id>"
	byMark     = "<mark>"
	byName     = "<name>"
)

func (l *listing) add(source, value string, o *object) {
	l.byKey[key{source, value}] = append(l.byKey[key{source, value}], o)
}

// only returns the one object that has a key, or nil.
func (l *listing) only(source, value string) *object {
	if found := l.byKey[key{source, value}]; len(found) == 1 && value != "" {
		return found[0]
	}
	return nil
}

// having returns the objects whose attribute has a value.
func (l *listing) having(attribute, value string) []*object {
	if !l.indexed[attribute] {
		l.indexed[attribute] = true
		for _, o := range l.objects {
			l.add(attribute, cmp.Or(o.Keys.String(attribute), o.values.String(attribute)), o)
		}
	}
	return l.byKey[key{attribute, value}]
}

// listWanted lists the guests and the other kinds that the run adopts.
func (r *run) listWanted(ctx context.Context) error {
	if err := r.listGuests(ctx); err != nil {
		return fmt.Errorf("listing the guests: %w", err)
	}
	for _, k := range r.kinds {
		switch {
		case !k.wanted || k.guest:
		case k.LeaveOut != "":
			r.report.leaveOut(k.LeaveOut, k, "")
		default:
			if err := r.list(ctx, k); err != nil {
				return err
			}
			if count := len(k.listing.objects); count > 0 {
				r.Notef("Found %d of %s\n", count, k.Name)
			}
		}
	}
	return nil
}

func (r *run) listGuests(ctx context.Context) error {
	guests, err := r.Fleet.Guests(ctx)
	if err != nil {
		return err
	}
	all := make([]*object, len(guests))
	for i, g := range guests {
		all[i] = r.byType[g.Definition.Names[0]].newObject(g)
	}
	// Labels are chosen before any filter, so that no filter changes an address.
	labelObjects(all)
	for _, k := range r.kinds {
		if k.guest {
			r.index(k, slices.DeleteFunc(slices.Clone(all), func(o *object) bool { return o.kind != k }))
		}
	}
	return nil
}

// list lists a plain kind, unless that has been done. What the engine refuses to list is left out.
func (r *run) list(ctx context.Context, k *kind) error {
	if k.listing != nil {
		return nil
	}
	found, err := r.search(ctx, k.definition, generic.Filter{})
	owned, ownedErr := r.Fleet.Owned(ctx, k.definition, r.search)
	if ownedErr != nil {
		found = nil // any of them might be managed twice
	}
	switch err = cmp.Or(err, ownedErr); {
	case err == nil:
	case !errors.Is(err, generic.ErrUnsupported) && !r.Fleet.Refused(err):
		return fmt.Errorf("listing %s: %w\nNothing was written", k.Name, err)
	case k.wanted:
		r.report.leaveOut("they could not be listed: "+firstLine(err.Error()), k, "")
	}
	objects := make([]*object, len(found))
	for i, f := range found {
		keys := k.withID(f.Values)
		g := Guest{Name: f.Name, ImportID: f.ImportID + k.importSuffix, Keys: keys, LeaveOut: owned[keys.String("id")]}
		if f.BuiltIn {
			g.LeaveOut = "they are built in, or have the engine's defaults"
		}
		objects[i] = k.newObject(g)
		objects[i].qualifiedName = f.DisplayName()
	}
	labelObjects(objects)
	r.index(k, objects)
	return nil
}

// markLength is the number of bytes of a hash that go into a mark.
const markLength = 6

func (k *kind) newObject(g Guest) *object {
	hash := sha256.Sum256([]byte(k.Name + " " + cmp.Or(k.identityOf(g.Keys), g.ImportID)))
	return &object{Guest: g, kind: k, mark: hex.EncodeToString(hash[:markLength])}
}

// index stores a kind's objects, and works out which of them the folder manages.
func (r *run) index(k *kind, objects []*object) {
	l := &listing{objects: objects, byKey: map[key][]*object{}, indexed: map[string]bool{}}
	for _, o := range objects {
		l.add(byIdentity, k.identityOf(o.Keys), o)
		l.add(byID, o.Keys.String("id"), o)
		l.add(byImportID, o.ImportID, o)
		l.add(byMark, o.mark, o)
		l.add(byName, o.Name, o)
	}
	k.listing = l
	r.findClaims(k)
}

// identityOf returns the identity that the values give as text, or "" if they give none.
func (k *kind) identityOf(values tfvalue.Object) string {
	identity := k.identity.Of(values)
	if identity == nil {
		return ""
	}
	texts := map[string]string{}
	for name := range identity {
		texts[name] = identity.String(name)
	}
	return fmt.Sprintf("%q", texts)
}

// withID returns a copy of the values that has the id, if that follows from them.
func (k *kind) withID(values tfvalue.Object) tfvalue.Object {
	all := tfvalue.Object{}
	maps.Copy(all, values)
	if id, complete := k.ID.Expand(values); k.ID != "" && complete {
		all["id"] = tfvalue.String(id)
	}
	return all
}

// identify returns the object that a resource's attributes describe, or nil.
func (k *kind) identify(values tfvalue.Object) *object {
	values = k.withID(values)
	if o := k.listing.only(byIdentity, k.identityOf(values)); o != nil || k.ID != "" {
		return o
	}
	// An identity may also say where the object was found, such as the node that lists a shared volume.
	return k.listing.only(byID, values.String("id"))
}

// identifyImport returns the object that an import id names, or nil.
func (k *kind) identifyImport(id string) *object {
	o := cmp.Or(k.listing.only(byImportID, id), k.listing.only(byImportID, id+k.importSuffix))
	if values, err := k.ParseImport(id); o == nil && err == nil {
		o = k.identify(values)
	}
	return cmp.Or(o, k.listing.only(byName, id))
}

// engineAssignsID reports whether the type's ids mean nothing to a person.
func (k *kind) engineAssignsID() bool {
	id, ok := k.Fields.Find("id")
	return ok && id.Mode == attr.Computed && k.ID == ""
}
