package acctest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Rig is a workspace on a simulator that remembers its configuration, so that a test can edit it
// step by step. The tests of every kind of guest are built on it.
type Rig struct {
	*Workspace
	// Subject is the address of the resource that [Rig.Update] expects to change.
	Subject string
	// Config is the current configuration.
	Config string
}

// Use replaces the configuration.
func (r *Rig) Use(config string) *Rig {
	r.T.Helper()
	r.Config = config
	r.Configure(config)
	return r
}

// Edit replaces text in the configuration. Its arguments are pairs of old and new text.
func (r *Rig) Edit(pairs ...string) *Rig {
	r.T.Helper()
	return r.Use(Edit(r.T, r.Config, pairs...))
}

// ApplyAndConverge applies the configuration, and expects the next plan to be empty.
func (r *Rig) ApplyAndConverge() *Result {
	r.T.Helper()
	result := r.Apply()
	r.Plan().ExpectEmpty()
	return result
}

// Update is [Rig.ApplyAndConverge] for an apply that must update the subject in place, and change
// no other resource.
func (r *Rig) Update() *Result {
	r.T.Helper()
	result := r.Apply().ExpectOnly(r.Subject, "update")
	r.Plan().ExpectEmpty()
	return result
}

// ApplyWithoutWrites is [Rig.ApplyAndConverge] for an apply that must not write to the engine.
// It resets the simulator's request log.
func (r *Rig) ApplyWithoutWrites() *Result {
	r.T.Helper()
	r.Provider.Simulator.ResetRequests()
	result := r.ApplyAndConverge()
	if writes := r.Provider.Simulator.Writes(); len(writes) > 0 {
		r.T.Errorf("the provider wrote to the engine: %v", writes)
	}
	return result
}

// Reimport removes resources from state, and writes import blocks for the next apply.
// The map holds import IDs by address.
func (r *Rig) Reimport(ids map[string]string) {
	r.T.Helper()
	r.Forget(slices.Collect(maps.Keys(ids))...)
	var blocks strings.Builder
	for address, id := range ids {
		blocks.WriteString(ImportBlock(address, id))
	}
	r.WriteFile("import.tf", blocks.String())
}

// Must ends the test if a step of its set-up failed.
func (r *Rig) Must(err error) {
	r.T.Helper()
	check(r.T, err)
}

// ExpectText checks that a text contains all the words.
func (r *Rig) ExpectText(text string, words ...string) {
	r.T.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			r.T.Errorf("there is no %q in:\n%s", word, text)
		}
	}
}

// Block returns an HCL block with one argument on each line.
func Block(header string, arguments ...string) string {
	return header + " {\n" + strings.Join(arguments, "\n") + "\n}\n"
}

// ImportBlock returns an HCL import block.
func ImportBlock(address, id string) string {
	return Block("import", "  to = "+address, fmt.Sprintf("  id = %q", id))
}
