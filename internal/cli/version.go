package cli

import (
	"regexp"
	"runtime/debug"
	"strings"
)

// untaggedVersion stands for a build of no release. It is not a pre-release,
// because init skips those, and it is below every release.
const untaggedVersion = "0.0.1"

// taggedPattern matches the versions that someone chose, and so neither Go's
// pseudo-versions nor the output of git describe.
var taggedPattern = regexp.MustCompile(`^\d+\.\d+\.\d+(-(alpha|beta|rc)[.\d]*)?$`)

// Version returns the version that a release stamped into the executable, or
// else the one that Go recorded, as it does for go install.
func Version(stamped string) string {
	if info, ok := debug.ReadBuildInfo(); stamped == "" && ok && strings.HasPrefix(info.Main.Version, "v") {
		stamped = info.Main.Version
	}
	if stamped == "" {
		return "dev"
	}
	return strings.TrimPrefix(stamped, "v")
}

// installedVersion returns the version under which a build is installed.
func installedVersion(version string) string {
	if version = strings.TrimPrefix(version, "v"); taggedPattern.MatchString(version) {
		return version
	}
	return untaggedVersion
}
