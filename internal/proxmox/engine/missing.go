package engine

import (
	"regexp"
	"strings"
)

// Proxmox VE has no status for a missing object, and its messages also report other
// objects as missing: a user's group, a disk's storage, a storage's ZFS pool. So a
// message means "not found" only when it is about an object in the request's path.

// namedMissing matches the messages that name the missing object. The first submatch is its name.
var namedMissing = []*regexp.Regexp{
	regexp.MustCompile(`Configuration file 'nodes/[^']*/(\d+)\.conf' does not exist`),
	regexp.MustCompile(`unable to find configuration file for VM (\d+)`),
	regexp.MustCompile(`(?i)'([^']+)',? (?:does ?n[o']t exist|not found|not defined|not HA managed)`),
	regexp.MustCompile(`(?i)no such [a-z ]+\(?'([^']+)'`),
	regexp.MustCompile(`unrecognized pool '([^']+)'`),
}

// unnamedMissing lists the messages that do not name a segment of the path. Such a message counts only if the
// request's path contains the given text.
var unnamedMissing = []struct {
	message *regexp.Regexp
	path    string
}{
	{regexp.MustCompile(`no rule at position`), "/firewall/"},
	{regexp.MustCompile(`no such alias`), "/firewall/aliases/"},
	{regexp.MustCompile(`no such IP/Network`), "/firewall/ipset/"},
	{regexp.MustCompile(`interface does not exist`), "/network/"},
	{regexp.MustCompile(`no such vzdump job`), "/cluster/backup/"},
	{regexp.MustCompile(`no such task`), "/tasks/"},
	{regexp.MustCompile(`no such resource|not HA managed`), "/cluster/ha/resources/"},
	{regexp.MustCompile(`(^|: )pool '[^']+' does not exist`), " /pools"},
}

// missingDependency matches messages about something that an object depends on, such as its node or its
// directory. The object itself may still exist.
var missingDependency = regexp.MustCompile(`(?i)no such (file|cluster node|device|host)|` +
	`(directory|path) .* does not exist`)

var undefinedStorage = regexp.MustCompile(`storage '[^']+' does not exist`)

// missingKind classifies a message about something that is missing, and returns nil for
// any other. The request is a method and a path, as in "GET /storage/local".
func missingKind(request, message string) error {
	if missingDependency.MatchString(message) {
		return nil
	}
	if undefinedStorage.MatchString(message) && !strings.Contains(request, " /storage/") {
		return ErrNoStorage
	}
	for _, form := range unnamedMissing {
		if strings.Contains(request, form.path) && form.message.MatchString(message) {
			return ErrNotFound
		}
	}
	for _, form := range namedMissing {
		if match := form.FindStringSubmatch(message); match != nil && pathNames(request, match[1]) {
			return ErrNotFound
		}
	}
	return nil
}

// pathNames reports whether a name is a segment of the request's path. The firewall
// ignores the case of names.
func pathNames(request, name string) bool {
	return strings.Contains(strings.ToLower(request)+"/", "/"+strings.ToLower(name)+"/")
}
