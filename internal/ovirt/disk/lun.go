package disk

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/api"
)

const iscsiPort = 3260

// validateKind checks that a disk has the attributes of either an image or a LUN, and not of both.
func validateKind(config tfvalue.Object, diags *diag.Diagnostics) {
	const kinds = "A disk has size, format and storage_domain_id; " +
		"or else lun_id, on iSCSI with lun_address and lun_target."
	image := []string{"size", "format", "storage_domain_id"}
	required := image
	forbidden := []string{"lun_address", "lun_target", "lun_port"}
	if !config.Null("lun_id") {
		required = nil
		forbidden = image
		if !config.Null("lun_address") || !config.Null("lun_target") {
			required = []string{"lun_address", "lun_target"}
		}
	}
	for _, name := range required {
		if config.Null(name) {
			diags.AddAttributeError(path.Root(name), fmt.Sprintf("The disk lacks %s", name), kinds)
		}
	}
	for _, name := range forbidden {
		if config.Known(name) && !config.Unknown("lun_id") {
			diags.AddAttributeError(path.Root(name), fmt.Sprintf("This kind of disk has no %s", name), kinds)
		}
	}
}

func lunStorage(values tfvalue.Object) *api.HostStorage {
	storageType := api.StorageTypeFcp
	unit := api.LogicalUnit{ID: new(values.String("lun_id"))}
	if values.Known("lun_address") {
		storageType = api.StorageTypeIscsi
		unit.Address = new(values.String("lun_address"))
		unit.Port = new(cmp.Or(values.Int("lun_port"), iscsiPort))
		unit.Target = new(values.String("lun_target"))
	}
	units := &api.LogicalUnitList{LogicalUnit: []api.LogicalUnit{unit}}
	return &api.HostStorage{Type: &storageType, LogicalUnits: units}
}
