package ovirt

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// These are the directory's names. A login ends in the profile, and a user's name ends in the authz.
const (
	loginProfile = "internal"
	authz        = "internal-authz"
	apiScope     = "ovirt-app-api"
)

// The administrator's login. Every other account of the directory has the same password.
const (
	Username = "admin@" + loginProfile
	Password = "virtform-sim"
)

// checkLogin returns the directory entry that the credentials name, or the reason for refusing them.
func (e *engine) checkLogin(login, password string) (entry *object, problem string) {
	at := strings.LastIndex(login, "@")
	if at < 0 || login[at+1:] != loginProfile {
		return nil, "No valid profile found in credentials."
	}
	entry = first(having(e.directory.list(directoryUsers), "principal", login[:at]))
	if entry == nil || password != Password {
		return nil, "Unable to log in. Verify your login information or contact the system administrator."
	}
	return entry, ""
}

func (e *engine) serveToken(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	scope := r.FormValue("scope")
	token, code, problem := e.issueToken(r)
	switch {
	case code == "":
		sendSSO(w, http.StatusOK, map[string]string{
			"access_token": token, "scope": scope, "exp": "9223372036854775807", "token_type": "bearer",
		})
	case slices.Contains(strings.Fields(scope), apiScope):
		sendSSO(w, http.StatusBadRequest, map[string]string{"error_code": code, "error": problem})
	default:
		sendSSO(w, http.StatusBadRequest, map[string]string{"error": code, "error_description": problem})
	}
}

func (e *engine) issueToken(r *http.Request) (token, code, problem string) {
	if r.Header.Get("Accept") != "application/json" {
		return "", "invalid_request", "Missing parameter: 'Accept Header'"
	}
	for _, name := range []string{"grant_type", "scope"} {
		if r.FormValue(name) == "" {
			return "", "invalid_request", "Missing parameter: '" + name + "'"
		}
	}
	if r.FormValue("grant_type") != "password" {
		return "", "unsupported_grant_type", "The grant type is not supported."
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	entry, problem := e.checkLogin(r.FormValue("username"), r.FormValue("password"))
	if entry == nil {
		return "", "access_denied", "Cannot authenticate user '" + r.FormValue("username") + "': " + problem
	}
	token = rand.Text() + rand.Text()
	if slices.Contains(strings.Fields(r.FormValue("scope")), apiScope) {
		e.tokens[token] = entry
	}
	return token, "", ""
}

func (e *engine) serveLogout(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	token := r.FormValue("token")
	e.mu.Lock()
	defer e.mu.Unlock()
	body := map[string]string{}
	if token == "" {
		body["error"] = "invalid_request"
	}
	delete(e.tokens, token)
	delete(e.sessions, token)
	sendSSO(w, http.StatusOK, body)
}

func sendSSO(w http.ResponseWriter, status int, fields map[string]string) {
	body, _ := json.Marshal(fields) // strings always encode
	send(w, status, "application/json", body)
}

// authenticate finds the caller. A first login registers the user, as in the engine.
func (c *call) authenticate() error {
	var entry *object
	token, bearer := strings.CutPrefix(c.header.Get("Authorization"), "Bearer ")
	if bearer {
		entry = c.tokens[token]
	} else if login, password, basic := (&http.Request{Header: c.header}).BasicAuth(); basic {
		entry, _ = c.checkLogin(login, password)
	}
	if entry == nil {
		return errUnauthorized
	}
	c.user = c.register(users, entry)
	c.rights = c.rightsOf(c.user)
	if !c.rights.login {
		return plainText(http.StatusUnauthorized, "The user "+c.user.str("user_name")+" is not authorized to perform login")
	}
	c.filtered = c.boolParameterOrHeader("filter", "Filter", !c.rights.administrator)
	if bearer {
		return c.openSession(token)
	}
	return nil
}

// openSession runs at a token's first use, so a session limit refuses that request and not the login.
func (c *call) openSession(token string) error {
	if c.sessions[token] != nil {
		return nil
	}
	others := filter(slices.Collect(maps.Values(c.sessions)), func(user *object) bool { return user == c.user })
	if c.sessionLimit > 0 && len(others) >= c.sessionLimit {
		return errorPageWithMessage(http.StatusUnauthorized, fmt.Sprintf(
			"Unable to login user %s with profile [%s] because the maximum number of allowed sessions %d is exceeded",
			c.user.str("user_name"), loginProfile, c.sessionLimit))
	}
	c.sessions[token] = c.user
	return nil
}
