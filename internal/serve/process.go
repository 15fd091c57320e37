package serve

import (
	"context"
	"flag"
	"os"
	"runtime/debug"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// Main runs this process as the plugin that core starts.
func Main(name string, args []string, server func() tfprotov6.ProviderServer) error {
	flags := flag.NewFlagSet("terraform-provider-"+name, flag.ExitOnError)
	debugging := flags.Bool("debug", false, "run by itself and print how to attach tofu, for a debugger")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if err := tune(name); err != nil {
		return err
	}
	var options []tf6server.ServeOpt
	if *debugging {
		options = append(options, tf6server.WithManagedDebug())
	}
	served := server()
	defer Close(context.Background(), served)
	return tf6server.Serve(Namespace+"/"+name, func() tfprotov6.ProviderServer { return served }, options...)
}

// A plan makes many short requests with a small heap, so garbage collection at the default rate would take a
// quarter of the time. The memory limit keeps the peak low for a large fleet.
const (
	gcPercent   = 400
	memoryLimit = 200 << 20
)

// tune configures the garbage collector, and turns logging off unless the user asked for logs. By default the
// plugin libraries format every trace line, only for core to discard it.
func tune(provider string) error {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(memoryLimit)
	}
	if os.Getenv("TF_LOG")+os.Getenv("TF_LOG_PROVIDER") != "" {
		return nil
	}
	providerLog := "TF_LOG_PROVIDER_" + strings.ToUpper(provider)
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_PROTO", providerLog} {
		if os.Getenv(name) == "" {
			if err := os.Setenv(name, "off"); err != nil {
				return err
			}
		}
	}
	return nil
}
