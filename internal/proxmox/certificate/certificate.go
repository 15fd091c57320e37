// Package certificate manages the TLS certificate of a node, whether uploaded or ordered over ACME,
// and the accounts and plugins that ACME needs.
package certificate

import (
	"cmp"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays returns the overlays of the certificate and ACME types.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"certificate": {
			Store:    func(c *engine.Client, plain generic.Store) generic.Store { return uploaded{installed{plain, c}} },
			Validate: validateUpload,
		},
		"acme_certificate": {
			Store:    func(c *engine.Client, plain generic.Store) generic.Store { return ordered{installed{plain, c}} },
			Validate: validateOrder,
		},
		"acme_account": {
			Store: func(c *engine.Client, _ generic.Store) generic.Store { return accounts{asRoot(c).Store()} },
		},
		"acme_account_details": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store { return accountDetails{plain, asRoot(c)} },
		},
		"acme_plugin": {Store: func(_ *engine.Client, plain generic.Store) generic.Store { return plugins{plain} }},
	}
}

// installedFile is the certificate that a node serves in place of the one from the cluster's own CA.
const installedFile = "pveproxy-ssl.pem"

// installed reads and deletes a node's certificate, which is the same for both kinds.
type installed struct {
	generic.Store
	client *engine.Client
}

func nodeOf(req *generic.Request) string { return req.Values.String("node_name") }

func (s installed) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	certificates, err := engine.List(ctx, s.client, api.GetNodeCertificatesInfo(nodeOf(req)).Raw())
	if err != nil {
		return nil, err
	}
	for _, info := range certificates {
		if info.String("filename") == installedFile {
			return info, nil
		}
	}
	return nil, fmt.Errorf("%w: the node has no %s", generic.ErrNotFound, installedFile)
}

func (s installed) Delete(ctx context.Context, req *generic.Request) error {
	request := api.DeleteNodeCertificatesCustom(nodeOf(req), api.DeleteNodeCertificatesCustomParams{Restart: new(true)})
	return s.client.Run(transport.Repeatable(ctx), request.Call)
}

// checkNoneInstalled fails if the node has a certificate, unless the named attribute allows replacing it.
func (s installed) checkNoneInstalled(ctx context.Context, req *generic.Request, attribute string) error {
	if req.Values.Bool(attribute) {
		return nil
	}
	info, err := s.Read(ctx, req)
	if err == nil {
		return fmt.Errorf("the node has a certificate already, for %s. Import it with the id %q, "+
			"or set %s = true to replace it", info.String("subject"), nodeOf(req), attribute)
	}
	if errors.Is(err, generic.ErrNotFound) {
		return nil
	}
	return err
}

// leaf returns the first certificate of a PEM text, or "" if there is none.
func leaf(text string) string {
	if block, _ := pem.Decode([]byte(text)); block != nil && block.Type == "CERTIFICATE" {
		return string(block.Bytes)
	}
	return ""
}

func validateUpload(config tfvalue.Object, diags *diag.Diagnostics) {
	if config.Known("certificate") && leaf(config.String("certificate")) == "" {
		diags.AddAttributeError(path.Root("certificate"), "Invalid certificate",
			`Give PEM text that starts with "-----BEGIN CERTIFICATE-----".`)
	}
}

// uploaded is a certificate that comes from the configuration.
type uploaded struct{ installed }

func (s uploaded) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if err := s.checkNoneInstalled(ctx, req, "overwrite"); err != nil {
		return nil, err
	}
	return nil, s.Update(ctx, req)
}

// Read keeps the declared text if it starts with the node's certificate, because the node reports no chain.
func (s uploaded) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	info, err := s.installed.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	if declared := req.Values.String("certificate"); leaf(declared) == leaf(info.String("pem")) {
		info["pem"] = declared
	}
	return info, nil
}

// Update sends the key too, from private_key or private_key_wo. An imported certificate may have neither, and
// the node then keeps its key.
func (s uploaded) Update(ctx context.Context, req *generic.Request) error {
	certificate := strings.TrimSpace(req.Values.String("certificate"))
	chain := strings.TrimSpace(req.Values.String("certificate_chain"))
	params := api.PostNodeCertificatesCustomParams{
		Certificates: new(strings.TrimSpace(certificate+"\n"+chain) + "\n"),
		Force:        new(true),
		Restart:      new(true),
	}
	if key := cmp.Or(req.Values.String("private_key"), req.Config.String("private_key_wo")); key != "" {
		params.Key = &key
	}
	return s.client.Run(transport.Repeatable(ctx), api.PostNodeCertificatesCustom(nodeOf(req), params).Call)
}

// UpdateUnchanged installs a new chain for the same certificate, a change that Read cannot see.
func (s uploaded) UpdateUnchanged(ctx context.Context, req *generic.Request) error {
	if strings.TrimSpace(req.Prior.String("certificate")) == strings.TrimSpace(req.Values.String("certificate")) {
		return nil
	}
	return s.Update(ctx, req)
}
