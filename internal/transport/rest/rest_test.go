package rest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

// recorder keeps the last request, and sends nothing.
type recorder struct{ req *http.Request }

func (r *recorder) Do(req *http.Request) (*http.Response, error) {
	r.req = req
	return httptest.NewRecorder().Result(), nil
}

func send(t *testing.T, template string, query url.Values, body io.Reader, args ...string) (*http.Request, error) {
	t.Helper()
	var sent recorder
	endpoint := Endpoint{URL: "https://engine.invalid/api/", Doer: &sent}
	resp, err := endpoint.Send(t.Context(), http.MethodPut, template, query, body, args...)
	if err == nil {
		err = resp.Body.Close()
	}
	return sent.req, err
}

func TestArgumentsStayText(t *testing.T) {
	t.Parallel()
	query := url.Values{"search": {`name="a b+c&d"`}}
	req, err := send(t, "/pools/{a}/content/{b}", query, nil, "../x?y#z;max=1", "{b} 100%")
	if err != nil {
		t.Fatal(err)
	}
	const want = "/api/pools/..%2Fx%3Fy%23z%3Bmax=1/content/%7Bb%7D%20100%25?search=name%3D%22a%20b%2Bc%26d%22"
	if got := req.URL.RequestURI(); got != want || req.Body != nil || req.Header.Get("Content-Type") != "" {
		t.Errorf("got %s with body %v, want %s with none", got, req.Body, want)
	}
	for _, arg := range []string{"", ".", ".."} {
		if req, err := send(t, "/vms/{vm_id}", nil, nil, arg); err == nil || req != nil {
			t.Errorf("%q was sent as an id", arg)
		}
	}
}

func TestBodyHasALengthAndCanBeResent(t *testing.T) {
	t.Parallel()
	req, err := send(t, "/", nil, io.MultiReader(strings.NewReader("{}")))
	if err != nil {
		t.Fatal(err)
	}
	isJSON := req.Header.Get("Content-Type") == "application/json"
	if req.URL.Path != "/api" || req.ContentLength != 2 || req.GetBody == nil || !isJSON {
		t.Errorf("got %+v", req)
	}
}

func TestWrongNumberOfArgumentsIsNotSent(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{nil, {"1", "2"}} {
		if req, err := send(t, "/vms/{vm_id}", nil, nil, args...); err == nil || req != nil {
			t.Errorf("a request was sent with the arguments %q", args)
		}
	}
}
