// Package files puts images, templates and snippets on a storage, by download or upload. A file's id follows
// from its name, so it is known in the plan, and new content is written under the same id. A changed file
// therefore never changes a guest that refers to it.
package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	attribute "github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays returns the overlays of download_file, file, oci_image, and the data sources of stored files.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"download_file": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store {
				return downloadStore{fileStore{plain, c}}
			},
			Validate: validateDownload, Plan: planDownload, Import: importFile, DestroyEffects: destroyEffects,
		},
		"file": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store {
				return uploadStore{fileStore{plain, c}}
			},
			Validate: validateUpload, Plan: planUpload, Import: importFile, DestroyEffects: destroyEffects,
		},
		"oci_image": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store { return imageStore{fileStore{plain, c}} },
			Plan:  planImage, Import: importFile, DestroyEffects: destroyEffects,
		},
		"import_metadata": {
			Store:    func(c *engine.Client, plain generic.Store) generic.Store { return metadataStore{plain, c} },
			Validate: validateMetadata,
		},
		"stored_files": {
			Store:    func(c *engine.Client, plain generic.Store) generic.Store { return fileStore{plain, c} },
			Validate: validatePattern,
		},
	}
}

// apiContent holds the content types that the API can store, with the file names that it accepts for each.
var apiContent = map[string]struct {
	pattern *regexp.Regexp
	endings string
}{
	"iso":    {regexp.MustCompile(`(?i)\.(iso|img)$`), ".iso or .img"},
	"vztmpl": {regexp.MustCompile(`(?i)\.tar(\.(gz|xz|zst|bz2))?$`), ".tar, .tar.gz, .tar.xz, .tar.zst or .tar.bz2"},
	"import": {regexp.MustCompile(`\.(qcow2|raw|vmdk|ova)$`), ".qcow2, .raw, .vmdk or .ova"},
}

// checkName fails for a name that a content type cannot have.
func checkName(content, name string) error {
	rule, byAPI := apiContent[content]
	switch {
	case byAPI && !rule.pattern.MatchString(name):
		return fmt.Errorf("%q cannot be stored as %s content, whose names end in %s; "+
			"set another file_name or content_type", name, content, rule.endings)
	case name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00\n"):
		return fmt.Errorf("%q is not the name of a file; set file_name to one without a folder", name)
	}
	return nil
}

// nameInURL returns the last part of a URL's path.
func nameInURL(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return ""
	}
	return path.Base(u.Path)
}

// volumeID returns the id of a file with this name, in the storage and content type that values specify.
func volumeID(values tfvalue.Object, name string) string {
	content := values.String("content_type")
	if _, byAPI := apiContent[content]; byAPI {
		name = engine.StoredName(name)
	}
	return values.String("datastore_id") + ":" + content + "/" + name
}

func addInvalid(diags *diag.Diagnostics, name string, err error) {
	root, _, _ := strings.Cut(name, ".")
	diags.AddAttributeError(attribute.Root(root), "Invalid "+name, err.Error()+".")
}

// markUnknown marks attributes as unknown, because writing the file will determine them.
func markUnknown(plan *generic.Planning, names ...string) {
	for _, name := range names {
		plan.Planned[name] = tfvalue.UnknownOf(plan.Type.Fields.Get(name).Type)
	}
}

func importFile(_ context.Context, _ *engine.Client, id string) (tfvalue.Object, error) {
	node, volume, _ := strings.Cut(id, "/")
	storage, content, name := engine.SplitVolume(volume)
	if node == "" || storage == "" || content == "" || name == "" {
		return nil,
			fmt.Errorf("the id must have the form <node_name>/<datastore_id>:<content_type>/<file_name>, as in %q",
				"pve/local:iso/debian.iso")
	}
	return tfvalue.Object{
		"id": tfvalue.String(volume), "node_name": tfvalue.String(node),
		"datastore_id": tfvalue.String(storage), "content_type": tfvalue.String(content),
	}, nil
}

// fileStore implements the operations that are the same for all stored files.
type fileStore struct {
	generic.Store
	client *engine.Client
}

func (s fileStore) find(ctx context.Context, req *generic.Request) (engine.Volume, error) {
	volume, found, err := s.client.Volume(ctx, req.Values.String("node_name"), req.Values.String("id"))
	if err != nil || found {
		return volume, err
	}
	// A listing hides snippets and backups from all but the storage's administrators.
	storage, content, _ := engine.SplitVolume(req.Values.String("id"))
	err = s.client.CheckListed(ctx, req.Values.String("node_name"), storage, content)
	if _, byAPI := apiContent[content]; !byAPI && err == nil {
		err = s.client.Require(ctx, "/storage/"+storage, "Datastore.Allocate")
	}
	return volume, cmp.Or(err, fmt.Errorf("%w: the storage lists no %s", generic.ErrNotFound, req.Values.String("id")))
}

func (s fileStore) Delete(ctx context.Context, req *generic.Request) error {
	id := req.Values.String("id")
	err := s.client.DeleteVolume(generic.WithWarnings(ctx, req.Diagnostics), req.Values.String("node_name"), id)
	if errors.Is(err, engine.ErrNoStorage) {
		req.Diagnostics.AddWarning(fmt.Sprintf("File %s was not deleted", id),
			"Its storage is no longer defined, so the file only leaves the state.")
		return nil
	}
	return err
}

// List serves the data sources.
func (s fileStore) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	pattern, err := regexp.Compile(req.Values.String("file_name_regex"))
	if err != nil {
		return nil, err
	}
	node, storage := req.Values.String("node_name"), req.Values.String("datastore_id")
	volumes, err := s.client.Volumes(ctx, node, storage, req.Values.String("content_type"))
	var docs []wire.Object
	for _, volume := range volumes {
		_, _, name := engine.SplitVolume(volume.ID)
		doc := wire.Object{
			"volid": volume.ID, "content": volume.Content, "format": volume.Format, "size": volume.Size,
			"file_name": path.Base(name),
		}
		if volume.Owner != 0 {
			doc["vmid"] = volume.Owner
		}
		if pattern.MatchString(doc.String("file_name")) {
			docs = append(docs, doc)
		}
	}
	return docs, err
}

func validatePattern(config tfvalue.Object, diags *diag.Diagnostics) {
	if _, err := regexp.Compile(config.String("file_name_regex")); err != nil {
		addInvalid(diags, "file_name_regex", err)
	}
}

// isRefresh reports whether a read is a refresh. The reads around a write need not check whether the source
// has changed.
func isRefresh(req *generic.Request) bool { return req.Config == nil }

func errUnmanaged(req *generic.Request, allow string) error {
	return fmt.Errorf("%s exists already. Import it with the id %q, or set %s = true to write over it",
		req.Values.String("id"), req.Values.String("node_name")+"/"+req.Values.String("id"), allow)
}
