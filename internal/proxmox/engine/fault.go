package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The kinds of failure that callers act on. A [Fault] or [TaskError] has at most
// one, and matches it under [errors.Is].
var (
	// ErrNotFound is the cluster's own word that an object in the request's path does
	// not exist. A guest that moved to another node gets it too.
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
	ErrNodeDown = fmt.Errorf("%w", generic.ErrUnreachable)
	// ErrNoAgent is a guest agent that is off or silent, or a guest that is stopped.
	ErrNoAgent = errors.New("no guest agent answers")
	// ErrUnsupported is a call that this version does not have.
	ErrUnsupported = errors.New("not implemented")
	// ErrResponseLost is a write that may or may not have happened.
	ErrResponseLost = transport.ErrResponseLost
	// ErrUnexplained is a failure whose message a proxy dropped. It may stand for any
	// other kind, so it proves nothing.
	ErrUnexplained = errors.New("the cluster gave no reason")
	// ErrStorageAway is a storage that is disabled, or that its node cannot activate.
	// Its volumes may well exist, so it also matches [generic.ErrUnreachable].
	ErrStorageAway = fmt.Errorf("the storage is not available: %w", generic.ErrUnreachable)
	// ErrNoStorage is a storage that the cluster does not define. Removing a storage
	// keeps its volumes, so it also matches [ErrStorageAway].
	ErrNoStorage = fmt.Errorf("the storage is not defined: %w", ErrStorageAway)
	// ErrMigratedToRules is a call for HA groups on a cluster that has turned them into rules.
	ErrMigratedToRules = errors.New("HA groups have been migrated to rules")

	// errNoWorker is a task that a busy node did not start. Nothing was done.
	errNoWorker = errors.New("the task did not start")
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
	{regexp.MustCompile(`guest agent is not running|No QEMU guest agent|` +
		`VM \d+ (is )?not running|command 'guest-.* got timeout`), ErrNoAgent},
	{regexp.MustCompile(`(?i)already (exists|defined)|refusing to override existing file`), ErrExists},
	{regexp.MustCompile(`cannot delete subnet .* not empty`), ErrInUse},
	{regexp.MustCompile(`got no worker upid`), errNoWorker},
	{regexp.MustCompile(`ha groups have been migrated to rules`), ErrMigratedToRules},
	{regexp.MustCompile(`(could not|unable to) activate storage|no such volume group|mount error|` +
		`storage '[^']+' is (not online|disabled|not available on node)`), ErrStorageAway},
}

func kindOf(text string) error {
	for _, entry := range kindsByText {
		if entry.pattern.MatchString(text) {
			return entry.kind
		}
	}
	return nil
}

// classify returns the kind of a failure. The request is a method and a path.
func classify(request, message string) error {
	return cmp.Or(kindOf(message), missingKind(request, message))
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
	text := fmt.Sprintf("%s answered %d: %s", f.Request, f.Status, f.fullMessage())
	if f.advice != "" {
		text = strings.TrimSuffix(text, ".") + ". " + f.advice
	}
	return text
}

// Unwrap gives the fault's kind.
func (f *Fault) Unwrap() error { return f.kind }

// BlamedFields gives the parameters that the cluster complains about.
func (f *Fault) BlamedFields() []string { return slices.Sorted(maps.Keys(f.Errors)) }

func (f *Fault) fullMessage() string {
	parts := []string{f.Message}
	for _, name := range f.BlamedFields() {
		parts = append(parts, name+": "+f.Errors[name])
	}
	return strings.Join(parts, " ")
}

// perlLocation is what Perl appends to a message that lacks a line end.
var perlLocation = regexp.MustCompile(` at /\S+ line \d+\.`)

var urlInText = regexp.MustCompile(`(?i)\b(https?|ftp)://\S+`)

// withoutURLSecrets cuts each URL down to its scheme and host. A password, a token in
// the path or a signature would otherwise reach errors through the cluster's messages.
func withoutURLSecrets(text string) string {
	return urlInText.ReplaceAllStringFunc(text, func(found string) string {
		parsed, err := url.Parse(found)
		if err != nil {
			return "(a URL)"
		}
		return parsed.Scheme + "://" + parsed.Host + "/..."
	})
}

func oneLine(text string) string {
	text = withoutURLSecrets(text)
	return strings.Join(strings.Fields(perlLocation.ReplaceAllString(text, "")), " ")
}

// newFault reads a refusal. Body is nil unless it is the API's own JSON: only
// then do the words count, so that a proxy's page is never "not found".
func newFault(request string, resp *http.Response, body wire.Object) *Fault {
	// Older versions have the message in the reason phrase alone.
	reason := strings.TrimPrefix(resp.Status, strconv.Itoa(resp.StatusCode))
	f := &Fault{Request: request, Status: resp.StatusCode, Message: oneLine(cmp.Or(body.String("message"), reason))}
	fieldErrors := body.Object("errors")
	f.Errors = make(map[string]string, len(fieldErrors))
	for name, fieldError := range fieldErrors {
		text, _ := wire.Of(fieldError).Text()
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
		f.kind = kindOf(f.fullMessage())
		if !errors.Is(f, ErrRootOnly) && !errors.Is(f, ErrNoTokens) {
			f.kind = ErrPermission
		}
	case f.Status == http.StatusInternalServerError && (f.Message == "" || f.Message == http.StatusText(f.Status)):
		f.kind = ErrUnexplained
	default:
		f.kind = classify(request, f.fullMessage())
	}
	return f
}
