package check

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
	"github.com/virtform/virtform/spec"
)

// response is the response to one request, with the request's path arguments.
type response struct {
	args []string
	doc  wire.Object
}

// readAll reads each of the profile's paths. For a path with parameters, it reads a sample of the listed
// objects.
func (c Check) readAll(ctx context.Context) {
	profile := c.Probe.Profile()
	failures := c.Report.Failures
	responses := map[string][]response{}
	count := 0
	for _, path := range profile.Paths {
		op := profile.Spec.Operation(http.MethodGet, path)
		var unknown []string
		for _, args := range c.arguments(path, responses) {
			doc, err := c.Probe.Get(ctx, op, args)
			if ctx.Err() != nil {
				c.Report.Fail("answers", nil, "interrupted")
				return
			}
			if err != nil {
				c.reportRefusal(op, err)
				continue
			}
			responses[path] = append(responses[path], response{args, doc})
			count++
			for _, mismatch := range typeMismatches(profile.Spec, op.Answer(), doc) {
				c.Report.Fail("answers", nil, "GET %s: cannot decode %s", path, mismatch)
			}
			unknown = append(unknown, unknownFields(profile.Spec, op.Answer(), wire.Of(doc), "")...)
		}
		if len(unknown) > 0 {
			slices.Sort(unknown)
			names := strings.Join(slices.Compact(unknown), ", ")
			c.Report.add(noted, "answers", nil, "GET %s: not in the spec: %s", path, names)
		}
	}
	if c.Report.Failures == failures {
		c.Report.add(passed, "answers", nil, "%d answers from %d paths were decoded", count, len(responses))
	}
}

// arguments returns the values of a path's parameters for each request.
func (c Check) arguments(path string, responses map[string][]response) [][]string {
	last := strings.LastIndex(path, "/{")
	if last < 0 {
		return [][]string{nil}
	}
	parameter, _, _ := strings.Cut(path[last+len("/{"):], "}")
	var all [][]string
	for _, listing := range responses[path[:last]] {
		for _, key := range c.Probe.Keys(parameter, listing.doc) {
			all = append(all, append(slices.Clone(listing.args), key))
		}
	}
	if len(all) <= c.Sample {
		return all
	}
	// Adjacent objects tend to be alike, so spread the sample over the whole listing.
	sample := make([][]string, c.Sample)
	for i := range sample {
		sample[i] = all[i*len(all)/c.Sample]
	}
	return sample
}

func (c Check) reportRefusal(op *spec.Operation, err error) {
	switch status := c.Probe.Status(err); {
	case status == http.StatusForbidden:
		c.Report.add(warned, "privileges", err, "GET %s: not permitted", op.Path)
	case status == http.StatusNotImplemented && len(op.Versions) > 0:
		// This is expected: the spec says that some versions lack the operation.
	case status == http.StatusNotFound, status == http.StatusNotImplemented:
		c.Report.add(warned, "answers", err, "GET %s: not there, or hidden from this login", op.Path)
	case status >= http.StatusMultipleChoices:
		c.Report.Fail("answers", err, "GET %s: status %d", op.Path, status)
	case errors.As(err, new(*transport.Error)):
		c.Report.Fail("answers", err, "GET %s: no whole answer came", op.Path)
	default:
		c.Report.Fail("answers", err, "GET %s: cannot decode the answer, which is not the API's JSON", op.Path)
	}
}
