package proxmox

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// uploadFields are the only parts that the engine reads before the file, in its order.
var uploadFields = []string{"content", "checksum-algorithm", "checksum"}

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9_.-]`)

func init() {
	register(routes{"POST /nodes/{node}/storage/{storage}/upload": onStorage(uploadFile)})
}

func (in *input) readUpload(r *http.Request) error {
	parts, err := r.MultipartReader()
	for expected := uploadFields; err == nil; {
		part, partErr := parts.NextPart()
		if partErr != nil {
			return httpError(http.StatusNotImplemented, "upload failed - no file in the request")
		}
		if part.FormName() == "filename" {
			in.params["filename"] = part.FileName()
			in.upload, err = readBlob(part, in.params["checksum-algorithm"])
			return err
		}
		position := slices.Index(expected, part.FormName())
		if position < 0 {
			message := "wrong field name '" + part.FormName() + "' for file upload, expected 'filename'"
			return httpError(http.StatusNotImplemented, message)
		}
		var value []byte
		value, err = io.ReadAll(io.LimitReader(part, maxBodyBytes))
		in.params[part.FormName()] = string(value)
		expected = expected[position+1:]
	}
	return errors.Join(httpError(http.StatusNotImplemented, "upload failed"), err)
}

// newFileRef returns the reference for an uploaded or downloaded file. It sanitises the name as the engine does.
func (r *request) newFileRef(s *storage) (volumeRef, error) {
	content, name := r.params["content"], r.params["filename"]
	name = unsafeInFileName.ReplaceAllString(name[strings.LastIndexAny(name, `/\`)+1:], "_")
	ref, err := s.parseName(content + "/" + name)
	switch {
	case s.root() == "":
		return ref, failf("can't upload to storage type '%s'", s.settings["type"])
	case content == "import" && (err != nil || ref.format == "ovf"):
		return ref, badParam("filename", "invalid filename or wrong extension")
	case err != nil:
		return ref, badParam("filename", "wrong file extension")
	}
	return ref, nil
}

// uploadFile runs its task on the node that was contacted, not on the one that is named.
func uploadFile(r *request, s *storage) (any, error) {
	ref, err := r.newFileRef(s)
	switch {
	case err != nil:
		return nil, err
	case !s.allowsContent(ref.content):
		return nil, failf("storage '%s' does not support '%s' content", s.id, ref.content)
	case r.upload == nil:
		return nil, failf("missing temporary file name")
	}
	file := r.upload
	r.node = r.nodes[0]
	r.upload = nil
	return r.forkTask("imgcopy", "", func(t *task) error {
		temporary := "/var/tmp/pveupload-" + digestOf(t.upid)[:32]
		t.logf("starting file import from: %s", temporary)
		if err := file.verify(t.params["checksum-algorithm"], t.params["checksum"]); err != nil {
			return err
		}
		if ref.content == "import" {
			if err := file.checkImage(ref.format, temporary); err != nil {
				return err
			}
		}
		t.logf("target file: %s", ref.write(file).path())
		return nil
	}), nil
}
