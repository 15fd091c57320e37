// Package display makes the text of users and engines safe to print.
package display

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable escapes whatever could start a new line, command a terminal or reverse the text around it.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(Escaped(string(r)))
		}
	}
	return out.String()
}

// Escaped returns a text as it appears between quotes.
func Escaped(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}
