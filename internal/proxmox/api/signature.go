// Package api holds a typed request for each Proxmox VE operation that the provider uses, the models of those
// requests, and tables that describe how each operation's values are written. They are generated from
// spec/proxmox/wire.json, and package engine runs the requests.
//
// To use another operation, model or field, write the code and run "go run ./tools/generate client".
package api

import (
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/transport/rest"
)

// Signature describes an operation's parameters and response.
type Signature struct {
	ID, Method string
	// Route is the path as [rest.Route] spells it.
	Route string
	// Task is true if the response is a task id. Some operations return null instead if the work is done at once.
	Task bool
	// Parameters are those of the query or the body, not of the path.
	Parameters Members
	// Answer lists only those fields of the response, or of its items, that are property strings.
	Answer Members
}

// Member describes a parameter, a field of a response, or a sub-key of a property string.
type Member struct {
	// Name is the stem, such as "net", if Indexed is set.
	Name    string
	Indexed bool
	// Kind is the items' kind if Array is set.
	Kind Kind
	// Array is true for a JSON array, and List is true for one string of separated items.
	Array, List bool
	Required    bool
	// Versions lists the engine versions that have the member. It is empty if all of them do.
	Versions []string
	// Keys holds the sub-keys of a property string.
	Keys Members
	// DefaultKey marks the sub-key whose value may be written bare.
	DefaultKey bool
	// Alias names the sub-key for which this one is another name. KeyAlias names the sub-key that takes this
	// one's name as its value.
	Alias, KeyAlias string
}

// Kind is a value's type.
type Kind uint8

// These are the kinds. String is also used for a value whose type is not described.
const (
	String Kind = iota
	Integer
	Number
	Boolean
)

// Members is a list of members, ordered by name.
type Members []Member

// Find returns a member by name. It finds "net3" as the indexed member "net".
func (m Members) Find(name string) (Member, bool) {
	stem := strings.TrimRight(name, "0123456789")
	i := slices.IndexFunc(m, func(member Member) bool { return !member.Indexed && member.Name == name })
	if i < 0 && stem != name {
		i = slices.IndexFunc(m, func(member Member) bool { return member.Indexed && member.Name == stem })
	}
	if i < 0 {
		return Member{}, false
	}
	return m[i], true
}

// SignatureOf returns an operation's signature, which is empty for an unknown id.
func SignatureOf(operationID string) Signature {
	i, ok := slices.BinarySearchFunc(signatures, operationID, func(s Signature, id string) int {
		return strings.Compare(s.ID, id)
	})
	if !ok {
		return Signature{}
	}
	return signatures[i]
}

// SignatureAt returns the signature of the operation with a method and a path template, or an empty one.
func SignatureAt(method, template string) Signature {
	route := rest.Route(template)
	i := slices.IndexFunc(signatures, func(s Signature) bool { return s.Method == method && s.Route == route })
	if i < 0 {
		return Signature{}
	}
	return signatures[i]
}
