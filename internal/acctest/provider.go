// Package acctest drives a real OpenTofu (or Terraform) against a provider, for
// tests. The program is $TF_ACC_TERRAFORM_PATH, or else the first of tofu and
// terraform on PATH.
package acctest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/virtform/virtform/internal/serve"
	"github.com/virtform/virtform/internal/sim/server"
)

// Provider is the provider under test.
type Provider struct {
	// Name is "ovirt" or "proxmox".
	Name string
	New  func(version string, getenv func(string) string) provider.Provider
	// Env holds the provider's environment variables. A test may change them
	// between commands.
	Env map[string]string
	// Binary runs the built executable, as users do, instead of serving in process.
	// It is slower, and needed for signals, logs and several provider blocks.
	Binary bool
	// Executable is the path of another build, such as an earlier release, to run in the same way.
	Executable string
	// Simulator is the engine that Env points to. It is nil for a real engine.
	Simulator *server.Server
	// Bystanders are the simulator's, and are checked after every apply.
	Bystanders Bystanders
}

// Address is the provider's source address.
func (p Provider) Address() string { return serve.Namespace + "/" + p.Name }

// inProcess reports whether the test's own process serves the provider.
func (p Provider) inProcess() bool { return !p.Binary && p.Executable == "" }

// Server returns a new protocol server.
func (p Provider) Server() tfprotov6.ProviderServer {
	return serve.New(p.New("test", func(name string) string { return p.Env[name] }))
}

// Factories serves the provider to terraform-plugin-testing's resource.UnitTest.
func (p Provider) Factories(t testing.TB) map[string]func() (tfprotov6.ProviderServer, error) {
	t.Helper()
	CLI(t)
	newServer := p.Server
	if p.Simulator != nil {
		newServer = p.auditedServers(t)
	}
	return map[string]func() (tfprotov6.ProviderServer, error){
		p.Name: func() (tfprotov6.ProviderServer, error) { return newServer(), nil },
	}
}

var findCLI = sync.OnceValues(func() (string, error) {
	for _, name := range []string{os.Getenv("TF_ACC_TERRAFORM_PATH"), "tofu", "terraform"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		host, namespace, _ := strings.Cut(serve.Namespace, "/")
		return path, errors.Join(
			os.Setenv("TF_ACC_TERRAFORM_PATH", path),
			os.Setenv("TF_ACC_PROVIDER_HOST", host),
			os.Setenv("TF_ACC_PROVIDER_NAMESPACE", namespace),
			os.Setenv("TF_CLI_CONFIG_FILE", os.DevNull),
			os.Setenv("CHECKPOINT_DISABLE", "1"),
			// Tests run side by side, and tofu's garbage collector and idle threads would take half of their time.
			// A much larger heap costs more in page faults than it saves.
			os.Setenv("GOGC", "200"),
			os.Setenv("GOMAXPROCS", "1"))
	}
	return "", errors.New(`neither tofu nor terraform is on PATH; "make test" installs one`)
})

// CLI returns the path of tofu.
func CLI(t testing.TB) string {
	t.Helper()
	path, err := findCLI()
	check(t, err)
	return path
}

// Root returns the top of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	check(t, err)
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	t.Fatal("the tests must run inside the checkout")
	return ""
}

// File reads a file by its path from the top of the checkout, such as an example.
func File(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(Root(t), filepath.Join(path...)))
	check(t, err)
	return string(data)
}

// Binary builds the executable, if it is out of date, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	path := filepath.Join(Root(t), ".tools", "test", "virtform")
	built.Do(func() { errBuild = build(t.Context(), Root(t), path) })
	check(t, errBuild)
	return path
}

// build takes turns with the tests of other packages. They then find the executable up to date, and do not
// overwrite it while it runs.
func build(ctx context.Context, root, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	lock, err := os.Create(path + ".lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-C", root, "-ldflags=-s -w", "-o", path, ".")
	cmd.Env = append(os.Environ(), "GOMAXPROCS=")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the provider: %w\n%s", err, out)
	}
	return nil
}

var (
	built    sync.Once
	errBuild error
)

// attach makes the provider available to tofu, and returns the environment variable that says where it is.
func (p Provider) attach(t testing.TB, served tfprotov6.ProviderServer) string {
	t.Helper()
	if p.Binary {
		p.Executable = Binary(t)
	}
	if p.Executable != "" {
		dir := t.TempDir()
		check(t, os.Symlink(p.Executable, filepath.Join(dir, "terraform-provider-"+p.Name)))
		settings := fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", p.Address(), dir)
		check(t, os.WriteFile(filepath.Join(dir, "cli.tfrc"), []byte(settings), 0o600))
		return "TF_CLI_CONFIG_FILE=" + filepath.Join(dir, "cli.tfrc")
	}
	ctx, stop := context.WithCancel(context.Background())
	ready := make(chan *plugin.ReattachConfig, 1)
	closed := make(chan struct{})
	failed := make(chan error, 1)
	go func() {
		failed <- tf6server.Serve(p.Address(), func() tfprotov6.ProviderServer { return served },
			tf6server.WithDebug(ctx, ready, closed),
			tf6server.WithGoPluginLogger(hclog.NewNullLogger()),
			tf6server.WithLoggingSink(sinkTest{t}),
			tf6server.WithoutLogStderrOverride())
	}()
	t.Cleanup(stop)
	select {
	case err := <-failed:
		t.Fatalf("serving the provider: %v", err)
		return ""
	case config := <-ready:
		type address struct{ Network, String string }
		type reattach struct {
			Protocol             plugin.Protocol
			ProtocolVersion, Pid int
			Test                 bool
			Addr                 address
		}
		data, err := json.Marshal(map[string]reattach{p.Address(): {
			Protocol:        config.Protocol,
			ProtocolVersion: config.ProtocolVersion,
			Pid:             config.Pid,
			Test:            true,
			Addr:            address{config.Addr.Network(), config.Addr.String()},
		}})
		check(t, err)
		return "TF_REATTACH_PROVIDERS=" + string(data)
	}
}

// sinkTest adapts a testing.TB to the interface of the log sink. The sink keeps logs off unless TF_LOG is set.
type sinkTest struct{ testing.TB }

func (sinkTest) Parallel() {}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
