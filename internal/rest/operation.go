package rest

import (
	"fmt"
	"strings"
	"sync"
)

// Operation is one method on one path template.
type Operation struct {
	ID     string
	Method string
	Path   string
}

// Table holds an API's operations, and indexes them at the first look-up.
type Table struct {
	Operations []Operation

	once    sync.Once
	byID    map[string]Operation
	byRoute map[string]Operation
}

// Find returns the operation for a method and a path template. The names of
// the template's parameters do not matter.
func (t *Table) Find(method, template string) (Operation, bool) {
	t.once.Do(t.index)
	op, ok := t.byRoute[route(method, template)]
	return op, ok
}

// Check fails unless the operation exists and args fill its path.
func (t *Table) Check(id string, args []string) error {
	t.once.Do(t.index)
	op, ok := t.byID[id]
	if !ok {
		return fmt.Errorf("the API has no operation %q", id)
	}
	if want := strings.Count(op.Path, "{"); want != len(args) {
		return fmt.Errorf("%s %s takes %d path arguments, not %d", op.Method, op.Path, want, len(args))
	}
	return nil
}

func (t *Table) index() {
	t.byID = make(map[string]Operation, len(t.Operations))
	t.byRoute = make(map[string]Operation, len(t.Operations))
	for _, op := range t.Operations {
		t.byID[op.ID] = op
		t.byRoute[route(op.Method, op.Path)] = op
	}
}

func route(method, template string) string {
	segments := strings.Split(template, "/")
	for i, segment := range segments {
		if isParameter(segment) {
			segments[i] = "{}"
		}
	}
	return method + " " + strings.Join(segments, "/")
}
