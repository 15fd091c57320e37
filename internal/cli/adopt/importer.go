package adopt

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
)

// importable is what every guest's resource implements.
type importable interface {
	resource.ResourceWithConfigure
	resource.ResourceWithImportState
}

// importGuest returns the state that an import block would store, or nil if the
// guest is gone. It calls the resource directly, since the framework's walks of
// the schema would take most of a large fleet's time.
func importGuest(ctx context.Context, client generic.Engine, g Guest) (tfvalue.Object, diag.Diagnostics) {
	r := g.Kind.New().(importable) // every kind is adopted by a test
	r.Configure(ctx, resource.ConfigureRequest{ProviderData: client}, &resource.ConfigureResponse{})

	var imported resource.ImportStateResponse
	imported.Private = newPrivateState(imported.Private)
	r.ImportState(ctx, resource.ImportStateRequest{ID: g.ImportID}, &imported)
	if imported.Diagnostics.HasError() {
		return nil, imported.Diagnostics
	}
	refreshed := resource.ReadResponse{State: imported.State, Private: imported.Private}
	// A resource needs a schema to remove itself from state, but an empty one is enough.
	refreshed.State.Schema = schema.Schema{}
	r.Read(ctx, resource.ReadRequest{State: imported.State, Private: imported.Private}, &refreshed)
	return tfvalue.AsObject(refreshed.State.Raw), refreshed.Diagnostics
}

// newPrivateState allocates the framework's private state. Its type is internal, so it is inferred from the argument.
func newPrivateState[T any](*T) *T { return new(T) }

// ErrorIn joins the errors in the diagnostics. It returns nil if there are none.
func ErrorIn(diags diag.Diagnostics) (err error) {
	for _, d := range diags.Errors() {
		err = errors.Join(err, errors.New(d.Summary()+": "+d.Detail()))
	}
	return err
}
