package install

import (
	"regexp"
	"strings"
)

// untaggedVersion is the version of a build that is not a release. It is lower than every release, and it is
// not a pre-release because init skips those.
const untaggedVersion = "0.0.1"

// taggedPattern matches release tags, but neither Go's pseudo-versions nor the output of git describe.
var taggedPattern = regexp.MustCompile(`^\d+\.\d+\.\d+(-(alpha|beta|rc)[.\d]*)?$`)

// Version returns the version under which a build is installed.
func Version(version string) string {
	version = strings.TrimPrefix(version, "v")
	if taggedPattern.MatchString(version) {
		return version
	}
	return untaggedVersion
}
