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

// These are the kinds of failure that callers act on. A [Fault] or [TaskError] has at most one kind, and
// matches it with [errors.Is].
var (
	// ErrNotFound means that the cluster itself reported an object in the request's path as missing. It also
	// does so for a guest that has moved to another node.
	ErrNotFound = generic.ErrNotFound
	// ErrExists means that a name or id is taken.
	ErrExists = errors.New("already exists")
	// ErrLockTimeout means that the cluster did not get a file lock or a cluster lock in time.
	ErrLockTimeout = errors.New("lock timeout")
	// ErrLocked means that the guest is locked for a backup, a clone or a similar task.
	ErrLocked = errors.New("the guest is locked")
	// ErrDigest means that a configuration has changed since it was read.
	ErrDigest = errors.New("the configuration changed meanwhile")
	// ErrInUse means that a subnet still has leases.
	ErrInUse = errors.New("still in use")
	// ErrCredentials means that the cluster refused the password, ticket or token.
	ErrCredentials = errors.New("the credentials were refused")
	// ErrPermission means that the login lacks a privilege.
	ErrPermission = errors.New("permission denied")
	// ErrRootOnly means that only root@pam, logged in with a password, may do this.
	ErrRootOnly = errors.New("only root@pam may do this")
	// ErrNoTokens means that no API token may do this.
	ErrNoTokens = errors.New("not available to API tokens")
	// ErrNodeDown means that the cluster cannot reach the node. Nothing was done.
	ErrNodeDown = fmt.Errorf("%w", generic.ErrUnreachable)
	// ErrNoAgent means that the guest agent is disabled or does not respond, or that the guest is stopped.
	ErrNoAgent = errors.New("no guest agent answers")
	// ErrUnsupported means that the cluster's version does not have the operation.
	ErrUnsupported = errors.New("not implemented")
	// ErrResponseLost means that no response arrived, so the write may or may not have happened.
	ErrResponseLost = transport.ErrResponseLost
	// ErrUnexplained means that a proxy dropped the failure's message. The real cause may be of any other
	// kind, so callers must conclude nothing from it.
	ErrUnexplained = errors.New("the cluster gave no reason")
	// ErrStorageUnavailable means that a storage is disabled, or that its node cannot activate it. Its volumes may
	// still exist, so the error also matches [generic.ErrUnreachable].
	ErrStorageUnavailable = fmt.Errorf("the storage is not available: %w", generic.ErrUnreachable)
	// ErrNoStorage means that the cluster has no such storage. Removing a storage keeps its volumes, so the
	// error also matches [ErrStorageUnavailable].
	ErrNoStorage = fmt.Errorf("the storage is not defined: %w", ErrStorageUnavailable)
	// ErrNoCeph means that Ceph is not installed on the node, or not set up.
	ErrNoCeph = errors.New("Ceph is not set up")
	// ErrMigratedToRules means that the cluster has replaced HA groups with rules.
	ErrMigratedToRules = errors.New("HA groups have been migrated to rules")

	// errNoWorker means that a busy node did not start the task. Nothing was done.
	errNoWorker = errors.New("the task did not start")
)

// statusNodeUnreachable is the status with which a node reports that it could not connect to another node. A
// higher status means that the exchange between them failed later.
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
	{regexp.MustCompile(`binary not installed: \S*ceph|pveceph configuration not (initialized|enabled)`), ErrNoCeph},
	{regexp.MustCompile(`ha groups have been migrated to rules`), ErrMigratedToRules},
	{regexp.MustCompile(`(could not|unable to) activate storage|no such volume group|mount error|` +
		`storage '[^']+' is (not online|disabled|not available on node)`), ErrStorageUnavailable},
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
	// Errors maps each rejected parameter to its error message.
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

// Unwrap returns the fault's kind.
func (f *Fault) Unwrap() error { return f.kind }

// BlamedFields returns the names of the parameters that the cluster rejected.
func (f *Fault) BlamedFields() []string { return slices.Sorted(maps.Keys(f.Errors)) }

func (f *Fault) fullMessage() string {
	parts := []string{f.Message}
	for _, name := range f.BlamedFields() {
		parts = append(parts, name+": "+f.Errors[name])
	}
	return strings.Join(parts, " ")
}

// perlLocation matches the source location that Perl appends to a message without a final newline.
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

// oneLine prepares a message of the cluster for an error: one line, without secrets or source locations.
func oneLine(text string) string {
	text = withoutURLSecrets(text)
	return strings.Join(strings.Fields(perlLocation.ReplaceAllString(text, "")), " ")
}

// newFault builds the error for a failed response. Body is nil unless the response is the API's own JSON. The
// message is classified only in that case, so that a proxy's error page never counts as "not found".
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
