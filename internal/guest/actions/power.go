package actions

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
)

// These are the values of the power action's argument operation.
const (
	operationStart    = "start"
	operationShutdown = "shutdown"
	operationRestart  = "restart"
	operationPowerOff = "power_off"
)

// Power returns the action that starts, stops or restarts a guest.
func Power[G Guest]() Definition[G] {
	operation := RequiredText("`start` starts or resumes the guest. `shutdown` asks it to shut down, and `power_off` "+
		"cuts its power at once. `restart` shuts it down and starts it again, which applies its pending changes; "+
		"a guest that is down stays down.",
		stringvalidator.OneOf(operationStart, operationShutdown, operationRestart, operationPowerOff))
	return Definition[G]{
		Name: "power",
		Description: "Starts, stops or restarts a guest, and waits until that is done. If a resource declares " +
			"the guest's power, its next apply puts that back.",
		Arguments: Join(shutdownArguments(), Arguments{"operation": operation}),
		Timeout:   "20m",
		Plan:      planPower[G],
		Risk: func(arguments tfvalue.Object) string {
			if arguments.String("operation") == operationStart {
				return ""
			}
			return "stop or restart a guest"
		},
		Run: switchPower[G],
	}
}

func planPower[G Guest](ctx context.Context, c *Call[G]) error {
	summary := map[string]string{
		operationShutdown: "will be shut down", operationRestart: "will restart", operationPowerOff: "will lose its power",
	}[c.Arguments.String("operation")]
	if summary != "" && c.IsUp() {
		c.Warn(ctx, summary, "This plan invokes a power action on it.")
	}
	return nil
}

func switchPower[G Guest](ctx context.Context, c *Call[G]) error {
	operation := c.Arguments.String("operation")
	if operation == operationStart {
		return c.Alone(ctx, func() error {
			if c.Guest.Status().Power == guest.Running {
				c.Report("is running already")
				return nil
			}
			return c.startIfDown(ctx)
		})
	}
	return c.InTurn(ctx, func() error {
		if operation != operationRestart {
			c.markRestart(ctx, false) // The next plan must not finish an earlier restart by starting the guest.
		}
		switch {
		case !c.IsUp() && operation == operationRestart:
			c.Warn(ctx, "is down, so it was not restarted", `Use operation = "start" to start it.`)
			return nil
		case !c.IsUp():
			c.Report("is down already")
			return nil
		case operation == operationRestart:
			return c.whileDown(ctx, func() error { return nil })
		case operation == operationShutdown:
			return c.shutDown(ctx, false)
		case operation != operationPowerOff:
			return fmt.Errorf("%q is not an operation", operation)
		}
		c.Report("is being powered off")
		return c.Step(c.Allow(ctx, effect.PowerOff), c.Guest.PowerOff)
	})
}
