package vm

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// unmanagedPrefix starts the key of an undeclared device in state. Listing the device there makes the plan
// show its removal.
const unmanagedPrefix = "unmanaged:"

const keepUnmanagedName = "keep_unmanaged_devices"

// Desired is the VM as the configuration declares it. Whatever it omits is left as the engine has it.
type Desired struct {
	// Name is the VM's name, or "" while that is unknown.
	Name string
	// Power is "running", "stopped", or "" to leave power alone.
	Power string
	Host  Option[string]
	// Settings holds the declared values by attribute. Some may be unknown.
	Settings tfvalue.Object
	// Secrets holds the secrets of the initialization that are due to be written, by field.
	Secrets map[string]string
	// Disks and NICs are nil if the configuration does not manage that kind of device.
	Disks         map[string]DiskSpec
	NICs          map[string]NICSpec
	KeepUnmanaged bool
	// SendWhileStopped is true if changes that need a restart must be sent while the VM is down, instead of being
	// queued.
	SendWhileStopped bool
	// Origin is the template that the boot disk is to come from. It is given only if the VM may be rebuilt.
	Origin Option[string]
	// RollsBack is true if a failed restart is rolled back, or may be.
	RollsBack bool
	// Restarts is true in an apply whose plan announced a restart.
	Restarts bool
	// DiskIDNamespace is the text from which the ids of new disks are derived.
	DiskIDNamespace string
}

// Option is a value that a configuration may omit, or know only after apply.
type Option[T comparable] struct {
	Value        T
	Set, Unknown bool
}

func option[T comparable](v tftypes.Value, as func(tftypes.Value) T) Option[T] {
	return Option[T]{Value: as(v), Set: tfvalue.Known(v), Unknown: tfvalue.Unknown(v)}
}

func some[T comparable](value T) Option[T] { return Option[T]{Value: value, Set: true} }

// or returns the value if it is set, and otherwise the fallback.
func (o Option[T]) or(fallback T) T {
	if o.Set {
		return o.Value
	}
	return fallback
}

// differs reports whether the value is set and differs from the existing one.
func (o Option[T]) differs(have T) bool { return o.Set && o.Value != have }

// given reports whether the configuration has a value, known or not.
func (o Option[T]) given() bool { return o.Set || o.Unknown }

// readDesired builds the desired VM. The values come from the plan, and the configuration says which of them are
// declared.
func readDesired(planned, config tfvalue.Object) Desired {
	values := withoutOverridden(declared(planned, config))
	if block := planned.Object(initializationBlock); block != nil {
		block = withoutSecrets(declared(block, config.Object(initializationBlock)))
		values[initializationBlock] = fields().Get(initializationBlock).Value(block)
	}
	want := Desired{
		Name:          planned.String("name"),
		Host:          option(values["host_id"], tfvalue.AsString),
		Settings:      values,
		Disks:         entries(declaredEntries(planned, config, "disks", "actual_size"), readDiskSpec),
		NICs:          entries(declaredEntries(planned, config, "nics", "name"), readNICSpec),
		RollsBack:     planned.Bool(rollbackName) || planned.Unknown(rollbackName),
		KeepUnmanaged: planned.Bool(keepUnmanagedName) || planned.Unknown(keepUnmanagedName),
	}
	for key, entry := range config.Object("disks") {
		if tfvalue.Unknown(entry) && want.Disks != nil {
			want.Disks[key] = DiskSpec{Ignored: true, Unknown: true}
		}
	}
	if power := values.String("power_state"); power == powerRunning || power == powerStopped {
		want.Power = power
	}
	return want
}

// declared returns the planned values that the configuration sets. If the plan and the configuration disagree,
// the attribute is under ignore_changes and is left out. The configuration that an apply receives does not
// reflect ignore_changes.
func declared(planned, config tfvalue.Object) tfvalue.Object {
	values := tfvalue.Object{}
	for name, value := range config {
		if !tfvalue.Null(value) && (!value.IsFullyKnown() || tfvalue.Equal(value, planned[name])) {
			values[name] = planned[name]
		}
	}
	return values
}

// declaredEntries applies declared to each entry of a map of devices. An entry that only ignore_changes put in
// the plan becomes null. Such an entry is either missing from the configuration, or is a copy from state,
// which shows because its computed attribute is set.
func declaredEntries(planned, config tfvalue.Object, attribute, computed string) tftypes.Value {
	devices, configured := planned.Object(attribute), config.Object(attribute)
	if devices == nil {
		return planned[attribute]
	}
	field := fields().Get(attribute)
	for key, entry := range devices {
		values, written := tfvalue.AsObject(entry), tfvalue.AsObject(configured[key])
		switch {
		case values == nil:
			continue
		case written == nil || written.Known(computed) || strings.HasPrefix(key, unmanagedPrefix):
			devices[key] = tfvalue.NullOf(entry.Type())
			continue
		}
		kept := declared(values, written)
		for _, child := range field.Fields.Where(func(f attr.Field) bool { return tfvalue.Known(f.Default) }) {
			kept[child.Name] = values[child.Name]
		}
		devices[key] = kept.Value(entry.Type())
	}
	return devices.Value(field.Type)
}

// entries converts each entry of a map of devices. It returns nil if the map is omitted or unknown.
func entries[T any](devices tftypes.Value, read func(tfvalue.Object) T) map[string]T {
	if !tfvalue.Known(devices) {
		return nil
	}
	specs := map[string]T{}
	for key, entry := range tfvalue.AsObject(devices) {
		specs[key] = read(tfvalue.AsObject(entry))
	}
	return specs
}

// label names the VM in messages.
func (w Desired) label() string { return vmLabel(w.Name) }

// next returns the value that an attribute will have after apply.
func (w Desired) next(have VM, attribute string) tftypes.Value {
	if value, declared := w.Settings[attribute]; declared {
		return value
	}
	return have.Settings[attribute]
}

// declaredKeys returns the sorted keys of a map of devices, without those of unmanaged devices.
func declaredKeys[T any](devices map[string]T) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(devices)), func(key string) bool {
		return strings.HasPrefix(key, unmanagedPrefix)
	})
}
