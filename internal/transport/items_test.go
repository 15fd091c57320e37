package transport_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/transport"
)

func TestResponseOfTooManyItemsIsRefusedBeforeItIsDecoded(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		item    string
		count   int
		refused bool
	}{{"{}", 1_100_000, true}, {"[]", 1_100_000, true}, {"0", 4_100_000, true}, {"{}", 100_000, false}} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "["+strings.Repeat(row.item+",", row.count)+"0]")
		}))
		t.Cleanup(server.Close)
		client, err := transport.New(transport.Config{})
		if err != nil {
			t.Fatal(err)
		}
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		if err != nil {
			t.Fatal(err)
		}
		resp, err := client.Do(req)
		if err == nil {
			_ = resp.Body.Close()
		}
		if errors.Is(err, transport.ErrTooLarge) != row.refused {
			t.Errorf("%d times %s: %v", row.count, row.item, err)
		}
	}
}
