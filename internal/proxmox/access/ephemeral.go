package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

const (
	// tokenLifetime is when a token expires if a killed run could not delete it.
	tokenLifetime = 24 * time.Hour
	// tokenTimeout limits creating or deleting a token.
	tokenTimeout = 5 * time.Minute
	// tokenKey is the key of the [tokenRef] in private data.
	tokenKey = "token"
)

// tokenRef identifies the token that Close must delete.
type tokenRef struct{ User, Name string }

// Ephemeral returns the ephemeral token under both of its names.
func Ephemeral() []func() ephemeral.EphemeralResource {
	named := func(name string) func() ephemeral.EphemeralResource {
		return func() ephemeral.EphemeralResource { return &ephemeralToken{name: name} }
	}
	return []func() ephemeral.EphemeralResource{
		named("proxmox_user_token"),
		named("proxmox_virtual_environment_user_token"),
	}
}

// ephemeralToken is an API token that lasts for one plan or apply.
type ephemeralToken struct {
	name   string
	client *engine.Client
}

func (e *ephemeralToken) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = e.name
}

func (e *ephemeralToken) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	optional := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: description}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "An API token that is made for one plan or apply and deleted at its end. " +
			"Its secret reaches neither plan nor state.",
		Attributes: map[string]schema.Attribute{
			"user_id": schema.StringAttribute{Required: true, MarkdownDescription: "The user that the token acts for."},
			"token_name": optional("The token's name, which no other token of the user may have. " +
				"Defaults to a random one."),
			"expiration_date": optional("When the token stops working if the run is killed before it can " +
				"delete it, in RFC 3339 form. Defaults to a day from now."),
			"comment": schema.StringAttribute{Optional: true, MarkdownDescription: "A note about the token."},
			"privileges_separation": schema.BoolAttribute{
				Optional: true,
				Computed: true,
				MarkdownDescription: "Whether the token has only what its own access entries grant. " +
					"A new token has none, so this defaults to `false`: all of its user's privileges.",
			},
			"id": schema.StringAttribute{Computed: true, MarkdownDescription: "`<user_id>!<token_name>`."},
			"value": schema.StringAttribute{
				Computed:            true,
				Sensitive:           true,
				MarkdownDescription: "`<user_id>!<token_name>=<secret>`, as the provider's `api_token` takes it.",
			},
		},
	}
}

func (e *ephemeralToken) Configure(_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse) {
	e.client, _ = req.ProviderData.(*engine.Client)
}

func (e *ephemeralToken) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	if e.client == nil {
		resp.Diagnostics.AddError("Could not create a token", generic.ErrUnconfigured.Error())
		return
	}
	values := tfvalue.AsObject(req.Config.Raw)
	token := tokenRef{User: values.String("user_id"), Name: cmp.Or(values.String("token_name"), "run-"+rand.Text())}
	date := cmp.Or(values.String("expiration_date"), time.Now().Add(tokenLifetime).UTC().Format(time.RFC3339))
	expiry, err := time.Parse(time.RFC3339, date)
	if err != nil {
		resp.Diagnostics.AddAttributeError(path.Root("expiration_date"), "Invalid expiration_date",
			fmt.Sprintf(`%q is not a time; write one such as "2030-01-31T12:00:00Z".`, date))
		return
	}
	separate := values.Bool("privileges_separation")
	ctx, cancel := context.WithTimeout(ctx, tokenTimeout)
	defer cancel()
	created, err := engine.Write(ctx, e.client, api.PostAccessUserTokenByTokenid(token.User, token.Name,
		api.PostAccessUserTokenByTokenidParams{
			Expire:  new(expiry.Unix()),
			Privsep: new(separate),
			Comment: new(values.String("comment")),
		}))
	if err != nil {
		resp.Diagnostics.AddError(fmt.Sprintf("Could not create token %q of %s", token.Name, token.User), err.Error())
		return
	}
	values["token_name"] = tfvalue.String(token.Name)
	values["expiration_date"] = tfvalue.String(date)
	values["privileges_separation"] = tfvalue.Bool(separate)
	values["id"] = tfvalue.String(created.GetFullTokenid())
	values["value"] = tfvalue.String(credential(created))
	resp.Result.Raw = values.Value(req.Config.Raw.Type())
	private, _ := json.Marshal(token) // Strings always encode.
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, tokenKey, private)...)
}

func (e *ephemeralToken) Close(ctx context.Context, req ephemeral.CloseRequest, resp *ephemeral.CloseResponse) {
	private, diags := req.Private.GetKey(ctx, tokenKey)
	resp.Diagnostics.Append(diags...)
	if private == nil {
		return
	}
	var token tokenRef
	err := json.Unmarshal(private, &token)
	if err == nil {
		// An interrupted run must not leave the token behind.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tokenTimeout)
		defer cancel()
		remove := api.DeleteAccessUserTokenByTokenid(token.User, token.Name)
		err = e.client.Run(effect.AllowOwn(ctx, token.Name), remove.Call)
	}
	if err != nil && !errors.Is(err, engine.ErrNotFound) {
		resp.Diagnostics.AddError("Could not delete the token of this run", err.Error())
	}
}
