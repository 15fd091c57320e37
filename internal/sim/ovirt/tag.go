package ovirt

import (
	"cmp"
	"regexp"
	"slices"
)

const tagPermit = "tag_management"

var tagName = regexp.MustCompile(`^[\p{L}0-9_-]+$`)

func tagCollection() *collection {
	return rules{
		required: []string{"name"},
		defaults: doc{"description": ""},
		readOnly: []string{"comment"},
		links:    map[string]*kind{"parent": tags},
		check:    checkTag,
		checkRemove: func(_ *call, tag *object) error {
			return badRequestIf(tag.id == zeroID, "The root Tag cannot be removed.")
		},
		afterRemove: func(_ *call, tag *object) { clearTag(tag) },
	}.apply(&collection{kind: tags, access: writesNeed(tagPermit).forAdmins()})
}

func checkTag(c *call, ch change) error {
	if !ch.has("parent") {
		ch.set("parent", c.find(tags, zeroID).ref())
	}
	ancestors := tagAndAncestors(c.find(tags, ch.str("parent.id")))
	return cmp.Or(
		badRequestIf(ch.is("id", zeroID), "The root Tag cannot be changed."),
		checkName(ch.str("name"), tagName, 50),
		conflictIf(ch.nameTaken(tags), "The specified Tag name already exists."),
		badRequestIf(slices.Contains(ancestors, ch.self), "A Tag cannot be moved below itself."),
	)
}

// tagAndAncestors returns a tag and its ancestors.
func tagAndAncestors(tag *object) []*object {
	var line []*object
	for ; tag != nil; tag = tag.linked("parent", tags) {
		line = append(line, tag)
	}
	return line
}

// clearTag removes the descendants and assignments of a removed tag.
func clearTag(tag *object) {
	removeAll(tag.engine.where(assignedTags, "id", tag.id))
	for _, child := range tag.referrers(tags, "parent") {
		child.remove()
		clearTag(child)
	}
}

// tagNames returns the names that a search by tag finds an object under.
func tagNames(o *object) []string {
	var names []string
	for _, assigned := range o.list(assignedTags) {
		names = append(names, namesOf(tagAndAncestors(o.engine.find(tags, assigned.id)))...)
	}
	return names
}

func assignedTagCollection() *collection { return assignmentCollection(assignedTags, tags, "id|name") }

// assignmentCollection serves the tags or labels of an object. An assignment has the id of its tag or label, and
// adding it again is harmless.
func assignmentCollection(k, assigns *kind, required string) *collection {
	return &collection{
		kind: k, access: writesNeed(tagPermit).forAdmins(), addReturnsOK: k == assignedLabels,
		view: func(c *call, assignment *object, d doc) { d.merge(c.find(assigns, assignment.id).doc) },
		add: func(c *call, owner *object) (*object, error) {
			if err := c.require(required); err != nil {
				return nil, err
			}
			assigned, err := c.resolve(assigns, c.body)
			if err != nil {
				return nil, err
			}
			return assign(owner, k, assigned)
		},
		remove: func(c *call, assignment *object) error { return unassign(assignment, c.find(assigns, assignment.id)) },
	}
}

func assign(owner *object, k *kind, assigned *object) (*object, error) {
	if err := checkNotReadOnly(assigned.doc); err != nil {
		return nil, err
	}
	if existing := owner.child(k, assigned.id); existing != nil {
		return existing, nil
	}
	return owner.create(k, doc{"id": assigned.id}), nil
}

func unassign(assignment, assigned *object) error {
	err := checkNotReadOnly(assigned.doc)
	if err == nil {
		assignment.remove()
	}
	return err
}

func bookmarkCollection() *collection {
	return rules{
		required: []string{"name", "value"},
		readOnly: []string{"description", "comment"},
		check: func(_ *call, ch change) error {
			return cmp.Or(
				checkName(ch.str("name"), anyText, 40),
				nameInUse(ch.nameTaken(bookmarks), bookmarks),
				badRequestIf(ch.str("value") == "", "The value may not be empty."),
			)
		},
	}.apply(&collection{kind: bookmarks, access: writesNeed("bookmark_management").forAdmins()})
}
