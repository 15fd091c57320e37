package access

import (
	"context"
	"time"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// tokenStore returns a token's secret in the form that api_token accepts, and reads an expiry of 0 as none.
type tokenStore struct{ generic.Store }

// credential joins the id and the secret of a new token.
func credential(token *api.PostAccessUserTokenByTokenidResult) string {
	return token.GetFullTokenid() + "=" + token.GetValue()
}

func (s tokenStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	response, err := s.Store.Create(ctx, req)
	if response.Has("value") {
		response["value"] = credential(rest.Decode[*api.PostAccessUserTokenByTokenidResult](response))
	}
	return response, err
}

func (s tokenStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	written, _ := time.Parse(time.RFC3339, req.Values.String("expiration_date"))
	if doc.Int("expire") == 0 && written.Unix() != 0 {
		delete(doc, "expire")
	}
	return doc, err
}

// Update clears settings by sending empty values. The "delete" parameter does not accept the expiry,
// and version 8 does not have it.
func (s tokenStore) Update(ctx context.Context, req *generic.Request) error {
	empty := wire.Object{"expire": 0, "comment": ""}
	for _, f := range req.Cleared {
		req.Body[f.Wire] = empty[f.Wire]
	}
	req.Cleared = nil
	return s.Store.Update(ctx, req)
}
