package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
)

const (
	fleetSize = 20
	// A wait that polled for itself would ask about 15 times during a task of this length.
	longTask = time.Second
	// pollsPerWait is the most that a wait may ask on average. The count depends on timing, and is usually below 2.
	pollsPerWait = 5
)

// poll matches the requests that only ask whether work has ended.
var poll = regexp.MustCompile(`^GET \S*/((vms|disks)/[0-9a-f-]{36}|vms\?search=id\S*|tasks\S*) `)

// expectRequests checks how many requests a command sent for each VM. Those that are sent once a run are fewer
// than the VMs, and so are lost in the division.
func expectRequests(t *testing.T, engine *server.Server, command string, others, waits int) {
	t.Helper()
	var polls int
	var rest []string
	for _, request := range engine.Requests() {
		if poll.MatchString(request.String()) {
			polls++
		} else {
			rest = append(rest, request.String())
		}
	}
	// A VM whose task has ended before its first read may need one request less.
	if each := len(rest) / fleetSize; each > others || each < others-1 {
		t.Errorf("the %s sent %d requests a VM beside its polls, want %d:\n%s",
			command, each, others, strings.Join(rest, "\n"))
	}
	if polls > fleetSize*waits*pollsPerWait {
		t.Errorf("the %s polled %d times in %d waits", command, polls, fleetSize*waits)
	}
	engine.ResetRequests()
}

func configureFleet(t *testing.T, w *acctest.Workspace) *acctest.Workspace {
	t.Helper()
	w.Provider.Env["TF_VAR_vms"] = fmt.Sprint(fleetSize)
	return w.Configure(acctest.File(t, "tools/bench/fleets", w.Provider.Name+".tf"))
}

func ovirtFleet(t *testing.T, sim *ovirttest.Engine) *acctest.Workspace {
	t.Helper()
	w := sim.Workspace()
	w.Provider.Env["TF_VAR_engine"] = fmt.Sprintf("{ cluster = %q, template = %q, domain = %q, profile = %q }",
		sim.IDs.Cluster, sim.IDs.Template, sim.IDs.DataDomain, sim.IDs.BackendProfile)
	return configureFleet(t, w)
}

var allAtOnce = fmt.Sprint("-parallelism=", fleetSize)

func TestRequestsOfAnOvirtFleet(t *testing.T) {
	t.Parallel()
	sim := ovirttest.New(t, server.Options{TaskTime: longTask})
	w := ovirtFleet(t, sim)
	w.Apply(allAtOnce)
	// Two reads, and the writes for the VM, its NIC, its disk, the attachment and the start.
	expectRequests(t, sim.Server, "apply", 7, 3)
	w.Destroy(allAtOnce)
	// Three reads of the VM and one of each disk, the shutdown and the deletion.
	expectRequests(t, sim.Server, "destroy", 7, 4)
}

func TestRequestsOfAProxmoxFleet(t *testing.T) {
	t.Parallel()
	sim := pvetest.New(t, server.Options{TaskTime: longTask})
	w := configureFleet(t, sim.Workspace())
	w.Provider.Bystanders.Dismiss() // One of them has the fleet's first id.
	w.Apply(allAtOnce)
	// Three reads, and the writes for the VM, its disk's size and the start.
	expectRequests(t, sim.Server, "apply", 6, 3)
	w.Destroy(allAtOnce)
	// Five reads, the shutdown and the deletion.
	expectRequests(t, sim.Server, "destroy", 7, 2)
}

func TestASearchThatFindsNothingLosesNoVM(t *testing.T) {
	t.Parallel()
	sim := ovirttest.New(t, server.Options{TaskTime: longTask / 2})
	emptySearches := sim.Inject(server.Rule{
		Method: http.MethodGet, Path: "/vms$", Times: server.Always,
		Fault: func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte("{}"))
		},
	})
	// Half of the fleet starts at the same moment, so that those polls are due together.
	var starts atomic.Int64
	enough := make(chan struct{})
	sim.Inject(server.Rule{Path: "/start$", Times: fleetSize / 2, Fault: server.Before(func() {
		if starts.Add(1) == fleetSize/2 {
			close(enough)
		}
		select {
		case <-enough:
		case <-t.Context().Done():
		}
	})})
	ovirtFleet(t, sim).Apply(allAtOnce)
	if emptySearches.Fired() == 0 {
		t.Error("no polls were merged")
	}
	emptySearches.Remove()
	if running := sim.List("/vms?search=status%3Dup"); len(running) != fleetSize {
		t.Errorf("%d VMs run, want %d", len(running), fleetSize)
	}
}
