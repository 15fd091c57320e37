package proxmox

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
)

const backupJobsPath = "/cluster/backup"

// Backup jobs are validated and stored, but never run.
func init() {
	register(routes{
		"GET /cluster/backup":         listBackupJobs,
		"POST /cluster/backup":        noData(createBackupJob),
		"GET /cluster/backup/{id}":    readBackupJob,
		"PUT /cluster/backup/{id}":    noData(updateBackupJob),
		"DELETE /cluster/backup/{id}": noData(deleteBackupJob),
	})
	destroyHooks = append(destroyHooks, func(c *cluster, g *guest, purge bool) {
		if purge {
			c.dropFromBackupJobs(g.vmid())
		}
	})
}

// dropFromBackupJobs removes a guest from all jobs, and deletes any job that is left without guests.
func (c *cluster) dropFromBackupJobs(vmid string) {
	maps.DeleteFunc(c.sectionsAt(backupJobsPath), func(_ string, job values) bool {
		listed := job.has("vmid")
		for _, key := range []string{"vmid", "exclude"} {
			others := slices.DeleteFunc(job.list(key), func(id string) bool { return id == vmid })
			job.merge(values{key: strings.Join(others, ",")})
		}
		return listed && !job.has("vmid")
	})
}

// backupJobRow returns a job for a response, with its property strings as objects.
func (r *request) backupJobRow(id string, job values) object {
	paramSchema := r.api.Operation("POST " + backupJobsPath).Params
	row := job.typed(paramSchema)
	for key, value := range job {
		if field := paramSchema.Member(key); field.PropertyString != nil {
			row[key] = propertyObject(field, value)
		}
	}
	row["id"], row["type"] = id, "vzdump"
	return row
}

func listBackupJobs(r *request) (any, error) {
	jobs, rows := r.sectionsAt(backupJobsPath), []object{}
	for _, id := range sortedKeys(jobs) {
		rows = append(rows, r.backupJobRow(id, jobs[id]))
	}
	return rows, nil
}

func (r *request) backupJob() (values, error) {
	if job := r.sectionsAt(backupJobsPath)[r.params["id"]]; job != nil {
		return job, nil
	}
	return nil, badParam("id", "No such job '%s'", r.params["id"])
}

func readBackupJob(r *request) (any, error) {
	job, err := r.backupJob()
	return r.backupJobRow(r.params["id"], job), err
}

func deleteBackupJob(r *request) error {
	_, err := r.backupJob()
	delete(r.sectionsAt(backupJobsPath), r.params["id"])
	return err
}

// backupOptions validates the parameters of a write, and converts the older starttime and dow into a schedule.
func (r *request) backupOptions() (values, error) {
	given := r.params.without("id", "delete", "starttime", "dow")
	for _, key := range append(given.keys(), r.params.list("delete")...) {
		if !r.isRoot() && slices.Contains([]string{"tmpdir", "dumpdir", "script"}, key) {
			return nil, badParam(key, "Only root may set this option.")
		}
	}
	if r.params.has("starttime") {
		if given.has("schedule") {
			return nil, badParam("starttime", "'starttime' and 'schedule' cannot both be set")
		}
		given["schedule"] = strings.TrimSpace(strings.Join(r.params.list("dow"), ",") + " " + r.params["starttime"])
	}
	for _, key := range []string{"all", "exclude", "pool"} {
		if given.has("vmid") && given[key] != "" && given[key] != "0" {
			return nil, badParam(key, "option conflicts with option 'vmid'")
		}
	}
	return given, firstError(r.checkPoolParam(), checkRetention(given))
}

func (r *request) storeBackupJob(id string, job values) error {
	if err := r.require("/storage/"+cmp.Or(job["storage"], "local"), "Datastore.Allocate"); err != nil {
		return err
	}
	if job.has("exclude") && !job.has("pool") {
		job["all"] = "1"
	}
	if !job.flag("all") && !job.flag("stop") && !job.has("pool") && !job.has("vmid") {
		return badParam("vmid", "property is missing")
	}
	r.sectionsAt(backupJobsPath)[id] = job
	return nil
}

func createBackupJob(r *request) error {
	given, err := r.backupOptions()
	id := cmp.Or(r.params["id"], uuid.NewString())
	switch {
	case err != nil:
		return err
	case !given.has("schedule"):
		return badParam("schedule", "neither 'starttime' nor 'schedule' were set")
	case r.sectionsAt(backupJobsPath)[id] != nil:
		return failf("Job '%s' already exists", id)
	}
	job := values{"enabled": "1"}
	job.merge(given)
	return r.storeBackupJob(id, job)
}

// updateBackupJob updates a job. Choosing guests by vmid, all or pool clears the other ways of choosing them.
func updateBackupJob(r *request) error {
	given, err := r.backupOptions()
	old := r.sectionsAt(backupJobsPath)[r.params["id"]]
	switch {
	case err != nil:
		return err
	case len(given) == 0 && !r.params.has("delete"):
		return failf("no options specified")
	case old == nil:
		return failf("no such vzdump job")
	}
	job := old.without(r.params.list("delete")...)
	job.merge(given)
	switch {
	case given.has("vmid"):
		job = job.without("all", "exclude", "pool")
	case given.flag("all"):
		job = job.without("vmid", "pool")
	case job.has("pool"):
		job = job.without("vmid", "all", "exclude")
	}
	return r.storeBackupJob(r.params["id"], job)
}
