package schemas

import (
	"maps"
	"slices"
	"strconv"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/tools/generate/model"
)

// adoptions returns the file with what adopt knows of each resource.
func adoptions(p *model.Provider) ([]byte, error) {
	var all literal
	for _, name := range slices.Sorted(maps.Keys(p.Adoptions)) {
		a := p.Adoptions[name]
		all = all.code(strconv.Quote(name), literal{}.add("Noun", a.Noun).add("File", a.File).
			add("LeaveOut", a.LeaveOut).add("SameAs", a.SameAs).add("LeaveOutIf", a.LeaveOutIf).
			add("Hide", a.Hide).add("Secrets", a.Secrets).code("References", references(a.References)).lines())
	}
	body := "// Adoptions holds what adopt knows of each resource, by its name.\n" +
		"var Adoptions = map[string]generic.Adoption" + all.lines() + "\n"
	return goFile("", body, []string{internal + "generic"})
}

func references(byPath map[string][]generic.Reference) string {
	if len(byPath) == 0 {
		return ""
	}
	var all literal
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		var targets literal
		for _, r := range byPath[path] {
			targets = append(targets, literal{}.add("Type", r.Type).add("Attribute", r.Attribute).
				add("Before", r.Before).add("After", r.After).line())
		}
		all = all.code(strconv.Quote(path), targets.line())
	}
	return "map[string][]generic.Reference" + all.lines()
}
