package proxmox

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/sim/proxmox/schema"
	"github.com/virtform/virtform/internal/sim/server"
)

const apiRoot = "/api2/json"

// handler serves one operation. Its result becomes the response's data and is encoded after the mutex is
// released, so it must not share a map with the cluster's state.
type handler func(r *request) (any, error)

// routes maps an operation's name, such as "GET /pools/{poolid}", to its handler.
type routes map[string]handler

var handlers = routes{}

// ignoresUnknownParams lists the operations in which the engine ignores unknown parameters.
var ignoresUnknownParams []string

// register adds endpoints to every simulator.
func register(family routes) {
	for name, handle := range family {
		if handlers[name] != nil {
			panic("two handlers for " + name)
		}
		handlers[name] = handle
	}
}

// noData adapts a handler that returns no data.
func noData(act func(r *request) error) handler {
	return func(r *request) (any, error) { return nil, act(r) }
}

// index returns a handler that lists the fixed children of a path.
func index(key string, children ...string) handler {
	return func(*request) (any, error) {
		rows := make([]object, len(children))
		for i, child := range children {
			rows[i] = object{key: child}
		}
		return rows, nil
	}
}

// request is one call of the API, made on a cluster.
type request struct {
	*cluster
	// caller is a user's id or a token's full id. It is empty before login.
	caller    string
	operation *schema.Operation
	// params joins the parameters of path, query and body.
	params values
	// node is the node that the path names, or else the node that received the request.
	node   *node
	upload *blob
	// extra holds the response's fields other than data, such as total and changes.
	extra object
	// workerError is set when the request's task could not be started.
	workerError error
	// byHA is true for a request from the HA manager, which must not be handed back to the manager.
	byHA bool
}

// ServeHTTP implements http.Handler.
func (c *cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	response, err := c.respond(r)
	if err != nil {
		writeError(w, asError(err))
		return
	}
	writeJSON(w, response)
}

func (c *cluster) respond(r *http.Request) (object, error) {
	path, isAPI := strings.CutPrefix(r.URL.Path, apiRoot)
	if !isAPI {
		return nil, httpError(http.StatusNotImplemented, fmt.Sprintf("no such file '%s'", r.URL.Path))
	}
	caller, err := c.authenticate(r, path)
	if err != nil {
		return nil, err
	}
	input, err := readInput(r)
	if err != nil {
		return nil, err
	}
	defer c.lock()()
	return c.dispatch(caller, r.Method, path, input)
}

// call runs an operation as root, as the node's own commands do.
func (c *cluster) call(method, path string, params values) (any, error) {
	response, err := c.dispatch(RootUser, method, path, input{params: params.clone()})
	return response["data"], err
}

// dispatch runs an operation. Like the engine, it checks permissions before parameters and existence.
func (c *cluster) dispatch(caller, method, path string, in input) (object, error) {
	operation, args := c.api.Match(method, path)
	if operation == nil {
		message := fmt.Sprintf("Method '%s %s' not implemented", method, path)
		return nil, &Error{Status: http.StatusNotImplemented, Message: message}
	}
	for name, value := range args {
		if in.params.has(name) && in.params[name] != value {
			return nil, badParam(name, "duplicate parameter (already defined in URI) with conflicting values!")
		}
		in.params[name] = value
	}
	if operation.NoToken && isToken(caller) {
		return nil, forbidden(fmt.Sprintf("URI '%s' not available with API token, need proper ticket.\n", path))
	}
	if slices.Contains(ignoresUnknownParams, operation.Name) {
		maps.DeleteFunc(in.params, func(name, _ string) bool { return operation.Params.Member(name) == nil })
	}
	r := &request{
		cluster: c, caller: caller, operation: operation,
		params: in.params, upload: in.upload, extra: object{},
	}
	if err := firstError(r.authorize(), r.routeToNode(path), in.check(operation.Params)); err != nil {
		return nil, err
	}
	handle := handlers[operation.Name]
	if handle == nil {
		return nil, notModelled(fmt.Sprintf("Method '%s %s'", method, path))
	}
	data, err := handle(r)
	r.extra["data"] = data
	return r.extra, firstError(r.workerError, err)
}

// routeToNode sets the request's node. It fails as the engine does when it cannot forward a request to that node.
func (r *request) routeToNode(path string) error {
	r.node = r.nodes[0]
	name := r.params["node"]
	if !strings.HasPrefix(path, "/nodes/") || name == "" || name == "localhost" {
		return nil
	}
	r.node = r.nodeNamed(name)
	if r.node == nil {
		return failf(
			"hostname lookup '%[1]s' failed - failed to get address info for: %[1]s: Name or service not known", name,
		)
	}
	if r.node.down && !strings.HasSuffix(path, "/wakeonlan") {
		return httpError(statusNoRoute, "No route to host")
	}
	return nil
}

func writeError(w http.ResponseWriter, apiErr *Error) {
	reason, _, _ := strings.Cut(apiErr.Message, "\n")
	server.SetReason(w, reason)
	w.WriteHeader(apiErr.Status)
	if apiErr.noBody {
		return
	}
	body := object{"data": nil, "message": apiErr.Message + "\n"}
	if apiErr.Params != nil {
		body["errors"] = apiErr.Params
	}
	writeJSON(w, body)
}

func writeJSON(w http.ResponseWriter, body object) {
	w.Header().Set("Content-Type", "application/json;charset=UTF-8")
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
