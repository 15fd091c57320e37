package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/serve"
)

// tofu starts this program in a provider's place. These variables tell it which
// binary to run, and the file in which to note what that used.
const (
	meterTarget = "VIRTFORM_BENCH_PROVIDER"
	meterLog    = "VIRTFORM_BENCH_USAGE"
)

// floorTarget stands for a provider with our schema that does nothing.
const floorTarget = "floor"

// usage is what one provider process took.
type usage struct {
	CPU       time.Duration
	PeakBytes int64
}

func meter() error {
	if os.Getenv(meterTarget) == floorTarget {
		return serveFloor()
	}
	cmd := exec.CommandContext(context.Background(), os.Getenv(meterTarget))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return err
	}
	log, err := os.OpenFile(os.Getenv(meterLog), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	return json.NewEncoder(log).Encode(usageOf(cmd.ProcessState))
}

func usageOf(process *os.ProcessState) usage {
	return usage{process.UserTime() + process.SystemTime(), peakBytes(process)}
}

func serveFloor() error {
	for _, p := range providers.All() {
		if strings.HasSuffix(filepath.Base(os.Args[0]), p.Name) {
			return serve.Main(p.Name, nil, func() tfprotov6.ProviderServer { return floor{p.Server("")} })
		}
	}
	return fmt.Errorf("%s is no provider's name", os.Args[0])
}

// floor answers an unchanged plan's calls with what it was sent, which leaves
// only what core and the protocol cost.
type floor struct{ tfprotov6.ProviderServer }

func (floor) ValidateResourceConfig(
	context.Context, *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}

func (floor) UpgradeResourceState(
	_ context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}, nil
}

func (floor) ReadResource(
	_ context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private}, nil
}

func (floor) PlanResourceChange(
	_ context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.PriorState, PlannedPrivate: req.PriorPrivate}, nil
}
