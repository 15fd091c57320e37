package transport

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// withLog logs each attempt. It leaves out all headers, bodies and query values, because no list of secret
// names could be complete.
func withLog(next link) link {
	return func(req *http.Request) (*response, error) {
		start := time.Now()
		got, err := next(req)
		fields := map[string]any{
			"method":      req.Method,
			"host":        req.URL.Host,
			"path":        displayPath(req),
			"parameters":  slices.Sorted(maps.Keys(req.URL.Query())),
			"duration_ms": time.Since(start).Milliseconds(),
		}
		if err != nil {
			fields["error"] = err.Error()
		} else {
			fields["status"] = got.StatusCode
		}
		tflog.Debug(req.Context(), "API request", fields)
		return got, err
	}
}
