// Package certificate serves the certificate of a node's API, whether given or
// ordered over ACME, and the accounts and plugins that ACME needs.
package certificate

import (
	"cmp"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays gives those of certificate and of the ACME types.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"certificate": {
			Store:    func(c *engine.Client, plain generic.Store) generic.Store { return given{installed{plain, c}} },
			Validate: validateGiven,
		},
		"acme_certificate": {
			Store:    func(c *engine.Client, plain generic.Store) generic.Store { return ordered{installed{plain, c}} },
			Validate: validateOrder,
		},
		"acme_account": {Store: func(c *engine.Client, _ generic.Store) generic.Store { return accounts{asRoot(c).Store()} }},
		"acme_account_details": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store { return accountDetails{plain, asRoot(c)} },
		},
		"acme_plugin": {Store: func(_ *engine.Client, plain generic.Store) generic.Store { return plugins{plain} }},
	}
}

// installedFile takes the place of the cluster's own certificate on a node.
const installedFile = "pveproxy-ssl.pem"

// installed is what both kinds of certificate have in common once a node has them.
type installed struct {
	generic.Store
	client *engine.Client
}

func onNode(req *generic.Request, below string) engine.Path {
	return engine.At("/nodes/{node}"+below, req.Values.String("node_name"))
}

func (s installed) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	listed, err := s.client.List(ctx, onNode(req, "/certificates/info"), nil)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(listed, func(info wire.Object) bool { return info.String("filename") == installedFile })
	if at < 0 {
		return nil, fmt.Errorf("%w: the node has no %s", generic.ErrNotFound, installedFile)
	}
	return listed[at], nil
}

func (s installed) Delete(ctx context.Context, req *generic.Request) error {
	_, err := s.client.Write(transport.Repeatable(ctx), http.MethodDelete, onNode(req, "/certificates/custom"), wire.Object{"restart": true})
	return err
}

// checkVacant fails if the node has a certificate, unless the named attribute allows that.
func (s installed) checkVacant(ctx context.Context, req *generic.Request, allow string) error {
	if req.Values.Bool(allow) {
		return nil
	}
	info, err := s.Read(ctx, req)
	if err == nil {
		return fmt.Errorf("the node has a certificate already, for %s. Import it with the id %q, or set %s = true to replace it",
			info.String("subject"), req.Values.String("node_name"), allow)
	}
	if errors.Is(err, generic.ErrNotFound) {
		return nil
	}
	return err
}

// leaf gives the first certificate of a PEM text, or "" if there is none.
func leaf(text string) string {
	if block, _ := pem.Decode([]byte(text)); block != nil && block.Type == "CERTIFICATE" {
		return string(block.Bytes)
	}
	return ""
}

func validateGiven(config tfvalue.Object, diags *diag.Diagnostics) {
	generic.RequireOne("private_key", "private_key_wo")(config, diags)
	if config.Known("certificate") && leaf(config.String("certificate")) == "" {
		diags.AddAttributeError(path.Root("certificate"), "Invalid certificate", `Give PEM text that starts with "-----BEGIN CERTIFICATE-----".`)
	}
}

// given is a certificate that the configuration holds.
type given struct{ installed }

func (s given) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if err := s.checkVacant(ctx, req, "overwrite"); err != nil {
		return nil, err
	}
	return nil, s.Update(ctx, req)
}

// Read keeps the declared text while its first certificate is the node's, which reports no chain.
func (s given) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	info, err := s.installed.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	if declared := req.Values.String("certificate"); leaf(declared) == leaf(info.String("pem")) {
		info["pem"] = declared
	}
	return info, nil
}

// Update sends the key with every certificate, whichever form gives it.
func (s given) Update(ctx context.Context, req *generic.Request) error {
	chain := strings.TrimSpace(req.Values.String("certificate")) + "\n" + strings.TrimSpace(req.Values.String("certificate_chain"))
	_, err := s.client.Write(transport.Repeatable(ctx), http.MethodPost, onNode(req, "/certificates/custom"), wire.Object{
		"certificates": strings.TrimSpace(chain) + "\n", "force": true, "restart": true,
		"key": cmp.Or(req.Values.String("private_key"), req.Config.String("private_key_wo")),
	})
	return err
}

// UpdateUnchanged installs another chain behind the same certificate.
func (s given) UpdateUnchanged(ctx context.Context, req *generic.Request) error {
	if strings.TrimSpace(req.Prior.String("certificate")) == strings.TrimSpace(req.Values.String("certificate")) {
		return nil
	}
	return s.Update(ctx, req)
}
