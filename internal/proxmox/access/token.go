package access

import (
	"context"
	"time"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// tokenStore gives a token's secret in the form that logs in, and takes an
// expiry of 0 for none.
type tokenStore struct{ generic.Store }

// credential joins the two halves in the answer to a token's creation.
func credential(answer wire.Object) string {
	return answer.String("full-tokenid") + "=" + answer.String("value")
}

func (s tokenStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	answer, err := s.Store.Create(ctx, req)
	if answer.Has("value") {
		answer["value"] = credential(answer)
	}
	return answer, err
}

func (s tokenStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	written, _ := time.Parse(time.RFC3339, req.Values.String("expiration_date"))
	if doc.Int("expire") == 0 && written.Unix() != 0 {
		delete(doc, "expire")
	}
	return doc, err
}

// Update clears with empty values: "delete" takes no expiry, and version 8 lacks it.
func (s tokenStore) Update(ctx context.Context, req *generic.Request) error {
	empty := wire.Object{"expire": 0, "comment": ""}
	for _, f := range req.Cleared {
		req.Body[f.Wire] = empty[f.Wire]
	}
	req.Cleared = nil
	return s.Store.Update(ctx, req)
}
