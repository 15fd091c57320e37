// Virtform serves the oVirt or the Proxmox VE provider when its executable is
// named after one. Under any other name it is the virtform command.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/cli"
	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/serve"
)

// version is set by the release build.
var version string

func main() { os.Exit(run()) }

func run() int {
	version := cli.Version(version)
	for _, p := range providers.All() {
		// A mirror's executables end in _v<version>, and Windows adds .exe.
		if strings.HasPrefix(filepath.Base(os.Args[0]), "terraform-provider-"+p.Name) {
			newServer := func() tfprotov6.ProviderServer { return p.Server(version) }
			if err := serve.Main(p.Name, os.Args[1:], newServer); err != nil {
				fmt.Fprintln(os.Stderr, err)
				return 1
			}
			return 0
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return cli.Run(ctx, os.Args[1:], version, os.Stdout, os.Stderr, os.Getenv)
}
