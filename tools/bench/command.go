package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

// time runs tofu, and returns what it took.
func (t *trial) time(ctx context.Context, args ...string) (phase, error) {
	return t.timeCommand(t.Tofu(ctx, append(args, "-no-color", "-parallelism="+strconv.Itoa(t.fleet.parallelism))...))
}

func (t *trial) timeCommand(cmd *exec.Cmd) (phase, error) {
	start := time.Now()
	output, err := cmd.CombinedOutput()
	p := phase{wall: time.Since(start)}
	if err != nil {
		const shown = 3000
		return p, fmt.Errorf("%s: %w\n%s", cmd, err, output[max(0, len(output)-shown):])
	}
	fmt.Fprintf(os.Stderr, "  %s: %s took %.2f s\n", t.fleet.provider, cmd.Args[1], p.wall.Seconds())

	requests, err := t.newRequests()
	if err != nil {
		return p, err
	}
	var firstWrite time.Time
	for _, request := range requests {
		p.requests++
		p.bytes += request.RequestBytes + request.ResponseBytes
		if request.Write && firstWrite.IsZero() {
			firstWrite = request.Time
		}
		if !firstWrite.IsZero() {
			p.writing = request.Time.Sub(firstWrite)
		}
	}

	processes, err := readLines[usage](t.Env[meterLog])
	for _, process := range processes {
		p.CPU += process.CPU
		p.PeakBytes = max(p.PeakBytes, process.PeakBytes)
	}
	// A process's time includes that of its children.
	p.coreCPU = usageOf(cmd.ProcessState).CPU - p.CPU
	return p, errors.Join(err, os.RemoveAll(t.Env[meterLog]))
}

// newRequests returns the requests that the simulator has logged since the last call.
func (t *trial) newRequests() ([]server.Request, error) {
	requests, err := readLines[server.Request](filepath.Join(t.Dir, "requests.jsonl"))
	if err != nil {
		return nil, err
	}
	seen := t.requestsSeen
	t.requestsSeen = len(requests)
	return requests[seen:], nil
}

// readLines reads a file of JSON lines, which may not exist yet.
func readLines[T any](path string) ([]T, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var items []T
	for line := range bytes.Lines(data) {
		var item T
		if err := json.Unmarshal(line, &item); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		items = append(items, item)
	}
	return items, nil
}
