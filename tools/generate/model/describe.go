package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/spec"
	"github.com/virtform/virtform/tools/generate/config"
)

// In a file of descriptions, everyType holds those that serve any type, and
// itself is a type's own.
const (
	everyType = "*"
	itself    = "."
)

// maxEnumShown is the longest list of values that a description spells out.
const maxEnumShown = 24

// texts is one file of descriptions: by type, then by attribute.
type texts map[string]map[string]string

// describe sets every description from the files in spec/. An attribute that has none there, such as
// a field that a newer engine added, gets a fallback.
func (p *Provider) describe(root string) error {
	paths, err := filepath.Glob(filepath.Join(root, "spec", p.Name, "descriptions", "*.yml"))
	if err != nil {
		return err
	}
	files := make([]texts, len(paths))
	var errs []error
	for i, path := range paths {
		if err := config.DecodeFile(path, &files[i]); err != nil {
			return err
		}
		for _, stale := range p.stale(files[i]) {
			errs = append(errs, fmt.Errorf("%s: %s matches nothing", path, stale))
		}
	}
	for _, t := range p.Types {
		p.describeType(t, files)
	}
	return errors.Join(errs...)
}

func (p *Provider) stale(file texts) []string {
	var stale []string
	for _, label := range slices.Sorted(maps.Keys(file)) {
		i := slices.IndexFunc(p.Types, func(t *Type) bool { return t.Label() == label })
		for name := range file[label] {
			if label != everyType && (i < 0 || !p.Types[i].has(name)) {
				stale = append(stale, label+": "+name)
			}
		}
	}
	return stale
}

// has reports whether a key in a file of descriptions names the type or one of its attributes.
func (t *Type) has(name string) bool {
	return name == itself || Find(slices.Concat(t.Attributes, t.ListedAttributes), name) != nil
}

// describeType looks in the type's own section, that of the resource which it is
// like, the shared section of their file, and the shared sections of all files.
func (p *Provider) describeType(t *Type, files []texts) {
	var own, like, near, shared []map[string]string
	for _, file := range files {
		own, like, shared = append(own, file[t.Label()]), append(like, file[t.like]), append(shared, file[everyType])
		if file[t.Label()] != nil || file[t.like] != nil {
			near = append(near, file[everyType])
		}
	}
	text := func(sections []map[string]string, names ...string) string {
		for _, section := range sections {
			for _, name := range names {
				if section[name] != "" {
					return strings.TrimSpace(section[name])
				}
			}
		}
		return ""
	}
	t.Description = cmp.Or(text(own, itself), t.fallbackDescription())
	if t.like == "" && text(own, itself) == "" {
		p.Undescribed = append(p.Undescribed, t.Label())
	}
	Walk(t.Attributes, func(path string, a *Attribute) {
		name := cmp.Or(a.source, path)
		if t.Listing != nil {
			name = strings.TrimPrefix(name, t.Listing.Items+".")
		}
		general := cmp.Or(text(slices.Concat(own, like), name), text(slices.Concat(near, shared), name, lastName(name)))
		a.Description = cmp.Or(text(own, path), a.Description, t.listingText(path, a, general), general)
		if a.Description == "" {
			a.Description = fmt.Sprintf("The engine's `%s`.", cmp.Or(a.Wire, a.Name))
			p.Undescribed = append(p.Undescribed, t.Label()+": "+path)
		}
		a.Description = join(" ", append([]string{a.Description}, a.facts(t, p.Versions)...)...)
	})
}

func (t *Type) fallbackDescription() string {
	noun := strings.ReplaceAll(cmp.Or(t.like, t.Key), "_", " ")
	switch {
	case t.Listing != nil:
		return fmt.Sprintf("Lists every %s that this login can see, or those that match the arguments.", noun)
	case t.DataSource:
		return fmt.Sprintf("Looks up one existing %s. It fails when none or several match.", noun)
	}
	return fmt.Sprintf("Manages one %s.", noun)
}

func (t *Type) listingText(path string, a *Attribute, general string) string {
	switch {
	case t.Listing == nil:
	case path == "id":
		return "Identifies this listing."
	case path == t.Listing.Items:
		return "The objects that were found."
	case a.source != "" && general != "":
		return "One value for each object that was found. " + general
	case slices.Contains(t.By, path) && a.Shape != a.Shape.scalar():
		return fmt.Sprintf("Keep only the objects that have all these `%s`.", path)
	case slices.Contains(t.By, path):
		return fmt.Sprintf("Keep only the objects with exactly this `%s`.", path)
	}
	return ""
}

// facts are the sentences that follow from an attribute's options.
func (a *Attribute) facts(t *Type, described spec.Versions) []string {
	var facts []string
	if len(a.Enum) > 0 && len(a.Enum) <= maxEnumShown {
		values := slices.DeleteFunc(slices.Clone(a.Enum), func(value string) bool { return value == "" })
		facts = append(facts, "One of `"+strings.Join(values, "`, `")+"`.")
	}
	if a.One && a.Block {
		facts = append(facts, "At most one block.")
	}
	if a.Literal != nil && a.Mode != attr.Computed && !t.DataSource {
		facts = append(facts, "Defaults to `"+a.Literal.HCL(a.Shape)+"`.")
	}
	if a.Replace {
		facts = append(facts, "A change replaces the resource.")
	}
	if a.RequiredToCreate {
		facts = append(facts, "Required, unless the resource was imported.")
	}
	if a.CreateOnly {
		facts = append(facts, "It cannot be changed afterwards, and a change made on the engine is not reported.")
	}
	if a.ReplaceToUnset {
		facts = append(facts, "Changing it to `\"\"` replaces the resource.")
	}
	if a.Merged {
		facts = append(facts, "Keys that you leave out or remove keep the engine's values.")
	}
	for _, requirement := range a.Needs {
		facts = append(facts, "Needs `"+requirement.String()+"`.")
	}
	if a.Versions != nil {
		facts = append(facts, "Needs engine version "+versionRange(a.Versions, described)+".")
	}
	return facts
}

// versionRange names the versions that have an attribute. If every release from some version on has it,
// that reads "9.1 or later". Vendors' builds are in no order with the releases, so each one is named.
func versionRange(having, described spec.Versions) string {
	releases, all := having.Releases(), described.Releases()
	if len(releases) == 0 || !slices.Equal(releases, all[len(all)-len(releases):]) {
		return strings.Join(having, " or ")
	}
	parts := []string{releases[0] + " or later"}
	for _, version := range having {
		if spec.IsVendorBuild(version) {
			parts = append(parts, version)
		}
	}
	return strings.Join(parts, ", or ")
}
