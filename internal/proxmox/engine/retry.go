package engine

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/transport/wait"
)

// briefFaultTimeout is how long a fault that usually passes at once is retried.
const briefFaultTimeout = 10 * time.Second

var volumeNotSeen = regexp.MustCompile(`volume '?[^' ]+'? does not exist`)

// retryLocked repeats work that was refused by a lock, or whose task did not start.
func retryLocked(ctx context.Context, do func(context.Context) error) error {
	return retryRefused(ctx, Path{}, do)
}

// retryRefused repeats a request while the cluster refuses it for a temporary reason. The cluster has done
// nothing in these cases, so repeating is safe.
func retryRefused(ctx context.Context, path Path, do func(context.Context) error) error {
	ctx, cancel := withDefaultTimeout(ctx)
	defer cancel()
	var firstBriefFault time.Time
	retryable := func(err error) bool {
		if !isBriefFault(err, path) {
			return errors.Is(err, ErrLockTimeout) || errors.Is(err, ErrLocked)
		}
		if firstBriefFault.IsZero() {
			firstBriefFault = time.Now()
		}
		return time.Since(firstBriefFault) < briefFaultTimeout
	}
	return wait.Retry(ctx, "a lock to be released", retryable, do)
}

func isBriefFault(err error, path Path) bool {
	// On NFS, a node may not see the volume of a clone for a few seconds.
	resizesNewVolume := strings.HasSuffix(path.Template, "/resize") && volumeNotSeen.MatchString(err.Error())
	return resizesNewVolume || errors.Is(err, errNoWorker)
}
