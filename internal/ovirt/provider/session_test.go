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
	w.Configure(aTag).Apply()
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
	if told := tryConnecting(t, nil, e.Env()); told != "" {
		t.Fatal(told)
	}
	e.ResetRequests()
	told := tryConnecting(t, nil, e.Env())
	if !strings.Contains(told, "open sessions") || strings.Contains(told, "role") ||
		strings.Contains(told, "check url") {
		t.Errorf("the user is told %q", told)
	}
	if logins := countRequests(e, "/oauth/token"); logins != 1 {
		t.Errorf("%d logins", logins)
	}
}

func TestLineEndsAfterSettingsAreIgnored(t *testing.T) {
	t.Parallel()
	env := ovirttest.New(t).Env()
	env["OVIRT_REQUEST_TIMEOUT"], env["OVIRT_INSECURE"] = "90s", "false"
	for name := range env {
		env[name] += "\r\n"
	}
	if told := tryConnecting(t, nil, env); told != "" {
		t.Errorf("from variables: %s", told)
	}
	password := tfvalue.Object{"password": tfvalue.String("\ufeff" + env["OVIRT_PASSWORD"])}
	if told := tryConnecting(t, password, env); told != "" {
		t.Errorf("from a file: %s", told)
	}
}

func TestBlankCredentialSwitchesItsVariableOff(t *testing.T) {
	t.Parallel()
	env := ovirttest.New(t).Env()
	for _, argument := range []string{"username", "password"} {
		told := tryConnecting(t, tfvalue.Object{argument: tfvalue.String("")}, env)
		if !strings.Contains(told, "login is missing") {
			t.Errorf("with a blank %s: %q", argument, told)
		}
	}
	env["OVIRT_TOKEN"] = "stale"
	delete(env, "OVIRT_PASSWORD")
	told := tryConnecting(t, tfvalue.Object{"token": tfvalue.String("")}, env)
	if !strings.Contains(told, "is missing") {
		t.Errorf("with a blank token: %q", told)
	}
}
