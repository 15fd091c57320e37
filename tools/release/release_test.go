package main

import (
	"archive/zip"
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/serve"
)

var allPlatforms = []platform{
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"linux", "amd64"}, {"linux", "arm64"},
	{"windows", "amd64"}, {"windows", "arm64"},
}

// publisher runs the command with fake executables. They are enough, because init never runs what it installs.
type publisher struct {
	job
	env    map[string]string
	source string // what the programs are built from
	output strings.Builder
}

func newPublisher(t *testing.T) *publisher {
	t.Helper()
	p := &publisher{env: map[string]string{}}
	dist := t.TempDir()
	p.job = job{dist: dist, site: filepath.Join(dist, "site"), source: serve.Namespace, log: &p.output}
	p.getenv = func(name string) string { return p.env[name] }
	p.build = func(_ context.Context, version, _ string) (*build, error) {
		built := &build{
			programs: map[platform][]byte{},
			archives: []file{{"virtform_" + version + "_linux_amd64.zip", []byte("zip")}},
		}
		for _, target := range allPlatforms {
			built.programs[target] = []byte(p.source + version + target.String())
		}
		return built, nil
	}
	return p
}

// newKey makes the publisher sign with a new key under a passphrase, and returns its id.
func (p *publisher) newKey(t *testing.T) string {
	t.Helper()
	config := &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA}
	entity, err := openpgp.NewEntity("Test", "", "test@example.com", config)
	must(t, err)
	must(t, entity.EncryptPrivateKeys([]byte("open sesame"), nil))
	var private bytes.Buffer
	must(t, entity.SerializePrivateWithoutSigning(&private, nil))
	p.env["SIGNING_KEY"] = filepath.Join(t.TempDir(), "key")
	p.env["SIGNING_PASSPHRASE"] = "open sesame"
	must(t, os.WriteFile(p.env["SIGNING_KEY"], private.Bytes(), 0o600))
	return entity.PrimaryKey.KeyIdString()
}

func (p *publisher) release(t *testing.T, version string) error {
	t.Helper()
	p.version = version
	return p.run(t.Context())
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

// tree reads every file under dir.
func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

func TestDistHasTheRegistriesFormat(t *testing.T) {
	t.Parallel()
	p := newPublisher(t)
	must(t, p.release(t, "0.0.9"))
	must(t, p.release(t, "v0.1.0"))
	expectText(t, p.output.String(), "Not signed")
	files := tree(t, p.dist)
	for name := range files {
		if strings.HasSuffix(name, ".sig") || (strings.Contains(name, "0.0.9") && !strings.HasPrefix(name, "site/")) {
			t.Errorf("unexpected file %s", name)
		}
	}
	expectText(t, files["virtform_0.1.0_SHA256SUMS"], "  virtform_0.1.0_linux_amd64.zip\n")
	for _, stem := range []string{"terraform-provider-ovirt_0.1.0_", "terraform-provider-proxmox_0.1.0_"} {
		expectText(t, files[stem+"manifest.json"], `"version": 1`, `"protocol_versions"`, `"6.0"`)
		names := []string{stem + "manifest.json"}
		for _, target := range allPlatforms {
			names = append(names, stem+target.String()+".zip")
		}
		for _, name := range names {
			expectText(t, files[stem+"SHA256SUMS"], file{data: []byte(files[name])}.sum()+"  "+name+"\n")
		}
	}
	archive, err := zip.OpenReader(filepath.Join(p.dist, "terraform-provider-proxmox_0.1.0_windows_arm64.zip"))
	must(t, err)
	defer func() { _ = archive.Close() }()
	program, err := fs.ReadFile(archive, "terraform-provider-proxmox_v0.1.0.exe")
	if string(program) != "0.1.0windows_arm64" {
		t.Errorf("the archive holds %q: %v", program, err)
	}
}

func TestPublishedVersionNeverChanges(t *testing.T) {
	t.Parallel()
	p := newPublisher(t)
	p.newKey(t)
	must(t, p.release(t, "0.1.0"))
	site := tree(t, p.site)
	p.newKey(t)
	must(t, p.release(t, "0.1.0"))
	if diff := cmp.Diff(site, tree(t, p.site)); diff != "" {
		t.Errorf("releasing the same bytes again changed the site:\n%s", diff)
	}

	before := tree(t, p.dist)
	p.source = "edited"
	expectError(t, p.release(t, "0.1.0"), "already has version 0.1.0", "new VERSION")
	clear(p.env)
	expectError(t, p.release(t, "0.2.0"), "signed releases", "SIGNING_KEY")
	if diff := cmp.Diff(before, tree(t, p.dist)); diff != "" {
		t.Errorf("a refused release changed files:\n%s", diff)
	}
}

func TestBadInputFailsBeforeTheBuild(t *testing.T) {
	t.Parallel()
	p := newPublisher(t)
	p.build = nil
	for _, version := range []string{"", "1", "0.1", "latest", "0.1.0+mine", "../0.1.0"} {
		expectError(t, p.release(t, version), "VERSION")
	}
	p.newKey(t)
	p.env["SIGNING_PASSPHRASE"] = "wrong"
	expectError(t, p.release(t, "0.1.0"), "SIGNING_PASSPHRASE")
	p.env["SIGNING_KEY"] = "the key's own text"
	err := p.release(t, "0.1.0")
	expectError(t, err, "SIGNING_KEY", "cannot read")
	if strings.Contains(err.Error(), "own text") {
		t.Errorf("the error quotes the variable: %v", err)
	}
}

func TestLimitTargets(t *testing.T) {
	t.Parallel()
	config := []byte(acctest.File(t, configFile))
	for _, target := range allPlatforms {
		limited, err := limitTargets(config, target.OS+"/"+target.Arch)
		must(t, err)
		if text := string(limited); strings.Count(text, target.String()) != 2 || strings.Count(text, "64\n") != 2 {
			t.Errorf("both builds should have %s alone:\n%s", target, text)
		}
		expectText(t, string(limited), "main: ./tools/virtform-sim", "dist: "+buildDir)
	}
	_, err := limitTargets(config, "plan9/386")
	expectError(t, err, "linux/amd64")
}
