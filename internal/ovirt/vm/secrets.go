package vm

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

func withoutSecrets(block tfvalue.Object) tfvalue.Object {
	delete(block, passwordField)
	delete(block, licenseField)
	return block
}

func storedSecrets(doc wire.Object) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(secretPaths)), func(field string) bool {
		return doc.Object(initializationField).String(field) == ""
	})
}

// readSecrets keeps a secret out of state unless the configuration put it there. If the engine has lost a
// secret, it is removed from state, so that the next plan writes it again.
func readSecrets(values, prior tfvalue.Object, doc wire.Object, imported bool) {
	stored := doc.Object(initializationField)
	null := tfvalue.NullOf(tftypes.String)
	if imported && !prior.Known(scriptName) {
		// The configuration may use the write-only form, so the script must not reach state.
		values[scriptName] = null
	}
	if prior.Known(scriptName + "_wo_version") {
		values[scriptName] = null
		if stored.String(scriptField) == "" {
			delete(values, scriptName+"_wo_version")
		}
	}
	block, before := values.Object(initializationBlock), prior.Object(initializationBlock)
	if block == nil {
		return
	}
	for _, field := range []string{passwordField, licenseField} {
		block[field] = before[field]
		switch {
		case stored.String(field) == "":
			delete(block, field+"_wo_version")
			if before.String(field) != "" {
				block[field] = null
			}
		case field == licenseField && before.Known(field):
			block[field] = tfvalue.String(stored.String(field))
		}
	}
	values[initializationBlock] = fields().Get(initializationBlock).Value(block)
}

// secretValue returns a secret from its write-only attribute or else from its plain one.
func secretValue(field string, planned, config tfvalue.Object) Option[string] {
	path := secretPaths[field]
	if value := config.Get(path + "_wo"); !tfvalue.Null(value) || field == scriptField {
		// The plain script is a setting like any other.
		return option(value, tfvalue.AsString)
	}
	return option(planned.Get(path), tfvalue.AsString)
}

// hasUndeclaredPassword reports whether the engine stores a password that the configuration lacks. The engine
// masks it in responses, so it could not be written back.
func hasUndeclaredPassword(planned, config tfvalue.Object, private *privateState) bool {
	return slices.Contains(private.Secrets, passwordField) && !secretValue(passwordField, planned, config).given()
}

// dueSecrets returns the secrets to write: those that the engine lacks or must drop, and those whose value or
// version changed. The first apply after an import does not overwrite a stored secret.
func dueSecrets(planned, config, prior tfvalue.Object, private *privateState) map[string]string {
	due := map[string]string{}
	changes := func(path string) bool { return !tfvalue.Equal(planned.Get(path), prior.Get(path)) }
	for field, path := range secretPaths {
		secret := secretValue(field, planned, config)
		if !secret.Set {
			continue
		}
		changed := changes(path+"_wo_version") || field != scriptField && changes(path)
		stored := slices.Contains(private.Secrets, field)
		wanted := secret.Value != ""
		if stored != wanted || stored && changed && !private.Imported {
			due[field] = secret.Value
		}
	}
	return due
}
