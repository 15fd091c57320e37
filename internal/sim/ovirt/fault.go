package ovirt

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// fault is an error as the engine reports it.
type fault struct {
	status int
	// reason is empty if the response has no fault body.
	reason string
	detail string
	// refusal is true for a command's validation message, which the engine prefixes with the operation and puts in
	// brackets.
	refusal bool
	// contentType is set if detail is the whole body.
	contentType string
}

func (f *fault) Error() string { return fmt.Sprintf("%d %s %s", f.status, f.reason, f.detail) }

const operationFailed = "Operation Failed"

var (
	errNotFound         = &fault{status: http.StatusNotFound}
	errMethodNotAllowed = &fault{status: http.StatusMethodNotAllowed}
	errSyntax           = &fault{
		status: http.StatusBadRequest, reason: "Request syntactically incorrect.",
		detail: "For correct usage, see: /ovirt-engine/apidoc",
	}
	errNotAuthorized = &fault{
		status: http.StatusForbidden, reason: operationFailed,
		detail: "[User is not authorized to perform this action.]",
	}
	errQueryRefused = &fault{
		status: http.StatusBadRequest, reason: operationFailed,
		detail: "query execution failed due to insufficient permissions.",
	}
	errValidation = &fault{
		status: http.StatusInternalServerError, reason: operationFailed,
		detail: "[General command validation failure.]",
	}
	errUnauthorized = errorPage(http.StatusUnauthorized)
	errFollow       = errorPage(http.StatusInternalServerError)
)

// errorPage returns the application server's own page, for errors that reach no resource.
func errorPage(status int) *fault { return errorPageWithMessage(status, http.StatusText(status)) }

func errorPageWithMessage(status int, message string) *fault {
	return &fault{
		status: status, contentType: "text/html;charset=UTF-8",
		detail: "<html><head><title>Error</title></head><body>" + message + "</body></html>",
	}
}

func plainText(status int, text string) error {
	return &fault{status: status, contentType: "text/plain", detail: text}
}

// badRequest refuses a command with 400. A message that starts with a space or a colon continues
// the sentence that names the operation.
func badRequest(format string, args ...any) error {
	return &fault{
		status: http.StatusBadRequest, reason: operationFailed, detail: fmt.Sprintf(format, args...), refusal: true,
	}
}

// conflict refuses a command with 409.
func conflict(format string, args ...any) error {
	return &fault{
		status: http.StatusConflict, reason: operationFailed, detail: fmt.Sprintf(format, args...), refusal: true,
	}
}

// badRequestIf returns nil unless the rule is broken. Like conflictIf, it lets a command list its rules in one
// cmp.Or, which returns the first error.
func badRequestIf(broken bool, format string, args ...any) error {
	if broken {
		return badRequest(format, args...)
	}
	return nil
}

func conflictIf(broken bool, format string, args ...any) error {
	if broken {
		return conflict(format, args...)
	}
	return nil
}

func errIf(broken bool, err error) error {
	if broken {
		return err
	}
	return nil
}

// rejected returns a 400 from the REST layer, which the engine sends before any command runs.
func rejected(reason, format string, args ...any) error {
	return &fault{status: http.StatusBadRequest, reason: reason, detail: fmt.Sprintf(format, args...)}
}

// entityNotFound returns the 404 for a missing object that a request's body names.
func entityNotFound(what string) error {
	return &fault{status: http.StatusNotFound, reason: operationFailed, detail: "Entity not found: " + what}
}

// notModelled returns the 501 for something that a real engine can do and the simulator cannot.
func notModelled(what string) error {
	return &fault{
		status: http.StatusNotImplemented, reason: "Not Implemented", detail: "virtform-sim does not model " + what,
	}
}

func asFault(err error) *fault {
	var f *fault
	if errors.As(err, &f) {
		return f
	}
	return &fault{status: http.StatusInternalServerError, reason: operationFailed, detail: err.Error()}
}

// withOperation adds the name of the operation, such as "add VM", to a refusal. It returns other errors
// unchanged.
func withOperation(operation string, err error) error {
	if err == nil || !asFault(err).refusal {
		return err
	}
	f := *asFault(err)
	joint := ". "
	if strings.IndexAny(f.detail, " :") == 0 {
		joint = ""
	}
	f.detail, f.refusal = "[Cannot "+operation+joint+f.detail+"]", false
	return &f
}
