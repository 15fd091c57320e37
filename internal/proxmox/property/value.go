package property

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/virtform/virtform/internal/attr"
)

// ParseSize reads a size as Proxmox VE prints it: "20G", "528K" or bytes.
func ParseSize(text string) (int64, error) { return attr.ParseSize(text) }

// PrintSize formats a size in the largest of the engine's units that keeps it exact.
func PrintSize(bytes int64) string {
	const tebibyte = 1 << 40
	if bytes > 0 && bytes%tebibyte == 0 {
		return strconv.FormatInt(bytes/tebibyte, 10) + "T"
	}
	return strings.TrimSuffix(attr.FormatSize(bytes), "iB")
}

// SplitList splits a list that the API sends as one string, such as a guest's tags.
func SplitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
}
