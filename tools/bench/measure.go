package main

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/virtform/virtform/internal/serve"
	"github.com/virtform/virtform/tools/internal/lab"
)

//go:embed fleets
var manifests embed.FS

// The providers that a fleet can run on.
const (
	ours = "virtform"
	peer = "peer"
)

// planRuns is how many plans the median is taken of. A fleet too large to apply is planned once.
const planRuns = 3

// fleet is one provider's figures for one setup.
type fleet struct {
	setup
	provider string
	// firstPlan is the plan straight after the apply, and plan the one after a refresh has been stored.
	adopt, apply, firstPlan, plan, floor, destroy phase
}

// phase is what one command took.
type phase struct {
	wall time.Duration
	// writing is the time from the first write to the last request.
	writing time.Duration
	// coreCPU is the time that tofu itself computed.
	coreCPU         time.Duration
	requests, bytes int64
	usage
}

// measure runs one setup with our provider, and with the peer if there is one.
func (o options) measure(ctx context.Context, s setup) ([]fleet, error) {
	fleets := []fleet{{setup: s, provider: ours}}
	if o.peers[s.engine] != "" && (o.peerLimit == 0 || s.size <= o.peerLimit) && !s.adopted {
		fleets = append(fleets, fleet{setup: s, provider: peer})
	}
	flags := []string{
		"--rtt", s.speed.roundTrip.String(), "--task-time", s.speed.task.String(),
		"--request-log", "{dir}/requests.jsonl",
	}
	if s.adopted {
		flags = append(flags, "--vms", strconv.Itoa(s.size))
	}
	trials := make([]*trial, len(fleets))
	for i := range fleets {
		l, err := lab.Start(ctx, o.tofu, s.engine, flags...)
		if err != nil {
			return nil, err
		}
		defer l.Close()
		trials[i] = &trial{Lab: l, fleet: &fleets[i], peerBinary: o.peers[s.engine]}
	}
	fmt.Fprintln(os.Stderr, s)
	// The providers take turns, so that a machine whose speed varies is fair to both.
	for _, run := range stepsOf(s) {
		for _, t := range trials {
			if err := run(t, ctx); err != nil {
				return nil, fmt.Errorf("%s, %s: %w", s, t.fleet.provider, err)
			}
		}
	}
	return fleets, nil
}

func stepsOf(s setup) []step {
	plans := slices.Repeat([]step{(*trial).plan}, planRuns)
	switch {
	case s.adopted && s.size > largestApplied:
		return []step{(*trial).installMeter, (*trial).adopt, (*trial).plan}
	case s.adopted:
		return slices.Concat([]step{(*trial).installMeter, (*trial).adopt}, plans)
	case s.speed == slow:
		return []step{(*trial).installMeter, (*trial).configure, (*trial).apply, (*trial).destroy}
	}
	return slices.Concat(
		[]step{(*trial).installMeter, (*trial).configure, (*trial).apply},
		slices.Repeat([]step{(*trial).firstPlan}, planRuns),
		[]step{(*trial).refresh}, plans, []step{(*trial).destroy})
}

// trial is a simulator and a workspace for one fleet.
type trial struct {
	*lab.Lab
	fleet      *fleet
	peerBinary string

	firstPlans, plans, floors []phase
	// requestsSeen counts the lines of the request log that earlier commands wrote.
	requestsSeen int
}

type step func(*trial, context.Context) error

func (t *trial) apply(ctx context.Context) (err error) {
	t.fleet.apply, err = t.time(ctx, "apply", "-auto-approve")
	return err
}

// firstPlan times the plan that follows the apply. A plan stores nothing, so it can be repeated.
func (t *trial) firstPlan(ctx context.Context) error {
	run, err := t.time(ctx, "plan", "-detailed-exitcode")
	t.firstPlans = append(t.firstPlans, run)
	t.fleet.firstPlan = median(t.firstPlans)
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
	t.Env[meterTarget] = binary
	t.floors = append(t.floors, run)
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

// installMeter makes tofu start this program in the provider's place.
func (t *trial) installMeter(context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	t.Env[meterLog] = filepath.Join(t.Dir, "usage.jsonl")
	const settings = "provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n"
	return errors.Join(
		os.Symlink(self, filepath.Join(t.Dir, filepath.Base(t.ourBinary()))),
		t.Write("cli.tfrc", fmt.Sprintf(settings, t.source(), t.Dir)))
}

func (t *trial) source() string { return serve.Namespace + "/" + t.fleet.engine }

func (t *trial) ourBinary() string { return filepath.Join("bin", "terraform-provider-"+t.fleet.engine) }

// configure writes the fleet's manifest.
func (t *trial) configure(ctx context.Context) error {
	f := t.fleet
	t.Env["TF_VAR_vms"] = strconv.Itoa(f.size)
	err := t.Require(f.engine, t.source())
	binary, manifest := t.ourBinary(), f.engine
	if err == nil && f.engine == "ovirt" {
		err = t.lookUpIDs(ctx, binary)
	}
	if f.provider == peer {
		binary = t.peerBinary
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
