package ovirt

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// endpoint is what a path leads to: a collection, one of its members, or a member's action.
type endpoint struct {
	*collection
	parent *object
	// href is the collection's path, and template is the same path with {} for each id.
	href, template string
	item           *object
	action         string
}

// locate follows a path below the API's root.
func (c *call) locate(path string) (endpoint, error) {
	p := endpoint{collection: c.api, item: c.root}
	segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	for i, segment := range segments {
		if p.item == nil {
			p.item = p.member(c, p.parent, segment)
			if p.item == nil || !c.canSee(p.collection, p.item) {
				return p, c.notFound(segments, i)
			}
			continue
		}
		template := p.itemTemplate() + "/" + segment
		if !c.model.hasPath(template) {
			return p, errNotFound
		}
		if _, isAction := p.actions[segment]; isAction && i == len(segments)-1 {
			p.action = segment
			break
		}
		at := slices.IndexFunc(p.children, func(child *collection) bool {
			return cmp.Or(child.segmentOverride, child.segment) == segment
		})
		if at < 0 {
			return p, notModelled(template)
		}
		p = endpoint{collection: p.children[at], parent: p.item, href: p.hrefOf(p.item) + "/" + segment, template: template}
	}
	return p, nil
}

func (p endpoint) itemTemplate() string {
	if p.kind == system {
		return ""
	}
	return p.template + "/{}"
}

func (p endpoint) hrefOf(o *object) string {
	if p.kind == system {
		return apiPath
	}
	return p.href + "/" + o.id
}

func (c *call) route() (apiResponse, error) {
	p, err := c.locate(c.path)
	if err != nil {
		return apiResponse{}, err
	}
	template := p.template
	if p.item != nil {
		template = strings.TrimSuffix(p.itemTemplate()+"/"+p.action, "/")
	}
	if !c.model.hasOperation(c.method, template) {
		return apiResponse{}, errMethodNotAllowed
	}
	switch {
	case c.method == http.MethodGet:
		return c.get(p)
	case p.action != "":
		return c.runAction(p), nil
	case c.method == http.MethodPost && p.item == nil && p.add != nil:
		return c.post(p)
	case c.method == http.MethodPut && p.item != nil && p.update != nil:
		return c.put(p)
	case c.method == http.MethodDelete && p.item != nil && (p.remove != nil || p.detach != nil):
		return c.delete(p)
	}
	return apiResponse{}, notModelled(c.method + " " + template)
}

func (c *call) get(p endpoint) (apiResponse, error) {
	body, err := c.read(p, c.query)
	if err != nil {
		return apiResponse{}, err
	}
	element, followed := p.element, []doc{body}
	if p.item == nil {
		element, followed = plural(p.element), body.docs(p.element)
	}
	err = c.follow(followed, parseFollow(c.query.Get("follow")))
	return apiResponse{status: http.StatusOK, element: element, body: body}, err
}

func (c *call) post(p endpoint) (apiResponse, error) {
	c.operation = "add"
	if err := c.decode(c.model.shapeOf(p.kind)); err != nil {
		return apiResponse{}, err
	}
	var o *object
	err := c.command("add "+p.noun, p.jobs, func() (err error) {
		if err := c.authorize(p.access.add, c.addTarget(p.parent)); err != nil {
			return err
		}
		o, err = p.add(c, p.parent)
		return err
	})
	if err != nil {
		return apiResponse{}, err
	}
	c.logAdded(p, o)
	if c.storageTasks && c.header.Get("X-Ovirt-Expect") == "201-created" {
		c.awaitJob()
	}
	a := apiResponse{status: http.StatusCreated, element: p.element, body: c.render(p, o)}
	if p.addReturnsOK {
		a.status = http.StatusOK
	} else if c.storageTasks && c.openJobParts > 0 {
		a.status = http.StatusAccepted
		a.body["creation_status"] = "pending"
	}
	return a, nil
}

func (c *call) put(p endpoint) (apiResponse, error) {
	c.operation = "update"
	if err := c.decode(c.model.shapeOf(p.kind)); err != nil {
		return apiResponse{}, err
	}
	if c.body.has("id") && c.body.str("id") != p.item.id {
		return apiResponse{}, &fault{
			status: http.StatusConflict, reason: "Broken immutability constraint",
			detail: "Attempt to set immutable field: id",
		}
	}
	if err := c.authorize(p.access.update, p.item); err != nil {
		return apiResponse{}, err
	}
	a := apiResponse{status: http.StatusOK, element: p.element}
	update := func() error { return c.command("edit "+p.noun, p.jobs, func() error { return p.update(c, p.item) }) }
	if c.boolParameter("async", false) {
		a.body = c.render(p, p.item)
		_ = update() // the engine loses the errors of an asynchronous request
		return a, nil
	}
	if err := update(); err != nil {
		return apiResponse{}, err
	}
	a.body = c.render(p, cmp.Or(p.member(c, p.parent, p.item.id), p.item))
	return a, nil
}

func (c *call) delete(p endpoint) (apiResponse, error) {
	if err := c.authorize(p.access.remove, p.item); err != nil {
		return apiResponse{}, err
	}
	err := c.command("remove "+p.noun, p.jobs, func() error {
		if p.detach != nil {
			return p.detach(c, p.parent, p.item)
		}
		return p.remove(c, p.item)
	})
	a := apiResponse{status: http.StatusOK, element: "action", body: build(doc{"status": "complete", "job": c.job.ref()})}
	if c.boolParameter("async", false) {
		a.status = http.StatusAccepted
		err = nil
	}
	return a, err
}

// runAction runs an action. The response echoes the request, with a nested fault if the action failed.
func (c *call) runAction(p endpoint) apiResponse {
	c.operation = p.action
	if err := c.decode(c.model.shapes["Action"]); err != nil {
		return errorResponse(err)
	}
	action := p.actions[p.action]
	err := c.command(action.verb+" "+p.noun, true, func() error {
		if err := c.authorize(action.permit, p.item); err != nil {
			return err
		}
		return action.run(c, p.item)
	})
	a := apiResponse{status: http.StatusOK, element: "action", body: c.body.clone()}
	if err != nil {
		f := asFault(err)
		if f.reason != operationFailed {
			return errorResponse(f)
		}
		a.status = f.status
		a.body.with(doc{"status": "failed", "fault": f.doc()})
		return a
	}
	a.body.with(doc{"status": "complete", "job": c.job.ref()})
	if c.storageTasks && c.body.isFalse("async") {
		c.awaitJob()
	} else if c.storageTasks {
		a.status = http.StatusAccepted
		a.body.set("status", "pending")
	}
	if _, echoed := c.shape.fields[p.element]; echoed {
		a.body.set(p.element, p.item.ref())
	}
	return a
}
