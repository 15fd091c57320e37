package vm

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// unmanagedPrefix starts the key under which state shows a device that the
// configuration lacks, so that the plan shows it leaving.
const unmanagedPrefix = "unmanaged:"

const keepUnmanagedName = "keep_unmanaged_devices"

// Wish is what a configuration says of a VM. All that it omits is the engine's.
type Wish struct {
	// Name is the VM's name, or "" while that is unknown.
	Name string
	// Power is "running", "stopped", or "" to leave power alone.
	Power string
	Host  Option[string]
	// Settings holds the declared values by attribute. Some may be unknown.
	Settings tfvalue.Object
	// Secrets holds the secrets of the initialization that are due to be written, by member.
	Secrets map[string]string
	// Disks and NICs are nil where that kind is left alone.
	Disks         map[string]DiskWish
	NICs          map[string]NICWish
	KeepUnmanaged bool
	// Unqueued has what needs a restart written while the VM is down, and not queued before.
	Unqueued bool
	// DiskIDSpace is what the ids of new disks are derived from.
	DiskIDSpace string
}

// Option is a value that a configuration may omit, or know only after apply.
type Option[T comparable] struct {
	Value        T
	Set, Unknown bool
}

func option[T comparable](v tftypes.Value, as func(tftypes.Value) T) Option[T] {
	return Option[T]{Value: as(v), Set: tfvalue.Known(v), Unknown: tfvalue.Unknown(v)}
}

// or gives the value if there is one, and else the fallback.
func (o Option[T]) or(fallback T) T {
	if o.Set {
		return o.Value
	}
	return fallback
}

// differs reports whether a value is wanted that is not the one there.
func (o Option[T]) differs(have T) bool { return o.Set && o.Value != have }

// given reports whether the configuration has a value, known or not.
func (o Option[T]) given() bool { return o.Set || o.Unknown }

// readWish takes the wanted values from the plan, and from the configuration
// only which of them are declared.
func readWish(planned, config tfvalue.Object) Wish {
	values := withoutOverridden(declared(planned, config))
	if block := planned.Object(initializationBlock); block != nil {
		values[initializationBlock] = fields().Get(initializationBlock).Value(withoutSecrets(declared(block, config.Object(initializationBlock))))
	}
	want := Wish{
		Name:          planned.String("name"),
		Host:          option(values["host_id"], tfvalue.AsString),
		Settings:      values,
		Disks:         entries(declaredEntries(planned, config, "disks", "actual_size"), diskWish),
		NICs:          entries(declaredEntries(planned, config, "nics", "name"), nicWish),
		KeepUnmanaged: planned.Bool(keepUnmanagedName) || planned.Unknown(keepUnmanagedName),
	}
	for key, entry := range config.Object("disks") {
		if tfvalue.Unknown(entry) && want.Disks != nil {
			want.Disks[key] = DiskWish{Frozen: true, Unknown: true}
		}
	}
	if power := values.String("power_state"); power == powerRunning || power == powerStopped {
		want.Power = power
	}
	return want
}

// declared keeps the planned values that the configuration sets. One that the
// plan contradicts is under ignore_changes, which apply's configuration ignores.
func declared(planned, config tfvalue.Object) tfvalue.Object {
	values := tfvalue.Object{}
	for name, value := range config {
		if !tfvalue.Null(value) && (!value.IsFullyKnown() || tfvalue.Equal(value, planned[name])) {
			values[name] = planned[name]
		}
	}
	return values
}

// declaredEntries is declared for each entry of a map of devices. An entry that
// ignore_changes put there becomes null: it is either missing from the
// configuration, or a copy of the state's with its computed attribute set.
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

// entries reads a map of devices. It is nil for one that is omitted or unknown.
func entries[T any](devices tftypes.Value, read func(tfvalue.Object) T) map[string]T {
	if !tfvalue.Known(devices) {
		return nil
	}
	wishes := map[string]T{}
	for key, entry := range tfvalue.AsObject(devices) {
		wishes[key] = read(tfvalue.AsObject(entry))
	}
	return wishes
}

// title names the VM in messages.
func (w Wish) title() string { return title(w.Name) }

// next gives the value that an attribute will have after apply.
func (w Wish) next(have VM, attribute string) tftypes.Value {
	if value, declared := w.Settings[attribute]; declared {
		return value
	}
	return have.Settings[attribute]
}
