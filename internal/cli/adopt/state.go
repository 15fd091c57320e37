package adopt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// stateFile is the part of a state that tells which objects it holds.
type stateFile struct {
	Encrypted string `json:"encrypted_data"`
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []struct {
			Key        json.RawMessage `json:"index_key"`
			Status     string
			Attributes map[string]json.RawMessage
		}
	}
}

// readState adds the instances in state to the entries.
func (f *folder) readState(ctx context.Context) error {
	state, err := f.loadState(ctx)
	for _, r := range state.Resources {
		if r.Mode != "managed" {
			continue
		}
		for _, instance := range r.Instances {
			address := strings.TrimPrefix(r.Module+"."+r.Type+"."+r.Name, ".")
			if len(instance.Key) > 0 {
				address += "[" + string(instance.Key) + "]"
			}
			e := f.entry(afterMoves(f.moves, address))
			e.instances = append(e.instances, scalarsOf(instance.Attributes))
			e.tainted = e.tainted || instance.Status == "tainted"
		}
	}
	return err
}

// loadState reads the default workspace's local file itself, and asks the CLI for any other state.
func (f *folder) loadState(ctx context.Context) (stateFile, error) {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(f.dir, filepath.FromSlash(name)))
		return err == nil
	}
	if f.hasBackend || exists(".terraform/terraform.tfstate") || exists("terraform.tfstate.d") {
		return f.pullState(ctx)
	}
	text, err := os.ReadFile(filepath.Join(f.dir, "terraform.tfstate"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return stateFile{}, err
	}
	state, err := parseState(text)
	if state.Encrypted != "" {
		return f.pullState(ctx)
	}
	return state, err
}

func (f *folder) pullState(ctx context.Context) (stateFile, error) {
	var first error
	for _, program := range []string{"tofu", "terraform"} {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, program, "state", "pull", "-no-color")
		cmd.Dir, cmd.Stderr = f.dir, &stderr
		text, err := cmd.Output()
		if err == nil {
			return parseState(text)
		}
		if first == nil && !errors.Is(err, exec.ErrNotFound) {
			first = fmt.Errorf("%s state pull: %s", program, firstLine(cmp.Or(stderr.String(), err.Error())))
		}
	}
	return stateFile{}, cmp.Or(first, errors.New("neither tofu nor terraform is on PATH"))
}

func parseState(text []byte) (state stateFile, err error) {
	if len(bytes.TrimSpace(text)) > 0 {
		err = json.Unmarshal(text, &state)
	}
	return state, err
}

// scalarsOf returns the strings and numbers among the attributes as text, without empty ones.
func scalarsOf(attributes map[string]json.RawMessage) tfvalue.Object {
	values := tfvalue.Object{}
	for name, raw := range attributes {
		var text string
		var number json.Number
		switch {
		case json.Unmarshal(raw, &text) == nil && text != "":
			values[name] = tfvalue.String(text)
		case json.Unmarshal(raw, &number) == nil && number != "" && number != "0":
			values[name] = tfvalue.String(number.String())
		}
	}
	return values
}
