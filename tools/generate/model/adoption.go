package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/tools/generate/config"
)

// otherFile takes the types that no file lists, so that a new type needs no mark.
const otherFile = "other"

var (
	referenceForm = regexp.MustCompile(`^([^{]*)\{([\w*]+)\.(\w+)\}(.*)$`)
	linkName      = regexp.MustCompile(`^(\w+)_ids?$`)
)

// adoptions resolves the marks for adopt, by the resources' full names.
func (p *Provider) adoptions(marks config.Adopt) (map[string]generic.Adoption, error) {
	all := map[string]generic.Adoption{}
	errs := []error{p.checkAdoptNames(marks)}
	for _, t := range p.resources("*") {
		adoption, err := p.adoption(t, marks)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", t.Key, err))
		}
		all[t.Name] = adoption
	}
	if err := errors.Join(errs...); err != nil {
		return nil, fmt.Errorf("%s: %s: adopt: %w", config.FileName, p.Name, err)
	}
	return all, nil
}

// resources returns the resources whose entries' names match a pattern.
func (p *Provider) resources(pattern string) []*Type {
	return slices.DeleteFunc(slices.Clone(p.Types), func(t *Type) bool {
		matched, _ := path.Match(pattern, t.Key)
		return t.DataSource || !matched
	})
}

// checkAdoptNames fails for a mark that matches no type or no attribute.
func (p *Provider) checkAdoptNames(marks config.Adopt) error {
	patterns := slices.Concat(slices.Collect(maps.Values(marks.Files))...)
	for key, mark := range marks.Types {
		patterns = append(patterns, key, cmp.Or(mark.SameAs, key))
	}
	for _, pattern := range patterns {
		if len(p.resources(pattern)) == 0 {
			return fmt.Errorf("%q is named, but is no resource", pattern)
		}
	}
	unused := maps.Clone(marks.References)
	for _, t := range p.resources("*") {
		Walk(t.Attributes, func(_ string, a *Attribute) { delete(unused, a.Name) })
	}
	return requireAll(nil, slices.Collect(maps.Keys(unused)))
}

func (p *Provider) adoption(t *Type, marks config.Adopt) (generic.Adoption, error) {
	mark := marks.Types[t.Key]
	adoption := generic.Adoption{
		Noun: t.Key, File: otherFile, LeaveOut: mark.LeaveOut, LeaveOutIf: mark.LeaveOutIf,
		Hide: mark.Hide, Secrets: mark.Secrets, References: map[string][]generic.Reference{},
	}
	for _, same := range p.resources(mark.SameAs) {
		adoption.SameAs = same.Name
	}
	for _, file := range slices.Sorted(maps.Keys(marks.Files)) {
		lists := func(pattern string) bool { return slices.Contains(p.resources(pattern), t) }
		if slices.ContainsFunc(marks.Files[file], lists) {
			adoption.File = file
		}
	}
	errs := []error{requireAll(t.Attributes, markedAttributes(mark))}
	Walk(t.Attributes, func(path string, a *Attribute) {
		if a.Mode == attr.Computed || len(a.Children) > 0 || mark.LeaveOut != "" {
			return
		}
		forms, marked := mark.References[path]
		if !marked {
			forms, marked = marks.References[a.Name]
		}
		references, err := p.parseReferences(forms)
		errs = append(errs, err)
		if !marked {
			references = p.linkedType(a.Name)
		}
		references = slices.DeleteFunc(references, func(r generic.Reference) bool {
			return r.Type == t.Name && r.Attribute == path
		})
		if len(references) > 0 {
			adoption.References[path] = references
		}
	})
	return adoption, errors.Join(errs...)
}

func markedAttributes(mark config.AdoptedType) []string {
	names := slices.Concat(mark.Hide, slices.Collect(maps.Keys(mark.Secrets)), slices.Collect(maps.Keys(mark.References)))
	for _, condition := range slices.AppendSeq(slices.Collect(maps.Keys(mark.LeaveOutIf)), maps.Values(mark.Secrets)) {
		name, _, _ := strings.Cut(condition, "=")
		names = append(names, name)
	}
	return names
}

func (p *Provider) parseReferences(forms []string) ([]generic.Reference, error) {
	var references []generic.Reference
	for _, form := range forms {
		parts := referenceForm.FindStringSubmatch(form)
		if parts == nil || len(p.targets(parts[2])) == 0 {
			return nil, fmt.Errorf(`%q names no type; write a form such as "{pool.id}"`, form)
		}
		for _, target := range p.targets(parts[2]) {
			if err := requireAll(target.Attributes, parts[3:4]); err != nil {
				return nil, fmt.Errorf("%q: %w", form, err)
			}
			references = append(references,
				generic.Reference{Type: target.Name, Attribute: parts[3], Before: parts[1], After: parts[4]})
		}
	}
	return references, nil
}

// targets returns the resources that match a pattern, or else the data source of that name.
func (p *Provider) targets(pattern string) []*Type {
	if resources := p.resources(pattern); len(resources) > 0 {
		return resources
	}
	return slices.DeleteFunc(slices.Clone(p.Types), func(t *Type) bool { return t.Key != pattern })
}

// linkedType derives a reference from an attribute's name. The longest ending that names a type wins, so
// base_template_id refers to a template and data_center_id to a datacenter.
func (p *Provider) linkedType(name string) []generic.Reference {
	stem := linkName.FindStringSubmatch(name)
	if stem == nil {
		return nil
	}
	for words := strings.Split(stem[1], "_"); len(words) > 0; words = words[1:] {
		for _, t := range slices.Concat(p.targets(strings.Join(words, "_")), p.targets(strings.Join(words, ""))) {
			for _, attribute := range []string{t.Key + "_id", "id"} {
				if Find(t.Attributes, attribute) != nil {
					return []generic.Reference{{Type: t.Name, Attribute: attribute}}
				}
			}
		}
	}
	return nil
}
