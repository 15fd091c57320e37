package proxmox

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const defaultPageSize = 50

var upidPattern = regexp.MustCompile(
	`^UPID:[a-zA-Z0-9-]+:[0-9A-Fa-f]{8}:[0-9A-Fa-f]{8,9}:[0-9A-Fa-f]{8}:[^:\s]+:[^:\s]*:[^:\s]+:$`,
)

func init() {
	register(routes{
		"GET /cluster/tasks":                    listClusterTasks,
		"GET /nodes/{node}/tasks":               listNodeTasks,
		"GET /nodes/{node}/tasks/{upid}":        index("name", "log", "status"),
		"GET /nodes/{node}/tasks/{upid}/status": readTaskStatus,
		"GET /nodes/{node}/tasks/{upid}/log":    readTaskLog,
		"DELETE /nodes/{node}/tasks/{upid}":     noData(abortTask),
	})
}

func oneLine(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", " ") }

// ownsTask reports whether the caller started the task, either directly or with one of their tokens.
func (r *request) ownsTask(t *task) bool { return t.caller == r.caller || userOf(t.caller) == r.caller }

// taskNamed returns the task that the request names. For a well-formed id that this node does not know, it
// returns nil without an error.
func (r *request) taskNamed(privilege string) (*task, error) {
	if !upidPattern.MatchString(r.params["upid"]) {
		return nil, badParam("upid", "unable to parse worker upid")
	}
	t := r.tasks.byUPID[r.params["upid"]]
	if t != nil && t.node != r.node {
		t = nil
	}
	if t != nil && r.ownsTask(t) {
		return t, nil
	}
	return t, r.require("/nodes/"+r.node.name, privilege)
}

func (t *task) summary() object {
	row := object{
		"upid": t.upid, "node": t.node.name, "type": t.kind, "id": t.id, "user": userOf(t.caller),
		"pid": t.pid, "pstart": t.pid, "starttime": t.started.Unix(),
	}
	if _, name, byToken := strings.Cut(t.caller, "!"); byToken {
		row["tokenid"] = name
	}
	return row
}

func (t *task) listRow() object {
	row := t.summary()
	row["status"] = cmp.Or(t.exitStatus, "RUNNING")
	if t.running() {
		row["user"] = t.caller
		delete(row, "tokenid")
	} else {
		row["endtime"] = t.ended.Unix()
	}
	return row
}

func readTaskStatus(r *request) (any, error) {
	t, err := r.taskNamed("Sys.Audit")
	if err != nil {
		return nil, err
	}
	if t == nil {
		return nil, badParam("upid", "no such task")
	}
	row := t.summary()
	row["status"] = "running"
	if !t.running() {
		row["status"], row["exitstatus"] = "stopped", t.exitStatus
	}
	return row, nil
}

func readTaskLog(r *request) (any, error) {
	t, err := r.taskNamed("Sys.Audit")
	if err != nil {
		return nil, err
	}
	lines := []string{"unable to open file - No such file or directory"}
	if t != nil {
		lines = t.log
	}
	rows := make([]object, len(lines))
	for i, line := range lines {
		rows[i] = object{"n": i + 1, "t": line}
	}
	return r.page(rows), nil
}

// page applies start and limit, and reports the total.
func (r *request) page(rows []object) []object {
	r.extra["total"] = len(rows)
	rows = rows[min(r.params.number("start"), len(rows)):]
	if limit := r.params.numberOr("limit", defaultPageSize); limit > 0 {
		rows = rows[:min(limit, len(rows))]
	}
	return rows
}

func abortTask(r *request) error {
	t, err := r.taskNamed("Sys.Modify")
	if err == nil && t != nil {
		t.interrupt()
	}
	return err
}

func listNodeTasks(r *request) (any, error) {
	mayAudit := r.hasPrivilege("/nodes/"+r.node.name, "Sys.Audit")
	rows := []object{}
	for _, t := range slices.Backward(r.tasks.inOrder) {
		if t.node == r.node && (mayAudit || r.ownsTask(t)) && t.matches(r.params) {
			rows = append(rows, t.listRow())
		}
	}
	return r.page(rows), nil
}

func (t *task) matches(filter values) bool {
	outcome := "error"
	switch {
	case t.running():
		outcome = "unknown"
	case t.exitStatus == "OK":
		outcome = "ok"
	case t.failure == nil:
		outcome = "warning"
	}
	user := t.caller
	if !t.running() {
		user = userOf(user)
	}
	source := cmp.Or(filter["source"], "archive")
	started := int(t.started.Unix())
	matchesSource := source == "all" || t.running() == (source == "active")
	matchesTask := cmp.Or(filter["typefilter"], t.kind) == t.kind && cmp.Or(filter["vmid"], t.id) == t.id
	matchesUser := strings.Contains(user, filter["userfilter"])
	matchesTime := started >= filter.number("since") && started <= filter.numberOr("until", started)
	matchesErrors := !filter.flag("errors") || outcome != "ok"
	matchesStatus := !filter.has("statusfilter") || slices.Contains(filter.list("statusfilter"), outcome)
	return matchesSource && matchesTask && matchesUser && matchesTime && matchesErrors && matchesStatus
}

func listClusterTasks(r *request) (any, error) {
	mayAudit := r.hasPrivilege("/", "Sys.Audit")
	rows := []object{}
	recent := r.tasks.inOrder[max(0, len(r.tasks.inOrder)-defaultPageSize):]
	for _, t := range slices.Backward(recent) {
		if mayAudit || r.ownsTask(t) {
			row := t.listRow()
			delete(row, "pid")
			delete(row, "pstart")
			if t.running() {
				delete(row, "status")
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}
