package transport

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"syscall"
)

var (
	// ErrResponseLost matches the failure of a write that the engine may have carried out. Check the engine's
	// state before sending it again.
	ErrResponseLost = errors.New("the answer was lost")
	// ErrTooLarge matches a response that is larger than [Config.MaxResponseBytes], or has too many items.
	ErrTooLarge = errors.New("the answer is larger than the limit")

	errStalled = errors.New("no answer")
)

// Problem is a kind of mistake in the connection settings.
type Problem int

// A provider turns these problems into advice about its own arguments.
const (
	NoProblem   Problem = iota // nothing points to the settings
	Unreachable                // no such host, nothing listening, or no TLS there
	UnknownCA                  // the certificate is from no trusted authority
	WrongName                  // the certificate is for another name
	BadTLS                     // an expired certificate or a refused handshake
	BadProxy                   // the proxy cannot be reached
)

// Error is a request that got no usable response. Its text is one line and holds
// no query, header or body.
type Error struct {
	Method, Path string
	Host         string
	Sent         bool // the request may have reached the engine
	Write        bool
	Err          error
}

func (e *Error) Error() string {
	if _, text := e.diagnose(); text != "" {
		return text
	}
	if e.Is(ErrResponseLost) {
		return fmt.Sprintf("%s on %s may or may not have been carried out: %v", e.Method+" "+e.Path, e.Host, e.Err)
	}
	return fmt.Sprintf("%s on %s: %v", e.Method+" "+e.Path, e.Host, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Is makes a write that was sent match [ErrResponseLost].
func (e *Error) Is(target error) bool { return target == ErrResponseLost && e.Sent && e.Write }

// ProblemOf returns the mistake in the settings that err suggests, if any.
func ProblemOf(err error) Problem {
	var failed *Error
	if !errors.As(err, &failed) {
		return NoProblem
	}
	problem, _ := failed.diagnose()
	return problem
}

func (e *Error) diagnose() (Problem, string) {
	var (
		op      *net.OpError
		name    x509.HostnameError
		invalid *tls.CertificateVerificationError
	)
	errors.As(e.Err, &op)
	switch {
	case e.Sent:
		return NoProblem, ""
	case op != nil && op.Op == "proxyconnect":
		return BadProxy, fmt.Sprintf("cannot reach the proxy for %s (%v); check HTTPS_PROXY and NO_PROXY",
			e.Host, op.Err)
	case errors.As(e.Err, new(x509.UnknownAuthorityError)):
		return UnknownCA, fmt.Sprintf("the TLS certificate of %s is not signed by a trusted CA", e.Host)
	case errors.As(e.Err, &name):
		return WrongName, fmt.Sprintf("the TLS certificate of %s is for another name (%v)", e.Host, name)
	case errors.As(e.Err, &invalid):
		return BadTLS, fmt.Sprintf("the TLS certificate of %s is not valid (%v)", e.Host, invalid.Err)
	case op != nil && op.Op == "remote error":
		return BadTLS, fmt.Sprintf("%s refused the TLS handshake (%v)", e.Host, op.Err)
	case errors.As(e.Err, new(tls.RecordHeaderError)):
		return Unreachable, e.Host + " does not speak HTTPS"
	case errors.As(e.Err, new(*net.DNSError)):
		return Unreachable, "cannot resolve the host name of " + e.Host
	case errors.Is(e.Err, syscall.ECONNREFUSED):
		return Unreachable, fmt.Sprintf("cannot connect to %s: connection refused", e.Host)
	case op != nil && op.Op == "dial":
		return Unreachable, fmt.Sprintf("cannot connect to %s: %v", e.Host, op.Err)
	}
	return NoProblem, ""
}
