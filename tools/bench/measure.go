package main

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/virtform/virtform/internal/serve"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/tools/internal/lab"
)

//go:embed fleets
var manifests embed.FS

// The providers that a fleet can run on.
const (
	ours = "virtform"
	peer = "peer"
)

// planRuns is how many plans the median is taken of.
const planRuns = 5

// fleet is one provider's figures for one number of VMs.
type fleet struct {
	engine, provider            string
	size                        int
	apply, plan, floor, destroy phase
}

// phase is what one tofu command took.
type phase struct {
	wall            time.Duration
	requests, bytes int64
	usage
}

// measure runs one size of fleet with our provider, and with the peer if there is one.
func (o options) measure(ctx context.Context, engine string, size int) ([]fleet, error) {
	fleets := []fleet{{engine: engine, provider: ours, size: size}}
	if o.peers[engine] != "" && (o.peerLimit == 0 || size <= o.peerLimit) {
		fleets = append(fleets, fleet{engine: engine, provider: peer, size: size})
	}
	trials := make([]*trial, len(fleets))
	for i := range fleets {
		l, err := lab.Start(ctx, o.tofu, engine, "--rtt", "20ms", "--task-time", "300ms", "--request-log",
			"{dir}/requests.jsonl")
		if err != nil {
			return nil, err
		}
		defer l.Close()
		trials[i] = &trial{Lab: l, fleet: &fleets[i]}
	}
	// The providers take turns, so that a machine whose speed varies is fair to both.
	steps := slices.Concat(
		[]step{
			func(t *trial, ctx context.Context) error { return t.prepare(ctx, o.peers[engine]) },
			(*trial).apply,
			(*trial).refresh,
		},
		slices.Repeat([]step{(*trial).plan}, planRuns),
		[]step{(*trial).destroy})
	fmt.Fprintf(os.Stderr, "%s, %d VMs\n", engine, size)
	for _, run := range steps {
		for _, t := range trials {
			if err := run(t, ctx); err != nil {
				return nil, fmt.Errorf("%s, %d VMs, %s: %w", engine, size, t.fleet.provider, err)
			}
		}
	}
	for _, f := range fleets {
		fmt.Fprintf(os.Stderr, "  %s: apply %.1f s, plan %.2f s, destroy %.1f s\n", f.provider, f.apply.wall.Seconds(),
			f.plan.wall.Seconds(), f.destroy.wall.Seconds())
	}
	return fleets, nil
}

// trial is a simulator and a workspace for one fleet.
type trial struct {
	*lab.Lab
	fleet         *fleet
	plans, floors []phase
	// requestsSeen counts the lines of the request log that earlier commands wrote.
	requestsSeen int
}

type step func(*trial, context.Context) error

func (t *trial) apply(ctx context.Context) (err error) {
	t.fleet.apply, err = t.time(ctx, "apply", "-auto-approve")
	return err
}

// refresh stores what the guests reported after the apply, such as their addresses.
// Until then core finds drift in every VM, and the plan is no unchanged one.
func (t *trial) refresh(ctx context.Context) error {
	_, err := t.time(ctx, "apply", "-refresh-only", "-auto-approve")
	return err
}

// plan times one more plan, which must be empty, and one more floor.
func (t *trial) plan(ctx context.Context) error {
	run, err := t.time(ctx, "plan", "-detailed-exitcode")
	t.plans = append(t.plans, run)
	t.fleet.plan = median(t.plans)
	if err != nil || t.fleet.provider != ours {
		return err
	}
	binary := t.Env[meterTarget]
	t.Env[meterTarget] = floorTarget
	run, err = t.time(ctx, "plan", "-detailed-exitcode")
	t.Env[meterTarget], t.floors = binary, append(t.floors, run)
	t.fleet.floor = median(t.floors)
	return err
}

func (t *trial) destroy(ctx context.Context) (err error) {
	t.fleet.destroy, err = t.time(ctx, "destroy", "-auto-approve")
	return err
}

func median(runs []phase) phase {
	slices.SortFunc(runs, func(a, b phase) int { return cmp.Compare(a.wall, b.wall) })
	return runs[len(runs)/2]
}

func (t *trial) prepare(ctx context.Context, peerBinary string) error {
	f := t.fleet
	self, err := os.Executable()
	if err != nil {
		return err
	}
	name, source := "terraform-provider-"+f.engine, serve.Namespace+"/"+f.engine
	t.Env[meterLog], t.Env["TF_VAR_vms"] = filepath.Join(t.Dir, "usage.jsonl"), strconv.Itoa(f.size)
	err = errors.Join(os.Symlink(self, filepath.Join(t.Dir, name)), t.Require(f.engine, source),
		t.Write("cli.tfrc", fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", source, t.Dir)))
	binary, manifest := filepath.Join("bin", name), f.engine
	if err == nil && f.engine == "ovirt" {
		err = t.lookUpIDs(ctx, binary)
	}
	if f.provider == peer {
		binary = peerBinary
		if f.engine == "ovirt" {
			manifest = "ovirt-peer"
		}
	}
	return errors.Join(err, t.use(binary, manifest))
}

func (t *trial) use(binary, manifest string) (err error) {
	if t.Env[meterTarget], err = filepath.Abs(binary); err != nil {
		return err
	}
	text, err := manifests.ReadFile("fleets/" + manifest + ".tf")
	return errors.Join(err, t.Write("main.tf", string(text)))
}

// lookUpIDs fills the variable "engine" of the oVirt fleets, with our provider's data sources.
func (t *trial) lookUpIDs(ctx context.Context, binary string) error {
	if err := t.use(binary, "ovirt-ids"); err != nil {
		return err
	}
	if _, err := t.time(ctx, "apply", "-auto-approve"); err != nil {
		return err
	}
	ids, err := t.Tofu(ctx, "output", "-json", "ids").Output()
	engine := maps.Clone(t.Env)
	if err = errors.Join(err, json.Unmarshal(ids, &engine)); err != nil {
		return err
	}
	value, err := json.Marshal(engine)
	t.Env["TF_VAR_engine"] = string(value)
	return errors.Join(err, os.Remove(filepath.Join(t.Dir, "terraform.tfstate")))
}

func (t *trial) time(ctx context.Context, args ...string) (phase, error) {
	start := time.Now()
	output, err := t.Tofu(ctx, append(args, "-no-color")...).CombinedOutput()
	p := phase{wall: time.Since(start)}
	if err != nil {
		const shown = 3000
		return p, fmt.Errorf("tofu %s: %w\n%s", args[0], err, output[max(0, len(output)-shown):])
	}
	requests, err := readLines[server.Request](filepath.Join(t.Dir, "requests.jsonl"))
	if err != nil {
		return p, err
	}
	for _, request := range requests[t.requestsSeen:] {
		p.requests, p.bytes = p.requests+1, p.bytes+request.RequestBytes+request.ResponseBytes
	}
	t.requestsSeen = len(requests)
	processes, err := readLines[usage](t.Env[meterLog])
	for _, process := range processes {
		p.CPU, p.PeakBytes = p.CPU+process.CPU, max(p.PeakBytes, process.PeakBytes)
	}
	return p, errors.Join(err, os.RemoveAll(t.Env[meterLog]))
}

// readLines reads a file of JSON lines, which may not exist yet.
func readLines[T any](path string) ([]T, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var items []T
	for line := range bytes.Lines(data) {
		var item T
		if err := json.Unmarshal(line, &item); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		items = append(items, item)
	}
	return items, nil
}
