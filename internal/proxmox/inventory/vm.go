package inventory

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/proxmox/schemas"
	"github.com/virtform/virtform/internal/transport/wire"
)

// NewVMDataSource returns the data source proxmox_vm. It is written by hand because
// its cdrom is a map of objects, which the generic runtime does not read.
func NewVMDataSource() datasource.DataSource { return &vmDataSource{} }

type vmDataSource struct{ client *engine.Client }

func (*vmDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = schemas.VMDataSource.Names[0]
}

func (*vmDataSource) Schema(ctx context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schemas.VMDataSource.DataSourceSchema(ctx)
}

func (d *vmDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.client, _ = req.ProviderData.(*engine.Client)
}

func (*vmDataSource) ValidateConfig(
	_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse,
) {
	schemas.VMDataSource.Type().Fields.Validate(tfvalue.AsObject(req.Config.Raw), &resp.Diagnostics)
}

func (d *vmDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	t := schemas.VMDataSource.Type()
	config := tfvalue.AsObject(req.Config.Raw)
	ctx, cancel := t.WithTimeout(ctx, config, "read")
	defer cancel()
	doc, err := d.read(ctx, config.String("node_name"), config.Int("id"))
	if err != nil {
		resp.Diagnostics.AddError(fmt.Sprintf("Could not read VM %d", config.Int("id")), err.Error())
		return
	}
	values := t.Fields.Decode(doc, config)
	values["cdrom"] = cdroms(t.Fields.Get("cdrom"), doc)
	t.SetState(&resp.State, values)
}

// read returns the VM's configuration, with its property strings parsed, and its status.
func (d *vmDataSource) read(ctx context.Context, node string, id int64) (wire.Object, error) {
	if d.client == nil {
		return nil, generic.ErrUnconfigured
	}
	guest, err := findGuest(ctx, d.client, engine.QEMU, node, id)
	if errors.Is(err, engine.ErrNotFound) {
		return nil, errors.New("the cluster has no VM with that id, or hides it from this login")
	}
	if err != nil {
		return nil, err
	}
	config, err := engine.Do(ctx, d.client, api.GetNodeQemuConfig(guest.Node, id).Raw())
	if err != nil {
		return nil, err
	}
	doc := wire.Object{"status": guest.Status}
	for key, value := range config {
		doc[key] = value
		if format, ok := property.VM(key); ok {
			// A key that cannot be parsed reads as absent, and does not hide the others.
			doc[key], _ = format.Parse(config.String(key))
		}
	}
	doc["tags"] = userTags(config.String("tags"))
	return doc, nil
}

func cdroms(field attr.Field, doc wire.Object) tftypes.Value {
	drives := tfvalue.Object{}
	for slot := range doc {
		if drive := doc.Object(slot); drive.String("media") == "cdrom" {
			drives[slot] = field.Fields.Decode(drive, nil).Value(field.Fields.ObjectType())
		}
	}
	if len(drives) == 0 {
		return field.None()
	}
	return drives.Value(field.Type)
}
