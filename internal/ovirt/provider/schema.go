package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport"
)

func arguments() schema.Schema {
	text, secret, flag := generic.TextArgument, generic.SecretArgument, generic.FlagArgument
	return schema.Schema{
		MarkdownDescription: "Manages virtual machines, and all that they stand on, " +
			"in oVirt and the products built from it.",
		Attributes: map[string]schema.Attribute{
			"url": text("The engine's API, such as `https://engine.example.com/ovirt-engine/api`. " +
				"Variable: `OVIRT_URL`."),
			"username": text("The login with its profile, such as `admin@internal`, " +
				"or `admin@ovirt@internalsso` with Keycloak. Variable: `OVIRT_USERNAME`."),
			"password": secret("The login's password. It may be an ephemeral value. Variable: `OVIRT_PASSWORD`."),
			"token": secret("An SSO token to use in place of a password. " +
				"If a password is set too, it takes over when the token expires. " +
				"It may be an ephemeral value. Variable: `OVIRT_TOKEN`."),
			"extra_headers": schema.MapAttribute{
				Optional: true, Sensitive: true, ElementType: types.StringType,
				MarkdownDescription: "HTTP header fields to add to every request, such as those that a gateway asks for.",
			},

			"tls_insecure": flag("Accept any certificate, which gives a warning on every run. " +
				"Variable: `OVIRT_INSECURE`."),
			"tls_system": flag("Trust the system's CAs as well as the given ones. " +
				"When none is given, they are trusted anyway."),
			"tls_ca_bundle": text("CA certificates to trust, as PEM text. Variable: `OVIRT_CA_BUNDLE`."),
			"tls_ca_files": paths("Files of CA certificates to trust, as PEM or DER. " +
				"Variable, for one file: `OVIRT_CAFILE`."),
			"tls_ca_dirs": paths("Directories whose certificate files are all trusted."),
			"tls_server_name": text("The name that the engine's certificate must have, " +
				"when `url` holds another name or an address."),

			"request_timeout": text(fmt.Sprintf("How long a request may go without progress, such as `90s`; "+
				"%.0f minutes by default. "+
				"Waiting for the engine's background work is bounded by each resource's `timeouts` instead. "+
				"Variable: `OVIRT_REQUEST_TIMEOUT`.",
				transport.DefaultStallTimeout.Minutes())),
			"mock": flag("Only `false` is accepted. To work without an engine, run `virtform-sim ovirt`."),
		},
	}
}

func paths(description string) schema.Attribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}
