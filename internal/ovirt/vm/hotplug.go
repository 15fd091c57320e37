package vm

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

const (
	mebibyte = 1 << 20
	// memoryModule is the unit in which memory is hot-plugged.
	memoryModule = 128 * mebibyte
	// maxMemoryRatio is the engine's default ratio of maximum memory to memory.
	maxMemoryRatio = 4
)

// memoryOf reads a size as the engine stores it, in whole MiB.
func memoryOf(size tftypes.Value) int64 { return bytesOf(size) / mebibyte * mebibyte }

func sameMemory(a, b tftypes.Value) bool { return memoryOf(a) == memoryOf(b) }

// memoryLimits returns new values for an omitted guaranteed or maximum memory that the declared memory would
// make invalid.
func memoryLimits(have VM, want Desired) tfvalue.Object {
	moved := tfvalue.Object{}
	wanted, declared := want.Settings["memory"]
	memory := memoryOf(wanted)
	follow := func(limit string, invalid bool, to int64) {
		switch _, set := want.Settings[limit]; {
		case set || !declared || !have.Settings.Known(limit):
		case tfvalue.Unknown(wanted):
			moved[limit] = tfvalue.UnknownOf(tftypes.String)
		case invalid:
			moved[limit] = sizeLike(tftypes.Value{}, to)
		}
	}
	follow("memory_guaranteed", memoryOf(have.Settings["memory_guaranteed"]) > memory, memory)
	follow("maximum_memory", memoryOf(have.Settings["maximum_memory"]) < memory, maxMemoryRatio*memory)
	return moved
}

// pluggable reports whether a setting's new value can be hot-plugged into the running guest. A setting whose
// value is still unknown counts as unchanged.
func pluggable(name string, have VM, want Desired) bool {
	if have.power() != powerRunning && want.Power != powerRunning {
		return false
	}
	stays := func(other string) bool {
		return !settingNamed(other).differs(want.next(have, other), have.current(other))
	}
	switch name {
	case "cpu_sockets":
		more := want.Settings.Int(name) > tfvalue.AsInt(have.current(name))
		return stays("cpu_cores") && stays("cpu_threads") && (more || unplugsCPUs(have.Settings.String("os_type")))
	case "memory":
		// Memory cannot shrink live: only hot-plugged modules can be removed, and the engine does not list
		// them.
		memory := memoryOf(want.Settings[name])
		more := memory - memoryOf(have.current(name))
		return more > 0 && more%memoryModule == 0 && memory <= memoryOf(have.current("maximum_memory")) &&
			tfvalue.Empty(have.current("huge_pages"))
	case "memory_guaranteed":
		return stays("memory") || want.Settings.Known("memory") && pluggable("memory", have, want)
	}
	return true
}

// unplugsCPUs reports whether the engine allows CPUs to be hot-unplugged for an OS type. It does for Linux.
func unplugsCPUs(osType string) bool {
	inFamily := func(family string) bool { return strings.HasPrefix(osType, family) }
	return osType == "other_linux" || !slices.ContainsFunc([]string{"other", "windows", "freebsd"}, inFamily)
}
