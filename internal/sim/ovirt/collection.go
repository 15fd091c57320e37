package ovirt

import (
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"
)

// collection holds the handlers for one kind at one path of the API. An operation whose function is nil is not
// modelled.
type collection struct {
	*kind
	// segmentOverride replaces the kind's segment in the URL.
	segmentOverride string

	// list returns the members. The default is the parent's children of this kind.
	list func(c *call, parent *object) []*object
	// findsUnlisted is true if the collection finds any object of its kind by id, even one that it does not list.
	findsUnlisted bool
	// view completes a copy of an object's doc for a response.
	view   func(c *call, o *object, d doc)
	add    func(c *call, parent *object) (*object, error)
	update func(c *call, o *object) error
	remove func(c *call, o *object) error
	// detach replaces remove in a collection whose members are stored elsewhere.
	detach   func(c *call, parent, o *object) error
	actions  map[string]action
	children []*collection

	// search has the fields that a search may name, besides the common ones. If it is nil, the collection ignores
	// searches.
	search searchFields
	access access
	// jobs is true if add, update and remove each create a job.
	jobs bool
	// addReturnsOK is true if an add responds with 200 instead of 201.
	addReturnsOK bool
}

// action is a POST below an object.
type action struct {
	// verb is the action's name in the engine's messages.
	verb   string
	permit string
	run    func(c *call, o *object) error
}

func (col *collection) members(c *call, parent *object) []*object {
	if col.list != nil {
		return col.list(c, parent)
	}
	return parent.list(col.kind)
}

func (col *collection) member(c *call, parent *object, id string) *object {
	if col.findsUnlisted {
		return c.find(col.kind, id)
	}
	if col.list == nil {
		return parent.child(col.kind, id)
	}
	return first(filter(col.list(c, parent), func(o *object) bool { return o.id == id }))
}

// readOnlyList returns a read-only collection that shows the objects from list in the same way as col.
func (col *collection) readOnlyList(list func(c *call, parent *object) []*object) *collection {
	return &collection{kind: col.kind, list: list, view: col.view, search: col.search, access: col.access}
}

// nestedUnder returns a copy of col to nest under another object. It lists the members whose reference at path
// names that object, and sets that reference on the members that it adds.
func (col *collection) nestedUnder(path string) *collection {
	nested := *col
	nested.list = func(_ *call, parent *object) []*object { return parent.referrers(col.kind, path) }
	nested.add = func(c *call, parent *object) (*object, error) {
		c.body.set(path, parent.ref())
		return col.add(c, c.root)
	}
	return &nested
}

// rules describes a kind whose add, update and remove are simple and synchronous.
type rules struct {
	required []string
	defaults doc
	// readOnly fields are parsed and ignored. createOnly fields are ignored in an update.
	readOnly   []string
	createOnly []string
	// secrets are stored and never sent.
	secrets []string
	// links are the references that a body may set.
	links map[string]*kind
	// check validates and completes a change.
	check func(c *call, ch change) error
	// afterStore runs after a change is stored.
	afterStore  func(c *call, o *object, ch change)
	checkRemove func(c *call, o *object) error
	// afterRemove runs after a removal, to clear the references to the object.
	afterRemove func(c *call, o *object)
}

// change is an object as an add or an update is about to store it.
type change struct {
	doc
	parent *object
	// self is the stored object, and before is its content. Both are nil in an add.
	self   *object
	before doc
}

func (ch change) isNew() bool { return ch.self == nil }

// alters reports whether an update changes any of the paths.
func (ch change) alters(paths ...string) bool { return !ch.isNew() && ch.differs(ch.before, paths...) }

// nameTaken reports whether another object of the kind has this name, the same parent
// and the same values at the scope's paths.
func (ch change) nameTaken(k *kind, scope ...string) bool {
	return slices.ContainsFunc(ch.parent.engine.named(k, ch.str("name")), func(other *object) bool {
		return other != ch.self && other.parent == ch.parent && !ch.differs(other.doc, scope...)
	})
}

// apply sets col's add, update and remove handlers from the rules, and returns col.
func (r rules) apply(col *collection) *collection {
	col.add = func(c *call, parent *object) (*object, error) {
		if err := c.require(r.required...); err != nil {
			return nil, err
		}
		ch := change{doc: build(r.defaults), parent: parent}
		if err := r.prepare(c, ch, nil); err != nil {
			return nil, err
		}
		o := parent.create(col.kind, ch.doc)
		r.runAfterStore(c, o, ch)
		return o, nil
	}
	col.update = func(c *call, o *object) error {
		ch := change{doc: o.clone(), parent: o.parent, self: o, before: o.doc}
		if err := r.prepare(c, ch, r.createOnly); err != nil {
			return err
		}
		o.replace(ch.doc)
		r.runAfterStore(c, o, ch)
		return nil
	}
	col.remove = r.remove
	view := col.view
	col.view = func(c *call, o *object, d doc) {
		d.drop(r.secrets...)
		if view != nil {
			view(c, o, d)
		}
	}
	return col
}

func (r rules) prepare(c *call, ch change, ignored []string) error {
	c.body.drop(ignored...)
	ch.merge(c.settings(r.readOnly...))
	for _, path := range slices.Sorted(maps.Keys(r.links)) {
		if err := c.link(ch.doc, path, r.links[path]); err != nil {
			return err
		}
	}
	if r.check == nil {
		return nil
	}
	return r.check(c, ch)
}

func (r rules) runAfterStore(c *call, o *object, ch change) {
	if r.afterStore != nil {
		r.afterStore(c, o, ch)
	}
}

func (r rules) remove(c *call, o *object) error {
	if r.checkRemove != nil {
		if err := r.checkRemove(c, o); err != nil {
			return err
		}
	}
	o.remove()
	if r.afterRemove != nil {
		r.afterRemove(c, o)
	}
	return nil
}

var (
	anyScriptName = regexp.MustCompile(`^[\p{L}0-9._-]+$`)
	asciiName     = regexp.MustCompile(`^[A-Za-z0-9._-]+$`)
	anyText       = regexp.MustCompile(`(?s).`)
)

func checkName(name string, allowed *regexp.Regexp, limit int) error {
	switch {
	case name == "":
		return badRequest("The name may not be empty.")
	case !allowed.MatchString(name):
		return badRequest("The given name contains special characters. Use letters, digits, '.', '_' and '-'.")
	}
	return badRequestIf(utf8.RuneCountInString(name) > limit, "The given name is too long.")
}

func nameInUse(taken bool, k *kind) error {
	return conflictIf(taken, "The %s name is already in use, please choose a unique name and try again.", k.noun)
}
