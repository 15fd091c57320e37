package generic

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/transport/wire"
)

// ExistsError means that a create found an existing object and cannot prove that it made it. The object is not
// added to state, and the diagnostic shows the import block that would adopt it.
type ExistsError struct {
	// Found is the existing object. It may be nil if the configured values are enough to identify it.
	Found wire.Object
	// ImportID is the id to suggest. If it is empty, the id is built from the type's import templates.
	ImportID string
	// AfterLostResponse is true when the object may be the result of our own request.
	AfterLostResponse bool
	// Cause is the engine's refusal or the lost response. It may be nil.
	Cause error
}

func (e *ExistsError) Error() string {
	text := "the engine already has this object"
	if e.AfterLostResponse {
		text = "the response to the create was lost, and the engine now has such an object, " +
			"but nothing proves that this run made it"
	}
	if e.Cause != nil {
		text += ": " + e.Cause.Error()
	}
	return text
}

// Unwrap returns the cause.
func (e *ExistsError) Unwrap() error { return e.Cause }

// importAdvice tells the user how to proceed after an [ExistsError].
func (o *object) importAdvice(exists *ExistsError) string {
	const otherwise = "Otherwise delete it on the engine, or change the configuration so that the two do not collide."
	found := object{Request: Request{Type: o.Type, Values: maps.Clone(o.Values)}}
	found.copyFromResponse(exists.Found)
	id := cmp.Or(exists.ImportID, found.importID())
	if id == "" {
		return "It was left as it is. If this configuration should manage it, import it. " + otherwise
	}
	literal := strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strconv.Quote(id))
	return fmt.Sprintf("It was left as it is. If this configuration should manage it, add this block "+
		"with the resource's address and apply again:\n\n  import {\n    to = %s.<name>\n    id = %s\n  }\n\n%s",
		o.Type.Name, literal, otherwise)
}

// importID returns the most specific import id that can be built from the values, or "".
func (o *object) importID() string {
	id, _ := mostSpecific(o.Type.Import, o.Values).Expand(o.Values)
	return id
}
