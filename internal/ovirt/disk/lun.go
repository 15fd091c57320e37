package disk

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

const iscsiPort = 3260

// validateKind checks that a disk is wholly an image or wholly a LUN.
func validateKind(config tfvalue.Object, diags *diag.Diagnostics) {
	const kinds = "A disk has size, format and storage_domain_id; or else lun_id, on iSCSI with lun_address and lun_target."
	image, iscsi := []string{"size", "format", "storage_domain_id"}, []string{"lun_address", "lun_target"}
	needed, barred := image, []string{"lun_address", "lun_target", "lun_port"}
	if !config.Null("lun_id") {
		needed, barred = nil, image
		if !config.Null("lun_address") || !config.Null("lun_target") {
			needed = iscsi
		}
	}
	for _, name := range needed {
		if config.Null(name) {
			diags.AddAttributeError(path.Root(name), fmt.Sprintf("The disk lacks %s", name), kinds)
		}
	}
	for _, name := range barred {
		if config.Known(name) && !config.Unknown("lun_id") {
			diags.AddAttributeError(path.Root(name), fmt.Sprintf("This kind of disk has no %s", name), kinds)
		}
	}
}

func lunStorage(values tfvalue.Object) wire.Object {
	kind, unit := "fcp", wire.Object{"id": values.String("lun_id")}
	if values.Known("lun_address") {
		kind = "iscsi"
		unit.Set("address", values.String("lun_address"))
		unit.Set("port", cmp.Or(values.Int("lun_port"), iscsiPort))
		unit.Set("target", values.String("lun_target"))
	}
	return wire.Object{"type": kind, "logical_units": wire.Object{"logical_unit": []wire.Object{unit}}}
}
