package ovirt

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
)

// IDs are the ids of the starting inventory.
type IDs struct {
	// DataCenter and Cluster are both named Default.
	DataCenter, Cluster string
	Host1, Host2        string
	// DataDomain is "data", on NFS, and FastDomain is "fast", on iSCSI.
	DataDomain, FastDomain string
	// ManagementProfile is "ovirtmgmt", and BackendProfile is "backend".
	ManagementProfile, BackendProfile string
	// Template is "debian-12", and TemplateDisk its boot disk.
	Template, TemplateDisk string
}

// BlankTemplate is the id of the Blank template.
const BlankTemplate = zeroID

// seed builds the starting inventory. It adds everything beyond a fresh engine's objects through the same
// commands as a request, so the inventory obeys their rules.
func (e *engine) seed(vmCount int) (IDs, error) {
	e.seeding = true
	defer func() { e.seeding = false }()
	s := seeder{engine: e, admin: e.seedFreshEngine()}
	ids := s.infrastructure()
	if s.err == nil {
		ids.Template, ids.TemplateDisk = s.template(ids)
	}
	for i := 0; i < vmCount && s.err == nil; i++ {
		vm := s.add("/vms", doc{"name": fmt.Sprintf("vm-%04d", i+1), "cluster.id": ids.Cluster, "template.id": ids.Template})
		s.do(func(c *call) error { return startVM(c, vm) })
	}
	return ids, s.err
}

// seedFreshEngine stores what an engine has after its installation, and returns the administrator.
func (e *engine) seedFreshEngine() *object {
	e.directory = e.root.create(domains, doc{"id": hexID(authz), "name": authz})
	admin := e.register(users, e.addDirectoryUser("admin"))
	e.addDirectoryUser("operator", "operators")
	e.addDirectoryUser("developer", "developers")
	e.addDirectoryUser("auditor")
	e.addDirectoryGroup("operators")
	e.addDirectoryGroup("developers")
	e.root.create(groups, doc{"id": everyoneID, "name": "Everyone", "namespace": "*"})
	e.seedRoles()
	grant(e.root, e.find(roles, superUserID), admin)
	e.grantToEveryone(e.root, profileEditorRole)

	e.root.create(tags, doc{"id": zeroID, "name": "root", "description": "root"})
	e.root.create(macPools, build(doc{
		"id": defaultMACPoolID, "name": "Default", "description": "Default MAC pool", "allow_duplicates": false,
		"default_pool": true,
		"ranges.range": []doc{{"from": "56:6f:5a:10:00:00", "to": "56:6f:5a:10:ff:ff"}},
	}))
	filterNames := []string{
		defaultNetworkFilter, "clean-traffic", "no-mac-spoofing", "no-ip-spoofing", "no-arp-spoofing", "allow-dhcp",
	}
	for _, name := range filterNames {
		e.root.create(networkFilters, doc{"name": name, "version": doc{"major": "3", "minor": "2"}})
	}
	for _, policy := range builtInPolicies {
		e.root.create(schedulingPolicies, build(doc{
			"id": policy[0], "name": policy[1], "locked": true, "default_policy": policy[0] == defaultPolicyID,
			policyProperties: builtInProperties(policy[1]),
		}))
	}
	for _, unit := range builtInUnits {
		e.root.create(policyUnits, build(doc{
			"id": unit[0], "name": unit[1], "type": unit[2], "internal": true, "enabled": true,
		}))
	}
	e.seedTemplates()
	return admin
}

func (e *engine) seedTemplates() {
	base := blankSettings().with(doc{"status": "ok", "creation_time": now()})
	template := e.root.create(templates, base.clone().with(doc{
		"id": zeroID, "name": "Blank", "description": "Blank template",
	}))
	template.update(doc{"version": doc{"version_name": "", "version_number": 0, "base_template": template.ref()}})
	e.grantToEveryone(template, "UserTemplateBasedVm")
	for _, size := range []struct {
		id, name        string
		memory, sockets int64
	}{
		{"00000003-0003-0003-0003-0000000000be", "Tiny", 512 * mib, 1},
		{"00000005-0005-0005-0005-0000000002e6", "Small", 2 * gib, 1},
		{"00000007-0007-0007-0007-00000000010a", "Medium", 4 * gib, 2},
		{"00000009-0009-0009-0009-0000000000f1", "Large", 8 * gib, 2},
		{"0000000b-000b-000b-000b-00000000021f", "XLarge", 16 * gib, 4},
	} {
		e.root.create(instanceTypes, base.only(instanceTypeFields...).with(doc{
			"id": size.id, "name": size.name, "description": size.name + " instance type", "cpu.topology.sockets": size.sockets,
			"memory": size.memory, "memory_policy.guaranteed": size.memory, "memory_policy.max": 4 * size.memory,
		}))
	}
}

// seeder runs commands to completion as the administrator. After an error it does nothing.
type seeder struct {
	*engine
	admin *object
	err   error
}

func (s *seeder) do(command func(c *call) error) {
	if s.err != nil {
		return
	}
	c := &call{
		engine: s.engine, query: url.Values{}, header: http.Header{}, body: doc{}, user: s.admin,
		rights: s.rightsOf(s.admin),
	}
	if err := command(c); err != nil {
		s.err = fmt.Errorf("building the starting inventory: %w", err)
	}
	for len(s.seedSteps) > 0 {
		step := s.seedSteps[0]
		s.seedSteps = s.seedSteps[1:]
		step()
	}
}

// add adds an object. After an error it returns an object without an id, so that the caller can continue.
func (s *seeder) add(path string, body doc) *object {
	var added *object
	s.do(func(c *call) error {
		p, err := c.locate(path)
		if err == nil {
			added, err = p.add(c.withBody(p.kind, build(body)), p.parent)
		}
		return err
	})
	return cmp.Or(added, &object{engine: s.engine})
}

func (s *seeder) infrastructure() IDs {
	dataCenter := s.add("/datacenters", doc{"name": "Default", "description": "The default Data Center", "local": false})
	cluster := s.add("/clusters", doc{
		"name": "Default", "description": "The default server cluster", "data_center.id": dataCenter.id,
		"cpu.type": hostCPUType,
	})
	backend := s.add("/networks", doc{"name": "backend", "data_center.id": dataCenter.id})
	s.add("/clusters/"+cluster.id+"/networks", doc{"id": backend.id, "required": false})
	addHost := func(name string) string {
		host := s.add("/hosts", doc{"name": name, "address": name + ".example.test", "root_password": Password})
		s.add("/hosts/"+host.id+"/networkattachments", doc{"network.id": backend.id, "host_nic.name": "eth1"})
		return host.id
	}
	ids := IDs{DataCenter: dataCenter.id, Cluster: cluster.id, Host1: addHost("host1"), Host2: addHost("host2")}
	addDomain := func(name string, storage doc) string {
		domain := s.add("/storagedomains", doc{"name": name, "type": "data", "host.id": ids.Host1, "storage": storage})
		return s.add("/datacenters/"+dataCenter.id+"/storagedomains", doc{"id": domain.id}).id
	}
	ids.DataDomain = addDomain("data", doc{"type": "nfs", "address": "nfs.example.test", "path": "/exports/data"})
	ids.FastDomain = addDomain("fast", build(doc{"type": "iscsi", "logical_units.logical_unit": []doc{
		{
			"id": "36001405000000000000000000000fa57", "address": "san.example.test", "port": 3260,
			"target": "iqn.2020-01.test.example:fast",
		},
	}}))
	if s.err == nil {
		ids.ManagementProfile = s.named(vnicProfiles, managementNetwork)[0].id
		ids.BackendProfile = s.named(vnicProfiles, "backend")[0].id
	}
	return ids
}

func (s *seeder) template(ids IDs) (id, diskID string) {
	const name = "debian-12"
	source := s.add("/vms", doc{"name": name, "cluster.id": ids.Cluster, "template.id": zeroID, "os.type": "other_linux"})
	s.add("/vms/"+source.id+"/nics", doc{"name": "nic1", "vnic_profile.id": ids.ManagementProfile})
	s.add("/vms/"+source.id+"/diskattachments", doc{"interface": "virtio_scsi", "bootable": true, "disk": build(doc{
		"alias": name, "format": "cow", "provisioned_size": 10 * gib, "storage_domain.id": ids.DataDomain,
	})})
	template := s.add("/templates", doc{"name": name, "description": "Debian 12 with cloud-init", "vm.id": source.id})
	s.do(func(c *call) error {
		c.grantToEveryone(template, "UserTemplateBasedVm")
		diskID = disksOf(template)[0].id
		return removeVM(c, source)
	})
	return template.id, diskID
}
