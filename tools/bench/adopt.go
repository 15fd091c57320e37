package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/vmihailenco/msgpack/v5"
	"golang.org/x/sync/errgroup"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/serve"
)

// adopt times "virtform adopt" on the simulator's own VMs, and leaves their state in the workspace.
func (t *trial) adopt(ctx context.Context) (err error) {
	if t.Env[meterTarget], err = filepath.Abs(t.ourBinary()); err != nil {
		return err
	}
	virtform := filepath.Join(filepath.Dir(t.Env[meterTarget]), "virtform")
	cmd := t.Command(ctx, virtform, "adopt", t.fleet.engine, "--out", ".")
	if t.fleet.adopt, err = t.timeCommand(cmd); err != nil {
		return err
	}
	t.fleet.adopt.usage = usageOf(cmd.ProcessState)
	t.fleet.adopt.coreCPU = 0

	if err := t.writeImportedState(ctx); err != nil {
		return err
	}
	_, err = t.newRequests() // They belong to no command.
	return errors.Join(err, os.Remove(filepath.Join(t.Dir, importsFile)))
}

const importsFile = "imports.tf"

var importBlock = regexp.MustCompile(`to += (\w+)\.(\S+)\s+id += "([^"]+)"`)

// stateResource and stateInstance are parts of a state file.
type (
	stateResource struct {
		Mode      string          `json:"mode"`
		Type      string          `json:"type"`
		Name      string          `json:"name"`
		Provider  string          `json:"provider"`
		Instances []stateInstance `json:"instances"`
	}
	stateInstance struct {
		SchemaVersion int64           `json:"schema_version"`
		Attributes    json.RawMessage `json:"attributes"`
		Private       []byte          `json:"private"`
	}
)

// writeImportedState writes the state that applying the import blocks would give, by calling the provider as
// tofu does. The apply itself would take hours; see largestApplied.
func (t *trial) writeImportedState(ctx context.Context) error {
	text, err := os.ReadFile(filepath.Join(t.Dir, importsFile))
	if err != nil {
		return err
	}
	server, schemas, err := t.configuredServer(ctx)
	if err != nil {
		return err
	}
	defer serve.Close(ctx, server)
	blocks := importBlock.FindAllStringSubmatch(string(text), -1)
	resources := make([]stateResource, len(blocks))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(defaultParallelism)
	for i, block := range blocks {
		group.Go(func() error {
			instance, err := importInstance(ctx, server, block[1], schemas[block[1]], block[3])
			provider := fmt.Sprintf("provider[%q]", t.source())
			resources[i] = stateResource{"managed", block[1], block[2], provider, []stateInstance{instance}}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	state, err := json.Marshal(struct {
		Version   int             `json:"version"`
		Resources []stateResource `json:"resources"`
	}{4, resources})
	return errors.Join(err, t.Write("terraform.tfstate", string(state)))
}

func (t *trial) configuredServer(ctx context.Context) (tfprotov6.ProviderServer, map[string]*tfprotov6.Schema, error) {
	all := providers.All()
	i := slices.IndexFunc(all, func(p providers.Provider) bool { return p.Name == t.fleet.engine })
	server := serve.New(all[i].New("", func(name string) string { return t.Env[name] }))
	schemas, err := server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return nil, nil, err
	}
	configType := schemas.Provider.ValueType()
	config, err := tfprotov6.NewDynamicValue(configType, tfvalue.Object{}.Value(configType))
	if err != nil {
		return nil, nil, err
	}
	configured, err := server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{Config: &config})
	if err == nil {
		err = errorOf(configured.Diagnostics)
	}
	return server, schemas.ResourceSchemas, err
}

func importInstance(
	ctx context.Context, server tfprotov6.ProviderServer, typeName string, schema *tfprotov6.Schema, id string,
) (stateInstance, error) {
	imported, err := server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: typeName, ID: id})
	if err != nil || len(imported.ImportedResources) == 0 {
		return stateInstance{}, cmp.Or(err, errorOf(imported.Diagnostics))
	}
	// The framework's own key only matters to its own read, which is several times slower.
	var private map[string][]byte
	if err := json.Unmarshal(imported.ImportedResources[0].Private, &private); err != nil {
		return stateInstance{}, err
	}
	own, _ := json.Marshal(map[string][]byte{generic.PrivateKey: private[generic.PrivateKey]}) // Bytes always encode.
	read, err := server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{
		TypeName: typeName, CurrentState: imported.ImportedResources[0].State, Private: own,
	})
	if err != nil {
		return stateInstance{}, err
	}
	attributes, err := asJSON(read.NewState.MsgPack)
	return stateInstance{schema.Version, attributes, read.Private}, cmp.Or(errorOf(read.Diagnostics), err)
}

// asJSON converts a state, in which nothing is unknown, from the protocol's encoding.
func asJSON(packed []byte) ([]byte, error) {
	var value any
	if err := msgpack.Unmarshal(packed, &value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

func errorOf(diagnostics []*tfprotov6.Diagnostic) error {
	for _, d := range diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			return fmt.Errorf("%s: %s", d.Summary, d.Detail)
		}
	}
	return nil
}
