package server

import (
	"errors"
	"flag"
	"time"
)

// DefaultTaskTime is how long a background job takes unless told otherwise. It is
// never zero, so that a client which does not wait for a job always fails.
const DefaultTaskTime = 20 * time.Millisecond

// Options are the settings that every simulator takes. The zero value is ready to use.
type Options struct {
	// Listen is a loopback address. Empty means a free port of 127.0.0.1.
	Listen string
	// RTT delays every request.
	RTT time.Duration
	// TaskTime is the length of each background job. Zero means DefaultTaskTime.
	TaskTime time.Duration
	// VMs is the number of running VMs to start with.
	VMs int
	// RequestLog names a file that gets a JSON line for each request.
	RequestLog string
	// EngineVersion is the version to act as. Empty means the newest.
	EngineVersion string
}

// Bind registers a command-line flag for each option.
func (o *Options) Bind(flags *flag.FlagSet) {
	flags.StringVar(&o.Listen, "listen", "", "loopback `address` to serve on (default: a free port)")
	flags.DurationVar(&o.RTT, "rtt", 0, "delay of each request, such as 20ms")
	flags.DurationVar(&o.TaskTime, "task-time", DefaultTaskTime, "length of each background job, such as 2s")
	flags.IntVar(&o.VMs, "vms", 0, "start with this many running VMs, each with a disk and a NIC")
	flags.StringVar(&o.RequestLog, "request-log", "", "append a JSON line for each request to this `file`")
	flags.StringVar(&o.EngineVersion, "engine-version", "", "act as this engine `version` (default: the newest)")
}

func (o Options) validate() error {
	if o.RTT < 0 || o.TaskTime < 0 || o.VMs < 0 {
		return errors.New("--rtt, --task-time and --vms cannot be negative")
	}
	return nil
}
