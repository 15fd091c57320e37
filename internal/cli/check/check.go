// Package check tries a real engine with reads alone, and compares its answers
// with the generated client and with the API's description.
//
// A report is meant to be pasted in public. So it holds our own sentences, path
// templates, members' names and numbers, and never a value or an error's text.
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
	// Version makes the first request, and so logs in.
	Version(ctx context.Context) (string, error)
	// Lacking gives the groups of privileges, each with those that the login holds nowhere.
	Lacking(ctx context.Context) ([]Privileges, error)
	// Get makes a read, and gives its whole answer.
	Get(ctx context.Context, op *spec.Operation, args []string) (wire.Object, error)
	// Keys picks from a listing the values for a path's parameter.
	Keys(parameter string, listing wire.Object) []string
	// Status gives the HTTP status that an error stands for, or 0.
	Status(err error) int
}

// Profile holds the facts about one kind of engine.
type Profile struct {
	Spec *spec.Document
	// Paths are read in this order. Each parameter needs its listing earlier.
	Paths []string
	// The variables that hold the address, the CA and the login.
	Address, CA, Login string
}

// Privileges are what one job needs.
type Privileges struct {
	// Job completes "needed to".
	Job   string
	Names []string
	// Optional jobs are those that many never do.
	Optional bool
}

// Without gives each group with only the privileges that are not held.
func Without(groups []Privileges, held map[string]bool) []Privileges {
	groups = slices.Clone(groups)
	for i := range groups {
		groups[i].Names = slices.DeleteFunc(slices.Clone(groups[i].Names), func(name string) bool { return held[name] })
	}
	return groups
}

// Check is one run.
type Check struct {
	Probe  Probe
	Report *Report
	Getenv func(string) string
	// Unverified is whether the settings turn off the check of the certificate.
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

// reportAccess tells how far the first request came, and whether it succeeded.
func (c Check) reportAccess(err error) bool {
	profile, problem := c.Probe.Profile(), transport.ProblemOf(err)
	switch problem {
	case transport.Unreachable:
		return c.Report.Fail("connection", err, "no such host, nothing listening, or no TLS there; check %s", profile.Address)
	case transport.BadProxy:
		return c.Report.Fail("connection", err, "the proxy cannot be reached; check HTTPS_PROXY and NO_PROXY")
	case transport.NoProblem:
		if errors.As(err, new(*transport.Error)) {
			return c.Report.Fail("connection", err, "no answer came; check %s, and any firewall or proxy on the way", profile.Address)
		}
	}
	c.Report.add(passed, "connection", nil, "the address answers")
	switch {
	case problem == transport.UnknownCA:
		return c.Report.Fail("TLS", err, "the certificate is not signed by a trusted CA; give the engine's CA in %s", profile.CA)
	case problem == transport.WrongName:
		return c.Report.Fail("TLS", err, "the certificate is for another name; use that name in %s", profile.Address)
	case problem == transport.BadTLS:
		return c.Report.Fail("TLS", err, "the certificate is not valid now, or the handshake was refused")
	case strings.HasPrefix(strings.ToLower(strings.TrimSpace(c.Getenv(profile.Address))), "http:"):
		c.Report.add(warned, "TLS", nil, "not in use; %s should start with https", profile.Address)
	case c.Unverified:
		c.Report.add(warned, "TLS", nil, "the certificate is not verified; give the engine's CA in %s instead", profile.CA)
	default:
		c.Report.add(passed, "TLS", nil, "the certificate is trusted")
	}
	switch status := c.Probe.Status(err); {
	case err == nil:
		c.Report.add(passed, "login", nil, "accepted")
		return true
	case errors.As(err, new(*transport.RefusedError)), status == http.StatusUnauthorized, status == http.StatusForbidden:
		return c.Report.Fail("login", err, "refused; check %s", profile.Login)
	}
	return c.Report.Fail("login", err, "the answer is not this engine's; check %s, and any proxy on the way", profile.Address)
}

// versionNumber leaves out a product's name, which whoever runs the engine can set.
var versionNumber = regexp.MustCompile(`(\d+\.\d+)(\.\d+)?$`)

func (c Check) reportVersion(version string) {
	described := c.Probe.Profile().Spec.Versions.Releases()
	switch number := versionNumber.FindStringSubmatch(version); {
	case number == nil:
		c.Report.add(warned, "version", nil, "the engine gives no version number")
	case number[0] != version:
		c.Report.add(warned, "version", nil, "a vendor's build, %s", number[0])
	case !slices.ContainsFunc(described, func(v string) bool { return strings.HasPrefix(v+".", number[1]+".") }):
		c.Report.add(warned, "version", nil, "%s; the API is described for %s", version, strings.Join(described, ", "))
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
