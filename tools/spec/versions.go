package main

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/spec"
)

// versionPattern admits a release (4.5.7) or a vendor's build (zvirt-4.4).
var versionPattern = regexp.MustCompile(`^(\d+(\.\d+)+|[A-Za-z][A-Za-z0-9]*([._-][A-Za-z0-9]+)*)$`)

var digitsPattern = regexp.MustCompile(`\d+`)

// compareVersions orders releases from oldest to newest, then each vendor's builds.
func compareVersions(a, b string) int {
	return cmp.Or(strings.Compare(vendor(a), vendor(b)), slices.Compare(numbers(a), numbers(b)), strings.Compare(a, b))
}

// vendor returns what precedes a version's number: nothing, for a release.
func vendor(version string) string { return digitsPattern.Split(version, 2)[0] }

func numbers(version string) []int {
	var out []int
	for _, digits := range digitsPattern.FindAllString(version, -1) {
		n, _ := strconv.Atoi(digits) // too many digits give the largest number, which sorts well
		out = append(out, n)
	}
	return out
}

// baseline picks the version that a report compares with: the same one, else
// the nearest of the same vendor, else the nearest release.
func baseline(known spec.Versions, version string) string {
	candidates := slices.DeleteFunc(slices.Clone(known), func(v string) bool { return vendor(v) != vendor(version) })
	if len(candidates) == 0 {
		// A vendor's numbers say nothing about the release that it builds on.
		releases := known.Releases()
		if len(releases) == 0 {
			releases = known
		}
		return releases[len(releases)-1]
	}
	for _, candidate := range slices.Backward(candidates) {
		if compareVersions(candidate, version) <= 0 {
			return candidate
		}
	}
	return candidates[0]
}
