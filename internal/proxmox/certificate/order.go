package certificate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// accountKey is the key of a node's configuration that holds the ACME account and the plain domains.
// Each domain with a plugin or an alias needs one of domainKeys instead.
const accountKey = "acme"

var domainKeys = []string{"acmedomain0", "acmedomain1", "acmedomain2", "acmedomain3", "acmedomain4", "acmedomain5"}

func formatOf(key string) property.Format {
	format, _ := property.Of(api.SignatureOf("PutNodeConfig").Parameters, key)
	return format
}

func isPlain(domain tfvalue.Object) bool { return domain.String("plugin")+domain.String("alias") == "" }

func validateOrder(config tfvalue.Object, diags *diag.Diagnostics) {
	domains := config.Objects("domains")
	if config.Known("domains") && len(domains) == 0 {
		diags.AddAttributeError(path.Root("domains"), "Invalid domains", "Give at least one domain.")
	}
	if count := len(slices.DeleteFunc(domains, isPlain)); count > len(domainKeys) {
		diags.AddAttributeError(path.Root("domains"), "Invalid domains",
			fmt.Sprintf("%d domains have a plugin or an alias, and a node takes at most %d such.", count, len(domainKeys)))
	}
}

// ordered is a certificate that the node orders over ACME, for the domains in its configuration.
type ordered struct{ installed }

func (s ordered) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if err := s.checkNoneInstalled(ctx, req, "force"); err != nil {
		return nil, err
	}
	return nil, s.Update(ctx, req)
}

// Read omits the configured domains that the certificate does not cover. A failed order, or a certificate
// that someone installed by hand, therefore shows as drift.
func (s ordered) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	info, err := s.installed.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	config, err := engine.Do(ctx, s.client, api.GetNodeConfig(nodeOf(req)).Raw())
	if err != nil {
		return nil, err
	}
	account, domains, err := parseOrder(config)
	info["account"] = account
	info["domains"] = slices.DeleteFunc(domains, func(domain wire.Object) bool {
		return !slices.Contains(info.Strings("san"), strings.ToLower(domain.String("domain")))
	})
	return info, err
}

func parseOrder(config wire.Object) (account string, domains []wire.Object, err error) {
	general, err := formatOf(accountKey).Parse(config.String(accountKey))
	if err != nil {
		return "", nil, err
	}
	for name := range strings.FieldsFuncSeq(general.String("domains"), func(r rune) bool { return r == ';' }) {
		domains = append(domains, wire.Object{"domain": name})
	}
	for _, key := range domainKeys {
		domain, err := formatOf(key).Parse(config.String(key))
		if err != nil {
			return "", nil, err
		}
		if len(domain) > 0 {
			domains = append(domains, domain)
		}
	}
	return cmp.Or(general.String("account"), "default"), domains, nil
}

// printOrder returns the parameters that make a node's configuration order these domains and no others.
func printOrder(account string, domains []tfvalue.Object) (params wire.Object, err error) {
	var plain []string
	params = wire.Object{}
	free := domainKeys
	for _, domain := range domains {
		if isPlain(domain) {
			plain = append(plain, domain.String("domain"))
			continue
		}
		params[free[0]], err = formatOf(free[0]).Print(wire.Object{
			"domain": domain.String("domain"),
			"plugin": domain.String("plugin"),
			"alias":  domain.String("alias"),
		})
		if err != nil {
			return nil, err
		}
		free = free[1:]
	}
	if len(free) > 0 {
		params["delete"] = strings.Join(free, ",")
	}
	params[accountKey], err = formatOf(accountKey).Print(wire.Object{"account": account, "domains": plain})
	return params, err
}

func (s ordered) configure(ctx context.Context, req *generic.Request, params wire.Object) error {
	return s.client.Run(transport.Repeatable(ctx), api.PutNodeConfig(nodeOf(req)).With(params).Call)
}

func (s ordered) Update(ctx context.Context, req *generic.Request) error {
	params, err := printOrder(req.Values.String("account"), req.Values.Objects("domains"))
	if err != nil {
		return err
	}
	if err := s.configure(ctx, req, params); err != nil {
		return err
	}
	order := api.PostNodeCertificatesAcmeCertificate(nodeOf(req),
		api.PostNodeCertificatesAcmeCertificateParams{Force: new(true)})
	return s.client.Run(generic.WithWarnings(ctx, req.Diagnostics), order.Call)
}

// Delete stops the renewals first. Once the certificate is gone, a retry would find nothing to delete.
func (s ordered) Delete(ctx context.Context, req *generic.Request) error {
	if err := s.configure(ctx, req, wire.Object{"delete": accountKey + "," + strings.Join(domainKeys, ",")}); err != nil {
		return err
	}
	return s.installed.Delete(ctx, req)
}
