package main

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/spec"
)

// versionPattern allows a release (4.5.7) or a vendor's build (zvirt-4.4), but
// not "v4.5.7", which would pass for a vendor's.
var versionPattern = regexp.MustCompile(`^(\d+(\.\d+)+|[A-Za-z]{2})([._-]?[A-Za-z0-9]+)*$`)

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

// baselines returns the versions that a report may compare with: the same one,
// else the one before it from the same vendor. A new vendor's numbers say
// nothing about the release that it builds on, so all qualify then.
func baselines(known spec.Versions, version string) spec.Versions {
	series := slices.DeleteFunc(slices.Clone(known), func(v string) bool { return vendor(v) != vendor(version) })
	if len(series) == 0 {
		return known
	}
	i, found := slices.BinarySearchFunc(series, version, compareVersions)
	if !found {
		i = max(i-1, 0)
	}
	return series[i : i+1]
}
