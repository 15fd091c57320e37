package fleet

import (
	"cmp"
	"context"
	"errors"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/adopt"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// These data sources replace literal ids in the generated configuration.
const (
	clusters  = "ovirt_cluster"
	templates = "ovirt_template"
	domains   = "ovirt_storage_domain"
	profiles  = "ovirt_vnic_profile"
	tags      = "ovirt_tag"
)

// listings holds the request that lists the objects of each data source.
var listings = map[string]api.Call{
	clusters: api.ListClusters().Call,
	// The API description lacks this parameter, but the engine accepts it.
	templates: api.ListTemplates(api.ListTemplatesParams{Extra: wire.Object{"all_content": true}}).Call,
	domains:   api.ListStorageDomains().Call,
	profiles:  api.ListVnicProfiles().Call,
	tags:      api.ListTags().Call,
}

// dataSources maps each attribute that holds ids to the data source that finds them.
var dataSources = map[string]string{
	"cluster_id": clusters, "template_id": templates, "disks.storage_domain_id": domains, "lease": domains,
	"nics.vnic_profile_id": profiles, "tag_ids": tags,
}

func (f *Fleet) readInventory(ctx context.Context) error {
	f.inventory = map[string]map[string]wire.Object{}
	for source, list := range listings {
		docs, err := f.Client.List(ctx, list)
		// If the login may not list these objects, the configuration refers to them by id.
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

// Lookup returns the data source that finds an object by its name. It returns false if the name is not
// unique.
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

// familyID returns the id that all versions of a template share. For any other object it returns the
// object's own id.
func familyID(doc wire.Object) string {
	return cmp.Or(doc.String("version.base_template.id"), doc.String("id"))
}
