package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// draft is a plain object's configuration, while it is being checked with the resource's own validation and plan.
type draft struct {
	*object
	run      *run
	resource importable
	state    resource.ReadResponse
	// values is what will be written, as far as it is worth writing.
	values tfvalue.Object
}

// prepare removes what must not be written from the values, and chooses the secrets. It returns the reason if the
// first apply would do more than import the object.
func (d *draft) prepare(ctx context.Context) (leaveOut string) {
	d.takeSecrets(ctx)
	for _, f := range d.kind.Fields {
		ignored := slices.ContainsFunc(f.Needs, func(r attr.Requirement) bool { return !r.MetBy(d.prior()) })
		namesItself := d.kind.References[f.Name] != nil && f.Name != "id" && d.values.String(f.Name) == d.Keys.String("id")
		if f.EngineDecides() && !f.Path && (ignored || namesItself) {
			delete(d.values, f.Name)
		}
	}
	err := d.check(ctx)
	for i := 0; err != nil && i < len(d.secrets); i++ {
		d.secrets[i].required = true
		err = d.check(ctx)
	}
	if err != nil {
		return firstLine(err.Error())
	}
	return ""
}

func (d *draft) prior() tfvalue.Object { return tfvalue.AsObject(d.state.State.Raw) }

// takeSecrets moves the secrets out of the values.
func (d *draft) takeSecrets(ctx context.Context) {
	attributes := d.kind.definition.ResourceSchema(ctx).Attributes
	for _, f := range d.kind.Fields {
		condition, marked := d.kind.Secrets[f.Name]
		sensitive := attributes[f.Name] != nil && attributes[f.Name].IsSensitive()
		reported := d.values.Known(f.Name) && !attr.Blank(d.values[f.Name])
		applies := !marked || holds(condition, d.prior())
		switch {
		case f.Mode == attr.Computed, f.WriteOnly, slices.Contains(d.kind.Hidden, f.Name):
		case reported && (f.Secret || sensitive || marked && applies):
			d.secrets = append(d.secrets, secret{attribute: f.Name, ignored: true})
			delete(d.values, f.Name)
		case f.Secret && applies:
			d.secrets = append(d.secrets, secret{attribute: f.Name + "_wo"})
		}
	}
}

// config returns the configuration as the provider will get it, if no optional variable is set.
func (d *draft) config() tftypes.Value {
	config := d.kind.configuration("", d.kind.Fields, d.values)
	for _, s := range d.secrets {
		if s.ignored {
			config[s.attribute] = d.prior()[s.attribute]
		} else if s.required {
			config[s.attribute] = tfvalue.UnknownOf(d.kind.Fields.Get(s.attribute).Type)
		}
	}
	return config.Value(d.kind.Fields.ObjectType())
}

func (d *draft) check(ctx context.Context) error {
	if err := d.validate(ctx); err != nil {
		return fmt.Errorf("their configuration would not be valid: %w", err)
	}
	return d.plan(ctx)
}

// validate returns the first error in the configuration. It removes an attribute that is deprecated or invalid, if
// omitting it leaves the engine's value alone.
func (d *draft) validate(ctx context.Context) error {
	config, err := tfprotov6.NewDynamicValue(d.kind.Fields.ObjectType(), d.config())
	if err != nil {
		return err
	}
	resp, err := d.run.validator.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
		TypeName: d.kind.Name, Config: &config,
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	if err != nil {
		return err
	}
	for _, diagnostic := range resp.Diagnostics {
		name, _ := diagnostic.Attribute.NextStep().(tftypes.AttributeName)
		if f, ok := d.kind.Fields.Find(string(name)); ok && f.EngineDecides() && d.values.Known(f.Name) {
			delete(d.values, f.Name)
			return d.validate(ctx)
		}
		if diagnostic.Severity == tfprotov6.DiagnosticSeverityError && err == nil {
			err = errors.New(diagnostic.Detail)
			if slices.ContainsFunc(d.secrets, func(s secret) bool { return s.attribute == string(name) }) {
				err = errors.New(diagnostic.Summary) // the detail may quote the value
			}
		}
	}
	return err
}

// plan fails if the first plan would fail, replace the object or change it.
func (d *draft) plan(ctx context.Context) error {
	config := d.config()
	resp := resource.ModifyPlanResponse{Private: d.state.Private}
	d.resource.ModifyPlan(ctx, resource.ModifyPlanRequest{
		Config: tfsdk.Config{Raw: config}, Plan: tfsdk.Plan{Raw: config}, State: d.state.State, Private: d.state.Private,
	}, &resp)
	if resp.Diagnostics.HasError() {
		return fmt.Errorf("their plan would fail: %w", ErrorIn(resp.Diagnostics))
	}
	if len(resp.RequiresReplace) > 0 {
		return fmt.Errorf("the first apply would replace them, for %s", resp.RequiresReplace[0])
	}
	planned, prior := tfvalue.AsObject(resp.Plan.Raw), d.prior()
	for _, change := range d.kind.Fields.Changes(planned, prior) {
		if !change.Unread {
			return fmt.Errorf("the first apply would change their %s", change.Name)
		}
	}
	return nil
}
