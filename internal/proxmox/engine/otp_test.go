package engine

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOneTimeCodeServesThePlanAndTheApply(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		server := &secondFactorServer{issued: map[string]time.Time{}}
		loginInNewProcess := func(password, code string) (*ticketLogin, error) {
			login := &ticketLogin{
				cluster: &cluster{base: "https://127.0.0.1", config: Config{TempDir: dir}},
				user:    "a@pve", credentials: Credentials{Username: "a@pve", Password: password, OTP: code},
			}
			_, err := login.login(t.Context(), server)
			return login, err
		}
		for range 3 {
			login, err := loginInNewProcess("secret", "123456")
			if err != nil || !server.isValid(login.ticket) {
				t.Fatalf("no living ticket: %v", err)
			}
			saved, err := os.ReadFile(login.ticketFile().path)
			if err != nil || strings.Contains(string(saved), "ticket") {
				t.Fatalf("the file must exist and hide the ticket: %q, %v", saved, err)
			}
		}
		for _, wrong := range [][2]string{{"guess", "123456"}, {"secret", "654321"}} {
			if _, err := loginInNewProcess(wrong[0], wrong[1]); err == nil {
				t.Errorf("%q opens the saved ticket", wrong)
			}
		}
		time.Sleep(ticketLifetime)
		if _, err := loginInNewProcess("secret", "123456"); err == nil || !strings.Contains(err.Error(), "new otp") {
			t.Errorf("with a spent code and an expired ticket: %v", err)
		}
	})
}
