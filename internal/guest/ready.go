package guest

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wait"
)

const (
	readyCheckAttribute = "ready_check"

	defaultReadyTimeout = 5 * time.Minute
	// probeTimeout bounds one connection or request.
	probeTimeout = 5 * time.Second
	// longestProbePause bounds how long an outage of the guest can go unnoticed while it settles.
	longestProbePause = time.Second
	// addressLifetime is how long an address that does not answer is tried before the engine is asked again.
	addressLifetime = 5 * time.Second
)

// notReadyError is a running guest that has had its time to become ready.
type notReadyError struct{ error }

func (e notReadyError) Unwrap() error { return e.error }

var errNoAddress = errors.New("it reported no address")

// readyCheck is the attribute ready_check.
type readyCheck struct {
	host, port string
	// scheme is empty for a check that only connects.
	scheme, path    string
	timeout, settle time.Duration
}

// readyCheckOf returns nil if the values have no check.
func readyCheckOf(values tfvalue.Object) *readyCheck {
	if !values.Known(readyCheckAttribute) {
		return nil
	}
	attributes := values.Object(readyCheckAttribute)
	check := &readyCheck{
		host:    strings.Trim(strings.TrimSpace(attributes.String("host")), "[]"),
		port:    attributes.String("port"),
		scheme:  attributes.String("scheme"),
		path:    "/" + strings.TrimPrefix(strings.TrimSpace(attributes.String("path")), "/"),
		timeout: defaultReadyTimeout,
	}
	if attributes.Known("path") {
		check.scheme = cmp.Or(check.scheme, "http")
	}
	// The schema has validated both durations, so only an omitted one fails to parse.
	if timeout, err := time.ParseDuration(attributes.String("timeout")); err == nil {
		check.timeout = timeout
	}
	check.settle, _ = time.ParseDuration(attributes.String("settle"))
	return check
}

var hostName = regexp.MustCompile(`^[\pL\pN_.-]*$`)

func validateReadyCheck(config tfvalue.Object, diags *diag.Diagnostics) {
	check := readyCheckOf(config)
	if check == nil {
		return
	}
	at := path.Root(readyCheckAttribute)
	if _, err := netip.ParseAddr(check.host); err != nil && !hostName.MatchString(check.host) {
		diags.AddAttributeError(at.AtName("host"), "Invalid ready_check.host", fmt.Sprintf(
			"%q is not a host name or an IP address. Give the scheme, the port and the path in their own attributes, "+
				"and leave out a prefix length.", check.host))
	}
	if _, err := url.ParseRequestURI(check.path); err != nil || strings.Contains(check.path, "://") &&
		!strings.Contains(check.path, "?") {
		diags.AddAttributeError(at.AtName("path"), "Invalid ready_check.path",
			`Give only what follows the port in a URL, such as "/healthz", and write a percent sign as %25.`)
	}
}

// await returns once the guest has answered for the whole settling time. The timeout bounds when that
// time may begin. Without a host of its own, the check goes to the first of the guest's addresses.
func (c *readyCheck) await(ctx context.Context, addresses func(context.Context) ([]string, error)) error {
	start := time.Now()
	host := c.host
	var answersSince, askedAt time.Time
	for {
		var err error
		if c.host == "" && answersSince.IsZero() && (host == "" || time.Since(askedAt) > addressLifetime) {
			askedAt = time.Now()
			host, err = firstAddress(ctx, addresses)
		}
		if err == nil {
			err = c.probe(ctx, host)
		}
		switch {
		case ctx.Err() != nil:
		case errors.Is(err, ErrCannotAsk):
			return notReadyError{fmt.Errorf("%w. Set ready_check.host", err)}
		case err != nil && time.Since(start) >= c.timeout:
			return notReadyError{fmt.Errorf("ready_check did not pass within %s: %w", c.timeout, err)}
		case err != nil:
			answersSince = time.Time{}
		case answersSince.IsZero() && c.settle > 0:
			answersSince = time.Now()
		case time.Since(answersSince) >= c.settle:
			return nil
		}
		if cause := wait.Sleep(ctx, min(wait.Pause(time.Since(start)), longestProbePause)); cause != nil {
			return &wait.Error{What: "its ready_check to pass", Waited: time.Since(start), Cause: cause}
		}
	}
}

func firstAddress(ctx context.Context, addresses func(context.Context) ([]string, error)) (string, error) {
	found, err := addresses(ctx)
	if err != nil {
		return "", err
	}
	if len(found) == 0 {
		return "", errors.New("the guest has no address to try; it needs a running guest agent, or set ready_check.host")
	}
	return found[0], nil
}

// probeClient talks to the guest itself, so it uses no proxy and follows no redirect. It does not verify
// the certificate, which seldom names a guest's address: the check sends no secret, and reads only the status.
var probeClient = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// probe tries the guest once. Its errors leave out the path, whose query may hold a token.
func (c *readyCheck) probe(ctx context.Context, host string) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	address := net.JoinHostPort(host, c.port)
	if c.scheme == "" {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
	origin := url.URL{Scheme: c.scheme, Host: address}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, origin.String()+c.path, nil)
	var resp *http.Response
	if err == nil {
		resp, err = probeClient.Do(req)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", &origin, cmp.Or(errors.Unwrap(err), err))
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return fmt.Errorf("%s responded with %s", &origin, resp.Status)
	}
	return nil
}
