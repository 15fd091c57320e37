// Package check tests a real engine using only reads, and compares its responses with the API's description.
//
// A report must be safe to post in public. It therefore holds only our own sentences, path templates, field
// names and counts, and never a value or the text of an error.
package check

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
	"github.com/virtform/virtform/spec"
)

// Probe is what a check needs of one kind of engine.
type Probe interface {
	Profile() Profile
	// Version returns the engine's version. It is the first request, so it also logs in.
	Version(ctx context.Context) (string, error)
	// Lacking returns the groups of privileges, each with only those that the login does not hold anywhere.
	Lacking(ctx context.Context) ([]Privileges, error)
	// Get sends a GET request and returns the whole response.
	Get(ctx context.Context, op *spec.Operation, args []string) (wire.Object, error)
	// Keys returns the values in a listing that can be used for a path parameter.
	Keys(parameter string, listing wire.Object) []string
	// Status returns the HTTP status that an error stands for, or 0.
	Status(err error) int
}

// Profile holds the facts about one kind of engine.
type Profile struct {
	Spec *spec.Document
	// Paths are read in this order. A path with a parameter must come after the listing that supplies it.
	Paths []string
	// These name the environment variables that hold the address, the CA and the login.
	Address, CA, Login string
}

// Privileges lists the privileges that one kind of task needs.
type Privileges struct {
	// Job completes "needed to".
	Job   string
	Names []string
	// Optional is true for a task that many users never need.
	Optional bool
}

// Without returns each group with only the privileges that are not held.
func Without(groups []Privileges, held map[string]bool) []Privileges {
	groups = slices.Clone(groups)
	for i := range groups {
		groups[i].Names = slices.DeleteFunc(slices.Clone(groups[i].Names), func(name string) bool { return held[name] })
	}
	return groups
}

// Check is one run of the check command.
type Check struct {
	Probe  Probe
	Report *Report
	Getenv func(string) string
	// Unverified is true if the settings turn off certificate verification.
	Unverified bool
	// Sample is how many objects of each listing are read one by one.
	Sample int
}

// Run fills in the report. It stops at a failure that makes the rest pointless.
func (c Check) Run(ctx context.Context) {
	version, err := c.Probe.Version(transport.Once(ctx))
	if !c.reportAccess(err) {
		return
	}
	c.reportVersion(version)
	c.reportPrivileges(ctx)
	c.readAll(ctx)
}

// reportAccess reports on the connection, TLS and the login, from the first request's error. It returns true
// if that request succeeded.
func (c Check) reportAccess(err error) bool {
	profile := c.Probe.Profile()
	problem := transport.ProblemOf(err)
	switch problem {
	case transport.Unreachable:
		return c.Report.Fail("connection", err,
			"no such host, nothing listening, or no TLS there; check %s", profile.Address)
	case transport.BadProxy:
		return c.Report.Fail("connection", err, "the proxy cannot be reached; check HTTPS_PROXY and NO_PROXY")
	case transport.NoProblem:
		if errors.As(err, new(*transport.Error)) {
			return c.Report.Fail("connection", err,
				"no answer came; check %s, and any firewall or proxy on the way", profile.Address)
		}
	}
	c.Report.add(passed, "connection", nil, "the address answers")
	switch {
	case problem == transport.UnknownCA:
		return c.Report.Fail("TLS", err,
			"the certificate is not signed by a trusted CA; give the engine's CA in %s", profile.CA)
	case problem == transport.WrongName:
		return c.Report.Fail("TLS", err, "the certificate is for another name; use that name in %s", profile.Address)
	case problem == transport.BadTLS:
		return c.Report.Fail("TLS", err, "the certificate is not valid now, or the handshake was refused")
	case strings.HasPrefix(strings.ToLower(strings.TrimSpace(c.Getenv(profile.Address))), "http:"):
		c.Report.add(warned, "TLS", nil, "not in use; %s should start with https", profile.Address)
	case c.Unverified:
		c.Report.add(warned, "TLS", nil,
			"the certificate is not verified; give the engine's CA in %s instead", profile.CA)
	default:
		c.Report.add(passed, "TLS", nil, "the certificate is trusted")
	}
	switch status := c.Probe.Status(err); {
	case err == nil:
		c.Report.add(passed, "login", nil, "accepted")
		return true
	case errors.As(err, new(*transport.RefusedError)),
		status == http.StatusUnauthorized, status == http.StatusForbidden:
		return c.Report.Fail("login", err, "refused; check %s", profile.Login)
	}
	return c.Report.Fail("login", err,
		"the answer is not this engine's; check %s, and any proxy on the way", profile.Address)
}

// versionNumber matches only the number, because the engine's operator can set the product's name.
var versionNumber = regexp.MustCompile(`(\d+\.\d+)(\.\d+)?$`)

func (c Check) reportVersion(version string) {
	described := c.Probe.Profile().Spec.Versions.Releases()
	switch number := versionNumber.FindStringSubmatch(version); {
	case number == nil:
		c.Report.add(warned, "version", nil, "the engine gives no version number")
	case number[0] != version:
		c.Report.add(warned, "version", nil, "a vendor's build, %s", number[0])
	case !slices.ContainsFunc(described, func(v string) bool { return strings.HasPrefix(v+".", number[1]+".") }):
		c.Report.add(warned, "version", nil, "%s; the API is described for %s",
			version, strings.Join(described, ", "))
	default:
		c.Report.add(passed, "version", nil, "%s", version)
	}
}

func (c Check) reportPrivileges(ctx context.Context) {
	groups, err := c.Probe.Lacking(ctx)
	if err != nil {
		c.Report.add(warned, "privileges", err, "the login's grants cannot be read")
		return
	}
	groups = slices.DeleteFunc(groups, func(g Privileges) bool { return len(g.Names) == 0 })
	if len(groups) == 0 {
		c.Report.add(passed, "privileges", nil, "enough to manage guests")
	}
	for _, g := range groups {
		outcome := failed
		if g.Optional {
			outcome = warned
		}
		c.Report.add(outcome, "privileges", nil, "missing %s, needed to %s", strings.Join(g.Names, ", "), g.Job)
	}
}
