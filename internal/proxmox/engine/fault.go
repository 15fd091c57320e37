package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/wire"
)

// The kinds of failure that callers act on. A [Fault] or [TaskError] matches at
// most one under [errors.Is].
var (
	// ErrNotFound is the cluster's own word that an object does not exist. A
	// guest that moved to another node gets it too.
	ErrNotFound = generic.ErrNotFound
	// ErrExists is a name or id that is taken.
	ErrExists = errors.New("already exists")
	// ErrLockTimeout is a file or cluster lock that was not obtained in time.
	ErrLockTimeout = errors.New("lock timeout")
	// ErrLocked is a guest that is locked for a backup, clone or the like.
	ErrLocked = errors.New("the guest is locked")
	// ErrDigest is a configuration that changed since it was read.
	ErrDigest = errors.New("the configuration changed meanwhile")
	// ErrInUse is a subnet that still has leases.
	ErrInUse = errors.New("still in use")
	// ErrCredentials is a refused login, ticket or token.
	ErrCredentials = errors.New("the credentials were refused")
	// ErrPermission is a missing privilege.
	ErrPermission = errors.New("permission denied")
	// ErrRootOnly is something that only root@pam with a password may do.
	ErrRootOnly = errors.New("only root@pam may do this")
	// ErrNoTokens is something that no API token may do.
	ErrNoTokens = errors.New("not available to API tokens")
	// ErrNodeDown is a node that the cluster cannot reach. Nothing was done.
	ErrNodeDown = generic.ErrUnreachable
	// ErrNoAgent is a guest agent that is off or silent, or a guest that is stopped.
	ErrNoAgent = errors.New("no guest agent answers")
	// ErrUnsupported is a call that this version does not have.
	ErrUnsupported = errors.New("not implemented")
	// ErrLostAnswer is a write that may or may not have happened.
	ErrLostAnswer = transport.ErrAnswerLost
)

// statusNodeUnreachable is the answer of a node that could not connect to
// another. Higher statuses mean that the exchange broke later.
const statusNodeUnreachable = 595

// kindsByText classifies messages, since nearly every failure has status 500.
// The first match wins.
var kindsByText = []struct {
	pattern *regexp.Regexp
	kind    error
}{
	{regexp.MustCompile(`can't lock file .* got timeout|got lock request timeout`), ErrLockTimeout},
	{regexp.MustCompile(`(VM|CT)( \d+)? is locked \(`), ErrLocked},
	{regexp.MustCompile(`file changed? by other user`), ErrDigest},
	{regexp.MustCompile(`(?i)only root (can|may)|only allowed for root@pam|user != root@pam`), ErrRootOnly},
	{regexp.MustCompile(`not available with API token`), ErrNoTokens},
	{regexp.MustCompile(`Permission check failed`), ErrPermission},
	{regexp.MustCompile(`guest agent is not running|No QEMU guest agent|VM \d+ (is )?not running|command 'guest-.* got timeout`), ErrNoAgent},
	{regexp.MustCompile(`(?i)already (exists|defined)|refusing to override existing file`), ErrExists},
	{regexp.MustCompile(`cannot delete subnet .* not empty`), ErrInUse},
	// These are about something else than the object that was asked for.
	{regexp.MustCompile(`(?i)no such (file|cluster node|device|host)|command not found|(directory|path) .* does not exist`), nil},
	{regexp.MustCompile(`(?i)does ?n[o']t exist|no such |no rule at position|not HA managed|' not (found|defined)`), ErrNotFound},
}

func kindOf(text string) error {
	for _, entry := range kindsByText {
		if entry.pattern.MatchString(text) {
			return entry.kind
		}
	}
	return nil
}

// Fault is a request that the cluster refused.
type Fault struct {
	Request string // method and path
	Status  int
	Message string
	// Errors holds the complaint about each parameter.
	Errors map[string]string

	kind   error
	advice string
}

func (f *Fault) Error() string {
	text := fmt.Sprintf("%s answered %d: %s", f.Request, f.Status, f.words())
	if f.advice != "" {
		text = strings.TrimSuffix(text, ".") + ". " + f.advice
	}
	return text
}

// Unwrap gives the fault's kind.
func (f *Fault) Unwrap() error { return f.kind }

// Members gives the parameters that the cluster complains about.
func (f *Fault) Members() []string { return slices.Sorted(maps.Keys(f.Errors)) }

func (f *Fault) words() string {
	parts := []string{f.Message}
	for _, name := range f.Members() {
		parts = append(parts, name+": "+f.Errors[name])
	}
	return strings.Join(parts, " ")
}

// perlLocation is what Perl appends to a message that lacks a line end.
var perlLocation = regexp.MustCompile(` at /\S+ line \d+\.`)

func oneLine(text string) string {
	return strings.Join(strings.Fields(perlLocation.ReplaceAllString(text, "")), " ")
}

// newFault reads a refusal. Body is nil unless it is the API's own JSON: only
// then do the words count, so that a proxy's page is never "not found".
func newFault(request string, resp *http.Response, body wire.Object) *Fault {
	// Older versions have the message in the reason phrase alone.
	reason := strings.TrimPrefix(resp.Status, strconv.Itoa(resp.StatusCode))
	f := &Fault{Request: request, Status: resp.StatusCode, Message: oneLine(cmp.Or(body.String("message"), reason))}
	complaints := body.Object("errors")
	f.Errors = make(map[string]string, len(complaints))
	for name, complaint := range complaints {
		text, _ := wire.Of(complaint).Text()
		f.Errors[name] = oneLine(text)
	}
	switch {
	case f.Status == http.StatusUnauthorized:
		f.kind = ErrCredentials
	case f.Status >= statusNodeUnreachable:
		f.kind = ErrNodeDown
	case body == nil:
	case f.Status == http.StatusNotImplemented:
		f.kind = ErrUnsupported
	case f.Status == http.StatusForbidden:
		if f.kind = kindOf(f.words()); !errors.Is(f, ErrRootOnly) && !errors.Is(f, ErrNoTokens) {
			f.kind = ErrPermission
		}
	default:
		f.kind = kindOf(f.words())
	}
	return f
}
