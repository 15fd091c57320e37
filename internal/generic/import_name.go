package generic

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport"
)

// resolveNames returns the attributes of the one object that an import id describes, in which any id may be
// given as a name. Parsed is the id's first reading, which needs no request if it holds ids alone.
func (p *Provider[E]) resolveNames(
	ctx context.Context, engine E, d *Definition, id string, parsed tfvalue.Object,
) (tfvalue.Object, error) {
	isName := func(name string) bool { return name != KindAttribute && !p.Discovery.IsID(parsed.String(name)) }
	if p.Discovery.IsID == nil || !slices.ContainsFunc(slices.Collect(maps.Keys(parsed)), isName) {
		return parsed, nil
	}
	s := p.newSearch(engine, d, &listingCache{MaxAge: transport.Forever})
	ctx, cancel := s.Type.WithTimeout(ctx, nil, "read")
	defer cancel()
	matches := map[string]Candidate{}
	for _, form := range s.Type.Import {
		for _, reading := range form.readings(id) {
			s.Filter.Values = reading
			candidates, err := s.candidates(ctx)
			if err != nil {
				return nil, fmt.Errorf("looking for that name: %w", err)
			}
			for _, c := range candidates {
				if s.Filter.passes(c) {
					matches[c.ImportID] = c
				}
			}
		}
	}
	found := slices.Collect(maps.Values(matches))
	switch len(found) {
	case 0:
		return nil, s.noSuchName(ctx)
	case 1:
		return s.identity.Of(found[0].Values), nil
	}
	return nil, fmt.Errorf("%d objects have that name. Import one of them by its id:%s", len(found), s.formatIDs(found))
}

func (s *Search[E]) noSuchName(ctx context.Context) error {
	var forms []string
	for _, form := range s.Type.Import {
		forms = append(forms, form.Form())
	}
	problem := fmt.Sprintf("nothing has that id or name. Write %s, with an id or an exact name in each place",
		strings.Join(forms, " or "))
	s.Filter = Filter{}
	visible, _ := s.candidates(ctx) // They only illustrate the error.
	if len(visible) == 0 {
		return fmt.Errorf("%s. This login sees no %s at all", problem, s.Type.Name)
	}
	return fmt.Errorf("%s. This login sees:%s", problem, s.formatIDs(visible))
}

// formatIDs lists objects for an error message, with the references that tell those of one name apart.
func (s *Search[E]) formatIDs(candidates []Candidate) string {
	lines := make([]string, len(candidates))
	for i, c := range candidates {
		lines[i] = fmt.Sprintf("%q: %s", c.DisplayName(), c.ImportID)
		for _, f := range s.identity.Filters {
			if _, inID := c.names[f.Name]; !inID && c.Values.Known(f.Name) {
				lines[i] += fmt.Sprintf(", %s %s", f.Name, c.Values.String(f.Name))
			}
		}
	}
	return formatLines(lines)
}

// maxReadings limits the ways in which one import id is split, since each may cost requests.
const maxReadings = 32

// readings returns the ways in which text matches the template. There are several if a name contains one of
// the template's separators.
func (t Template) readings(text string) []tfvalue.Object {
	at := placeholder.FindStringSubmatchIndex(string(t))
	if at == nil {
		if text != string(t) {
			return nil
		}
		return []tfvalue.Object{{}}
	}
	text, fits := strings.CutPrefix(text, string(t[:at[0]]))
	var all []tfvalue.Object
	for end := 1; fits && end <= len(text) && len(all) < maxReadings; end++ {
		for _, values := range t[at[1]:].readings(text[end:]) {
			values[string(t[at[2]:at[3]])] = tfvalue.String(text[:end])
			all = append(all, values)
		}
	}
	return all
}
