package ovirt

import (
	"sync"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/sim/server"
)

// engine is the simulated engine's state. One lock guards all of it.
type engine struct {
	release
	server *server.Server
	api    *collection

	mu     sync.Mutex
	closed bool
	// root is the parent of every top-level object, and directory is the parent of the accounts.
	root, directory *object
	index           map[indexKey]*bucket
	serial          int64
	tokens          map[string]*object
	// sessions has the user of each token that has been used. A sessionLimit of 0 means no limit.
	sessions     map[string]*object
	sessionLimit int

	waiting   []waitingStep
	endedJobs []*object
	jobEnded  *sync.Cond
	lastEvent int

	// While seeding is true, background steps queue up in seedSteps to run without delay, and leave no jobs or
	// events.
	seeding   bool
	seedSteps []func()

	// Tests set and read these fields through the Simulator.
	failures     map[Work][]string
	guests       map[string]Guest
	histories    map[string]*History
	blockedPaths map[string]bool

	// ovas holds the OVA files that were exported to the hosts.
	ovas map[hostPath]ova
	// leases maps each MAC address to its guest's IP address.
	leases map[string]string
	// unformattedDomains maps a path or LUN to the id of a domain that was removed from it without formatting.
	unformattedDomains map[string]string
}

func newEngine(r release, s *server.Server) *engine {
	e := &engine{
		release:            r,
		server:             s,
		api:                apiCollection(),
		index:              map[indexKey]*bucket{},
		tokens:             map[string]*object{},
		ovas:               map[hostPath]ova{},
		leases:             map[string]string{},
		unformattedDomains: map[string]string{},
		sessions:           map[string]*object{},
		failures:           map[Work][]string{},
		guests:             map[string]Guest{},
		histories:          map[string]*History{},
		blockedPaths:       map[string]bool{},
	}
	e.jobEnded = sync.NewCond(&e.mu)
	e.root = &object{
		engine: e, kind: system, id: systemID, href: apiPath,
		doc: build(doc{"product_info.instance_id": uuid.NewString()}),
	}
	return e
}

// apiCollection returns the tree of everything that the simulator serves.
func apiCollection() *collection {
	return &collection{kind: system, view: viewAPI, access: access{public: true}, children: []*collection{
		withOVAExport(vmCollection()), withOVAExport(templateCollection()),
		instanceTypeCollection(), poolCollection(), osTypeCollection(),
		diskCollection(), transferCollection(), templateImportCollection(),
		dataCenterCollection(), clusterCollection(), hostCollection(),
		storageDomainCollection(), connectionCollection(), diskProfileCollection(), cpuProfileCollection(),
		networkCollection(), vnicProfileCollection(), macPoolCollection(),
		{kind: networkFilters, access: access{public: true}},
		providerCollection(hostProviders), providerCollection(imageProviders),
		providerCollection(networkProviders), providerCollection(volumeProviders),
		tagCollection(), labelCollection(), bookmarkCollection(),
		schedulingPolicyCollection(), {kind: policyUnits, access: access{adminOnly: true}},
		domainCollection(), userCollection(), groupCollection(), roleCollection(), permissionCollection(),
		jobCollection(), eventCollection(),
	}}
}

func viewAPI(c *call, _ *object, d doc) {
	d.with(doc{
		"product_info.name":              c.product,
		"product_info.vendor":            "ovirt.org",
		"product_info.version":           c.version,
		"special_objects.blank_template": c.find(templates, zeroID).ref(),
		"special_objects.root_tag":       c.find(tags, zeroID).ref(),
		"authenticated_user":             c.user.ref(),
		"effective_user":                 c.user.ref(),
		"time":                           now(),
	})
	if c.filtered {
		return
	}
	running := 0
	for _, host := range c.root.list(hosts) {
		count, _ := host.usage(vms, "host")
		running += count
	}
	summary := func(k *kind, active int) doc { return build(doc{"active": active, "total": len(c.root.children[k])}) }
	d["summary"] = doc{
		"vms":             summary(vms, running),
		"hosts":           summary(hosts, len(having(c.root.list(hosts), "status", "up"))),
		"storage_domains": summary(storageDomains, len(having(c.root.list(storageDomains), "status", "active"))),
		"users":           summary(users, len(c.root.children[users])),
	}
}
