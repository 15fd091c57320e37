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
const planRuns = 3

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

func (o options) measure(ctx context.Context, engine string, size int) ([]fleet, error) {
	fleets := []fleet{{engine: engine, provider: ours, size: size}}
	if o.peers[engine] != "" && (o.peerLimit == 0 || size <= o.peerLimit) {
		fleets = append(fleets, fleet{engine: engine, provider: peer, size: size})
	}
	for i, f := range fleets {
		fmt.Fprintf(os.Stderr, "%s, %d VMs, %s\n", engine, size, f.provider)
		if err := o.run(ctx, &fleets[i]); err != nil {
			return nil, fmt.Errorf("%s, %d VMs, %s: %w", engine, size, f.provider, err)
		}
	}
	return fleets, nil
}

// trial is a simulator and a workspace for one fleet.
type trial struct {
	*lab.Lab
	// requestsSeen counts the lines of the request log that earlier commands wrote.
	requestsSeen int
}

func (o options) run(ctx context.Context, f *fleet) error {
	l, err := lab.Start(ctx, o.tofu, f.engine, "--rtt", "20ms", "--task-time", "300ms", "--request-log", "{dir}/requests.jsonl")
	if err != nil {
		return err
	}
	defer l.Close()
	t := &trial{Lab: l}
	if err := t.prepare(ctx, f, o.peers[f.engine]); err != nil {
		return err
	}
	if f.apply, err = t.time(ctx, "apply", "-auto-approve"); err != nil {
		return err
	}
	if f.plan, err = t.plan(ctx); err != nil {
		return err
	}
	if binary := l.Env[meterTarget]; f.provider == ours {
		l.Env[meterTarget] = floorTarget
		if f.floor, err = t.plan(ctx); err != nil {
			return err
		}
		l.Env[meterTarget] = binary
	}
	f.destroy, err = t.time(ctx, "destroy", "-auto-approve")
	return err
}

func (t *trial) prepare(ctx context.Context, f *fleet, peerBinary string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	name, source := "terraform-provider-"+f.engine, serve.Namespace+"/"+f.engine
	t.Env[meterLog], t.Env["TF_VAR_vms"] = filepath.Join(t.Dir, "usage.jsonl"), strconv.Itoa(f.size)
	err = errors.Join(os.Symlink(self, filepath.Join(t.Dir, name)), t.Require(f.engine, source),
		t.Write("cli.tfrc", fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", source, t.Dir)))
	if err = errors.Join(err, t.use(filepath.Join("bin", name), f.engine)); err != nil || f.provider == ours {
		return err
	}
	if f.engine == "proxmox" {
		return t.use(peerBinary, f.engine)
	}
	if err := t.lookUpIDs(ctx); err != nil {
		return err
	}
	return t.use(peerBinary, "ovirt-peer")
}

func (t *trial) use(binary, manifest string) (err error) {
	if t.Env[meterTarget], err = filepath.Abs(binary); err != nil {
		return err
	}
	text, err := manifests.ReadFile("fleets/" + manifest + ".tf")
	return errors.Join(err, t.Write("main.tf", string(text)))
}

// lookUpIDs finds, with our data sources, the ids that oVirt/ovirt v2 cannot look up.
func (t *trial) lookUpIDs(ctx context.Context) error {
	const output = `output "ids" {
  value = { cluster = data.ovirt_cluster.main.id, template = data.ovirt_template.debian.id, domain = data.ovirt_storage_domain.data.id, profile = data.ovirt_vnic_profile.backend.id }
}`
	if err := t.Write("ids.tf", output); err != nil {
		return err
	}
	if _, err := t.time(ctx, "apply", "-auto-approve", "-var=vms=0"); err != nil {
		return err
	}
	ids, err := t.Tofu(ctx, "output", "-json", "ids").Output()
	engine := maps.Clone(t.Env)
	if err = errors.Join(err, json.Unmarshal(ids, &engine)); err != nil {
		return err
	}
	value, err := json.Marshal(engine)
	t.Env["TF_VAR_engine"] = string(value)
	return errors.Join(err, os.Remove(filepath.Join(t.Dir, "ids.tf")), os.Remove(filepath.Join(t.Dir, "terraform.tfstate")))
}

// plan gives the median of several plans, each of which must be empty.
func (t *trial) plan(ctx context.Context) (phase, error) {
	runs := make([]phase, planRuns)
	for i := range runs {
		var err error
		if runs[i], err = t.time(ctx, "plan", "-detailed-exitcode"); err != nil {
			return phase{}, err
		}
	}
	slices.SortFunc(runs, func(a, b phase) int { return cmp.Compare(a.wall, b.wall) })
	return runs[planRuns/2], nil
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
