package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/virtform/virtform/internal/cli/atomicfile"
	"github.com/virtform/virtform/spec"
)

const generatorConfig = `
ovirt:
  prefixes: [ovirt_]
  resources:
    vm: {path: /vms, item: "/vms/{id}"}
proxmox:
  prefixes: [proxmox_]
  resources:
    vm: {update: "POST /nodes/{node_name}/qemu/{vm_id}/config?skiplock=1"}
  data_sources:
    config: {item: "/nodes/{node_name}/qemu/{vm_id}/config"}
`

// checkout is a project that has no version of an engine yet.
type checkout struct {
	t            *testing.T
	root, engine string
	env          map[string]string
}

func newCheckout(t *testing.T, engine string) *checkout {
	t.Helper()
	c := &checkout{t: t, root: t.TempDir(), engine: engine, env: map[string]string{}}
	must(t, atomicfile.Write(filepath.Join(c.root, "generator_config.yml"), []byte(generatorConfig), 0o600))
	must(t, atomicfile.Write(filepath.Join(c.root, "spec/proxmox/overlay.yml"),
		[]byte(read(t, "../../spec/proxmox/overlay.yml")), 0o600))
	return c
}

// sample returns the engine's small description, edited by pairs of old and new text.
func (c *checkout) sample(edits ...string) string {
	c.t.Helper()
	text := read(c.t, map[string]string{"ovirt": "testdata/model.json", "proxmox": "testdata/apidoc.js"}[c.engine])
	for i := 0; i < len(edits); i += 2 {
		expectText(c.t, text, edits[i])
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	return text
}

func (c *checkout) addFrom(version, from string) (string, error) {
	var output strings.Builder
	err := job{
		root: c.root, engine: engines[c.engine], from: from, version: version,
		getenv: func(name string) string { return c.env[name] }, stdout: &output, stderr: &output,
	}.run(c.t.Context())
	return output.String(), err
}

func (c *checkout) try(version, description string) (string, error) {
	from := filepath.Join(c.root, "description")
	must(c.t, os.WriteFile(from, []byte(description), 0o600))
	return c.addFrom(version, from)
}

// add adds a description and returns the report.
func (c *checkout) add(version, description string) string {
	c.t.Helper()
	report, err := c.try(version, description)
	must(c.t, err)
	return report
}

func (c *checkout) text() string { return read(c.t, spec.File(c.root, c.engine)) }

func (c *checkout) doc() *spec.Document {
	c.t.Helper()
	doc, err := spec.Read(c.root, c.engine)
	must(c.t, err)
	return doc
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", parts)
	}
	expectText(t, err.Error(), parts...)
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(text))
	must(t, err)
	must(t, writer.Close())
	return packed.String()
}

func TestEverySpellingGivesTheSameDocument(t *testing.T) {
	t.Parallel()
	for engine := range engines {
		c := newCheckout(t, engine)
		c.add("1.0", c.sample())
		want := c.text()
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(c.sample())
		must(t, err)
		for name, text := range map[string]string{
			"the same": c.sample(),
			"gzip":     gzipped(t, c.sample()),
			"Windows":  "\ufeff" + strings.ReplaceAll(c.sample(), "\n", "\r\n"),
			"UTF-16":   utf16,
		} {
			expectText(t, c.add("1.0", text), "no member or operation")
			if c.text() != want {
				t.Errorf("%s, %s: the document changed", engine, name)
			}
		}
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	t.Parallel()
	for engine, other := range map[string]string{"ovirt": "proxmox", "proxmox": "ovirt"} {
		c := newCheckout(t, engine)
		c.add("1.0", c.sample())
		want, packed := c.text(), gzipped(t, c.sample())
		for text, message := range map[string]string{
			"":                             "empty",
			" \n":                          "empty",
			gzipped(t, ""):                 "empty",
			c.sample()[:900]:               "truncated",
			packed[:len(packed)-5]:         "truncated",
			"<html>Log in</html>":          "it is not",
			"{}":                           "it is not",
			"null":                         "it is not",
			`[{"path": "/"}]`:              "it is not",
			newCheckout(t, other).sample(): "it is not",
			want:                           "it is not",
		} {
			_, err := c.try("2.0", text)
			expectError(t, err, message)
		}
		for _, version := range []string{"", "9", "v2.0", "2.0 beta", "../2.0"} {
			_, err := c.try(version, c.sample())
			expectError(t, err, "VERSION")
		}
		_, err := c.addFrom("2.0", filepath.Join(c.root, "missing"))
		expectError(t, err, "missing")
		if c.text() != want {
			t.Errorf("%s: the document changed", engine)
		}
	}
}

func TestSizeLimitHoldsAfterUnpacking(t *testing.T) {
	t.Parallel()
	// Gzip streams may be joined, which spares the test packing it all.
	_, err := newCheckout(t, "ovirt").try("1.0", strings.Repeat(gzipped(t, strings.Repeat(" ", 1<<20)), 65))
	expectError(t, err, "64 MiB")
}

func TestCommittedDocuments(t *testing.T) {
	t.Parallel()
	for engine := range engines {
		text := read(t, spec.File("../..", engine))
		must(t, validate(t.Context(), []byte(text)))
		doc, err := spec.Parse([]byte(text))
		must(t, err)
		// Taking the union apart and joining it again loses nothing.
		again, err := encode(merge(doc, doc.At(doc.Versions[0]), doc.Versions[0]))
		must(t, err)
		if string(again) != text {
			t.Errorf("%s: the document is not as make spec writes it", engine)
		}
	}
}
