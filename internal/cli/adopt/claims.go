package adopt

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// evidence says how it is known that an address manages an object. Later constants are stronger.
type evidence int

const (
	fromArguments evidence = iota
	fromMark
	fromImport
	fromState
)

// claim says that an address in the folder manages an object.
type claim struct {
	*entry
	evidence evidence
}

// entriesOf returns the folder's addresses that can manage objects of a kind.
func (r *run) entriesOf(k *kind) []*entry {
	var entries []*entry
	for _, typ := range slices.Sorted(maps.Keys(r.folder.byType)) {
		if other := r.byType[typ]; other == k || other != nil && other.SameAs == k.Name {
			entries = append(entries, r.folder.byType[typ]...)
		}
	}
	return entries
}

// findClaims marks the objects of a kind that the folder manages.
func (r *run) findClaims(k *kind) {
	for _, e := range r.entriesOf(k) {
		objects, evidence := k.managedBy(e)
		e.identified = len(objects) > 0
		for _, o := range objects {
			if c := (&claim{e, evidence}); o.claim == nil || c.beats(o.claim) {
				o.claim = c
			}
		}
	}
}

// beats prefers an address that has a block, and then the stronger evidence.
func (c *claim) beats(other *claim) bool {
	if (c.block == nil) != (other.block == nil) {
		return c.block != nil
	}
	return c.evidence > other.evidence
}

// managedBy returns the objects that an address manages. A block's text counts only if nothing better is known,
// because it may be a copy of another block.
func (k *kind) managedBy(e *entry) (objects []*object, _ evidence) {
	add := func(o *object) {
		if o != nil {
			objects = append(objects, o)
		}
	}
	for _, values := range e.instances {
		add(k.identify(values))
	}
	inState := len(objects) > 0
	for _, id := range e.importIDs {
		add(k.identifyImport(id))
	}
	switch {
	case inState:
		return objects, fromState
	case len(objects) > 0 || e.block == nil:
		return objects, fromImport
	}
	if add(k.listing.only(byMark, e.block.mark)); len(objects) > 0 {
		return objects, fromMark
	}
	add(k.identify(e.block.arguments))
	if len(objects) == 0 && (k.engineAssignsID() || k.guest && k.identityOf(e.block.arguments) == "") {
		add(k.listing.only(byName, e.block.arguments.String("name")))
	}
	return objects, fromArguments
}

// checkFolderIsKnown fails if the state cannot be read and the files alone do not tell what the folder manages.
func (r *run) checkFolderIsKnown() error {
	if r.folder.stateErr == nil {
		return nil
	}
	unclear := slices.Clone(r.folder.unreadModules)
	for _, k := range r.kinds {
		for _, e := range r.entriesOf(k) {
			if k.wanted && k.listing != nil && e.block != nil && (!e.identified || e.block.repeated) {
				unclear = append(unclear, e.address)
			}
		}
	}
	if len(unclear) > 0 {
		return fmt.Errorf("only the state tells what %s manages, and it cannot be read: %w\n"+
			"Nothing was written. Make tofu state pull work in %s, and try again",
			abbreviate(unclear), r.folder.stateErr, r.Dir)
	}
	r.Notef("Warning: the state cannot be read, so only the files tell what %s manages: %v\n", r.Dir, r.folder.stateErr)
	return nil
}

// restorable reports whether the object's block is missing, and can be written at the address that claims it.
func (r *run) restorable(o *object) bool {
	c := o.claim
	return c != nil && c.block == nil && !c.keyed && c.address == o.kind.Name+"."+c.label &&
		!r.folder.isRemoved(c.address)
}

// rewritable reports whether an earlier run wrote the object's block, which is still where that run put it.
func (o *object) rewritable() bool {
	c := o.claim
	if c == nil || !c.referable() || c.typ != o.kind.Name || c.block.syntax == nil {
		return false
	}
	return c.block.file == o.kind.fileName() && (c.block.mark == o.mark || len(c.importIDs) > 0)
}

// referable reports whether new resources can refer to the object by its address.
func (c *claim) referable() bool {
	inRoot := !strings.HasPrefix(c.address, "module.")
	return inRoot && c.block != nil && !c.block.repeated && !c.tainted && c.evidence > fromArguments
}

// warnOfDestroys reports the resources in state that the folder's plan destroys.
func (r *run) warnOfDestroys(written []*object) {
	restored := map[string]bool{}
	for _, o := range written {
		restored[o.address()] = true
	}
	f := r.folder
	for _, address := range slices.Sorted(maps.Keys(f.entries)) {
		switch e := f.entries[address]; {
		case len(e.instances) == 0, covers(f.forgotten, address):
		case e.tainted:
			r.report.warn("the plan will destroy %s, because it is tainted. To keep it, run tofu untaint.", address)
		case f.isRemoved(address):
			r.report.warn("the plan may destroy %s, because a removed block names it.", address)
		case e.block == nil && !restored[address] && !covers(f.unreadModules, address) && !covers(f.unsure, address):
			r.report.warn("the plan will destroy %s, because it is in the state but in no file. "+
				"To keep it, write its block again, or a moved block if it was renamed.", address)
		}
	}
	for _, name := range f.discarded {
		r.report.warn("%s was not valid, and is overwritten. The plan will destroy what only it declared. "+
			"Its former text is in %s.", name, name+backupSuffix)
	}
}
