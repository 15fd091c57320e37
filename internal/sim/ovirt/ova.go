package ovirt

import (
	"cmp"
	"net/http"
	"path"
	"strings"

	"github.com/google/uuid"
)

// SampleOVA is the path of an OVA file that every host has.
const SampleOVA = "/var/tmp/appliance.ova"

// The work on OVA files that can fail after its request was accepted.
var (
	ImportTemplate = Work{"import template", 1158, 1159}
	exportVM       = Work{"export to an OVA the VM", 1224, 1225}
	exportTemplate = Work{"export to an OVA the template", 1227, 1228}
)

var templateImports = newKind("externaltemplateimports", "external_template_import", "Template")

type hostPath struct{ hostID, path string }

// ova is the content of an OVA file.
type ova struct {
	settings doc
	disks    []diskCopy
	nics     []*object
}

func (e *engine) sampleOVA() ova {
	content := &image{chunks: map[int64][]byte{}}
	content.write(0, []byte("the appliance's disk"))
	disk := build(doc{
		"storage_type": "image", "content_type": "data", "provisioned_size": 8 * gib, "shareable": false, "backup": "none",
	})
	setAlias(disk, "appliance-disk1")
	return ova{
		settings: blankSettings().with(doc{
			"id": "0a0a0a0a-0000-4000-8000-000000000001", "description": "A sample appliance", "os.type": "other_linux",
		}),
		disks: []diskCopy{{
			source:     &object{engine: e, content: content},
			disk:       disk,
			attachment: doc{"interface": "virtio_scsi", "bootable": true, "active": true},
		}},
	}
}

// withOVAExport adds the export action to the collection of VMs or templates.
func withOVAExport(col *collection) *collection {
	if col.actions == nil {
		col.actions = map[string]action{}
	}
	col.actions["export"] = action{"export", "import_export_vm", exportOVA}
	return col
}

func exportOVA(c *call, owner *object) error {
	if !c.body.has("host") {
		return notModelled("exporting to an export domain")
	}
	if err := c.require("host.id|name", "directory"); err != nil {
		return err
	}
	host, err := c.resolve(hosts, c.body.sub("host"))
	if err != nil {
		return err
	}
	err = cmp.Or(
		owner.checkCanLock(),
		checkHostReads(host, owner.dataCenter()),
		badRequestIf(!path.IsAbs(c.body.str("directory")), "Invalid target folder."),
		checkNotLocked(disksOf(owner)),
	)
	if err != nil {
		return err
	}
	copies, _ := planCopies(owner, nil) // only overrides can fail
	for i := range copies {
		copies[i].source = &object{engine: c.engine, content: copies[i].source.content.clone()}
	}
	file := ova{settings: owner.clone(), disks: copies, nics: owner.list(nics)}
	name := path.Join(c.body.str("directory"), cmp.Or(c.body.str("filename"), owner.name()+".ova"))
	work, hold := exportVM, owner.lock
	if owner.kind == templates {
		work, hold = exportTemplate, owner.share
	}
	release := hold(owner.kind.noun + " " + owner.name() + " is being exported.")
	c.background(work, owner, func(succeeded bool) {
		release()
		if succeeded {
			c.ovas[hostPath{host.id, name}] = file
		}
	})
	return nil
}

func checkHostReads(host, dataCenter *object) error {
	return conflictIf(!host.is("status", "up") || host.dataCenter() != dataCenter,
		"The Host is not up in the Data Center.")
}

func templateImportCollection() *collection {
	return &collection{kind: templateImports, add: importTemplate, jobs: true}
}

func importTemplate(c *call, _ *object) (*object, error) {
	if err := c.require("url", "host.id|name", "cluster.id|name", "storage_domain.id|name"); err != nil {
		return nil, err
	}
	host, hostErr := c.resolve(hosts, c.body.sub("host"))
	cluster, clusterErr := c.resolve(clusters, c.body.sub("cluster"))
	domain, domainErr := c.resolve(storageDomains, c.body.sub("storage_domain"))
	if err := cmp.Or(hostErr, clusterErr, domainErr); err != nil {
		return nil, err
	}
	if err := c.authorize("import_export_vm", domain); err != nil {
		return nil, err
	}
	name := strings.ReplaceAll(c.body.str("url"), "ova://", "")
	file, found := c.ovas[hostPath{host.id, name}]
	if !found && name == SampleOVA {
		file, found = c.sampleOVA(), true
	}
	if !found || !host.is("status", "up") {
		// The command does not check the result of the query that reads the file, and crashes.
		return nil, &fault{status: http.StatusBadRequest, reason: operationFailed, detail: "[Internal Engine Error]"}
	}
	template, err := c.createFromOVA(file, cluster, domain)
	if err != nil {
		return nil, err
	}
	return c.root.transient(templateImports, template.id, c.body.clone().with(doc{
		"template": template.ref(), "host": host.ref(), "cluster": cluster.ref(), "storage_domain": domain.ref(),
	})), nil
}

func (c *call) createFromOVA(file ova, cluster, domain *object) (*object, error) {
	id := file.settings.str("id")
	if c.body.isTrue("clone") {
		id = uuid.NewString()
	}
	settings := file.settings.clone().drop(runtimeFields...).drop("template", "original_template", "instance_type")
	settings.with(doc{
		"id": id, "name": c.body.str("template.name"), "cluster": cluster.ref(), "status": "locked", "creation_time": now(),
	})
	completeSettings(settings, cluster)
	var copies []diskCopy
	for _, packed := range file.disks {
		disk := packed.disk.clone().with(doc{"format": "cow", "sparse": true})
		placeOn(disk, domain)
		copies = append(copies, diskCopy{source: packed.source, disk: disk, attachment: packed.attachment.clone()})
	}
	err := cmp.Or(
		conflictIf(c.find(templates, id) != nil || c.find(vms, id) != nil,
			"A Template or VM with the same ID already exists."),
		c.chooseTemplateVersion(settings, cluster.dataCenter()),
		c.checkCopies(copies, cluster.dataCenter()),
		checkSpaceForCopies(copies),
	)
	if err != nil {
		return nil, err
	}
	template := c.root.create(templates, settings)
	copyDevices(template, origin{nics: file.nics})
	c.logEvent(1163, "normal", template, "Starting to import Template %s.", template.name())
	release := template.lock("Template " + template.name() + " is being imported.")
	made := c.makeCopies(template, copies)
	c.background(ImportTemplate, template, func(succeeded bool) {
		release()
		finishCopies(template, made, "ok", succeeded)
	})
	return template, nil
}
