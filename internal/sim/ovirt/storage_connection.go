package ovirt

import (
	"cmp"
	"slices"
	"strings"
)

var (
	connectionFields = []string{
		"type", "address", "path", "port", "target", "username", "vfs_type", "mount_options", "nfs_version",
		"nfs_timeo", "nfs_retrans",
	}

	// requiredConnectionFields has the fields that each type of connection requires.
	requiredConnectionFields = map[string][]string{
		"nfs": {"address", "path"}, "iscsi": {"address", "target", "port"}, "localfs": {"path"},
		"posixfs": {"path", "vfs_type"}, "glusterfs": {"path", "vfs_type"},
	}
)

func connectionCollection() *collection {
	return rules{
		required: []string{"type"},
		readOnly: []string{"name", "description", "comment"},
		secrets:  []string{"password"},
		check:    checkConnectionChange,
		afterStore: func(_ *call, connection *object, _ change) {
			for _, domain := range connection.referrers(storageDomains, "_connections") {
				if !isBlock(domain.doc) {
					domain.update(doc{"storage": connection.only(connectionFields...)})
				}
			}
		},
		checkRemove: func(_ *call, connection *object) error {
			return checkUnused(connection.referrers(storageDomains, "_connections"), "storage connection")
		},
	}.apply(&collection{kind: storageConnections, access: writesNeed("create_storage_domain").forAdmins()})
}

// optionalConnectionFields lists what each type of connection takes besides the fields that it requires.
var optionalConnectionFields = map[string][]string{
	"nfs":       {"mount_options", "nfs_version", "nfs_timeo", "nfs_retrans"},
	"iscsi":     {"username"},
	"posixfs":   {"address", "mount_options"},
	"glusterfs": {"address", "mount_options"},
}

// dropUnusedFields removes the fields that the engine ignores for a connection of this type.
func dropUnusedFields(connection doc) {
	storageType := connection.str("type")
	used := slices.Concat([]string{"type"}, requiredConnectionFields[storageType], optionalConnectionFields[storageType])
	connection.drop(filter(connectionFields, func(name string) bool { return !slices.Contains(used, name) })...)
}

func checkConnectionChange(c *call, ch change) error {
	dropUnusedFields(ch.doc)
	// For these types the engine stores the address and the path as one string, and rebuilds it when a path is sent.
	if ch.is("type", "posixfs", "glusterfs") {
		if c.body.has("path") {
			ch.copyFrom(c.body, "address")
		} else {
			ch.copyFrom(ch.before, "address")
		}
	}
	existing := c.findConnection(ch.doc)
	err := cmp.Or(
		badRequestIf(ch.isNew() && c.body.has("id"), "A new storage connection cannot have an id."),
		badRequestIf(ch.alters("type"), "The storage type of a connection cannot be changed."),
		c.withBody(storageConnections, ch.doc).checkConnection(ch.doc, ""),
		conflictIf(existing != nil && existing != ch.self, "Storage connection already exists."),
		c.link(doc{}, "host", hosts),
	)
	if err != nil || ch.isNew() || c.boolParameter("force", false) {
		return err
	}
	used := ch.self.referrers(storageDomains, "_connections")
	return conflictIf(len(having(used, "status", "maintenance", "unattached")) < len(used),
		"The Storage Domains of the connection must be in Maintenance or unattached.")
}

// checkConnection validates a connection whose fields are under a prefix in the body.
func (c *call) checkConnection(d doc, prefix string) error {
	needed := requiredConnectionFields[d.str("type")]
	if needed == nil {
		return badRequest("This storage type has no connections.")
	}
	for _, name := range needed {
		if err := c.require(prefix + name); err != nil {
			return err
		}
	}
	return cmp.Or(
		badRequestIf(d.is("type", "nfs", "localfs") && !strings.HasPrefix(d.str("path"), "/"),
			"The mount path is illegal: it must start with '/'."),
		badRequestIf(d.has("port") && !isPort(d.num("port")), "The port is not valid."),
		badRequestIf(strings.HasSuffix(d.str("address"), UnreachableHostSuffix),
			"Problem while trying to connect to the storage server."),
	)
}

func (e *engine) findConnection(d doc) *object {
	return first(filter(e.root.list(storageConnections), func(connection *object) bool {
		return !d.differs(connection.doc, "type", "address", "path", "target", "port")
	}))
}

// logInToISCSI checks the target. The session is not kept, since adding a domain logs in too.
func logInToISCSI(c *call, host *object) error {
	return cmp.Or(
		c.require("iscsi.address", "iscsi.target"),
		checkHostStatus(host, "up"),
		badRequestIf(strings.HasSuffix(c.body.str("iscsi.address"), UnreachableHostSuffix),
			"Failed to set up the iSCSI connection."),
	)
}

func checkLUN(unit doc, storageType string) error {
	return cmp.Or(
		badRequestIf(unit.str("id") == "", "The logical unit has no id."),
		badRequestIf(storageType != "iscsi" && storageType != "fcp", "A logical unit must be iSCSI or Fibre Channel."),
		badRequestIf(storageType == "iscsi" && (!unit.has("address") || !unit.has("target")),
			"An iSCSI logical unit needs an address, a port and a target."),
	)
}

func (e *engine) checkLUNFree(id string) error {
	asDisk := e.where(disks, "lun_storage.id", id)
	inDomain := e.where(storageDomains, "storage.volume_group.logical_units.logical_unit.id", id)
	inUse := len(asDisk)+len(inDomain) > 0
	return conflictIf(inUse, "The provided LUN is already in use.")
}

// describeLUN returns a logical unit as a host reports it.
func describeLUN(unit doc) doc {
	d := unit.only("id", "address", "port", "target", "username").with(doc{
		"size": domainCapacity, "vendor_id": "SIM", "product_id": "virtual",
	})
	if d.has("target") && !d.has("port") {
		d.set("port", 3260)
	}
	return d
}
