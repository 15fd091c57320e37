package fleet

import (
	"cmp"
	"context"
	"errors"
	"net/url"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/adopt"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The data sources that stand in for ids.
const (
	clusters  = "ovirt_cluster"
	templates = "ovirt_template"
	domains   = "ovirt_storage_domain"
	profiles  = "ovirt_vnic_profile"
	tags      = "ovirt_tag"
)

var listings = map[string]engine.Call{
	clusters:  {Op: "ListClusters"},
	templates: {Op: "ListTemplates", Query: url.Values{"all_content": {"true"}}},
	domains:   {Op: "ListStorageDomains"},
	profiles:  {Op: "ListVnicProfiles"},
	tags:      {Op: "ListTags"},
}

// dataSources gives the data source of each attribute that holds ids.
var dataSources = map[string]string{
	"cluster_id": clusters, "template_id": templates, "disks.storage_domain_id": domains, "lease": domains,
	"nics.vnic_profile_id": profiles, "tag_ids": tags,
}

func (f *Fleet) readInventory(ctx context.Context) error {
	f.inventory = map[string]map[string]wire.Object{}
	for source, list := range listings {
		docs, err := f.Client.List(ctx, list)
		// What a login may not list keeps its id.
		if err != nil && !errors.Is(err, engine.ErrForbidden) {
			return err
		}
		f.inventory[source] = map[string]wire.Object{}
		for _, doc := range docs {
			f.inventory[source][doc.String("id")] = doc
		}
	}
	return nil
}

// Lookup finds an object by its name, unless another has that name too.
func (f *Fleet) Lookup(path, id string) (adopt.Lookup, bool) {
	source := dataSources[path]
	doc := f.inventory[source][id]
	if doc.String("name") == "" {
		return adopt.Lookup{}, false
	}
	for _, other := range f.inventory[source] {
		if other.String("name") == doc.String("name") && familyID(other) != familyID(doc) {
			return adopt.Lookup{}, false
		}
	}
	arguments := tfvalue.Object{"name": tfvalue.String(doc.String("name"))}
	if familyID(doc) != id {
		arguments["version_number"] = tfvalue.Int(doc.Int("version.version_number"))
	}
	return adopt.Lookup{Type: source, ID: id, Arguments: arguments}, true
}

// familyID gives the id that a template's versions share, and any other object's own.
func familyID(doc wire.Object) string {
	return cmp.Or(doc.String("version.base_template.id"), doc.String("id"))
}
