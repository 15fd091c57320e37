package contract

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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
		// As on a real engine, the guest is still being created when the provider first reads it.
		r.engine.Jobs.SetTaskTime(100 * time.Millisecond)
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
// because the number of polls varies, and so does the order of concurrent writes.
type point struct {
	// earlier counts the earlier writes: for a write those to the same path, and for a read all of them.
	// So all polls of one path between two writes are one point.
	earlier      int
	method, path string
}

func (p point) isWrite() bool { return p.method != http.MethodGet }

func (p point) String() string { return fmt.Sprintf("%d-%s%s", p.earlier, p.method, p.path) }

var (
	apiRoot = regexp.MustCompile(`^/(ovirt-engine/api|api2/json(/nodes/pve)?)`)
	anyID   = regexp.MustCompile(`UPID:[^/]+|cidata-[0-9a-f-]+|[0-9a-f-]{36}|\b\d{3,}\b`)
)

// watchPoints calls visit with each request's point, and injects the fault that visit returns, if any.
func watchPoints(r *rig, visit func(point) server.Fault) {
	var mu sync.Mutex
	var writes []point
	watch := func(w http.ResponseWriter, req *http.Request, engine http.Handler) {
		path := anyID.ReplaceAllString(apiRoot.ReplaceAllString(req.URL.Path, ""), "ID")
		mu.Lock()
		p := point{method: req.Method, path: strings.ReplaceAll(path, "/", "-")}
		if p.isWrite() {
			for slices.Contains(writes, p) {
				p.earlier++
			}
			writes = append(writes, p)
		} else {
			p.earlier = len(writes)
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

func (s trial) String() string { return s.point.String() + "/" + s.fault.name }

// chooseTrials returns every trial if $VIRTFORM_SWEEP is "all". Otherwise it returns a sample, whose seed is
// that variable. The sample does not depend on the order of the points.
func chooseTrials(t *testing.T, points []point) []trial {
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
	rank := func(s trial) []byte {
		sum := sha256.Sum256(fmt.Append(nil, setting, t.Name(), s))
		return sum[:]
	}
	for _, trials := range [][]trial{writes, reads} {
		slices.SortFunc(trials, func(a, b trial) int { return bytes.Compare(rank(a), rank(b)) })
	}
	return slices.Concat(writes[:sampledWrites], reads[:sampledReads])
}

// sweep runs trials, and counts those whose request came.
type sweep struct {
	fired, missed atomic.Int64
}

// newSweep lets a trial miss its request, because timing decides whether a poll or a retry is sent.
// The test fails if most do.
func newSweep(t *testing.T) *sweep {
	s := &sweep{}
	t.Cleanup(func() {
		if fired, missed := s.fired.Load(), s.missed.Load(); missed > fired {
			t.Errorf("%d of %d faults never fired", missed, fired+missed)
		}
	})
	return s
}

func (s *sweep) run(t *testing.T, kind string, op operation, creates bool, trials []trial) {
	for _, trial := range trials {
		t.Run(trial.String(), func(t *testing.T) {
			t.Parallel()
			if !trial.run(newRig(t, kind), op, creates) {
				s.missed.Add(1)
				t.Skip("this run did not need that request")
			}
			s.fired.Add(1)
		})
	}
}

func TestSweep(t *testing.T) {
	t.Parallel()
	sweep := newSweep(t)
	onEveryGuest(t, func(t *testing.T, kind string) {
		for name, op := range operations {
			if (name == "rebuild" || name == "rollback") && !hasRebuild(kind) {
				continue
			}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				sweep.run(t, kind, op, name == "create", chooseTrials(t, pointsOf(newRig(t, kind), op)))
			})
		}
	})
}

// run applies an operation with the fault and then again without it. Another client takes a free ID
// while the provider waits for the faulty response, and one more between the applies.
// It returns false if the request never came.
func (s trial) run(r *rig, op operation, creates bool) bool {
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
		r.expectOutcome(first)
		return false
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
		return true
	}
	if len(left) == 0 && !creates && strings.Contains(diagnosticsOf(second), "tofu state rm") {
		// The destroy was carried out, and the other client has the ID by now.
		r.Forget(r.address())
		second = r.TryApply(args...)
	}
	r.expectOutcome(second)
	check()
	return true
}
