package certificate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// asRoot returns root's session if there is one, because only root may read or write an ACME account.
func asRoot(c *engine.Client) *engine.Client {
	if root, ok := c.Root(); ok {
		return root
	}
	return c
}

type accounts struct{ generic.Store }

// Read keeps the declared contacts if the certificate authority stores none, as Let's Encrypt does.
func (s accounts) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	contacts := doc.Strings("account.contact")
	for i := range contacts {
		contacts[i] = strings.TrimPrefix(contacts[i], "mailto:")
	}
	declared := req.Values.String("contact")
	addresses := strings.FieldsFunc(declared, func(r rune) bool { return strings.ContainsRune(",; ", r) })
	doc["contact"] = strings.Join(contacts, ",")
	if len(contacts) == 0 || slices.Equal(contacts, addresses) {
		doc["contact"] = declared
	}
	return doc, nil
}

// accountDetails serves the data source, in which the name may be left out.
type accountDetails struct {
	generic.Store
	client *engine.Client
}

func (s accountDetails) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	name := cmp.Or(req.Values.String("name"), "default")
	return engine.Do(ctx, s.client, api.GetClusterAcmeAccountByName(name).Raw())
}
