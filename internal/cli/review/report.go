// Package review turns a JSON plan into a short report of its effects and of the drift that it found.
// It shows what the providers planned, and treats whatever a plan does not say as possible.
package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/virtform/virtform/internal/effect"
)

// FormatVersion is the version of the JSON form. It changes only if a field goes or changes its meaning.
const FormatVersion = 1

// Report is the review of one plan, and also its JSON form.
type Report struct {
	FormatVersion int `json:"format_version"`
	// Denied lists the denied categories that the plan falls under.
	Denied []Category `json:"denied"`
	Lines  []Line     `json:"effects"`
	Drift  []Drift    `json:"drift"`
	// Notes say what the review does not cover.
	Notes []string `json:"notes"`
}

// Line is one thing that applying the plan does.
type Line struct {
	Address string `json:"address"`
	// Deposed is the key of an old object that an unfinished replacement left in state.
	Deposed string `json:"deposed,omitempty"`
	// Kind is a kind of effect, or one of the kinds below.
	Kind     effect.Kind `json:"kind"`
	Possible bool        `json:"possible"`
	// ID is the engine's id of the object, and Object describes it.
	ID     string `json:"id,omitempty"`
	Object string `json:"object,omitempty"`
	Size   int64  `json:"size,omitempty"`
	Group  string `json:"group,omitempty"`
	Reason string `json:"reason,omitempty"`

	Categories []Category `json:"categories"`
	Denied     bool       `json:"denied"`
}

// These kinds say what happens to a resource as a whole.
const (
	Create  effect.Kind = "create"
	Update  effect.Kind = "update"
	Replace effect.Kind = "replace"
	Destroy effect.Kind = "destroy"
	Import  effect.Kind = "import"
	Move    effect.Kind = "move"
	Forget  effect.Kind = "forget"
	Defer   effect.Kind = "defer"
	Invoke  effect.Kind = "invoke"
	// Unknown stands for the effects that a plan does not state.
	Unknown effect.Kind = "unknown"
)

// Drift is a declared value that differs on the engine.
type Drift struct {
	Address string `json:"address"`
	// Attribute is empty if the whole object was deleted.
	Attribute string `json:"attribute"`
	Declared  string `json:"declared"`
	Found     string `json:"found"`
}

// Category is something that a pipeline can deny.
type Category string

// These are the categories.
const (
	DataLoss   Category = "data-loss"
	Destroying Category = "destroy"
	Restarting Category = "restart"
	Stopping   Category = "stop"
	Detaching  Category = "detach"
	Drifting   Category = "drift"
)

var (
	effectCategories = []Category{DataLoss, Destroying, Restarting, Stopping, Detaching}
	// Categories lists every category.
	Categories = slices.Concat(effectCategories, []Category{Drifting})
)

// categoriesOf returns the categories that a kind always falls under. One that it does not know falls under all.
func categoriesOf(kind effect.Kind) []Category {
	switch kind {
	case Create, Update, Import, Move, Forget, Defer, Invoke, effect.Migrate, effect.Start:
		return []Category{}
	case effect.DeleteData, effect.Overwrite, effect.Rebuild:
		return []Category{DataLoss}
	case Destroy, Replace, effect.Delete:
		return []Category{Destroying}
	case effect.Restart, effect.Rollback:
		return []Category{Restarting}
	case effect.Stop, effect.PowerOff:
		return []Category{Stopping}
	case effect.Detach:
		return []Category{Detaching}
	}
	return slices.Clone(effectCategories)
}

// ParseCategories parses the values of --deny. Without any, data loss is denied.
func ParseCategories(lists []string) ([]Category, error) {
	if len(lists) == 0 {
		return []Category{DataLoss}, nil
	}
	var words []string
	for _, list := range lists {
		more := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		if len(more) == 0 {
			// A variable that a pipeline forgot to set must not open its gate.
			return nil, errors.New("--deny is empty; to deny nothing, write --deny none")
		}
		words = append(words, more...)
	}
	var denied []Category
	for _, word := range words {
		switch category := Category(strings.ReplaceAll(word, "_", "-")); {
		case slices.Contains(Categories, category):
			denied = append(denied, category)
		case word == "all":
			denied = append(denied, Categories...)
		case word != "none":
			return nil, fmt.Errorf("--deny does not know %q; it takes %s, all or none", word, JoinCategories(Categories))
		}
	}
	if len(denied) > 0 && slices.Contains(words, "none") {
		return nil, errors.New("--deny none cannot be combined with a category")
	}
	return denied, nil
}

// JoinCategories returns the categories as a list in a sentence.
func JoinCategories(categories []Category) string {
	words := make([]string, len(categories))
	for i, category := range categories {
		words[i] = string(category)
	}
	return strings.Join(words, ", ")
}

// Deny marks what falls under these categories.
func (r *Report) Deny(denied []Category) {
	found := map[Category]bool{Drifting: len(r.Drift) > 0}
	for i, line := range r.Lines {
		r.Lines[i].Denied = len(common(line.Categories, denied)) > 0
		for _, category := range line.Categories {
			found[category] = true
		}
	}
	r.Denied = slices.DeleteFunc(common(Categories, denied), func(c Category) bool { return !found[c] })
}

// common returns those of the categories that are also among the others.
func common(categories, others []Category) []Category {
	return slices.DeleteFunc(slices.Clone(categories), func(c Category) bool { return !slices.Contains(others, c) })
}
