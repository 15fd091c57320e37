package proxmox

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// statusNoRoute is what the answering node says when it cannot reach the node asked for.
const statusNoRoute = 595

// Error is a refusal by the engine. A handler's other errors go out as status 500.
type Error struct {
	Status  int
	Message string
	// Params holds the complaint about each parameter of a status 400.
	Params map[string]string

	// bare marks a refusal by the HTTP server, which comes without a JSON body.
	bare bool
}

// Error gives the text that the engine logs, or puts behind a prefix.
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

// failf is the engine's ordinary failure: status 500 with the text as reason phrase.
func failf(format string, args ...any) error {
	return &Error{Status: http.StatusInternalServerError, Message: fmt.Sprintf(format, args...)}
}

// failedTo puts a prefix before any error, which like in the engine makes it a status 500.
func failedTo(prefix string, err error) error {
	if err == nil || prefix == "" {
		return err
	}
	return failf("%s%v", prefix, err)
}

func badParam(name, format string, args ...any) error {
	return badParams(map[string]string{name: fmt.Sprintf(format, args...)})
}

// badParams is nil when there are no problems.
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

func refused(status int, message string) error {
	return &Error{Status: status, Message: message, bare: true}
}

// notModelled refuses what a real node would do and the simulator cannot.
func notModelled(what string) error {
	return &Error{Status: http.StatusNotImplemented, Message: what + " not implemented by the simulator"}
}

// checkDigest is the compare-and-set of every file but a VM's configuration.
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
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal
	}
	return &Error{Status: http.StatusInternalServerError, Message: err.Error()}
}
