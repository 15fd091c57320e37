package provider_test

import (
	"io"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
)

func countRequests(e *ovirttest.Engine, pathSuffix string) int {
	e.WaitForRequests()
	count := 0
	for _, request := range e.Requests() {
		if strings.HasSuffix(request.Path, pathSuffix) {
			count++
		}
	}
	return count
}

func TestEveryLoginEndsInALogoutButAUsersTokenLivesOn(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	p := e.Provider()
	p.Binary = true
	w := acctest.New(t, p)
	w.Configure(tagConfig).Apply()
	cli.Run(t.Context(), []string{"check", "ovirt"}, "test", io.Discard, io.Discard,
		func(name string) string { return p.Env[name] })
	logins, logouts := countRequests(e, "/oauth/token"), countRequests(e, "/sso-logout")
	if logins < 2 || logouts != logins {
		t.Errorf("%d logins and %d logouts", logins, logouts)
	}
	if sessions := e.Sessions(); sessions > 0 {
		t.Errorf("%d sessions are left", sessions)
	}

	p.Env["OVIRT_TOKEN"] = issueToken(t, e)
	e.ResetRequests()
	w.Plan().ExpectEmpty()
	if logouts := countRequests(e, "/sso-logout"); logouts > 0 {
		t.Errorf("the user's own token was logged out %d times", logouts)
	}
}

func TestSessionLimitIsNamedAndCausesNoSecondLogin(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	e.SetSessionLimit(1)
	if messages := tryConnecting(t, nil, e.Env()); messages != "" {
		t.Fatal(messages)
	}
	e.ResetRequests()
	messages := tryConnecting(t, nil, e.Env())
	if !strings.Contains(messages, "open sessions") || strings.Contains(messages, "role") ||
		strings.Contains(messages, "check url") {
		t.Errorf("got %q", messages)
	}
	if logins := countRequests(e, "/oauth/token"); logins != 1 {
		t.Errorf("%d logins", logins)
	}
}

func TestLineEndsAfterSettingsAreIgnored(t *testing.T) {
	t.Parallel()
	env := ovirttest.New(t).Env()
	env["OVIRT_REQUEST_TIMEOUT"] = "90s"
	env["OVIRT_INSECURE"] = "false"
	for name := range env {
		env[name] += "\r\n"
	}
	if messages := tryConnecting(t, nil, env); messages != "" {
		t.Errorf("from variables: %s", messages)
	}
	password := tfvalue.Object{"password": tfvalue.String("\ufeff" + env["OVIRT_PASSWORD"])}
	if messages := tryConnecting(t, password, env); messages != "" {
		t.Errorf("from a file: %s", messages)
	}
}

func TestBlankCredentialSwitchesItsVariableOff(t *testing.T) {
	t.Parallel()
	env := ovirttest.New(t).Env()
	for _, argument := range []string{"username", "password"} {
		messages := tryConnecting(t, tfvalue.Object{argument: tfvalue.String("")}, env)
		if !strings.Contains(messages, "login is missing") {
			t.Errorf("with a blank %s: %q", argument, messages)
		}
	}
	env["OVIRT_TOKEN"] = "stale"
	delete(env, "OVIRT_PASSWORD")
	messages := tryConnecting(t, tfvalue.Object{"token": tfvalue.String("")}, env)
	if !strings.Contains(messages, "is missing") {
		t.Errorf("with a blank token: %q", messages)
	}
}
