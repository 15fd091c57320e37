package manual

import (
	"archive/zip"
	"encoding/base64"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
)

func TestSecrets(t *testing.T) {
	follow(t, "secrets.md", func(t *testing.T, r reader) {
		const password, nextPassword = "correct-horse-battery", "another-password"
		// The provider must get its credential from the configuration alone.
		variable := r.engine.words().credential
		credential := r.Provider.Env[variable]
		delete(r.Provider.Env, variable)

		steps := r.Block("TF_VAR_guest_password")
		r.shell(fmt.Sprintf("unset OVIRT_PASSWORD\n%s='%s'\n%s", variable, credential, steps), 0)
		if !r.engine.bootedWith(r.expectRunning("web", 0), password) {
			t.Error("the guest did not get its password")
		}
		stored := decoded(r.ReadFile(acctest.StateFile) + unzip(t, filepath.Join(r.Dir, "tfplan")))
		for _, secret := range []string{password, credential} {
			if strings.Contains(stored, secret) {
				t.Errorf("the state or the plan holds %q", secret)
			}
		}

		r.Provider.Env["TF_VAR_engine_secret"] = credential
		r.Provider.Env["TF_VAR_guest_password"] = nextPassword
		r.Plan().ExpectEmpty()
		r.edit("_wo_version = 1", "_wo_version = 2")
		r.Apply()
		r.expectRunning("web", 0)
		if !r.sent(nextPassword) || strings.Contains(decoded(r.ReadFile(acctest.StateFile)), nextPassword) {
			t.Error("want the next password on the engine, and not in the state")
		}

		// Deriving the key is slow, and no provider has a part in it: one engine is enough.
		if r.Provider.Name == "ovirt" && strings.Contains(r.Run("version").Output, "OpenTofu") {
			encrypt(t, r)
		}
	})
}

// encrypt turns encryption on for a state that exists.
func encrypt(t *testing.T, r reader) {
	settings := r.Block("encryption {")
	steps := r.Block("TF_VAR_state_passphrase")
	r.WriteFile("encryption.tf", settings)
	r.WriteFile("strict.txt", regexp.MustCompile(`.*unencrypted.*\n`).ReplaceAllString(settings, ""))
	r.shell(steps+"mv strict.txt encryption.tf\ntofu plan -detailed-exitcode -out=tfplan", 0)
	for _, file := range []string{acctest.StateFile, "tfplan"} {
		text := r.ReadFile(file)
		if !strings.Contains(text, "encrypted_data") || strings.Contains(text, r.engine.words().vmType) {
			t.Errorf("%s is not encrypted", file)
		}
	}
}

var base64Text = regexp.MustCompile(`[A-Za-z0-9+/]{16,}={0,2}`)

// decoded returns the text with each base64 part followed by its decoding, so that private state is searched too.
func decoded(text string) string {
	return base64Text.ReplaceAllStringFunc(text, func(match string) string {
		data, err := base64.StdEncoding.DecodeString(match)
		if err != nil {
			return match
		}
		return match + decoded(string(data))
	})
}

// unzip returns the content of all the files in a saved plan.
func unzip(t *testing.T, path string) string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	var all []byte
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, content...)
	}
	return string(all)
}
