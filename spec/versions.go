package spec

import "slices"

// Versions lists the engine versions that have something. Empty means all.
type Versions []string

// Has reports whether the version has what v marks.
func (v Versions) Has(version string) bool {
	return len(v) == 0 || slices.Contains(v, version)
}

// Releases returns the versions that are not vendors' builds.
func (v Versions) Releases() Versions {
	return slices.DeleteFunc(slices.Clone(v), IsVendorBuild)
}

// IsVendorBuild tells a name such as "zvirt-4.4" from a release such as "4.4.10".
func IsVendorBuild(version string) bool {
	return version != "" && (version[0] < '0' || version[0] > '9')
}

// At returns the API exactly as one of d.Versions describes it: without what
// that version lacks, and with its own types, bounds and permissions.
func (d *Document) At(version string) *Document {
	out := &Document{OpenAPI: d.OpenAPI, Info: d.Info, Servers: d.Servers, Versions: Versions{version}}
	out.Components.Schemas = membersAt(d.Components.Schemas, version)
	for _, op := range d.Operations() {
		if op.Versions.Has(version) {
			out.Add(op.At(version))
		}
	}
	return out
}

// At returns the operation as a version that has it describes it.
func (o *Operation) At(version string) *Operation {
	out := &Operation{Method: o.Method, Path: o.Path, ID: o.ID, Traits: o.Traits}
	if traits, ok := o.ByVersion[version]; ok {
		out.Traits = traits
	}
	for _, p := range o.Parameters {
		if p.Versions.Has(version) {
			required := p.Required || slices.Contains(p.RequiredIn, version)
			out.Parameters = append(out.Parameters,
				&Parameter{Name: p.Name, In: p.In, Required: required, Schema: p.Schema.At(version)})
		}
	}
	if body := o.Body().At(version); body != nil {
		out.RequestBody = o.RequestBody.WithSchema(body)
	}
	response := &Payload{Description: o.Responses[Success].Description}
	if answer := o.Answer().At(version); answer != nil {
		response = o.Responses[Success].WithSchema(answer)
	}
	out.Responses = map[string]*Payload{Success: response}
	return out
}

// At returns the schema as the version describes it, or nil if it has none.
func (s *Schema) At(version string) *Schema {
	if s == nil || !s.Versions.Has(version) {
		return nil
	}
	out := s.Shallow()
	if own, ok := s.ByVersion[version]; ok {
		if own.Ref != s.Ref || own.Type != s.Type || own.Items != nil {
			return own.At(version)
		}
		out = own.Shallow()
	}
	out.Items = s.Items.At(version)
	out.PropertyString = s.PropertyString.At(version)
	out.Properties = membersAt(s.Properties, version)
	out.Indexed = membersAt(s.Indexed, version)
	return out
}

func membersAt(members map[string]*Schema, version string) map[string]*Schema {
	var out map[string]*Schema
	for name, member := range members {
		member = member.At(version)
		if member == nil {
			continue
		}
		if out == nil {
			out = make(map[string]*Schema, len(members))
		}
		out[name] = member
	}
	return out
}
