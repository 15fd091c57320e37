package provider

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"golang.org/x/net/http/httpguts"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Connect builds the client from the provider's arguments, which may be nil, and its environment
// variables. It sends no request. It returns nil after adding an error to diags.
func Connect(
	arguments tfvalue.Object, version string, getenv func(string) string, diags *diag.Diagnostics,
) *engine.Client {
	if arguments.Bool("mock") {
		diags.AddError("mock = true is not supported",
			`Remove mock, run "virtform-sim ovirt", and export the variables that it prints. `+
				`The simulator speaks the engine's real protocol.`)
		return nil
	}
	getenv = transport.TrimVariables(getenv)
	s := settings{arguments, getenv, diags}
	cfg := engine.Config{
		URL:            s.url(),
		TLS:            s.tls(),
		Headers:        s.headers(),
		Getenv:         getenv,
		UserAgent:      "virtform/" + version,
		MaxInFlight:    int(arguments.Int("max_concurrent_requests")),
		RequestTimeout: s.requestTimeout(),
		Version:        arguments.String("engine_version"),
		Restart:        arguments.String("restart"),
	}
	cfg.Username, cfg.Password, cfg.Token = s.credentials()
	if diags.HasError() {
		return nil
	}
	client, err := engine.New(cfg)
	if err != nil {
		diags.AddError("Cannot use the given CA",
			err.Error()+"; check tls_ca_files, tls_ca_bundle, tls_ca_dirs and OVIRT_CAFILE")
		return nil
	}
	return client
}

// settings reads each value from its argument, or else from its environment variable.
type settings struct {
	arguments tfvalue.Object
	getenv    func(string) string
	diags     *diag.Diagnostics
}

func (s settings) text(argument, variable string) string {
	return cmp.Or(transport.TrimLine(s.arguments.String(argument)), s.getenv(variable))
}

// credential is like text, but an argument that is "" makes it ignore the variable.
func (s settings) credential(argument, variable string) string {
	if s.arguments.Known(argument) {
		return transport.TrimLine(s.arguments.String(argument))
	}
	return s.getenv(variable)
}

// paths reads a list of files or directories.
func (s settings) paths(argument string) []string {
	paths := s.arguments.Strings(argument)
	for i := range paths {
		paths[i] = transport.TrimLine(paths[i])
	}
	return paths
}

func (s settings) url() string {
	address := s.text("url", "OVIRT_URL")
	switch root, err := engine.ParseURL(address); {
	case address == "":
		s.diags.AddError("The engine's address is missing",
			"Set url or OVIRT_URL, as in https://engine.example.com/ovirt-engine/api.")
	case err != nil:
		s.diags.AddError("Invalid url or OVIRT_URL", err.Error())
	case root.Scheme == "http":
		s.diags.AddWarning("The connection to the oVirt engine does not use TLS",
			"The password travels unencrypted. Use an https:// address.")
	}
	return address
}

func (s settings) credentials() (username, password, token string) {
	username = strings.TrimSpace(s.credential("username", "OVIRT_USERNAME"))
	password = s.credential("password", "OVIRT_PASSWORD")
	// The provider block wins: its token is never combined with a password from the environment, nor
	// its password with a token from the environment.
	switch {
	case s.arguments.String("token") != "":
		token = s.credential("token", "OVIRT_TOKEN")
		password = transport.TrimLine(s.arguments.String("password"))
	case s.arguments.String("password") == "":
		token = s.credential("token", "OVIRT_TOKEN")
	}
	token = strings.TrimSpace(token)
	if token == "" && (username == "" || password == "") {
		s.diags.AddError("The login is missing",
			"Set username and password (OVIRT_USERNAME, OVIRT_PASSWORD), or token (OVIRT_TOKEN). "+
				`An argument that is "" switches its variable off.`)
	}
	if !httpguts.ValidHeaderFieldValue(token) {
		s.diags.AddError("Invalid token or OVIRT_TOKEN", "It holds a line break or a control character.")
	}
	return username, password, token
}

func (s settings) tls() transport.TLS {
	trust := transport.TLS{
		System:     s.arguments.Bool("tls_system"),
		CAText:     s.arguments.String("tls_ca_bundle"),
		CAFiles:    s.paths("tls_ca_files"),
		CADirs:     s.paths("tls_ca_dirs"),
		ServerName: strings.TrimSpace(s.arguments.String("tls_server_name")),
	}
	givesCA := trust.CAText != "" || len(trust.CAFiles)+len(trust.CADirs) > 0
	// A variable cannot turn off the checks that the block asks for.
	blockIsSilent := s.arguments.Null("tls_insecure") && !givesCA && !trust.System
	if s.arguments.Bool("tls_insecure") || (blockIsSilent && s.insecureVariable()) {
		s.diags.AddWarning("TLS certificate verification is off",
			"Whoever is on the way to the oVirt engine can read the password. "+
				"Give the engine's CA in tls_ca_files or OVIRT_CAFILE, and remove tls_insecure and OVIRT_INSECURE.")
		return transport.TLS{Insecure: true, ServerName: trust.ServerName}
	}
	if !givesCA {
		trust.CAText = s.getenv("OVIRT_CA_BUNDLE")
		if file := strings.TrimSpace(s.getenv("OVIRT_CAFILE")); file != "" {
			trust.CAFiles = []string{file}
		}
	}
	return trust
}

func (s settings) insecureVariable() bool {
	text := strings.TrimSpace(s.getenv("OVIRT_INSECURE"))
	insecure, ok := wire.Of(text).Bool()
	if !ok && text != "" {
		s.diags.AddError("Invalid OVIRT_INSECURE", fmt.Sprintf("%q is neither true nor false.", text))
	}
	return insecure
}

func (s settings) headers() map[string]string {
	headers := map[string]string{}
	for name, value := range s.arguments.Object("extra_headers") {
		headers[name] = tfvalue.AsString(value)
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(headers[name]) {
			s.diags.AddError("Invalid extra_headers",
				fmt.Sprintf("The name or the value of %q holds a character that HTTP does not allow.", name))
		}
	}
	return headers
}

func (s settings) requestTimeout() time.Duration {
	text := strings.TrimSpace(s.text("request_timeout", "OVIRT_REQUEST_TIMEOUT"))
	timeout, err := time.ParseDuration(text)
	if text != "" && (err != nil || timeout <= 0) {
		s.diags.AddError("Invalid request_timeout or OVIRT_REQUEST_TIMEOUT",
			fmt.Sprintf(`%q is not a duration; write one such as "90s" or "5m".`, text))
	}
	return timeout
}
