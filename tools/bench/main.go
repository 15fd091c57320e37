// Command bench times real tofu on fleets of VMs against the simulators, and
// compares with a peer's binary if it is given one. It runs at the top of the
// checkout, after "make build"; docs/performance.md has the method.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

type options struct {
	tofu    string
	engines []string
	sizes   []int
	// peers holds the peers' binaries by engine.
	peers map[string]string
	// peerLimit is the largest fleet that a peer runs, or 0 for all.
	peerLimit int
	// adoptFrom is the smallest fleet that is adopted instead of applied.
	adoptFrom int
	// runs holds "fast", "slow" or both, and parallelism the values that the slow run tries.
	runs        []string
	parallelism []int
	plot        string
}

func main() {
	run := benchmark
	if os.Getenv(meterTarget) != "" {
		run = meter
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func benchmark() error {
	o, err := parseOptions()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var all []fleet
	for _, engine := range o.engines {
		for _, s := range o.setups(engine) {
			fleets, err := o.measure(ctx, s)
			if err != nil {
				return err
			}
			all = append(all, fleets...)
		}
	}
	report(os.Stdout, all)
	if o.plot == "" {
		return nil
	}
	return os.WriteFile(o.plot, []byte(plot(o.engines, all)), 0o644)
}

func parseOptions() (options, error) {
	o := options{peers: map[string]string{}}
	flag.StringVar(&o.tofu, "tofu", "tofu", "the tofu or terraform `program`")
	flag.StringVar(&o.plot, "plot", "", "write a plot to this SVG `file`")
	flag.IntVar(&o.peerLimit, "peer-limit", 0, "the largest fleet that a peer runs (default all)")
	flag.IntVar(&o.adoptFrom, "adopt-from", largestApplied+1,
		"the smallest fleet that is adopted instead of applied, and only planned")
	runs := flag.String("runs", "fast,slow", "the runs: fast has 300 ms tasks, and slow has 3 s tasks")
	parallelism := flag.String("parallelism", "10,100", "tofu's parallelism in the slow run")
	engines := flag.String("engine", "", "ovirt or proxmox (default both, or those of -peer)")
	sizes := flag.String("vms", "", "the fleets' sizes (default 20,200,1000)")
	peers := flag.String("peer", "",
		"peers' binaries, named terraform-provider-ovirt* or terraform-provider-proxmox*, with commas between")
	flag.Parse()
	var err error
	if o.sizes, err = numbers("VMS", cmp.Or(*sizes, "20,200,1000")); err != nil {
		return o, err
	}
	if o.parallelism, err = numbers("-parallelism", *parallelism); err != nil {
		return o, err
	}
	o.runs = list(*runs)
	if slices.ContainsFunc(o.runs, func(run string) bool { return run != "fast" && run != "slow" }) {
		return o, fmt.Errorf("-runs is %q; use fast, slow or both", *runs)
	}
	var ofPeers []string
	for _, peer := range list(*peers) {
		engine := *engines
		for _, name := range []string{"ovirt", "proxmox"} {
			if strings.Contains(filepath.Base(peer), name) {
				engine = name
			}
		}
		if _, err := os.Stat(peer); err != nil || engine == "" {
			return o, fmt.Errorf("PEER has %q; give the path of a binary with ovirt or proxmox in its name, or set ENGINE", peer)
		}
		o.peers[engine], ofPeers = peer, append(ofPeers, engine)
	}
	o.engines = list(cmp.Or(*engines, strings.Join(ofPeers, ","), "ovirt,proxmox"))
	for _, engine := range o.engines {
		if engine != "ovirt" && engine != "proxmox" {
			return o, fmt.Errorf("ENGINE is %q; use ovirt or proxmox", engine)
		}
	}
	return o, nil
}

func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

func numbers(name, text string) ([]int, error) {
	var all []int
	for _, word := range list(text) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 {
			return nil, fmt.Errorf("%s has %q; give numbers such as 20,200", name, word)
		}
		all = append(all, n)
	}
	return all, nil
}
