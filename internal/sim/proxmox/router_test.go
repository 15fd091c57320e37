package proxmox

import (
	"strings"
	"testing"

	"github.com/virtform/virtform/spec"
)

// A handler with a misspelt operation name would never be called.
func TestEveryHandlerServesAnOperationOfTheSpec(t *testing.T) {
	t.Parallel()
	for name := range handlers {
		if method, path, _ := strings.Cut(name, " "); spec.Proxmox().Operation(method, path) == nil {
			t.Errorf("no version has %s", name)
		}
	}
}
