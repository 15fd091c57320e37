package model

import (
	"testing"

	"github.com/virtform/virtform/spec"
)

func TestVersionRangeSaysOrLaterOnlyIfTheNewestReleaseHasIt(t *testing.T) {
	t.Parallel()
	described := spec.Versions{"8.4", "9.1", "9.2", "vendor-9"}
	for want, having := range map[string]spec.Versions{
		"9.1 or later":              {"9.1", "9.2"},
		"9.2 or later":              {"9.2"},
		"9.2 or later, or vendor-9": {"9.2", "vendor-9"},
		"8.4 or 9.1":                {"8.4", "9.1"},
		"8.4 or 9.2":                {"8.4", "9.2"},
		"vendor-9":                  {"vendor-9"},
	} {
		if got := versionRange(having, described); got != want {
			t.Errorf("versionRange(%v) = %q, want %q", having, got, want)
		}
	}
}
