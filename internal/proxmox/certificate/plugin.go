package certificate

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// plugins presents a plugin's "data" as the object "variables". The engine accepts lines of NAME=value
// in base64, and returns them as plain text.
type plugins struct{ generic.Store }

func (s plugins) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if err := packVariables(req); err != nil {
		return nil, err
	}
	return s.Store.Create(ctx, req)
}

func (s plugins) Update(ctx context.Context, req *generic.Request) error {
	if err := packVariables(req); err != nil {
		return err
	}
	return s.Store.Update(ctx, req)
}

func (s plugins) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	unpackVariables(doc)
	return doc, err
}

func (s plugins) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	docs, err := s.Store.List(ctx, req)
	for _, doc := range docs {
		unpackVariables(doc)
	}
	return docs, err
}

func packVariables(req *generic.Request) error {
	for i := range req.Cleared {
		if req.Cleared[i].Wire == "variables" {
			req.Cleared[i].Wire = "data"
		}
	}
	variables := req.Body.Object("variables")
	if variables == nil {
		return nil
	}
	var lines []byte
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value, _ := wire.Of(variables[name]).Text()
		if strings.Contains(name, "=") || strings.Contains(name+value, "\n") {
			return fmt.Errorf("data: the variable %q must fit on one line, "+
				"and its name cannot hold an equals sign", name)
		}
		lines = fmt.Appendf(lines, "%s=%s\n", name, value)
	}
	req.Body.Delete("variables")
	req.Body["data"] = base64.StdEncoding.EncodeToString(lines)
	return nil
}

func unpackVariables(doc wire.Object) {
	if !doc.Has("data") {
		return
	}
	variables := wire.Object{}
	for line := range strings.SplitSeq(doc.String("data"), "\n") {
		if name, value, _ := strings.Cut(line, "="); name != "" {
			variables[name] = value
		}
	}
	doc["variables"] = variables
}
