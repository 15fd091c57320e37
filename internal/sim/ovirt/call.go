package ovirt

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// call is one request to the API.
type call struct {
	*engine

	method      string
	path        string
	query       url.Values
	header      http.Header
	rawBody     []byte
	correlation string

	user     *object
	rights   rights
	filtered bool

	// body is the decoded request, and shape is its type.
	body  doc
	shape *shape
	// operation is "add", "update" or the name of an action, for messages.
	operation string

	job *object
	// openJobParts counts the parts of the job that have not ended.
	openJobParts int
	// storageTasks is true if the call started storage tasks, for which the engine responds with 202.
	storageTasks bool
}

// serve handles the call under the engine's lock.
func (c *call) serve() (a apiResponse) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer func() {
		// The engine reports a crash in a command's validation with this same fault.
		if problem := recover(); problem != nil {
			fmt.Fprintf(os.Stderr, "virtform-sim: %s %s: %v\n%s", c.method, c.path, problem, debug.Stack())
			a = errorResponse(errValidation)
		}
	}()
	if err := c.authenticate(); err != nil {
		return errorResponse(err)
	}
	a, err := c.route()
	if err != nil {
		return errorResponse(err)
	}
	return a
}

// withBody returns a copy of the call with another body, so that one command can run another.
func (c *call) withBody(k *kind, body doc) *call {
	inner := *c
	inner.body = body
	inner.shape = c.model.shapeOf(k)
	inner.query = url.Values{}
	inner.job = nil
	inner.openJobParts = 0
	return &inner
}

// targets reports whether the request is for o itself, rather than for a listing that includes it.
func (c *call) targets(o *object) bool {
	return strings.HasSuffix(strings.TrimSuffix(c.path, "/"), o.id)
}

// boolParameter reads a boolean of the query. A value that does not parse is ignored.
func (c *call) boolParameter(name string, fallback bool) bool {
	if !c.query.Has(name) {
		return fallback
	}
	return parseBool(c.query.Get(name), fallback)
}

// boolParameterOrHeader reads a boolean that may also be a header.
func (c *call) boolParameterOrHeader(name, header string, fallback bool) bool {
	if value := c.header.Get(header); value != "" {
		fallback = parseBool(value, fallback)
	}
	return c.boolParameter(name, fallback)
}

func parseBool(text string, fallback bool) bool {
	switch strings.ToLower(text) {
	case "", "true", "t", "yes", "y", "1":
		return true
	case "false", "f", "no", "n", "0":
		return false
	}
	return fallback
}

// allContent reports whether the response includes the fields that cost the engine extra queries.
func (c *call) allContent() bool {
	return c.method != http.MethodGet || c.boolParameterOrHeader("all_content", "All-Content", false)
}

func (c *call) decode(s *shape) (err error) {
	c.shape = s
	switch contentType := c.header.Get("Content-Type"); {
	case strings.Contains(contentType, "json"):
		c.body, err = decodeJSON(c.rawBody, s)
	case strings.Contains(contentType, "xml"):
		c.body, err = decodeXML(c.rawBody, s)
	default:
		err = &fault{status: http.StatusUnsupportedMediaType}
	}
	return err
}

// require checks that the body has each path. "cluster.id|name" accepts either field.
func (c *call) require(paths ...string) error {
	var missing []string
	for _, path := range paths {
		cut := strings.LastIndex(path, ".") + 1
		isSent := func(last string) bool { return !isBlank(c.body.get(path[:cut] + last)) }
		if !slices.ContainsFunc(strings.Split(path[cut:], "|"), isSent) {
			missing = append(missing, lowerCamel(path))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return rejected("Incomplete parameters", "%s [%s] required for %s", c.shape.name, strings.Join(missing, ", "),
		c.operation)
}

func lowerCamel(name string) string { return name[:1] + pascal(name)[1:] }

func pascal(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// settings returns the fields of the body that are stored as sent. It omits references, sub-collections and
// read-only fields.
func (c *call) settings(readOnly ...string) doc {
	d := c.body.clone().drop("id", "href", "link", "actions", "status", "creation_status").drop(readOnly...)
	for name := range d {
		if c.shape.fields[name].link {
			delete(d, name)
		}
	}
	return d
}

// resolve finds the object that a reference of the body names, by id or else by name.
func (c *call) resolve(k *kind, reference doc) (*object, error) {
	return c.resolveAmong(k, reference, func(*object) bool { return true })
}

func (c *call) resolveAmong(k *kind, reference doc, fits func(*object) bool) (*object, error) {
	id, name := reference.str("id"), reference.str("name")
	candidates := c.named(k, name)
	if reference.has("id") {
		if err := checkID(id); err != nil {
			return nil, err
		}
		candidates = c.where(k, "id", id)
	}
	if found := first(filter(candidates, fits)); found != nil {
		return found, nil
	}
	return nil, entityNotFound(cmp.Or(id, pascal(k.element)+": name="+name))
}

func (c *call) resolveAll(k *kind, references []doc) ([]*object, error) {
	var found []*object
	for _, reference := range references {
		o, err := c.resolve(k, reference)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(found, o) {
			found = append(found, o)
		}
	}
	return found, nil
}

func checkID(id string) error {
	if uuid.Validate(id) != nil {
		return rejected(operationFailed, "Invalid UUID string: %s", id)
	}
	return nil
}

// link copies the body's reference at path, if any, into d. An empty reference, {}, clears it.
func (c *call) link(d doc, path string, k *kind) error {
	reference := c.body.sub(path)
	if reference == nil {
		return nil
	}
	if !reference.has("id") && !reference.has("name") {
		d.drop(path)
		return nil
	}
	target, err := c.resolve(k, reference)
	d.set(path, target.ref())
	return err
}

// linkByID is like link, for references that the engine reads only by id. A reference by name clears them.
func (c *call) linkByID(d doc, path string, k *kind) error {
	if c.body.has(path) && !c.body.has(path+".id") {
		d.drop(path)
		return nil
	}
	return c.link(d, path, k)
}
