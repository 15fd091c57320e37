package model

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/spec"
	"github.com/virtform/virtform/tools/generate/config"
)

// none turns off an operation, or the import, that an entry would otherwise get.
const none = "none"

// api is one engine's description, with its operations by method and path.
type api struct {
	*spec.Document
	engine  *config.Engine
	byRoute map[string]*spec.Operation
}

var parameterSegment = regexp.MustCompile(`[^/]*\{[^/]*`)

// route returns the key of an operation. It ignores the names of path parameters, because an entry
// writes its own attribute names there.
func route(method, path string) string {
	return method + " " + parameterSegment.ReplaceAllString(path, "{}")
}

func newAPI(engine *config.Engine, doc *spec.Document) *api {
	a := &api{doc, engine, map[string]*spec.Operation{}}
	for _, op := range doc.Operations() {
		a.byRoute[route(op.Method, op.Path)] = op
	}
	return a
}

// operation is an entry's call and what the description says of it.
type operation struct {
	call      *generic.Operation
	described *spec.Operation
}

type operations struct{ create, read, update, remove, list operation }

func (ops operations) all() []operation {
	var all []operation
	for _, op := range []operation{ops.create, ops.read, ops.update, ops.remove, ops.list} {
		if op.call != nil {
			all = append(all, op)
		}
	}
	return all
}

// operation resolves "METHOD /path?query#list".
func (a *api) operation(text string) (operation, error) {
	method, rest, _ := strings.Cut(text, " ")
	rest, list, _ := strings.Cut(rest, "#")
	path, query, _ := strings.Cut(rest, "?")
	described := a.byRoute[route(method, path)]
	if described == nil {
		return operation{}, fmt.Errorf("the API has no operation %q", text)
	}
	call := &generic.Operation{ID: described.ID, Method: method, Path: generic.Template(path), List: list}
	for _, pair := range strings.FieldsFunc(query, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(pair, "=")
		if described.Input().Member(name) == nil {
			return operation{}, fmt.Errorf("%s %s has no parameter %q", method, path, name)
		}
		if call.Query == nil {
			call.Query = map[string]generic.Template{}
		}
		call.Query[name] = generic.Template(value)
	}
	return operation{call, described}, nil
}

// operations returns the operations that the entry names. For the others it takes the usual method on
// the collection or the item, if the API has it.
func (a *api) operations(e *config.Entry) (ops operations, err error) {
	used := map[string]bool{"": true}
	pick := func(explicit string, usual ...[2]string) operation {
		if explicit == none {
			return operation{}
		}
		if explicit != "" {
			op, missing := a.operation(explicit)
			err = cmp.Or(err, missing)
			return op
		}
		for _, candidate := range usual {
			if op, missing := a.operation(candidate[0] + " " + candidate[1]); missing == nil {
				used[candidate[1]] = true
				return op
			}
		}
		return operation{}
	}
	ops = operations{
		create: pick(e.Create, [2]string{http.MethodPost, e.Path}, [2]string{http.MethodPost, e.Item}),
		read:   pick(e.Read, [2]string{http.MethodGet, e.Item}),
		update: pick(e.Update, [2]string{http.MethodPut, e.Item}),
		remove: pick(e.Delete, [2]string{http.MethodDelete, e.Item}),
		list:   pick(e.List, [2]string{http.MethodGet, e.Path}),
	}
	for _, path := range []string{e.Path, e.Item} {
		if !used[path] && !a.hasPath(path) {
			err = cmp.Or(err, fmt.Errorf("the API has no path %s", path))
		}
	}
	if ops.list.call != nil && ops.list.call.List == "" {
		if response := a.response(ops.list); response != nil {
			ops.list.call.List = response.List
		}
	}
	return ops, err
}

func (a *api) hasPath(path string) bool {
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if a.byRoute[route(method, path)] != nil {
			return true
		}
	}
	return false
}

// input returns the object that a write takes.
func (a *api) input(op operation) *spec.Schema {
	if op.call == nil {
		return nil
	}
	if body := op.described.Body(); body != nil && body.Ref != "" {
		return a.Resolve(body)
	}
	return op.described.Input()
}

func (a *api) response(op operation) *spec.Schema {
	if op.call == nil {
		return nil
	}
	response := a.Resolve(op.described.Answer())
	if a.engine.Envelope != "" {
		response = response.Member(a.engine.Envelope)
	}
	return response
}

// scope returns the objects whose fields a type's attributes can map to.
func (a *api) scope(ops operations) scope {
	listed := a.response(ops.list)
	if listed != nil && ops.list.call.List != "" {
		listed = a.follow(listed, ops.list.call.List).schema
	}
	updated := a.input(ops.update)
	if updated != nil && updated != a.Resolve(ops.update.described.Body()) {
		// A parameter of the update's path identifies the object, and cannot be changed.
		for _, p := range ops.update.described.Parameters {
			if p.In == spec.InPath {
				delete(updated.Properties, p.Name)
			}
		}
	}
	return scope{a.input(ops.create), updated, a.object(a.response(ops.read)), a.object(listed)}
}

// parameters returns the described parameter behind each attribute that fills a
// whole segment of the path.
func (op operation) parameters() map[string]*spec.Parameter {
	found := map[string]*spec.Parameter{}
	describedSegments := strings.Split(op.described.Path, "/")
	for i, segment := range strings.Split(string(op.call.Path), "/") {
		names := generic.Template(segment).Names()
		if len(names) != 1 || segment != "{"+names[0]+"}" {
			continue
		}
		for _, p := range op.described.Parameters {
			if describedSegments[i] == "{"+p.Name+"}" {
				found[names[0]] = p
			}
		}
	}
	return found
}
