package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// These are the general kinds of [Fault], for [errors.Is]. The particular refusals are in refusal.go.
var (
	// ErrNotFound means that the engine itself reports the object in the path as missing. The object
	// may also be hidden from a login that is not an administrator.
	ErrNotFound = generic.ErrNotFound
	// ErrLocked means that the engine refused the request because of other work. Nothing changed.
	ErrLocked = errors.New("locked")
	// ErrVMStatus means that the engine refused the request because of the VM's status, which may be
	// transitional.
	ErrVMStatus = errors.New("wrong VM status")
	// ErrForbidden means that the login lacks a permission.
	ErrForbidden = errors.New("forbidden")
)

// The engine sends no message keys, so its faults are recognized by their text.
var (
	lockedWords = regexp.MustCompile(`(?i)currently in progress|(is|are) locked|locked \(temporarily\)|` +
		`being (updated|migrated|cloned|exported|imported|moved|removed|transferred|created)|in use to create VM|` +
		`operation on a Snapshot|migration is in progress|saving/restoring|hibernating|during a backup|` +
		`being (converted|switched|reduced|hot unplugged|set as base template|concurrently removed)|` +
		`running tasks|is contending|network is currently in use|checkpoint removal|` +
		`Setup Networks|OVF data|engine is (running in|preparing for) maintenance`)
	// The lock on a cluster that is being updated has no error type, so the engine responds with 400.
	untypedLockWords = regexp.MustCompile(`(?i)is being updated`)
	uuidPattern      = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// This refusal to create a template mentions a lock, but waiting does not help.
	stillRunningWords = regexp.MustCompile(`(?i)locked or still running`)
	vmStatusWords     = regexp.MustCompile(`(?i)VM is in .* status|not Down, Up or Image-Locked`)
)

// Fault is a response that reports a failure.
type Fault struct {
	Request string // method and path
	Status  int
	// Reason and Detail are the engine's message. Both are empty if the response was not a fault
	// document, such as a proxy's error page.
	Reason, Detail string

	kind error
}

func (f *Fault) Error() string {
	status := fmt.Sprintf("%s answered %d", f.Request, f.Status)
	switch {
	case f.Reason != "" || f.Detail != "":
		return fmt.Sprintf("%s (%s)", cmp.Or(f.Detail, f.Reason), status)
	case errors.Is(f.kind, ErrNotFound):
		return fmt.Sprintf("the engine has no such object, or hides it from this login (%s)", status)
	case f.Status == http.StatusUnauthorized:
		return status + ": the engine gave a token but refuses it; the login needs a role that allows logging in"
	}
	return status + " without an API document: a proxy or the engine's web server is in the way"
}

// Unwrap returns the fault's kind.
func (f *Fault) Unwrap() error { return f.kind }

// IgnoreNotFound turns ErrNotFound into success.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// decode returns the document in a response, or a [Fault].
func decode(resp *http.Response) (wire.Object, error) {
	body := bytes.TrimSpace(readBody(resp))
	document, err := wire.Decode(body)
	if resp.StatusCode < http.StatusMultipleChoices && !document.Has("fault") {
		if err == nil {
			return document, nil
		}
		if len(body) == 0 && resp.Request.Method != http.MethodGet {
			return wire.Object{}, nil
		}
	}
	if document.Has("fault") {
		document = document.Object("fault") // A failed action wraps its fault.
	}
	fault := &Fault{
		Request: resp.Request.Method + " " + resp.Request.URL.Path,
		Status:  resp.StatusCode,
		Reason:  oneLine(document.String("reason")),
		Detail:  strings.TrimSuffix(strings.TrimPrefix(oneLine(document.String("detail")), "["), "]"),
	}
	plainText := err != nil && len(body) < 500 && !bytes.HasPrefix(body, []byte("<"))
	if plainText && fault.Status == http.StatusBadRequest {
		fault.Detail = oneLine(string(body)) // The directory calls respond in plain text.
	}
	fault.kind = classify(fault, len(body) == 0)
	return nil, fault
}

func classify(f *Fault, emptyBody bool) error {
	conflict := f.Status == http.StatusConflict
	switch {
	case f.Status == http.StatusNotFound && (emptyBody || isAboutPathObject(f)):
		return ErrNotFound
	case f.Status == http.StatusBadRequest && untypedLockWords.MatchString(f.Detail):
		return ErrLocked
	case conflict && vmStatusWords.MatchString(f.Detail):
		return ErrVMStatus
	case conflict && lockedWords.MatchString(f.Detail) && !stillRunningWords.MatchString(f.Detail):
		return ErrLocked
	case f.Status == http.StatusForbidden && f.Detail != "", strings.Contains(f.Detail, "insufficient permissions"):
		return ErrForbidden
	}
	return nil
}

// isAboutPathObject reports whether a 404 with a fault document is about the object in the request's
// path, as it is for snapshots and pools. If the request had a body, the 404 is about an object that
// the body named.
func isAboutPathObject(f *Fault) bool {
	method, path, _ := strings.Cut(f.Request, " ")
	hadBody := method != http.MethodGet && method != http.MethodDelete
	if hadBody || !strings.HasPrefix(f.Detail, "Entity not found") {
		return false
	}
	return !slices.ContainsFunc(uuidPattern.FindAllString(f.Detail, -1), func(id string) bool {
		return !strings.Contains(strings.ToLower(path), strings.ToLower(id))
	})
}

// classifyResponse extends [transport.ClassifyStatus] to web pages that arrive in place of an API
// response.
func (c *Client) classifyResponse(resp *http.Response, body []byte) transport.Outcome {
	outcome := transport.ClassifyStatus(resp, body)
	if outcome != transport.Final || len(body) == 0 || !strings.HasPrefix(resp.Request.URL.Path, c.apiURL.Path) {
		return outcome
	}
	refused := resp.StatusCode >= http.StatusMultipleChoices && resp.StatusCode < http.StatusInternalServerError
	switch {
	case body[0] == '<' && bytes.Contains(body, []byte("invalid_grant")):
		return transport.Expired
	case resp.Request.Method != http.MethodGet && !refused && !json.Valid(body):
		return transport.Uncertain
	}
	return transport.Final
}

var connectionAdvice = map[transport.Problem]string{
	transport.Unreachable: "check url or OVIRT_URL",
	transport.UnknownCA:   "give the engine's CA in tls_ca_files, tls_ca_bundle or OVIRT_CAFILE",
	transport.WrongName:   "use the certificate's name in url, or set tls_server_name",
}

// withAdvice adds to a connection error the provider arguments that could fix it.
func (c *Client) withAdvice(err error) error {
	advice := connectionAdvice[transport.ProblemOf(err)]
	// A TLS port may close a plain HTTP connection without a response. Which error that gives depends on timing.
	if advice == "" && c.apiURL.Scheme == "http" && errors.As(err, new(*transport.Error)) {
		advice = "if that port speaks TLS, use https:// in url or OVIRT_URL"
	}
	if advice == "" {
		return err
	}
	return fmt.Errorf("%w; %s", err, advice)
}
