package proxmox

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const ticketLifetime = 2 * time.Hour

// ticket is a login by password.
type ticket struct {
	user, csrfToken string
	expires         time.Time
}

func init() {
	register(routes{
		"GET /access/ticket":  noData(func(*request) error { return nil }),
		"POST /access/ticket": createTicket,
	})
}

func isToken(caller string) bool { return strings.Contains(caller, "!") }

// userOf returns the user of a caller, which is either a user id or a token id.
func userOf(caller string) string {
	user, _, _ := strings.Cut(caller, "!")
	return user
}

// authenticate returns the caller's id. If a request has both a ticket and a token, the ticket is used.
func (c *cluster) authenticate(r *http.Request, path string) (string, error) {
	operation, _ := c.api.Match(r.Method, path)
	if operation != nil && operation.Permissions != nil && operation.Permissions.User == "world" {
		return "", nil
	}
	defer c.lock()()
	failed := httpError(http.StatusUnauthorized, "Authentication failed!")
	if cookie, err := r.Cookie("PVEAuthCookie"); err == nil && cookie.Value != "" {
		login, valid := c.access.checkTicket(cookie.Value)
		if !valid {
			return "", failed
		}
		needsCSRFToken := r.Method != http.MethodGet && !strings.HasSuffix(path, "/upload")
		if needsCSRFToken && r.Header.Get("CSRFPreventionToken") != login.csrfToken {
			return "", httpError(http.StatusUnauthorized, "Permission denied - invalid csrf token")
		}
		return login.user, nil
	}
	credentials, hasToken := strings.CutPrefix(r.Header.Get("Authorization"), "PVEAPIToken")
	if !hasToken {
		return "", httpError(http.StatusUnauthorized, "No ticket")
	}
	id, secret, _ := strings.Cut(strings.TrimLeft(credentials, "= "), "=")
	token := c.access.token(id)
	if token == nil || token.secret != secret || expired(token.settings) || !c.access.mayLogIn(userOf(id)) {
		return "", failed
	}
	return id, nil
}

func (a *access) checkTicket(text string) (ticket, bool) {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	login, known := a.tickets[text]
	return login, known && time.Now().Before(login.expires) && a.mayLogIn(login.user)
}

func (a *access) mayLogIn(id string) bool {
	account := a.users[id]
	return account != nil && account.settings.flag("enable") && !expired(account.settings)
}

func (a *access) checkPassword(id, password string) bool {
	return a.mayLogIn(id) && password != "" && a.users[id].password == password
}

func expired(settings values) bool {
	expiry := int64(settings.number("expire"))
	return expiry != 0 && expiry < time.Now().Unix()
}

func createTicket(r *request) (any, error) {
	id, password := r.params["username"], r.params["password"]
	if realm := r.params["realm"]; realm != "" && !strings.Contains(id, "@") {
		id += "@" + realm
	}
	var accepted bool
	switch renewed, isTicket := r.access.checkTicket(password); {
	case r.params.has("tfa-challenge"):
		accepted = r.access.challenges[r.params["tfa-challenge"]] == id && r.access.useCode(id, password)
	case isTicket && renewed.user == id:
		accepted = true
	case !r.access.checkPassword(id, password):
	case r.access.users[id].oneTimeCodes == nil:
		accepted = true
	case r.params.has("otp"):
		accepted = r.access.useCode(id, r.params["otp"])
	default:
		return r.access.challenge(id), nil
	}
	if !accepted {
		return nil, &Error{Status: http.StatusUnauthorized, Message: "authentication failure"}
	}
	now := time.Now()
	text := fmt.Sprintf("PVE:%s:%08X::%s", id, now.Unix(), rand.Text())
	login := ticket{user: id, csrfToken: r.access.users[id].csrfToken, expires: now.Add(ticketLifetime)}
	r.access.tickets[text] = login
	return object{"username": id, "ticket": text, "CSRFPreventionToken": login.csrfToken, "cap": object{}}, nil
}

// challenge returns a ticket that is valid only for sending the second factor.
func (a *access) challenge(id string) object {
	text := fmt.Sprintf("PVE:!tfa!%s:%08X::%s", url.QueryEscape(`{"totp":true}`), time.Now().Unix(), rand.Text())
	a.challenges[text] = id
	return object{"username": id, "ticket": text, "CSRFPreventionToken": a.users[id].csrfToken, "NeedTFA": 1}
}

// useCode accepts a response such as "totp:123456" once.
func (a *access) useCode(id, response string) bool {
	code, isTOTP := strings.CutPrefix(response, "totp:")
	if !isTOTP || !a.mayLogIn(id) || !a.users[id].oneTimeCodes[code] {
		return false
	}
	delete(a.users[id].oneTimeCodes, code)
	return true
}

// RequireOTP makes a user's logins require a second factor. Each code is valid for one login.
func (s *Simulator) RequireOTP(userID string, codes ...string) {
	defer s.cluster.lock()()
	account := mustFind(s.cluster.access.users[userID], userID)
	account.oneTimeCodes = map[string]bool{}
	for _, code := range codes {
		account.oneTimeCodes[code] = true
	}
}
