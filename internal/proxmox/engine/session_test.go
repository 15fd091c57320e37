package engine

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// secondFactorServer simulates a cluster with one user, who needs a one-time code. Its tickets last two hours.
type secondFactorServer struct {
	mu       sync.Mutex
	codeUsed bool
	issued   map[string]time.Time
}

func (s *secondFactorServer) isValid(ticket string) bool {
	return time.Since(s.issued[ticket]) < 2*time.Hour
}

func (s *secondFactorServer) Do(req *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var params map[string]string
	_ = json.NewDecoder(req.Body).Decode(&params)
	w := httptest.NewRecorder()
	switch password := params["password"]; {
	case password == "secret":
		_, _ = w.WriteString(`{"data":{"NeedTFA":1,"ticket":"challenge"}}`)
	case password == "totp:123456" && params["tfa-challenge"] == "challenge" && !s.codeUsed, s.isValid(password):
		ticket := fmt.Sprint("ticket-", len(s.issued))
		s.codeUsed = true
		s.issued[ticket] = time.Now()
		_, _ = fmt.Fprintf(w, `{"data":{"ticket":%q}}`, ticket)
	default:
		w.WriteHeader(http.StatusUnauthorized)
	}
	return w.Result(), nil
}

func TestOneTimeCodeLastsThroughALongRun(t *testing.T) {
	t.Parallel()
	config := Config{TempDir: t.TempDir()}
	synctest.Test(t, func(t *testing.T) {
		server := &secondFactorServer{issued: map[string]time.Time{}}
		login := &ticketLogin{
			cluster: &cluster{base: "https://127.0.0.1", config: config},
			user:    "a@pve", credentials: Credentials{Password: "secret"},
		}
		if _, err := login.login(t.Context(), server); err == nil || !strings.Contains(err.Error(), "set otp") {
			t.Fatalf("without a code: %v", err)
		}
		login.credentials.OTP = "123456"
		for range 3 {
			header, err := login.login(t.Context(), server)
			if err != nil || !server.isValid(strings.TrimPrefix(header.Get("Cookie"), "PVEAuthCookie=")) {
				t.Fatalf("no living ticket: %v, %v", header, err)
			}
			for range 13 { // until that ticket has expired
				time.Sleep(10 * time.Minute)
				login.keepAlive(t.Context(), server)
			}
		}
	})
}
