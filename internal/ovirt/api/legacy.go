package api

// This file serves the callers that still name an operation by a string. It goes with the last of
// them, together with Call.Op and the calls of Resolved.

import (
	"sync"

	"github.com/virtform/virtform/spec"
)

var operations = sync.OnceValue(func() map[string]spec.Operation {
	index := map[string]spec.Operation{}
	for _, op := range spec.Ovirt().Operations() {
		index[op.ID] = *op
	}
	return index
})

// Resolved returns the call with the method and the path of the operation that Op names.
func (c Call) Resolved() Call {
	if c.Op == "" {
		return c
	}
	op, ok := operations()[c.Op]
	if !ok {
		panic("the API has no operation " + c.Op)
	}
	c.Method, c.Path = op.Method, op.Path
	return c
}
