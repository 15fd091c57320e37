package storage

import (
	"context"
	"errors"
	"fmt"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/wait"
	"github.com/virtform/virtform/internal/wire"
)

// replications allows for the way that a job is deleted: it is only marked, and the
// guest's node removes it with its copy at the next round.
type replications struct{ generic.Store }

func (s replications) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	job, err := s.Store.Read(ctx, req)
	if job.Has("remove_job") {
		return nil, fmt.Errorf("%w: the job is being removed", generic.ErrNotFound)
	}
	return job, err
}

func (s replications) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if err := s.awaitRemoval(ctx, req); err != nil {
		return nil, err
	}
	return s.Store.Create(ctx, req)
}

func (s replications) Delete(ctx context.Context, req *generic.Request) error {
	if err := s.Store.Delete(ctx, req); err != nil {
		return err
	}
	return s.awaitRemoval(ctx, req)
}

// awaitRemoval returns once no marked job has the request's id.
func (s replications) awaitRemoval(ctx context.Context, req *generic.Request) error {
	return wait.Until(ctx, fmt.Sprintf("replication job %q to be removed", req.Values.String("id")), func(ctx context.Context) (bool, error) {
		job, err := s.Store.Read(ctx, req)
		if errors.Is(err, generic.ErrNotFound) {
			return true, nil
		}
		return !job.Has("remove_job"), err
	})
}
