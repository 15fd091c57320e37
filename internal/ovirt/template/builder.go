package template

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/disk"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	builderVMName   = "the builder VM"
	builderDiskName = "the builder's disk"
	leftoverReason  = "an earlier run left it"
	// removalTimeout is long because a builder stays locked until its disk has been copied, even after Ctrl-C.
	removalTimeout = 10 * time.Minute
)

var (
	builderNamespace = uuid.MustParse("5c0b7a51-6f0e-4a53-9d0b-7f3a1c2e8b44")
	builderDisk      = regexp.MustCompile(`disk ([0-9a-f-]{36})`)
)

// builder is the temporary VM through which an image becomes a template, since the engine makes templates
// only from VMs. It never runs.
//
// Its id is derived from the template's name and cluster, so a later run can find it and knows that it is
// ours. It is created before its disk and deleted after it, and its description holds the disk's id.
type builder struct {
	client          *engine.Client
	vmID, clusterID string
}

func builderFor(c *engine.Client, templateName, clusterID string) builder {
	id := uuid.NewSHA1(builderNamespace, []byte(strings.ToLower(clusterID)+"/"+templateName))
	return builder{client: c, vmID: id.String(), clusterID: clusterID}
}

func newBuilder(c *engine.Client, state tfvalue.Object) builder {
	return builderFor(c, state.String("name"), state.String("cluster_id"))
}

// find reports whether the builder exists, and returns the id of its disk.
func (b builder) find(ctx context.Context) (diskID string, exists bool, err error) {
	vm, err := b.client.GetVM(ctx, b.vmID)
	if match := builderDisk.FindStringSubmatch(vm.GetDescription()); match != nil {
		diskID = match[1]
	}
	return diskID, err == nil, engine.IgnoreNotFound(err)
}

// buildOf returns the part of a mark that ties a version to the builder with this disk.
func buildOf(diskID string) string {
	build, _, _ := strings.Cut(diskID, "-")
	return build
}

// leftovers returns the effects of removing the builder, if it exists.
func (b builder) leftovers(ctx context.Context) (effect.List, error) {
	diskID, exists, err := b.find(ctx)
	if !exists {
		return nil, err
	}
	effects := effect.List{{Kind: effect.Delete, ID: b.vmID, Name: builderVMName}}
	if diskID != "" {
		effects = append(effects, effect.Effect{Kind: effect.Delete, ID: diskID, Name: builderDiskName})
	}
	return effects, nil
}

// remove deletes the builder and its disk, if it exists. Any other disk is only detached.
func (b builder) remove(ctx context.Context) error {
	diskID, exists, err := b.find(ctx)
	if !exists {
		return err
	}
	if err := effect.Check(ctx, effect.Delete, b.vmID); err != nil {
		return fmt.Errorf("another run has made %s: %w", builderVMName, err)
	}
	if err := b.removeDisk(ctx, diskID); engine.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting %s: %w", builderDiskName, err)
	}
	remove := api.RemoveVm(b.vmID, api.RemoveVmParams{DetachOnly: new(true)})
	return b.client.Remove(ctx, remove.Call, api.GetVm(b.vmID).Call, builderVMName)
}

func (b builder) removeDisk(ctx context.Context, id string) error {
	if _, err := b.client.WaitForStableVM(ctx, b.vmID); err != nil || id == "" {
		return err
	}
	users, err := b.client.OtherDiskUsers(ctx, id, b.vmID)
	if err != nil || users.Any() {
		return err
	}
	return disk.DeleteUnfinished(ctx, b.client, id)
}

// recipe is what to build.
type recipe struct {
	// add is the request that adds the template or the version, without its VM and its mark.
	add      api.Call
	content  disk.Image
	domainID string
	key      string
}

// build makes a template or a version, and removes the builder whatever happens. It returns the id along
// with an error if the template exists. The caller holds the builder's lock.
func (b builder) build(ctx context.Context, r recipe) (id string, err error) {
	diskID := uuid.NewString()
	ctx = effect.AllowOwn(effect.AllowOwn(ctx, b.vmID), diskID)
	defer b.cleanUp(ctx, diskID)
	if err := b.create(ctx, r, diskID); err != nil {
		return "", err
	}
	own := mark{key: r.key, build: buildOf(diskID)}
	r.add.Body.Set("vm", engine.Ref(b.vmID))
	r.add.Body.Set("comment", own.appendTo(r.add.Body.String("comment")))
	// The engine refuses a repeat while the builder is locked, and later because the builder is gone.
	template, err := b.client.Post(ctx, r.add, func(ctx context.Context) (wire.Object, error) {
		named, err := engine.FindByName(ctx, b.client, api.ListTemplates(), r.add.Body.String("name"))
		if found := family(named).first(func(t *api.Template) bool { return markOf(t) == own }); found != nil {
			return rest.Encode(found), nil
		}
		return nil, err
	})
	if err != nil {
		return "", err
	}
	return awaitCopy(ctx, b.client, template.String("id"))
}

// create makes the builder, with the image as its boot disk.
func (b builder) create(ctx context.Context, r recipe, diskID string) error {
	settings := rest.Decode[*api.Template](r.add.Body)
	vm := &api.Vm{
		ID:          &b.vmID,
		Name:        new(engine.BuilderPrefix + b.vmID[:8]),
		Description: new("Temporary, for making a template from disk " + diskID),
		Cluster:     &api.Cluster{ID: &b.clusterID},
		Template:    &api.Template{ID: new(engine.BlankTemplateID)},
		VirtioScsi:  &api.VirtioScsi{Enabled: new(true)},
		Os:          settings.Os,
		Bios:        settings.Bios,
	}
	if err := b.client.AddTemporaryVM(ctx, api.AddVm(vm), b.vmID); err != nil {
		return fmt.Errorf("creating %s: %w", builderVMName, err)
	}
	// Sparse qcow2 suits every kind of storage, and the host converts a raw image.
	_, err := r.content.Upload(ctx, b.client, &api.Disk{
		ID: &diskID, Alias: settings.Name, Format: new(api.DiskFormatCow), Sparse: new(true),
		StorageDomains: engine.DomainList(r.domainID),
	})
	if err != nil {
		return fmt.Errorf("uploading the image: %w", err)
	}
	return b.client.AttachDisk(ctx, b.vmID, &api.DiskAttachment{
		Disk: &api.Disk{ID: &diskID}, Interface: new(api.DiskInterfaceVirtioScsi), Bootable: new(true), Active: new(true),
	})
}

// cleanUp removes the builder with this disk, even after an interrupt. A failure is only a warning, because
// the next plan finds the builder.
func (b builder) cleanUp(ctx context.Context, ownDiskID string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removalTimeout)
	defer cancel()
	diskID, exists, err := b.find(ctx)
	if exists && diskID == ownDiskID {
		err = b.remove(ctx)
	}
	if err != nil && !errors.Is(err, engine.ErrNotFound) {
		generic.Warn(ctx, fmt.Sprintf("The temporary VM %s was not deleted", engine.BuilderPrefix+b.vmID[:8]),
			fmt.Sprintf("The next apply deletes it, with its disk. %v", err))
	}
}
