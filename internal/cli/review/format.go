package review

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/docker/go-units"

	"github.com/virtform/virtform/internal/cli/display"
	"github.com/virtform/virtform/internal/effect"
)

// Formats has the report's forms by name.
var Formats = map[string]func(*Report) string{
	"text":     (*Report).Text,
	"markdown": (*Report).Markdown,
	"json":     (*Report).JSON,
}

// maxValueLength is how many characters of a drifted value people are shown.
const maxValueLength = 160

// JSON returns the form for programs.
func (r *Report) JSON() string {
	data, _ := json.MarshalIndent(r, "", "  ") // A report has only texts, numbers and booleans.
	return string(data) + "\n"
}

// Text returns the form for a terminal or a log.
func (r *Report) Text() string {
	var out strings.Builder
	width := 0
	for _, line := range r.Lines {
		width = max(width, len(line.verb()))
	}
	for _, line := range r.Lines {
		text := line.address()
		if details := line.details(); details != "" {
			text += ": " + details
		}
		fmt.Fprintf(&out, "%-*s  %s", width, line.verb(), display.Printable(text))
		if line.Denied {
			fmt.Fprintf(&out, "  [DENIED: %s]", JoinCategories(common(line.Categories, r.Denied)))
		}
		out.WriteString("\n")
	}
	if len(r.Drift) > 0 {
		out.WriteString("Drift:\n")
	}
	for _, drift := range r.Drift {
		out.WriteString("  " + drift.describe(display.Printable) + "\n")
	}
	for _, note := range r.Notes {
		out.WriteString(note + "\n")
	}
	return out.String() + r.total() + " " + r.verdict() + "\n"
}

// Markdown returns the form for a pull request. The verdict comes first, in case a long comment is cut off.
func (r *Report) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "### virtform review\n\n**%s** %s\n", r.verdict(), r.total())
	for _, note := range r.Notes {
		out.WriteString("\n" + note + "\n")
	}
	if len(r.Lines) > 0 {
		out.WriteString("\n#### Effects\n\n")
	}
	for _, line := range r.Lines {
		out.WriteString("- ")
		if line.Denied {
			fmt.Fprintf(&out, "**Denied (%s):** ", JoinCategories(common(line.Categories, r.Denied)))
		}
		out.WriteString(line.verb() + " " + code(line.address()))
		if details := line.details(); details != "" {
			out.WriteString(": " + code(details))
		}
		out.WriteString("\n")
	}
	if len(r.Drift) > 0 {
		out.WriteString("\n#### Drift\n\n")
	}
	for _, drift := range r.Drift {
		out.WriteString("- " + drift.describe(code) + "\n")
	}
	return out.String()
}

func (r *Report) verdict() string {
	if len(r.Denied) == 0 {
		return "Nothing is denied."
	}
	return "Denied: " + JoinCategories(r.Denied) + "."
}

// total counts the lines of each kind, in the order in which the kinds first appear.
func (r *Report) total() string {
	var verbs, parts []string
	counts := map[string]int{}
	for _, line := range r.Lines {
		verb := line.verb()
		if counts[verb]++; counts[verb] == 1 {
			verbs = append(verbs, verb)
		}
	}
	for _, verb := range verbs {
		parts = append(parts, fmt.Sprintf("%d %s", counts[verb], verb))
	}
	if len(r.Drift) > 0 {
		parts = append(parts, fmt.Sprintf("%d drifted", len(r.Drift)))
	}
	if len(parts) == 0 {
		return "No changes."
	}
	return "Total: " + strings.Join(parts, ", ") + "."
}

func (l Line) verb() string {
	verb := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return ' '
	}, string(l.Kind))
	// A rollback is planned for the case that the guest does not come back.
	if l.Possible && l.Kind != Unknown || l.Kind == effect.Rollback {
		return "may " + verb
	}
	return verb
}

func (l Line) address() string {
	if l.Deposed != "" {
		return l.Address + " (deposed " + l.Deposed + ")"
	}
	return l.Address
}

func (l Line) details() string {
	parts := []string{l.Object}
	if l.Size > 0 {
		parts = append(parts, units.CustomSize("%.4g %s", float64(l.Size), 1024, sizeUnits))
	}
	if l.Group != "" {
		parts = append(parts, "in group "+strconv.Quote(l.Group))
	}
	text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
	if text != "" && l.Reason != "" {
		return text + " (" + l.Reason + ")"
	}
	return text + l.Reason
}

var sizeUnits = []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB"}

// describe returns a sentence in which show has made each of the user's texts harmless.
func (d Drift) describe(show func(string) string) string {
	if d.Attribute == "" {
		return show(d.Address) + ": deleted outside the configuration"
	}
	declared, found := []rune(d.Declared), []rune(d.Found)
	start := 0
	if max(len(declared), len(found)) > maxValueLength {
		// Of a long value, the part that differs is shown.
		for start < min(len(declared), len(found)) && declared[start] == found[start] {
			start++
		}
		start = max(start-maxValueLength/4, 0)
	}
	return fmt.Sprintf("%s: %s: declared %s, found %s",
		show(d.Address), show(d.Attribute), show(excerpt(declared, start)), show(excerpt(found, start)))
}

func excerpt(value []rune, start int) string {
	end := min(len(value), start+maxValueLength)
	text := string(value[start:end])
	if start > 0 {
		text = "..." + text
	}
	if end < len(value) {
		text += "..."
	}
	return text
}

// code returns a Markdown code span, in which links, mentions and HTML stay text.
func code(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence == "`" {
		return fence + display.Printable(text) + fence
	}
	return fence + " " + display.Printable(text) + " " + fence
}
