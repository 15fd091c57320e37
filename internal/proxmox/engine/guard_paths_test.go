package engine

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/spec"
)

func TestEveryClassifiedPathIsAnOperation(t *testing.T) {
	routes := map[string]bool{}
	for _, op := range spec.Proxmox().Operations() {
		routes[rest.Route(op.Path)] = routes[rest.Route(op.Path)] || op.Method == http.MethodPost
	}
	for action := range guestActions {
		if !routes["/nodes/{}/qemu/{}"+action] {
			t.Errorf("the API has no POST %s for a VM", action)
		}
	}
}
