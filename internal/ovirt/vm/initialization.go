package vm

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// initializationMember holds what cloud-init, Ignition or sysprep gives the guest.
	initializationMember = "initialization"
	initializationBlock  = "initialization"

	passwordMember = "root_password"
	scriptMember   = "custom_script"
	licenseMember  = "windows_license_key"
	scriptName     = "initialization_custom_script"
)

// secretPaths maps each member that has a write-only form to its attribute.
var secretPaths = map[string]string{
	passwordMember: initializationBlock + "." + passwordMember,
	licenseMember:  initializationBlock + "." + licenseMember,
	scriptMember:   scriptName,
}

func withoutSecrets(block tfvalue.Object) tfvalue.Object {
	delete(block, passwordMember)
	delete(block, licenseMember)
	return block
}

func storedSecrets(doc wire.Object) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(secretPaths)), func(member string) bool {
		return doc.Object(initializationMember).String(member) == ""
	})
}

// readSecrets keeps out of state the secrets that the configuration did not put
// there. One that the engine lost leaves state, so that the next plan writes it again.
func readSecrets(values, prior tfvalue.Object, doc wire.Object, imported bool) {
	stored, null := doc.Object(initializationMember), tfvalue.NullOf(tftypes.String)
	if imported && !prior.Known(scriptName) {
		// The configuration may turn out to have its write-only form.
		values[scriptName] = null
	}
	if prior.Known(scriptName + "_wo_version") {
		values[scriptName] = null
		if stored.String(scriptMember) == "" {
			delete(values, scriptName+"_wo_version")
		}
	}
	block, before := values.Object(initializationBlock), prior.Object(initializationBlock)
	if block == nil {
		return
	}
	for _, member := range []string{passwordMember, licenseMember} {
		switch block[member] = before[member]; {
		case stored.String(member) == "":
			delete(block, member+"_wo_version")
			if before.String(member) != "" {
				block[member] = null
			}
		case member == licenseMember && before.Known(member):
			block[member] = tfvalue.String(stored.String(member))
		}
	}
	values[initializationBlock] = fields().Get(initializationBlock).Value(block)
}

// secretValue gives a secret in whichever form the configuration has it.
func secretValue(member string, planned, config tfvalue.Object) Option[string] {
	path := secretPaths[member]
	if value := config.Get(path + "_wo"); !tfvalue.Null(value) || member == scriptMember {
		// The plain script is a setting like any other.
		return option(value, tfvalue.AsString)
	}
	return option(planned.Get(path), tfvalue.AsString)
}

// hasUndeclaredPassword reports whether the engine stores a password that could
// not be written back, since the engine masks it and the configuration lacks it.
func hasUndeclaredPassword(planned, config tfvalue.Object, rec *record) bool {
	return slices.Contains(rec.Secrets, passwordMember) && !secretValue(passwordMember, planned, config).given()
}

// dueSecrets gives the secrets to write: those that the engine lacks, and those
// whose value or version changed. The first ones after an import are only recorded.
func dueSecrets(planned, config, prior tfvalue.Object, rec *record) map[string]string {
	due := map[string]string{}
	for member, path := range secretPaths {
		secret, version := secretValue(member, planned, config), path+"_wo_version"
		changed := !tfvalue.Equal(planned.Get(version), prior.Get(version)) ||
			member != scriptMember && !tfvalue.Equal(planned.Get(path), prior.Get(path))
		stored := slices.Contains(rec.Secrets, member)
		if secret.Set && (stored != (secret.Value != "") || changed && stored && !rec.Imported) {
			due[member] = secret.Value
		}
	}
	return due
}

// wholeInitialization gives the initialization as it is to be, with the members
// that are not declared too: several of the engine's updates erase them.
func wholeInitialization(doc wire.Object, want Wish, password Option[string]) (wire.Object, error) {
	whole := doc.Object(initializationMember).Clone()
	// The first is the VM's whole OVF, and the second is masked.
	delete(whole, "configuration")
	delete(whole, passwordMember)
	body, err := encode(declaredSettings(want, func(s setting) bool { return s.member == initializationMember }), want.Settings)
	if err != nil {
		return nil, err
	}
	whole.Merge(body.Object(initializationMember))
	for member, value := range want.Secrets {
		whole[member] = value
	}
	if whole[passwordMember] = password.Value; password.Value == "" {
		delete(whole, passwordMember)
	}
	return whole, nil
}

// declaredSettings lists the settings that want has a value for and that pass a test.
func declaredSettings(want Wish, keep func(setting) bool) []setting {
	return slices.DeleteFunc(slices.Clone(settings()), func(s setting) bool {
		value := want.Settings[s.Name]
		return !tfvalue.Known(value) || s.Block && tfvalue.Empty(value) || !keep(s)
	})
}

// initializationStep warns only of a change that is certain, which one to a value that was never read is not.
func initializationStep(want Wish, certain bool) step {
	s := step{Name: "change its initialization", Run: func(ctx context.Context, m *Machine) error {
		_, newPassword := want.Secrets[passwordMember]
		if err := m.initialize(ctx, m.initialization); err != nil || !newPassword || !slices.Contains(m.rec.Secrets, passwordMember) {
			return err
		}
		// A stored password yields only to deleting all. The write above has shown that the rest is valid.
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
	body := wire.Object{initializationMember: initialization}
	if m.hasCopy {
		return m.putNext(ctx, body)
	}
	_, err := m.put(ctx, body, nil)
	return err
}

// restoreInitialization writes back what the engine erased when it applied the copy.
func (m *Machine) restoreInitialization(ctx context.Context) error {
	stored := m.seen.current.Object(initializationMember)
	for member := range m.initialization {
		masked := member == passwordMember && stored.String(member) != ""
		if !masked && m.initialization.String(member) != stored.String(member) {
			return m.initialize(ctx, m.initialization)
		}
	}
	return nil
}
