package rest

import "strings"

// Route returns a path template without the names of its parameters, as in "/vms/{}/nics".
// Two templates with the same route address the same objects.
func Route(template string) string {
	segments := strings.Split(template, "/")
	for i, segment := range segments {
		if isParameter(segment) {
			segments[i] = "{}"
		}
	}
	return strings.Join(segments, "/")
}

// isParameter also accepts a segment that a plain type builds from several attributes.
func isParameter(segment string) bool { return strings.Contains(segment, "{") }
