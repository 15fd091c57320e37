package review

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/virtform/virtform/internal/generic"
)

// reviewer collects a report while a plan streams past. A plan of 10,000 VMs has hundreds of megabytes, so
// it holds one resource at a time. The sections may come in any order.
type reviewer struct {
	decoder *json.Decoder
	types   map[string]*generic.Definition
	// sections has the plan's top-level keys.
	sections map[string]bool
	version  string
	errored  bool
	complete bool

	lines []Line
	// others counts the changes and actions of other providers.
	others int
	drift  driftFinder
	texts  texts

	variables     map[string]tfjson.PlanVariable
	configuration struct {
		Root configModule `json:"root_module"`
	}
}

// Read reviews the output of "tofu show -json PLANFILE". The catalogs describe the providers' types.
func Read(input io.Reader, catalogs ...*generic.Catalog) (*Report, error) {
	text := bufio.NewReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	if start, _ := text.Peek(4); string(start) == "PK\x03\x04" {
		return nil, errors.New("it is a binary plan")
	}
	r := &reviewer{
		decoder: json.NewDecoder(text), types: map[string]*generic.Definition{}, sections: map[string]bool{},
		complete: true, lines: []Line{}, drift: newDriftFinder(), texts: newTexts(),
	}
	r.decoder.UseNumber()
	for _, catalog := range catalogs {
		for _, definition := range catalog.Resources {
			for _, name := range definition.Names {
				r.types[name] = definition
			}
		}
	}
	if err := r.eachMember(r.readSection); err != nil {
		return nil, r.explain(err)
	}
	if err := r.checkIsPlan(); err != nil {
		return nil, err
	}
	return r.report(), nil
}

func (r *reviewer) readSection(name string) error {
	if r.sections[name] {
		return errShape
	}
	r.sections[name] = true
	switch name {
	case "format_version":
		return r.decoder.Decode(&r.version)
	case "errored":
		return r.decoder.Decode(&r.errored)
	case "complete":
		return r.decoder.Decode(&r.complete)
	case "variables":
		return r.decoder.Decode(&r.variables)
	case "configuration":
		return r.decoder.Decode(&r.configuration)
	case "planned_values", "prior_state":
		return r.readValues()
	case "resource_changes":
		return eachElement(r, r.addChange)
	case "resource_drift":
		return eachElement(r, r.addDrift)
	case "deferred_changes":
		return eachElement(r, r.addDeferred)
	case "action_invocations":
		return eachElement(r, r.addAction)
	}
	return r.skip()
}

// readValues descends through a state or the planned values to the resources of every module.
func (r *reviewer) readValues() error {
	return r.eachMember(func(name string) error {
		switch name {
		case "values", "root_module":
			return r.readValues()
		case "child_modules":
			return r.within('[', r.readValues)
		case "resources":
			return eachElement(r, r.addNames)
		}
		return r.skip()
	})
}

var errShape = errors.New("it is JSON, but not a plan")

// within calls read for each item of the object or list that comes next. Null has no items.
func (r *reviewer) within(opening json.Delim, read func() error) error {
	switch token, err := r.decoder.Token(); {
	case err != nil || token == nil:
		return err
	case token != opening:
		return errShape
	}
	for r.decoder.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := r.decoder.Token()
	return err
}

func (r *reviewer) eachMember(read func(name string) error) error {
	return r.within('{', func() error {
		token, err := r.decoder.Token()
		if err != nil {
			return err
		}
		name, _ := token.(string)
		return read(name)
	})
}

func eachElement[T any](r *reviewer, use func(*T) error) error {
	return r.within('[', func() error {
		var element T
		if err := r.decoder.Decode(&element); err != nil {
			return err
		}
		return use(&element)
	})
}

func (r *reviewer) skip() error { return r.decoder.Decode(new(json.RawMessage)) }

// explain says why the input could not be decoded. It quotes none of it, since it may hold secrets.
func (r *reviewer) explain(err error) error {
	switch {
	case errors.Is(err, io.EOF) && r.decoder.InputOffset() == 0:
		return errors.New("it is empty")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it is truncated")
	case errors.As(err, new(*json.SyntaxError)):
		return fmt.Errorf("it is not valid JSON after its first %d bytes", r.decoder.InputOffset())
	case errors.As(err, new(*json.UnmarshalTypeError)):
		return errShape
	}
	return err
}

func (r *reviewer) checkIsPlan() error {
	major, _, _ := strings.Cut(r.version, ".")
	switch {
	case r.sections["@level"]:
		return errors.New(`it is the log that "plan -json" prints`)
	case r.sections["lineage"], r.sections["values"], r.version != "" && len(r.sections) == 1:
		return errors.New("it is a state")
	case r.errored:
		return errors.New("planning failed, so it is not the whole plan; first fix the error")
	case r.version == "" || !r.sections["planned_values"] && !r.sections["resource_changes"]:
		return errShape
	case major != "0" && major != "1":
		return fmt.Errorf("its format has the version %q, which needs a newer virtform", r.version)
	}
	if _, err := r.decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("something follows the plan, such as a second one")
	}
	return nil
}

// isOurs goes by a type's name, because users choose the providers' addresses, and because the
// change of a peer with the same type names must not pass unseen.
func isOurs(typeName string) bool {
	return strings.HasPrefix(typeName, "ovirt_") || strings.HasPrefix(typeName, "proxmox_")
}

// typeNamed returns nil for a type that these providers do not have.
func (r *reviewer) typeNamed(name string) *generic.Type {
	if definition := r.types[name]; definition != nil {
		return definition.Type()
	}
	return nil
}

func (r *reviewer) report() *Report {
	report := &Report{
		FormatVersion: FormatVersion, Denied: []Category{}, Notes: []string{},
		Lines: r.lines, Drift: r.drift.find(r.configuration.Root),
	}
	for name, variable := range r.configuration.Root.Variables {
		if variable.Sensitive {
			r.texts.addSecrets("", r.variables[name].Value, nil)
		}
	}
	r.texts.rewrite(report)
	if r.others > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("Changes of other providers are not reviewed: %d.", r.others))
	}
	if !r.complete {
		report.Notes = append(report.Notes, "The plan is partial, as with -target. What it leaves out is not reviewed.")
	}
	if r.sections["deferred_action_invocations"] {
		report.Notes = append(report.Notes, "Some actions are deferred to a later plan, and are not reviewed.")
	}
	return report
}
