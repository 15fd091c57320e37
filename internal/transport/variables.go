package transport

import "strings"

// TrimLine removes what a file adds around a one-line setting: a byte order mark
// and line ends. Spaces stay, since a password or a path may have them.
func TrimLine(text string) string {
	return strings.Trim(strings.TrimPrefix(text, "\ufeff"), "\r\n")
}

// TrimVariables returns a getenv whose values have passed through [TrimLine].
func TrimVariables(getenv func(string) string) func(string) string {
	return func(name string) string { return TrimLine(getenv(name)) }
}
