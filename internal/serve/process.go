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

// Main makes this process the plugin that core starts.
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

// A plan is many short requests over a small heap, so the collector's default
// pace would cost a quarter of the time. The limit keeps a large fleet's peak low.
const (
	gcPercent   = 400
	memoryLimit = 200 << 20
)

// tune also silences the logs when nobody reads them: by default the plugin
// libraries format every trace line, for core to drop.
func tune(provider string) error {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(memoryLimit)
	}
	if os.Getenv("TF_LOG")+os.Getenv("TF_LOG_PROVIDER") != "" {
		return nil
	}
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_PROTO", "TF_LOG_PROVIDER_" + strings.ToUpper(provider)} {
		if os.Getenv(name) == "" {
			if err := os.Setenv(name, "off"); err != nil {
				return err
			}
		}
	}
	return nil
}
