package ovirt

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

var (
	poolName      = regexp.MustCompile(`^[\p{L}0-9._-]+\?*[\p{L}0-9._-]*$`)
	numberInNames = regexp.MustCompile(`\?+`)
)

func poolCollection() *collection {
	col := rules{
		required: []string{"name", "template.id|name", "cluster.id|name"},
		defaults: doc{
			"description": "", "comment": "", "size": 1, "type": "automatic", "max_user_vms": 1, "prestarted_vms": 0,
			"stateful": false, "auto_storage_select": false, "use_latest_template_version": false,
		},
		links:      map[string]*kind{"cluster": clusters, "instance_type": instanceTypes},
		check:      checkPool,
		afterStore: fillPool,
	}.apply(&collection{
		kind: vmPools, jobs: true, children: []*collection{permissionCollection()},
		access: access{add: "create_vm_pool", update: "edit_vm_pool_configuration", remove: "delete_vm_pool"},
		search: commonFields(searchFields{
			"cluster": nameOfLinked("cluster", clusters), "datacenter": dataCenterName, "type": valueAt("type"),
		}),
		view: func(_ *call, pool *object, d doc) { d.set("vm", first(pool.referrers(vms, "vm_pool")).ref()) },
	})
	col.remove = removePool
	return col
}

func checkPool(c *call, ch change) error {
	cluster := c.find(clusters, ch.str("cluster.id"))
	if cluster == nil {
		return badRequest("The cluster does not exist.")
	}
	if c.body.has("template") {
		template, err := c.resolveTemplate(c.body.sub("template"), cluster)
		if err != nil {
			return err
		}
		ch.set("template", template.ref())
		ch.set("use_latest_template_version", c.body.isTrue("use_latest_template_version"))
	}
	template := c.find(templates, ch.str("template.id"))
	if template == nil {
		return badRequest("The Template does not exist.")
	}
	if !ch.isNew() {
		if err := ch.self.checkCanLock(); err != nil {
			return err
		}
	}
	return cmp.Or(
		checkName(ch.str("name"), poolName, 64),
		nameInUse(ch.nameTaken(vmPools), vmPools),
		conflictIf(template.id == zeroID, "A VM-Pool cannot be created from the Blank Template."),
		conflictIf(template.is("status", "locked"), lockedTemplate),
		badRequestIf(template.dataCenter() != cluster.dataCenter(),
			"The Template does not exist in the Data Center of the cluster."),
		badRequestIf(ch.alters("name", "type", "stateful", "auto_storage_select", "cluster"),
			"The name, type, cluster, stateful and storage selection of a pool cannot be changed."),
		badRequestIf(ch.num("size") < 1 || ch.num("size") > 1000, "The number of VMs must be between 1 and 1000."),
		badRequestIf(ch.num("size") < ch.before.num("size"), "The number of VMs in a pool cannot be decreased."),
		badRequestIf(ch.num("prestarted_vms") < 0 || ch.num("prestarted_vms") > ch.num("size"),
			"The number of prestarted VMs cannot exceed the number of VMs in the pool."),
		badRequestIf(ch.num("max_user_vms") < 1, "The maximum number of VMs per user must be at least 1."),
	)
}

// fillPool creates, in the background, the VMs that a new or enlarged pool lacks.
func fillPool(c *call, pool *object, ch change) {
	missing := pool.num("size") - ch.before.num("size")
	if missing == 0 {
		return
	}
	release := pool.lock("VM-Pool " + pool.name() + " is being created.")
	for number := 1; missing > 0; number++ {
		name := memberName(pool.name(), number)
		if len(c.named(vms, name)) > 0 {
			continue
		}
		missing--
		body := pool.only("instance_type").merge(c.body.sub("vm")).with(doc{"name": name, "id": nil})
		vm, err := c.withBody(vms, body).createFromTemplate(pool.linked("template", templates),
			pool.linked("cluster", clusters))
		if err != nil {
			c.logEvent(301, "error", pool, "Failed to add VM %s to pool %s: %s", name, pool.name(), asFault(err).detail)
			pool.update(doc{"size": pool.num("size") - 1})
			continue
		}
		vm.update(doc{"vm_pool": pool.ref()})
	}
	c.jobStep(c.taskTime(), release)
}

// memberName puts the number in place of a run of "?", or else at the end.
func memberName(pool string, number int) string {
	mask := numberInNames.FindString(pool)
	if mask == "" {
		return fmt.Sprintf("%s-%d", pool, number)
	}
	return strings.Replace(pool, mask, fmt.Sprintf("%0*d", len(mask), number), 1)
}

// removePool stops and deletes every member.
func removePool(c *call, pool *object) error {
	if err := pool.checkCanLock(); err != nil {
		return err
	}
	pool.lock(lockedObject)
	c.jobStep(c.taskTime(), func() {
		for _, vm := range pool.referrers(vms, "vm_pool") {
			c.destroyVM(vm)
		}
		c.jobStep(2*c.taskTime(), pool.remove)
	})
	return nil
}

func detachFromPool(_ *call, vm *object) error {
	pool := vm.linked("vm_pool", vmPools)
	if err := cmp.Or(conflictIf(pool == nil, "VM is not attached to a VM-Pool."), checkVMStatus(vm, "down")); err != nil {
		return err
	}
	vm.update(doc{"vm_pool": nil})
	pool.update(doc{"size": pool.num("size") - 1})
	return nil
}
