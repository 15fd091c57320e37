package generic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// maxCandidates is the largest number of objects that an error message lists.
const maxCandidates = 20

// lookUp finds the one object that a data source's configuration describes.
func (o *object) lookUp(ctx context.Context) (tfvalue.Object, error) {
	t := o.Type
	docs, err := o.candidates(ctx)
	if err != nil {
		return nil, err
	}
	docs = t.Revisions.choose(t.Fields, docs, o.Values)
	switch len(docs) {
	case 1:
		return t.decode(docs[0], o.Values), nil
	case 0:
		return nil, o.noMatchError(ctx)
	}
	unset := slices.DeleteFunc(slices.Clone(t.By), o.Values.Known)
	return nil, fmt.Errorf("%d objects match %s. Narrow them down with %s:%s",
		len(docs), o.criteria(), strings.Join(unset, " or "), t.formatCandidates(docs))
}

// canReadDirectly reports whether the object can be read directly, without searching a listing.
func (o *object) canReadDirectly() bool {
	t := o.Type
	if t.Read == nil || t.List == nil {
		return t.List == nil
	}
	_, complete := t.Read.Path.Expand(o.Values)
	return complete
}

// candidates returns the documents that match the configuration.
func (o *object) candidates(ctx context.Context) ([]wire.Object, error) {
	t := o.Type
	if !o.canReadDirectly() {
		if len(t.By) > 0 && !slices.ContainsFunc(t.By, o.Values.Known) {
			return nil, fmt.Errorf("say which one is meant: set %s", strings.Join(t.By, " or "))
		}
		docs, err := o.search(ctx, t.By)
		if err != nil || len(docs) != 1 || !t.Reread {
			return docs, err
		}
		o.Values = t.decode(docs[0], o.Values)
	}
	doc, err := o.read(ctx)
	switch {
	case errors.Is(err, ErrNotFound) && t.List != nil, err == nil && !t.Fields.Match(doc, o.Config, t.By):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return []wire.Object{doc}, nil
}

// noMatchError returns the error for a lookup that found nothing. It lists what the login can see.
func (o *object) noMatchError(ctx context.Context) error {
	problem := "nothing matches " + o.criteria()
	if o.Type.List == nil {
		return errors.New(problem)
	}
	docs, err := o.search(ctx, nil)
	if err != nil || len(docs) == 0 {
		return errors.Join(fmt.Errorf("%s, and this login sees none at all", problem), err)
	}
	return fmt.Errorf("%s. Names are compared exactly, case included. This login sees:%s",
		problem, o.Type.formatCandidates(docs))
}

func (o *object) criteria() string {
	return cmp.Or(o.Type.formatCriteria(o.Config), "the configuration")
}

// formatCriteria formats the attributes that select an object as they would be written in a configuration.
func (t *Type) formatCriteria(values tfvalue.Object) string {
	var parts []string
	for _, name := range t.By {
		if values.Known(name) {
			parts = append(parts, fmt.Sprintf("%s = %q", name, values.String(name)))
		}
	}
	return strings.Join(parts, ", ")
}

// formatCandidates formats documents for an error message, one on each line.
func (t *Type) formatCandidates(docs []wire.Object) string {
	var lines []string
	for _, doc := range docs {
		lines = append(lines, t.formatCriteria(t.decode(doc, nil)))
	}
	return formatLines(lines)
}

// formatLines formats the first lines of a list for an error message, in order.
func formatLines(lines []string) string {
	slices.Sort(lines)
	if more := len(lines) - maxCandidates; more > 0 {
		lines = append(lines[:maxCandidates], fmt.Sprintf("and %d more", more))
	}
	return "\n  " + strings.Join(lines, "\n  ")
}

// choose keeps one version of each family. By default that is the first, so that publishing a new version
// changes no plan. With most_recent it is the last.
func (r *Revisions) choose(fields attr.Fields, docs []wire.Object, config tfvalue.Object) []wire.Object {
	if r == nil {
		return docs
	}
	family, number := fields.Get(r.Family).Wire, fields.Get(r.Number).Wire
	slices.SortStableFunc(docs, func(a, b wire.Object) int {
		return cmp.Or(cmp.Compare(a.String(family), b.String(family)), cmp.Compare(a.Int(number), b.Int(number)))
	})
	if config.Bool("most_recent") {
		slices.Reverse(docs)
	}
	return slices.CompactFunc(docs, func(a, b wire.Object) bool { return a.String(family) == b.String(family) })
}
