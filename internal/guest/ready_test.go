package guest

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// withCheck returns values whose ready_check has these attributes.
func withCheck(attributes map[string]string) tfvalue.Object {
	values, types := map[string]tftypes.Value{}, map[string]tftypes.Type{}
	for name, text := range attributes {
		values[name], types[name] = tfvalue.String(text), tftypes.String
	}
	return tfvalue.Object{readyCheckAttribute: tftypes.NewValue(tftypes.Object{AttributeTypes: types}, values)}
}

func portOf(service *httptest.Server) string {
	_, port, _ := net.SplitHostPort(service.Listener.Addr().String())
	return port
}

func onLoopback(context.Context) ([]string, error) { return []string{"127.0.0.1"}, nil }

func TestReadyCheckPassesOnlyForAnAnswer(t *testing.T) {
	t.Parallel()
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/healthz", http.StatusFound)
		case "/healthz", "/":
			w.WriteHeader(http.StatusNoContent)
		default:
			http.NotFound(w, r)
		}
	})
	plainService, secureService := httptest.NewServer(handler), httptest.NewTLSServer(handler)
	defer plainService.Close()
	defer secureService.Close()
	plain, secure := portOf(plainService), portOf(secureService)
	_, closed, _ := net.SplitHostPort(acctest.ClosedAddress(t))

	for _, c := range []struct {
		port       string
		attributes map[string]string
		failure    string
	}{
		{plain, map[string]string{}, ""},
		{plain, map[string]string{"host": " 127.0.0.1\n", "path": "healthz?deep=1"}, ""},
		{secure, map[string]string{"scheme": "https"}, ""},
		{closed, map[string]string{}, "refused"},
		{closed, map[string]string{"path": "/?token=secret"}, "refused"},
		{plain, map[string]string{"path": "/moved"}, "302"},
		{plain, map[string]string{"path": "/missing?token=secret"}, "404"},
	} {
		c.attributes["port"], c.attributes["timeout"] = c.port, "0s"
		err := readyCheckOf(withCheck(c.attributes)).await(t.Context(), onLoopback)
		switch {
		case (err == nil) != (c.failure == ""):
			t.Errorf("%v: got %v", c.attributes, err)
		case err == nil:
		case !errors.As(err, new(notReadyError)), !strings.Contains(err.Error(), c.failure):
			t.Errorf("%v: got %v, want a guest that is not ready for %q", c.attributes, err, c.failure)
		case strings.Contains(err.Error(), "secret"):
			t.Errorf("the error shows the query: %v", err)
		}
	}
}

func TestSettlingBeginsAgainAfterAFailure(t *testing.T) {
	t.Parallel()
	const settle = 500 * time.Millisecond
	var requests atomic.Int64
	var failedAt atomic.Pointer[time.Time]
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 2 {
			failedAt.Store(new(time.Now()))
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer service.Close()
	check := readyCheckOf(withCheck(map[string]string{"port": portOf(service), "path": "/", "settle": settle.String()}))
	if err := check.await(t.Context(), onLoopback); err != nil {
		t.Fatal(err)
	}
	if since := time.Since(*failedAt.Load()); since < settle {
		t.Errorf("it was ready %s after a failure", since)
	}
}

func TestReadyCheckWithoutAnAddressSaysToSetTheHost(t *testing.T) {
	t.Parallel()
	for timeout, failure := range map[string]error{"0s": nil, "1h": ErrCannotAsk} {
		check := readyCheckOf(withCheck(map[string]string{"port": "22", "timeout": timeout}))
		err := check.await(t.Context(), func(context.Context) ([]string, error) { return nil, failure })
		if !errors.As(err, new(notReadyError)) || !strings.Contains(err.Error(), "ready_check.host") {
			t.Errorf("with the timeout %s: got %v", timeout, err)
		}
	}
}

func TestReadyCheckRefusesAURLInItsParts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		attribute, value string
		valid            bool
	}{
		{"host", "db-1.example.com.", true},
		{"host", "[2001:db8::1]", true},
		{"host", "192.0.2.1/24", false},
		{"host", "db:5432", false},
		{"host", "http://db", false},
		{"path", "/login?next=https://db/", true},
		{"path", "http://db/healthz", false},
		{"path", "/100%", false},
	} {
		var diags diag.Diagnostics
		validateReadyCheck(withCheck(map[string]string{c.attribute: c.value}), &diags)
		if diags.HasError() == c.valid {
			t.Errorf("%s = %q: got %v", c.attribute, c.value, diags)
		}
	}
}
