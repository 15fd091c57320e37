package transport

import (
	"net/http"
	"net/url"
)

// Proxy chooses a request's proxy by HTTPS_PROXY, HTTP_PROXY and NO_PROXY, for
// downloads that are too large for a Client.
func Proxy(getenv func(string) string) func(*http.Request) (*url.URL, error) {
	return proxyFrom(getenv)
}
