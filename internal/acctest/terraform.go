package acctest

import (
	"os"
	"testing"
)

// TerraformVariable names the environment variable with the path of a Terraform that has actions,
// identities and list resources. OpenTofu has none of them.
const TerraformVariable = "VIRTFORM_TERRAFORM"

// Terraform returns the path of that Terraform, and skips the test if there is none.
func Terraform(t testing.TB) string {
	t.Helper()
	path := os.Getenv(TerraformVariable)
	if path == "" {
		t.Skipf(`this test needs Terraform 1.14 or later in $%s; "make test" installs one`, TerraformVariable)
	}
	return path
}

// UseTerraform makes the workspace's later commands run [Terraform] instead of tofu.
func (w *Workspace) UseTerraform() *Workspace {
	w.T.Helper()
	w.program = Terraform(w.T)
	return w
}
