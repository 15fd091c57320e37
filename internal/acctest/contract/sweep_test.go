package contract

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
)

// The sample has this many trials for each operation on each guest.
const (
	sampledWrites = 2
	sampledReads  = 1
)

// operation prepares a rig, and returns the plan's arguments and a check of the final result.
type operation func(*rig) (args []string, check func())

var operations = map[string]operation{
	"create": func(r *rig) ([]string, func()) {
		foreign := r.addForeignDisk()
		r.configure()
		return nil, func() {
			r.expectConverged()
			r.expectDisks(bootDisk, dataDisk, foreignDisk)
			r.expectAttached(foreign)
		}
	},
	"update": func(r *rig) ([]string, func()) {
		r.importRunning()
		boot := r.disk(bootDisk)
		data := r.disk(dataDisk)
		r.spec.Setting = 2
		r.spec.Disks = append(r.spec.Disks, diskSpec{Role: logDisk})
		r.configure()
		return nil, func() {
			r.expectConverged()
			r.expectDisks(bootDisk, dataDisk, logDisk)
			r.expectAttached(boot)
			r.expectAttached(data)
		}
	},
	"rebuild": func(r *rig) ([]string, func()) {
		createRebuildable(r, shortCheck)
		before, data := r.guests(), r.disk(dataDisk)
		r.spec.Image = newImage
		r.configure()
		return nil, func() {
			r.expectConverged()
			expectSameGuests(r, before, newImage)
			r.expectDisks(newImage, dataDisk)
			r.expectAttached(data)
		}
	},
	"rollback": func(r *rig) ([]string, func()) {
		createRebuildable(r, shortCheck)
		before, boot, data := r.guests(), r.disk(bootDisk), r.disk(dataDisk)
		r.spec.Image = badImage
		r.failsWith = "rolled back"
		r.configure()
		return nil, func() {
			expectSameGuests(r, before, bootDisk)
			r.spec.Image = 0
			r.configure()
			r.expectConverged()
			r.expectDisks(bootDisk, dataDisk)
			r.expectAttached(boot)
			r.expectAttached(data)
		}
	},
	"destroy": func(r *rig) ([]string, func()) {
		foreign := r.addForeignDisk()
		r.create()
		return []string{"-destroy"}, func() {
			r.expectNoGuest()
			r.expectDisks(foreignDisk)
			r.expectKept(foreign)
			if left := r.Resources(); len(left) > 0 {
				r.t.Errorf("state still has %v", left)
			}
		}
	},
}

type fault struct {
	name string
	// writesOnly is true if a read would make this fault equal to its "before" or "after" counterpart.
	writesOnly bool
	make       func(*rig) server.Fault
}

var faults = []fault{
	{"lost-response", false, func(*rig) server.Fault { return server.LoseResponse() }},
	{"late-504", false, func(r *rig) server.Fault { return r.engine.CarryOutLate(lateBy) }},
	{"outage-before", false, func(r *rig) server.Fault { return r.Outage(acctest.BeforeEngineActs) }},
	{"outage-after", true, func(r *rig) server.Fault { return r.Outage(acctest.AfterEngineActs) }},
	{"ctrl-c-before", true, func(r *rig) server.Fault { return r.CtrlC(acctest.BeforeEngineActs) }},
	{"ctrl-c-after", false, func(r *rig) server.Fault { return r.CtrlC(acctest.AfterEngineActs) }},
	{"kill-before", false, func(r *rig) server.Fault { return r.Kill(acctest.BeforeEngineActs) }},
	{"kill-after", true, func(r *rig) server.Fault { return r.Kill(acctest.AfterEngineActs) }},
}

// point identifies a request of an operation across runs. Its index among all requests cannot do that,
// because the number of polls varies. So all polls of one path between two writes are one point.
type point struct {
	writesBefore int
	method, path string
}

func (p point) isWrite() bool { return p.method != http.MethodGet }

func (p point) String() string { return fmt.Sprintf("%d-%s%s", p.writesBefore, p.method, p.path) }

var (
	apiRoot = regexp.MustCompile(`^/(ovirt-engine/api|api2/json(/nodes/pve)?)`)
	anyID   = regexp.MustCompile(`UPID:[^/]+|cidata-[0-9a-f-]+|[0-9a-f-]{36}|\b\d{3,}\b`)
)

// watchPoints calls visit with each request's point, and injects the fault that visit returns, if any.
func watchPoints(r *rig, visit func(point) server.Fault) {
	var mu sync.Mutex
	writes := 0
	watch := func(w http.ResponseWriter, req *http.Request, engine http.Handler) {
		path := anyID.ReplaceAllString(apiRoot.ReplaceAllString(req.URL.Path, ""), "ID")
		mu.Lock()
		p := point{writes, req.Method, strings.ReplaceAll(path, "/", "-")}
		if p.isWrite() {
			writes++
		}
		inject := visit(p)
		mu.Unlock()
		if inject == nil {
			engine.ServeHTTP(w, req)
			return
		}
		inject(w, req, engine)
	}
	r.engine.Inject(server.Rule{Times: server.Always, Fault: watch})
}

// pointsOf runs an operation without a fault, and returns its requests.
func pointsOf(r *rig, op operation) []point {
	args, check := op(r)
	r.Plan(args...)
	var points []point
	watchPoints(r, func(p point) server.Fault {
		if !slices.Contains(points, p) {
			points = append(points, p)
		}
		return nil
	})
	r.expectOutcome(r.TryApply(acctest.PlanFile))
	r.engine.ClearFaults()
	check()
	return points
}

// expectOutcome checks that an operation has succeeded, or failed as it is meant to.
func (r *rig) expectOutcome(result *acctest.Result) {
	r.t.Helper()
	if r.failsWith != "" {
		result.ExpectError(r.failsWith)
		return
	}
	result.ExpectSuccess()
}

// trial is one fault at one request.
type trial struct {
	point point
	fault fault
}

// chooseTrials returns every trial if $VIRTFORM_SWEEP is "all". Otherwise it returns a sample, and a
// number in that variable is the sample's seed.
func chooseTrials(points []point, stream uint64) []trial {
	var writes, reads []trial
	for _, p := range points {
		for _, f := range faults {
			if p.isWrite() {
				writes = append(writes, trial{p, f})
			} else if !f.writesOnly {
				reads = append(reads, trial{p, f})
			}
		}
	}
	setting := os.Getenv("VIRTFORM_SWEEP")
	if setting == "all" {
		return slices.Concat(writes, reads)
	}
	seed, _ := strconv.ParseUint(setting, 10, 64) // Anything else is the seed 0.
	random := rand.New(rand.NewPCG(seed, stream))
	for _, trials := range [][]trial{writes, reads} {
		random.Shuffle(len(trials), func(i, j int) { trials[i], trials[j] = trials[j], trials[i] })
	}
	return slices.Concat(writes[:sampledWrites], reads[:sampledReads])
}

func TestSweep(t *testing.T) {
	t.Parallel()
	onEveryGuest(t, func(t *testing.T, kind string) {
		for name, op := range operations {
			if (name == "rebuild" || name == "rollback") && !hasRebuild(kind) {
				continue
			}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				stream := uint64(crc32.ChecksumIEEE([]byte(t.Name())))
				for _, s := range chooseTrials(pointsOf(newRig(t, kind), op), stream) {
					t.Run(s.point.String()+"/"+s.fault.name, func(t *testing.T) {
						t.Parallel()
						s.run(newRig(t, kind), op, name == "create")
					})
				}
			})
		}
	})
}

// run applies an operation with the fault and then again without it. Another client takes a free ID
// while the provider waits for the faulty response, and one more between the applies.
func (s trial) run(r *rig, op operation, creates bool) {
	args, check := op(r)
	r.Plan(args...)
	inject := s.fault.make(r)
	var firing sync.WaitGroup
	var fired atomic.Bool
	watchPoints(r, func(p point) server.Fault {
		if p != s.point || fired.Swap(true) {
			return nil
		}
		firing.Add(1)
		return func(w http.ResponseWriter, req *http.Request, engine http.Handler) {
			defer firing.Done()
			inject(w, req, engine)
			r.takeFreeID("during")
		}
	})
	first := r.TryApply(acctest.PlanFile)
	if !fired.Load() {
		if s.point.isWrite() {
			r.t.Fatal("the fault never fired")
		}
		r.t.Skip("this run did not need that read")
	}
	firing.Wait()
	r.t.Log("the first apply said:", diagnosticsOf(first))
	r.engine.ClearFaults()
	r.engine.Jobs.Wait()
	r.takeFreeID("between")

	left := r.guests()
	second := r.TryApply(args...)
	r.t.Log("the second apply said:", diagnosticsOf(second))
	// A killed create saves no state, so the most that the next apply can do is offer an import.
	killedCreate := creates && strings.HasPrefix(s.fault.name, "kill")
	if killedCreate && len(left) == 1 && offersImport(second, left[0]) {
		return
	}
	if len(left) == 0 && !creates && strings.Contains(diagnosticsOf(second), "tofu state rm") {
		// The destroy was carried out, and the other client has the ID by now.
		r.Forget(r.address())
		second = r.TryApply(args...)
	}
	r.expectOutcome(second)
	check()
}
