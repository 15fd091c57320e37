package proxmox

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	replicationPath = "/cluster/replication"
	// replicationTaskTimes is how many task times pass before a node removes a marked job.
	replicationTaskTimes = 3
)

// Replication jobs are validated and stored, but copy nothing.
func init() {
	family := (&sectionConfig{
		path: replicationPath, idParam: "id",
		missing: "no such replication job '{}'", duplicate: "replication job '{}' already exists",
		types:  map[string]string{"local": "target!! disable comment rate schedule remove_job source"},
		permit: (*request).authorizeReplication,
		visible: func(r *request, id string, _ values) bool {
			return r.authorizeReplication(id, false) == nil
		},
		check: checkReplication,
		view: func(_ *request, id string, job values, row object) {
			if rate, err := strconv.ParseFloat(job["rate"], 64); err == nil {
				row["rate"] = rate
			}
			guest, number, _ := strings.Cut(id, "-")
			row["guest"], row["jobnum"] = atoi(guest), atoi(number)
		},
	}).routes()
	family["DELETE "+replicationPath+"/{id}"] = noData(deleteReplication)
	register(family)

	destroyGuards = append(destroyGuards, func(c *cluster, g *guest, purge bool) error {
		if jobs := c.replicationsOf(g.vmid()); len(jobs) > 0 && !purge {
			return failf("There is a replication job '%s' for guest '%d' - Please remove that first.", jobs[0], g.id)
		}
		return nil
	})
	destroyHooks = append(destroyHooks, func(c *cluster, g *guest, _ bool) {
		for _, id := range c.replicationsOf(g.vmid()) {
			delete(c.sectionsAt(replicationPath), id)
		}
	})
}

func (c *cluster) replicationsOf(vmid string) []string {
	return slices.DeleteFunc(sortedKeys(c.sectionsAt(replicationPath)), func(id string) bool {
		return !strings.HasPrefix(id, vmid+"-")
	})
}

func (r *request) authorizeReplication(id string, write bool) error {
	vmid, _, _ := strings.Cut(id, "-")
	switch {
	case !write:
		return r.require("/vms/"+vmid, "VM.Audit")
	case r.majorVersion() >= 9:
		return r.require("/vms/"+vmid, "VM.Replicate")
	}
	return nil // Before version 9, the API schema declares the check.
}

func checkReplication(r *request, id string, old, next values) error {
	if old != nil {
		return nil
	}
	vmid, _, _ := strings.Cut(id, "-")
	g := r.guests[atoi(vmid)]
	target := next["target"]
	hasSameTarget := func(other string) bool { return r.sectionsAt(replicationPath)[other]["target"] == target }
	switch {
	case g == nil:
		return failf("Guest '%s' does not exist.", vmid)
	case r.nodeNamed(target) == nil:
		return failf("Target '%s' does not exist.", target)
	case cmp.Or(next["source"], g.node.name) != g.node.name:
		return failf("Source '%s' does not match current node of guest '%s' (%s)", next["source"], vmid, g.node.name)
	case target == g.node.name:
		return failf("Source and target must not be identical")
	case slices.ContainsFunc(r.replicationsOf(vmid), hasSameTarget):
		return failf("replication job for guest '%s' to target 'local/%s' already exists", vmid, target)
	}
	next["source"] = g.node.name
	volumes := r.volumesToReplicate(g)
	if len(volumes) == 0 {
		return failf("No replicatable volumes found")
	}
	for _, v := range volumes {
		if !v.storage.is("zfspool") {
			return failf("missing replicate feature on volume '%s'", v.id())
		}
	}
	return nil
}

// volumesToReplicate lists the guest's volumes, except CDs, shared ones, other guests' and those with replicate=0.
func (c *cluster) volumesToReplicate(g *guest) []*volume {
	var volumes []*volume
	for _, key := range g.config.keys() {
		v := c.volume(g.node, g.kind.volumeIn(key, g.config[key]))
		options := parseDrive(key, g.config[key])
		wanted := !options.isCDROM() && options.flagOr("replicate", true)
		if wanted && v != nil && v.owner == g.id && !v.storage.shared() {
			volumes = append(volumes, v)
		}
	}
	return volumes
}

func (c *cluster) replicatesTo(g *guest, target *node) bool {
	return slices.ContainsFunc(c.replicationsOf(g.vmid()), func(id string) bool {
		return c.sectionsAt(replicationPath)[id]["target"] == target.name
	})
}

// redirectReplication sets the source of a guest's jobs to its new node. A job that targets that node is reversed.
func (c *cluster) redirectReplication(g *guest, to *node) {
	for _, id := range c.replicationsOf(g.vmid()) {
		job := c.sectionsAt(replicationPath)[id]
		job["source"] = to.name
		if job["target"] == to.name {
			job["target"] = g.node.name
		}
	}
}

// deleteReplication marks the job for later removal. With the force parameter, it removes the job at once.
func deleteReplication(r *request) error {
	id, jobs := r.params["id"], r.sectionsAt(replicationPath)
	if err := r.authorizeReplication(id, true); err != nil {
		return err
	}
	switch keep := r.params.flag("keep"); {
	case r.params.flag("force") && keep:
		return badParam("keep", "conflicts with parameter 'force'")
	case r.params.flag("force"):
		delete(jobs, id)
		return nil
	case jobs[id] == nil:
		return failf("no such job '%s'", id)
	case keep:
		jobs[id]["remove_job"] = "local"
	default:
		jobs[id]["remove_job"] = "full"
	}
	r.runAfter(replicationTaskTimes*r.jobs.TaskTime(), func() {
		if jobs[id].has("remove_job") {
			delete(jobs, id)
		}
	})
	return nil
}
