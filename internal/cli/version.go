package cli

import (
	"runtime/debug"
	"strings"
)

// Version returns the version that the release build stamped into the executable. Without one, it returns the
// module version that Go recorded, as `go install` does, or else "dev".
func Version(stamped string) string {
	if info, ok := debug.ReadBuildInfo(); stamped == "" && ok && strings.HasPrefix(info.Main.Version, "v") {
		stamped = info.Main.Version
	}
	if stamped == "" {
		return "dev"
	}
	return strings.TrimPrefix(stamped, "v")
}
