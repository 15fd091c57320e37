package proxmox

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

const (
	acmeAccountsPath = "/cluster/acme/account"
	acmePluginsPath  = "/cluster/acme/plugins"
	acmeDirectory    = "https://acme-v02.api.letsencrypt.org/directory"
	missingAccount   = "ACME account config file '%s' does not exist."
)

// The simulator contacts no certificate authority. Every registration and every challenge succeeds.
func init() {
	register(routes{
		"GET /cluster/acme/account":                        listACMEAccounts,
		"POST /cluster/acme/account":                       registerACMEAccount,
		"GET /cluster/acme/account/{name}":                 onACMEAccount(readACMEAccount),
		"PUT /cluster/acme/account/{name}":                 onACMEAccount(updateACMEAccount),
		"DELETE /cluster/acme/account/{name}":              onACMEAccount(deactivateACMEAccount),
		"POST /nodes/{node}/certificates/acme/certificate": orderCertificate,
	})
	plugins := (&sectionConfig{
		path: acmePluginsPath, idParam: "id",
		missing: "ACME plugin '{}' not defined", duplicate: "ACME plugin ID '{}' already exists",
		types: map[string]string{"dns": "api! data nodes disable validation-delay", "standalone": "nodes disable"},
		view: func(_ *request, id string, settings values, row object) {
			delete(row, "id")
			row["plugin"] = id
			if settings.has("data") {
				lines, _ := base64.StdEncoding.DecodeString(settings["data"]) // The engine ignores invalid base64.
				row["data"] = string(lines)
			}
		},
		source: func(r *request) sections {
			shown := r.sectionsAt(acmePluginsPath).clone()
			shown["standalone"] = values{"type": "standalone"}
			return shown
		},
	}).routes()
	plugins["DELETE "+acmePluginsPath+"/{id}"] = noData(func(r *request) error {
		delete(r.sectionsAt(acmePluginsPath), r.params["id"])
		return nil
	})
	register(plugins)
}

func listACMEAccounts(r *request) (any, error) {
	return index("name", sortedKeys(r.sectionsAt(acmeAccountsPath))...)(r)
}

func registerACMEAccount(r *request) (any, error) {
	name, accounts := cmp.Or(r.params["name"], "default"), r.sectionsAt(acmeAccountsPath)
	switch {
	case accounts[name] != nil:
		return nil, badParam("name", "ACME account config file '%s' already exists.", name)
	case r.params.has("eab-kid") && !r.params.has("eab-hmac-key"):
		return nil, badParam("eab-hmac-key", "missing property - 'eab-kid' requires this property")
	}
	return r.forkTask("acmeregister", "", func(*task) error {
		account := values{
			"directory": acmeDirectory,
			"createdAt": time.Now().UTC().Format(time.RFC3339),
			"number":    uuid.NewString(),
		}
		account.merge(r.params)
		accounts[name] = account
		return nil
	}), nil
}

func onACMEAccount(handle func(r *request, account values) any) handler {
	return func(r *request) (any, error) {
		account := r.sectionsAt(acmeAccountsPath)[r.params["name"]]
		if account == nil {
			return nil, badParam("name", missingAccount, r.params["name"])
		}
		return handle(r, account), nil
	}
}

func readACMEAccount(_ *request, account values) any {
	contacts := account.list("contact")
	for i := range contacts {
		contacts[i] = "mailto:" + contacts[i]
	}
	response := object{
		"account":   object{"contact": contacts, "createdAt": account["createdAt"], "status": "valid"},
		"directory": account["directory"], "tos": nil,
		"location": strings.TrimSuffix(account["directory"], "/directory") + "/acme/acct/" + account["number"],
	}
	if account.has("tos_url") {
		response["tos"] = account["tos_url"]
	}
	return response
}

func updateACMEAccount(r *request, account values) any {
	return r.forkTask("acmeupdate", "", func(*task) error {
		account["contact"] = cmp.Or(r.params["contact"], account["contact"])
		return nil
	})
}

func deactivateACMEAccount(r *request, _ values) any {
	return r.forkTask("acmedeactivate", "", func(*task) error {
		delete(r.sectionsAt(acmeAccountsPath), r.params["name"])
		return nil
	})
}

// acmeDomains checks and lists the domains of a node's configuration.
func (r *request) acmeDomains(config values) ([]string, error) {
	names := parseProperties(strings.ToLower(config["acme"]), "").list("domains")
	for _, key := range config.keys() {
		if !strings.HasPrefix(key, "acmedomain") {
			continue
		}
		domain := parseProperties(config[key], "domain")
		name, plugin := strings.ToLower(domain["domain"]), cmp.Or(domain["plugin"], "standalone")
		switch {
		case slices.Contains(names, name):
			return nil, failf("duplicate domain '%s' in ACME config properties", name)
		case plugin != "standalone" && r.sectionsAt(acmePluginsPath)[plugin] == nil:
			return nil, failf("plugin '%s' for domain '%s' not found!", plugin, name)
		}
		names = append(names, name)
	}
	return names, nil
}

func orderCertificate(r *request) (any, error) {
	config := r.nodeSettings().config
	names, err := r.acmeDomains(config)
	switch {
	case r.customCertificates()[r.node] != nil && !r.params.flag("force"):
		return nil, badParam("force", "Custom certificate exists but 'force' is not set.")
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, failf("ACME domain list in node configuration is missing!")
	}
	return r.forkTask("acmenewcert", "", func(*task) error {
		account := cmp.Or(parseProperties(config["acme"], "")["account"], "default")
		if r.sectionsAt(acmeAccountsPath)[account] == nil {
			return failf(missingAccount, account)
		}
		pair, err := issueCertificate("Simulated ACME authority", names...)
		if err == nil {
			r.customCertificates()[r.node] = pair
		}
		return err
	}), nil
}
