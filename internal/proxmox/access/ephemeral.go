package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// tokenLifetime bounds a token that a killed run could not delete.
	tokenLifetime = 24 * time.Hour
	// tokenCallLimit bounds the making and the deleting of one.
	tokenCallLimit = 5 * time.Minute
	// tokenKey is where private data holds the token's path.
	tokenKey = "token"
)

// Ephemeral gives the ephemeral token under both of its names.
func Ephemeral() []func() ephemeral.EphemeralResource {
	named := func(name string) func() ephemeral.EphemeralResource {
		return func() ephemeral.EphemeralResource { return &ephemeralToken{name: name} }
	}
	return []func() ephemeral.EphemeralResource{named("proxmox_user_token"), named("proxmox_virtual_environment_user_token")}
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
		MarkdownDescription: "An API token that is made for one plan or apply and deleted at its end. Its secret reaches neither plan nor state.",
		Attributes: map[string]schema.Attribute{
			"user_id":         schema.StringAttribute{Required: true, MarkdownDescription: "The user that the token acts for."},
			"token_name":      optional("The token's name, which no other token of the user may have. Defaults to a random one."),
			"expiration_date": optional("When the token stops working if the run is killed before it can delete it, in RFC 3339 form. Defaults to a day from now."),
			"comment":         schema.StringAttribute{Optional: true, MarkdownDescription: "A note about the token."},
			"privileges_separation": schema.BoolAttribute{Optional: true, Computed: true, MarkdownDescription: "Whether the token has only what " +
				"its own access entries grant. A new token has none, so this defaults to `false`: all of its user's privileges."},
			"id": schema.StringAttribute{Computed: true, MarkdownDescription: "`<user_id>!<token_name>`."},
			"value": schema.StringAttribute{
				Computed: true, Sensitive: true, MarkdownDescription: "`<user_id>!<token_name>=<secret>`, as the provider's `api_token` takes it.",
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
	user, name := values.String("user_id"), cmp.Or(values.String("token_name"), "run-"+rand.Text())
	date := cmp.Or(values.String("expiration_date"), time.Now().Add(tokenLifetime).UTC().Format(time.RFC3339))
	expiry, err := time.Parse(time.RFC3339, date)
	if err != nil {
		resp.Diagnostics.AddAttributeError(path.Root("expiration_date"), "Invalid expiration_date",
			fmt.Sprintf(`%q is not a time; write one such as "2030-01-31T12:00:00Z".`, date))
		return
	}
	at, separate := engine.At("/access/users/{userid}/token/{tokenid}", user, name), values.Bool("privileges_separation")
	answer, err := e.write(ctx, http.MethodPost, at, wire.Object{"expire": expiry.Unix(), "privsep": separate, "comment": values.String("comment")})
	if err != nil {
		resp.Diagnostics.AddError(fmt.Sprintf("Could not create token %q of %s", name, user), err.Error())
		return
	}
	values["token_name"], values["expiration_date"], values["privileges_separation"] = tfvalue.String(name), tfvalue.String(date), tfvalue.Bool(separate)
	values["id"], values["value"] = tfvalue.String(answer.String("full-tokenid")), tfvalue.String(credential(answer))
	resp.Result.Raw = values.Value(req.Config.Raw.Type())
	record, _ := json.Marshal(at) // strings always encode
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, tokenKey, record)...)
}

func (e *ephemeralToken) Close(ctx context.Context, req ephemeral.CloseRequest, resp *ephemeral.CloseResponse) {
	record, diags := req.Private.GetKey(ctx, tokenKey)
	if resp.Diagnostics.Append(diags...); record == nil {
		return
	}
	var at engine.Path
	err := json.Unmarshal(record, &at)
	if err == nil && len(at.Args) > 0 {
		// An interrupted run must not leave the token behind.
		tokenName := at.Args[len(at.Args)-1]
		_, err = e.write(effect.AllowOwn(context.WithoutCancel(ctx), tokenName), http.MethodDelete, at, nil)
	}
	if err != nil && !errors.Is(err, engine.ErrNotFound) {
		resp.Diagnostics.AddError("Could not delete the token of this run", err.Error())
	}
}

func (e *ephemeralToken) write(ctx context.Context, method string, at engine.Path, params wire.Object) (wire.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, tokenCallLimit)
	defer cancel()
	answer, err := e.client.Write(ctx, method, at, params)
	return answer.Object(), err
}
