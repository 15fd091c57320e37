package ovirt

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

var providerKinds = []*kind{hostProviders, imageProviders, networkProviders, volumeProviders}

// providerCollection serves one type of external provider. The simulator never contacts one.
func providerCollection(k *kind) *collection {
	r := rules{
		required: []string{"name"},
		defaults: doc{"requires_authentication": false},
		readOnly: []string{"comment"},
		secrets:  []string{"password"},
		check: func(c *call, ch change) error {
			if k == imageProviders || k == volumeProviders {
				// The engine keeps these in an object that it builds anew from each request.
				ch.copyFrom(c.body, "tenant_name")
				if !c.body.has("data_center") {
					ch.drop("data_center")
				}
			}
			return checkProvider(c, ch)
		},
		checkRemove: func(_ *call, provider *object) error {
			var owners []*object
			for _, network := range provider.referrers(networks, "external_provider") {
				owners = append(owners, networkUsers(network)...)
			}
			return cmp.Or(
				checkUnused(owners, "provider's network"),
				checkUnused(provider.referrers(clusters, "_providers"), "provider"),
			)
		},
		afterRemove: func(c *call, provider *object) {
			provider.unlink(hosts, "external_host_provider")
			for _, network := range provider.referrers(networks, "external_provider") {
				network.remove()
				clearNetwork(c, network)
			}
		},
	}
	switch k {
	case networkProviders:
		r.defaults.with(doc{"type": "neutron", "read_only": false, "auto_sync": false, "unmanaged": false})
	case hostProviders:
		r.readOnly = append(r.readOnly, "authentication_url", "properties")
	case volumeProviders:
		r.links = map[string]*kind{"data_center": dataCenters}
	}
	return r.apply(&collection{
		kind: k, access: writesNeed("create_storage_pool").forAdmins(),
		actions: map[string]action{"testconnectivity": {"test", "create_storage_pool", func(_ *call, provider *object) error {
			return badRequestIf(strings.HasSuffix(hostOfURL(provider.str("url")), UnreachableHostSuffix),
				"Failed to communicate with the external provider.")
		}}},
	})
}

// hostOfURL returns "" for anything but an HTTP or HTTPS URL.
func hostOfURL(text string) string {
	parsed, err := url.Parse(text)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return ""
	}
	return parsed.Hostname()
}

func checkProvider(c *call, ch change) error {
	ch.clearBlank(c.body, "properties")
	return cmp.Or(
		checkName(ch.str("name"), anyScriptName, 128),
		nameInUse(slices.ContainsFunc(providerKinds, func(k *kind) bool { return ch.nameTaken(k) }), hostProviders),
		badRequestIf(!ch.isTrue("unmanaged") && hostOfURL(ch.str("url")) == "", "The provider's URL is not valid."),
		badRequestIf(ch.str("authentication_url") != "" && hostOfURL(ch.str("authentication_url")) == "",
			"The provider's authentication URL is not valid."),
		badRequestIf(ch.isTrue("requires_authentication") && ch.str("username") == "",
			"A provider that requires authentication needs a user name."),
		badRequestIf(ch.alters("type"), "The type of a provider cannot be changed."),
	)
}
