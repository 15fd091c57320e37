package guest

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
)

// Delete implements [resource.Resource].
func (r *Resource[E, S]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	c := r.openForApply(ctx, Input{Prior: tfvalue.AsObject(req.State.Raw), Diagnostics: diags}, req.Private)
	if c == nil {
		return
	}
	defer c.session.Close()
	defer c.groups.named(c.Prior.String("restart_group")).beginWork()()
	ctx, cancel := c.withTimeout(generic.WithWarnings(ctx, diags), "delete")
	defer cancel()
	if err := c.destroy(ctx); err != nil && !errors.Is(err, ErrGone) {
		diags.AddError("Cannot destroy "+c.name, err.Error())
	}
}

// announcedOnDestroy returns what the plan said that the destroy would do.
func (c *call[S]) announcedOnDestroy() effect.List {
	announced := effect.OnDestroy(c.Prior)
	switch {
	case c.private.Plan != nil:
		announced = append(announced, c.private.Plan.Destroy...)
	case c.Prior.Null(effect.DestroyAttribute):
		// State from before the attribute existed, planned without a refresh.
		announced = destroyEffects(c.session.Disks())
	}
	return append(announced, effect.Effect{Kind: effect.Delete, ID: c.Prior.String("id")})
}

func (c *call[S]) destroy(ctx context.Context) error {
	announced := c.announcedOnDestroy()
	ctx = effect.Allow(ctx, announced...)
	switch err := c.session.Observe(ctx); {
	case errors.Is(err, ErrGone):
		return c.session.Destroy(ctx, true)
	case err != nil:
		return err
	}
	if err := c.session.PrepareDestroy(ctx, announced); err != nil {
		return err
	}
	var unannounced []string
	for _, e := range destroyEffects(c.session.Disks()) {
		if !announced.Permits(e.Kind, e.ID) {
			unannounced = append(unannounced, e.Name)
		}
	}
	if len(unannounced) > 0 {
		return fmt.Errorf("that would also delete or detach %s: %w", list(unannounced), ChangedSincePlan("its disks"))
	}

	if status := c.session.Status(); status.Power != Stopped {
		if status.Power == Paused {
			// It is resumed, so that it can shut down cleanly.
			ctx = effect.Allow(ctx, effect.Effect{Kind: effect.Start, ID: status.ID})
		}
		force := c.Prior.Null("force_stop") || c.Prior.Bool("force_stop")
		if err := c.session.Stop(ctx, StopOptions{Force: force, Destroying: true}); err != nil {
			return fmt.Errorf("could not shut it down: %w", err)
		}
	}
	return c.session.Destroy(ctx, false)
}
