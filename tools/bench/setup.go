package main

import (
	"fmt"
	"slices"
	"time"
)

const (
	// largestApplied is the largest fleet that is applied by default. tofu writes the whole state after each
	// resource, so an apply's time grows with the square of the fleet.
	largestApplied = 1000
	// largestSlow is the largest fleet of the slow run.
	largestSlow        = 200
	defaultParallelism = 10
)

// speed is how fast a simulator is.
type speed struct{ task, roundTrip time.Duration }

var (
	fast = speed{300 * time.Millisecond, 20 * time.Millisecond}
	slow = speed{3 * time.Second, 50 * time.Millisecond}
)

// setup is what one measurement runs on.
type setup struct {
	engine            string
	size, parallelism int
	speed             speed
	// adopted is true for a fleet that the simulator starts with.
	adopted bool
}

func (o options) setups(engine string) []setup {
	var all []setup
	slowSize := 0
	for _, size := range o.sizes {
		slowSize = max(slowSize, min(size, largestSlow))
		if slices.Contains(o.runs, "fast") {
			all = append(all, setup{engine, size, defaultParallelism, fast, size >= o.adoptFrom})
		}
	}
	if slices.Contains(o.runs, "slow") {
		for _, parallelism := range o.parallelism {
			all = append(all, setup{engine, slowSize, parallelism, slow, false})
		}
	}
	return all
}

func (s setup) String() string {
	return fmt.Sprintf("%s, %d VMs, %s tasks, parallelism %d", s.engine, s.size, s.speed.task, s.parallelism)
}

// criticalPath counts the writes that must follow each other, and the tasks among them.
type criticalPath struct{ writes, tasks int }

// criticalPaths has the paths of the manifests in fleets: what all VMs wait for, and what each VM needs.
var criticalPaths = map[string]struct{ shared, each criticalPath }{
	// Create the VM, attach the data disk, and start it. The disk and the NIC are made beside the VM.
	"ovirt": {each: criticalPath{writes: 3, tasks: 2}},
	// Download the image. Then create the VM, grow its disk, and start it.
	"proxmox": {shared: criticalPath{writes: 1, tasks: 1}, each: criticalPath{writes: 3, tasks: 3}},
}

// limit is the least time in which any provider with one resource for a VM could apply the manifest. It allows
// nothing for reads, for noticing that a task has ended, or for tofu itself.
func (s setup) limit() time.Duration {
	length := func(p criticalPath) time.Duration {
		return time.Duration(p.writes)*s.speed.roundTrip + time.Duration(p.tasks)*s.speed.task
	}
	paths := criticalPaths[s.engine]
	rounds := (s.size + s.parallelism - 1) / s.parallelism
	return length(paths.shared) + time.Duration(rounds)*length(paths.each)
}
