package vm

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// initializationField is the field of a VM that holds the settings for cloud-init, Ignition or sysprep.
	initializationField = "initialization"
	initializationBlock = "initialization"

	passwordField = "root_password"
	scriptField   = "custom_script"
	licenseField  = "windows_license_key"
	scriptName    = "initialization_custom_script"
)

// secretPaths maps each field that has a write-only form to its attribute.
var secretPaths = map[string]string{
	passwordField: initializationBlock + "." + passwordField,
	licenseField:  initializationBlock + "." + licenseField,
	scriptField:   scriptName,
}

// completeInitialization returns the desired initialization, including the stored fields that are not declared,
// because several of the engine's updates erase those.
func completeInitialization(doc wire.Object, want Desired, password Option[string]) (wire.Object, error) {
	whole := doc.Object(initializationField).Clone()
	// In a response, configuration holds the VM's entire OVF, and the password is masked.
	delete(whole, "configuration")
	delete(whole, passwordField)
	declared := declaredSettings(want, func(s setting) bool { return s.rootField == initializationField })
	body, err := encode(declared, want.Settings)
	if err != nil {
		return nil, err
	}
	whole.Merge(body.Object(initializationField))
	for field, value := range want.Secrets {
		whole[field] = value
	}
	whole[passwordField] = password.Value
	if password.Value == "" {
		delete(whole, passwordField)
	}
	return whole, nil
}

// declaredSettings returns the settings that have a known, declared value and that keep accepts.
func declaredSettings(want Desired, keep func(setting) bool) []setting {
	return slices.DeleteFunc(slices.Clone(settings()), func(s setting) bool {
		value := want.Settings[s.Name]
		return !tfvalue.Known(value) || s.Block && tfvalue.Empty(value) || !keep(s)
	})
}

// initializationStep returns the step that writes the initialization. It carries a warning only if the change
// is certain. A difference from a value that was never read may be no change at all.
func initializationStep(want Desired, certain bool) step {
	s := step{Name: "change its initialization", Run: func(ctx context.Context, m *Machine) error {
		if err := m.initialize(ctx, m.initialization); err != nil {
			return err
		}
		_, newPassword := want.Secrets[passwordField]
		if !newPassword || !slices.Contains(m.private.Secrets, passwordField) {
			return nil
		}
		// The only way to replace a stored password is to delete the initialization and write it again.
		// The write above has shown that the engine accepts the other values.
		ctx, cancel := guest.CleanupContext(ctx)
		defer cancel()
		if err := m.initialize(ctx, wire.Object{}); err != nil {
			return err
		}
		return m.initialize(ctx, m.initialization)
	}}
	if certain {
		s.Notices = want.notice("gets a new initialization, which a guest sees only when it initializes again",
			"The engine delivers these settings at a VM's first start. A guest that has run before is not changed, "+
				"not even by a plain start, until it is started with its initialization.")
	}
	return s
}

func (m *Machine) initialize(ctx context.Context, initialization wire.Object) error {
	body := wire.Object{initializationField: initialization}
	if m.hasNextRun {
		return m.putNextRun(ctx, body)
	}
	_, err := m.put(ctx, body)
	return err
}

// restoreInitialization writes back the fields that the engine erased when it applied the next-run
// configuration.
func (m *Machine) restoreInitialization(ctx context.Context) error {
	stored := m.observed.current.Object(initializationField)
	for field := range m.initialization {
		masked := field == passwordField && stored.String(field) != ""
		if !masked && m.initialization.String(field) != stored.String(field) {
			return m.initialize(ctx, m.initialization)
		}
	}
	return nil
}
