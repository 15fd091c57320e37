package proxmox

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// statusNoRoute is the status that a node returns when it cannot reach the node that a request is for.
const statusNoRoute = 595

// Error is an error response of the engine. Any other error from a handler is sent with status 500.
type Error struct {
	Status  int
	Message string
	// Params holds the problem with each parameter when the status is 400.
	Params map[string]string

	// noBody is true for an error of the HTTP server itself, which has no JSON body.
	noBody bool
}

// Error returns the text that the engine logs, or wraps in another error.
func (e *Error) Error() string {
	if e.Status == http.StatusInternalServerError {
		return e.Message
	}
	lines := []string{fmt.Sprintf("%d %s", e.Status, e.Message)}
	for _, name := range sortedKeys(e.Params) {
		lines = append(lines, name+": "+e.Params[name])
	}
	return strings.Join(lines, "\n")
}

// failf returns the engine's usual error: status 500, with the text as the reason phrase.
func failf(format string, args ...any) error {
	return &Error{Status: http.StatusInternalServerError, Message: fmt.Sprintf(format, args...)}
}

// prefixError puts a prefix before an error. As in the engine, the result has status 500 whatever the original status.
func prefixError(prefix string, err error) error {
	if err == nil || prefix == "" {
		return err
	}
	return failf("%s%v", prefix, err)
}

func badParam(name, format string, args ...any) error {
	return badParams(map[string]string{name: fmt.Sprintf(format, args...)})
}

// badParams returns a status 400 error with the problem of each parameter, or nil if there are no problems.
func badParams(problems map[string]string) error {
	if len(problems) == 0 {
		return nil
	}
	return &Error{Status: http.StatusBadRequest, Message: "Parameter verification failed.", Params: problems}
}

func forbidden(detail string) error {
	message := "Permission check failed"
	if detail != "" {
		message += " (" + detail + ")"
	}
	return &Error{Status: http.StatusForbidden, Message: message}
}

func httpError(status int, message string) error {
	return &Error{Status: status, Message: message, noBody: true}
}

// notModelled returns the error for something that a real node can do and the simulator cannot.
func notModelled(what string) error {
	return &Error{Status: http.StatusNotImplemented, Message: what + " not implemented by the simulator"}
}

// checkDigest fails if the caller's digest is out of date. A VM's configuration uses checkVMDigest instead.
func checkDigest(given, current string) error {
	if given != "" && given != current {
		return failf("detected modified configuration - file changed by other user? Try again.")
	}
	return nil
}

// firstError returns the first of several checks that failed.
func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func asError(err error) *Error {
	if apiErr, ok := errors.AsType[*Error](err); ok {
		return apiErr
	}
	return &Error{Status: http.StatusInternalServerError, Message: err.Error()}
}
