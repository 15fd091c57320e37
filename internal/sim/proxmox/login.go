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
	serve(routes{
		"GET /access/ticket":  action(func(*request) error { return nil }),
		"POST /access/ticket": createTicket,
	})
}

func isToken(caller string) bool { return strings.Contains(caller, "!") }

// userOf gives the user behind a caller, which may be one of that user's tokens.
func userOf(caller string) string {
	user, _, _ := strings.Cut(caller, "!")
	return user
}

// authenticate names the caller. A ticket wins over a token that is sent with it.
func (c *cluster) authenticate(r *http.Request, path string) (string, error) {
	if operation, _ := c.api.Match(r.Method, path); operation != nil && operation.Permissions != nil && operation.Permissions.User == "world" {
		return "", nil
	}
	defer c.lock()()
	failed := refused(http.StatusUnauthorized, "Authentication failed!")
	if cookie, err := r.Cookie("PVEAuthCookie"); err == nil && cookie.Value != "" {
		login, valid := c.access.checkTicket(cookie.Value)
		if !valid {
			return "", failed
		}
		if r.Method != http.MethodGet && !strings.HasSuffix(path, "/upload") && r.Header.Get("CSRFPreventionToken") != login.csrfToken {
			return "", refused(http.StatusUnauthorized, "Permission denied - invalid csrf token")
		}
		return login.user, nil
	}
	credentials, hasToken := strings.CutPrefix(r.Header.Get("Authorization"), "PVEAPIToken")
	if !hasToken {
		return "", refused(http.StatusUnauthorized, "No ticket")
	}
	id, secret, _ := strings.Cut(strings.TrimLeft(credentials, "= "), "=")
	if token := c.access.token(id); token == nil || token.secret != secret || expired(token.settings) || !c.access.mayLogIn(userOf(id)) {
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
	renewed, isTicket := r.access.checkTicket(password)
	if (!isTicket || renewed.user != id) && !r.access.checkPassword(id, password) {
		return nil, &Error{Status: http.StatusUnauthorized, Message: "authentication failure"}
	}
	now := time.Now()
	text := fmt.Sprintf("PVE:%s:%08X::%s", id, now.Unix(), rand.Text())
	login := ticket{user: id, csrfToken: r.access.users[id].csrfToken, expires: now.Add(ticketLifetime)}
	r.access.tickets[text] = login
	return object{"username": id, "ticket": text, "CSRFPreventionToken": login.csrfToken, "cap": object{}}, nil
}
