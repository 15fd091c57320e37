package api

import "strings"

// Target returns the call's path with its arguments filled in and not escaped, for ids and messages.
func (c Call) Target() string {
	segments := strings.Split(c.Path, "/")
	args := c.Args
	for i, segment := range segments {
		if strings.HasPrefix(segment, "{") && len(args) > 0 {
			segments[i], args = args[0], args[1:]
		}
	}
	return strings.Join(segments, "/")
}
