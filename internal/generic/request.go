package generic

import (
	"strings"

	"github.com/virtform/virtform/internal/attr"
)

// Take removes an API field from the request, for an overlay that writes it in another way. It reports whether
// the request set or cleared that field.
func (r *Request) Take(field string) bool {
	kept := r.Cleared.Where(func(f attr.Field) bool { return f.Wire != field })
	taken := r.Body.Has(field) || len(kept) < len(r.Cleared)
	r.Body.Delete(field)
	if root, _, nested := strings.Cut(field, "."); nested && len(r.Body.Object(root)) == 0 {
		delete(r.Body, root)
	}
	r.Cleared = kept
	return taken
}

// Empty reports whether the request neither sets nor clears a field.
func (r *Request) Empty() bool { return len(r.Body) == 0 && len(r.Cleared) == 0 }
