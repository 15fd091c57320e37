package engine

import (
	"cmp"
	"context"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// BuilderPrefix starts the name of the temporary VM from which a template is made of an image.
const BuilderPrefix = "virtform-builder-"

// ImportTemplate starts the import of a template, and returns its id. After a lost response it relies on
// the audit log, as [Client.Add] does.
func (c *Client) ImportTemplate(ctx context.Context, body *api.ExternalTemplateImport) (string, error) {
	wanted := api.Call{Body: wire.Object{"name": body.GetTemplate().GetName()}}
	attempt := &addAttempt{client: c, call: wanted, list: api.ListTemplates().Call}
	var err error
	if attempt.before, err = attempt.similarItems(ctx); err != nil {
		return "", err
	}
	// The engine responds only when the host has read the file's description.
	ctx = transport.Slow(TrackWrites(ctx))
	response, err := c.Post(ctx, api.AddExternalTemplateImport(body).Call, attempt.findResult)
	if err != nil && len(attempt.unverified) > 0 {
		return "", &generic.ExistsError{Found: attempt.unverified[0], AfterLostResponse: true}
	}
	return cmp.Or(response.String("template.id"), response.String("id")), err
}
