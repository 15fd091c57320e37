package vm

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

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

// readSecrets keeps a secret out of state unless the configuration put it there. If the engine has lost a
// secret, it is removed from state, so that the next plan writes it again.
func readSecrets(values, prior tfvalue.Object, doc wire.Object, imported bool) {
	stored := doc.Object(initializationMember)
	null := tfvalue.NullOf(tftypes.String)
	if imported && !prior.Known(scriptName) {
		// The configuration may use the write-only form, so the script must not reach state.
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
		block[member] = before[member]
		switch {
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

// secretValue returns a secret from its write-only attribute or else from its plain one.
func secretValue(member string, planned, config tfvalue.Object) Option[string] {
	path := secretPaths[member]
	if value := config.Get(path + "_wo"); !tfvalue.Null(value) || member == scriptMember {
		// The plain script is a setting like any other.
		return option(value, tfvalue.AsString)
	}
	return option(planned.Get(path), tfvalue.AsString)
}

// hasUndeclaredPassword reports whether the engine stores a password that the configuration lacks. The engine
// masks it in responses, so it could not be written back.
func hasUndeclaredPassword(planned, config tfvalue.Object, rec *record) bool {
	return slices.Contains(rec.Secrets, passwordMember) && !secretValue(passwordMember, planned, config).given()
}

// dueSecrets returns the secrets to write: those that the engine lacks or must drop, and those whose value or
// version changed. The first apply after an import does not overwrite a stored secret.
func dueSecrets(planned, config, prior tfvalue.Object, rec *record) map[string]string {
	due := map[string]string{}
	changes := func(path string) bool { return !tfvalue.Equal(planned.Get(path), prior.Get(path)) }
	for member, path := range secretPaths {
		secret := secretValue(member, planned, config)
		if !secret.Set {
			continue
		}
		changed := changes(path+"_wo_version") || member != scriptMember && changes(path)
		stored := slices.Contains(rec.Secrets, member)
		wanted := secret.Value != ""
		if stored != wanted || stored && changed && !rec.Imported {
			due[member] = secret.Value
		}
	}
	return due
}
