package ovirt

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// read returns the object at an endpoint, or the list of the collection's members.
func (c *call) read(p endpoint, query url.Values) (doc, error) {
	refused := !c.rights.administrator
	if c.filtered {
		refused = p.access.adminOnly || (p.item == nil && p.access.adminOnlyList)
	}
	if refused {
		return nil, errQueryRefused
	}
	if p.item != nil {
		return c.render(p, p.item), nil
	}
	limit, err := strconv.Atoi(query.Get("max"))
	if err != nil || limit < 0 {
		limit = unlimited
	}
	found := c.search(p, query.Get("search"), limit)
	items := make([]doc, len(found))
	for i, o := range found {
		items[i] = c.render(p, o)
	}
	return doc{p.element: items}, nil
}

// render returns an object as the API shows it at an endpoint.
func (c *call) render(p endpoint, o *object) doc {
	d := o.clone()
	if owner := o.parent; owner != nil && owner.kind != system {
		d[owner.kind.element] = owner.ref()
	}
	if p.view != nil {
		p.view(c, o, d)
	}
	c.model.shapeOf(p.kind).dropUnsupported(d)

	href, below := p.hrefOf(o), c.model.below[p.itemTemplate()]
	if p.kind != system {
		d["href"] = href
	}
	d["link"] = links(href, below.collections)
	if len(below.actions) > 0 {
		d["actions"] = doc{"link": links(href, below.actions)}
	}
	return d
}

func links(href string, relations []string) []doc {
	list := make([]doc, len(relations))
	for i, rel := range relations {
		list[i] = doc{"href": href + "/" + rel, "rel": rel}
	}
	return list
}

// followTree is a follow parameter: the fields to fetch, and what to follow from each.
type followTree map[string]followTree

func parseFollow(text string) followTree {
	root := followTree{}
	for _, path := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
		node := root
		for name := range strings.SplitSeq(strings.TrimSpace(path), ".") {
			if node[name] == nil {
				node[name] = followTree{}
			}
			node = node[name]
		}
	}
	return root
}

// follow fills in fields with inner requests. As in the engine, any failure fails the whole request with a page
// that does not say why.
func (c *call) follow(objects []doc, tree followTree) error {
	for name, deeper := range tree {
		for _, d := range objects {
			fetched, err := c.fetchField(d, name)
			if err != nil {
				return err
			}
			if err := c.follow(fetched, deeper); err != nil {
				return err
			}
		}
	}
	return nil
}

// fetchField puts the target of a reference or link in d, and returns the objects it got.
func (c *call) fetchField(d doc, name string) ([]doc, error) {
	href, rel := d.str(name+".href"), strings.ReplaceAll(name, "_", "")
	if slices.Contains(d.column("link", "rel"), rel) {
		href = d.str("href") + "/" + rel
	}
	if href == "" {
		return nil, errFollow
	}
	p, err := c.locate(strings.TrimPrefix(href, apiPath))
	if err != nil {
		return nil, errFollow
	}
	fetched, err := c.read(p, url.Values{"search": {c.query.Get("search")}})
	if err != nil {
		return nil, errFollow
	}
	d[name] = fetched
	if p.item == nil {
		return fetched.docs(p.element), nil
	}
	return []doc{fetched}, nil
}
