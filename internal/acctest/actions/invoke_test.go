package actions

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/serve"
)

type arguments = map[string]any

// caller invokes actions over the plugin protocol, which costs far less than a run of Terraform.
type caller struct {
	t        *testing.T
	provider acctest.Provider
}

// outcome is what an invocation said and did.
type outcome struct {
	t *testing.T
	// errors and messages hold the errors, and the progress and warnings.
	errors, messages string
	// events are those of the simulator's journal, as in "stopped guest".
	events []string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c caller) invoke(name string, config arguments) outcome {
	return c.invokeUntil(c.t.Context(), name, config)
}

// invokeUntil runs an action in a provider of its own, as a new command does.
func (c caller) invokeUntil(ctx context.Context, name string, config arguments) outcome {
	server := serve.New(c.provider.New("test", func(name string) string { return c.provider.Env[name] }))
	must(server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{}))
	must(server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{
		Config: &tfprotov6.DynamicValue{JSON: []byte("{}")},
	}))
	result := outcome{t: c.t}
	start := len(c.provider.Simulator.Events.All())
	stream := must(server.InvokeAction(ctx, &tfprotov6.InvokeActionRequest{
		ActionType: name, Config: &tfprotov6.DynamicValue{JSON: must(json.Marshal(config))},
	}))
	for event := range stream.Events {
		switch event := event.Type.(type) {
		case tfprotov6.ProgressInvokeActionEventType:
			result.messages += event.Message + "\n"
		case tfprotov6.CompletedInvokeActionEventType:
			for _, d := range event.Diagnostics {
				if text := d.Summary + ": " + d.Detail + "\n"; d.Severity == tfprotov6.DiagnosticSeverityError {
					result.errors += text
				} else {
					result.messages += text
				}
			}
		}
	}
	c.provider.Simulator.Jobs.Wait()
	for _, event := range c.provider.Simulator.Events.All()[start:] {
		result.events = append(result.events, string(event.Kind)+" "+event.Object)
	}
	return result
}

func (o outcome) expectWords(text string, words []string) {
	o.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			o.t.Fatalf("the action did not say %q:\n%s%s", word, o.messages, o.errors)
		}
	}
}

// succeeds expects no error, and these words in the progress and the warnings.
func (o outcome) succeeds(words ...string) outcome {
	o.t.Helper()
	if o.errors != "" {
		o.t.Fatalf("the action failed:\n%s%s", o.messages, o.errors)
	}
	o.expectWords(o.messages, words)
	return o
}

func (o outcome) fails(words ...string) outcome {
	o.t.Helper()
	o.expectWords(o.errors, words)
	return o
}

// did expects exactly these events.
func (o outcome) did(events ...string) {
	o.t.Helper()
	if !slices.Equal(o.events, events) {
		o.t.Fatalf("the engine did %q, want %q\n%s%s", o.events, events, o.messages, o.errors)
	}
}

const (
	stopped, poweredOff, started = "stopped guest", "powered off guest", "started guest"
	revertedDisk, revertedGuest  = "overwritten disk", "overwritten guest"
	tookSnapshot, lostSnapshot   = "created snapshot", "deleted snapshot"
)
