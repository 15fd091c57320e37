package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	configFile = ".goreleaser.yml"
	// buildDir must match the "dist" setting in configFile.
	buildDir = "dist/build"
)

// build is what GoReleaser made.
type build struct {
	// programs holds the virtform executable of each platform.
	programs map[platform][]byte
	// archives holds the zip files of virtform and virtform-sim.
	archives []file
}

type platform struct {
	OS   string `json:"os"`
	Arch string `json:"arch"`
}

func (p platform) String() string { return p.OS + "_" + p.Arch }

// runGoReleaser builds a snapshot, which needs no tag and publishes nothing.
func runGoReleaser(ctx context.Context, version, platforms string) (*build, error) {
	config, err := os.ReadFile(configFile)
	if err != nil {
		return nil, err
	}
	if platforms != "" {
		if config, err = limitTargets(config, platforms); err != nil {
			return nil, err
		}
	}
	setup := exec.CommandContext(ctx, "go", "run", "./tools/setup", "goreleaser")
	setup.Stderr = os.Stderr
	path, err := setup.Output()
	if err != nil {
		return nil, fmt.Errorf("finding GoReleaser: %w", err)
	}
	defer func() { _ = os.RemoveAll(buildDir) }()
	// One build at a time lets virtform-sim reuse the packages compiled for virtform.
	cmd := exec.CommandContext(ctx, strings.TrimSpace(string(path)),
		"release", "--snapshot", "--clean", "--parallelism=1", "--timeout=2h", "--config=-")
	cmd.Env = append(os.Environ(), "VERSION="+version)
	cmd.Stdin = strings.NewReader(string(config))
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("goreleaser: %w", err)
	}
	return readBuild(buildDir)
}

// limitTargets returns the configuration with only the given platforms.
func limitTargets(config []byte, platforms string) ([]byte, error) {
	var parsed struct {
		Builds []struct {
			Targets []string       `yaml:"targets"`
			Others  map[string]any `yaml:",inline"`
		} `yaml:"builds"`
		Others map[string]any `yaml:",inline"`
	}
	if err := yaml.Unmarshal(config, &parsed); err != nil {
		return nil, fmt.Errorf("%s: %w", configFile, err)
	}
	wanted := strings.Fields(strings.NewReplacer(",", " ", "/", "_").Replace(platforms))
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	for i, b := range parsed.Builds {
		isUnknown := func(target string) bool { return !slices.Contains(b.Targets, target) }
		if len(wanted) == 0 || slices.ContainsFunc(wanted, isUnknown) {
			choices := strings.ReplaceAll(strings.Join(b.Targets, ","), "_", "/")
			return nil, fmt.Errorf("PLATFORMS is %q: choose from %s", platforms, choices)
		}
		parsed.Builds[i].Targets = wanted
	}
	return yaml.Marshal(parsed)
}

func readBuild(dir string) (*build, error) {
	list, err := os.ReadFile(filepath.Join(dir, "artifacts.json"))
	if err != nil {
		return nil, err
	}
	var artifacts []struct {
		Name, Path, Type, Goos, Goarch string
		Extra                          struct{ ID string }
	}
	if err := json.Unmarshal(list, &artifacts); err != nil {
		return nil, fmt.Errorf("GoReleaser's list of artifacts: %w", err)
	}
	built := &build{programs: map[platform][]byte{}}
	for _, a := range artifacts {
		isProgram := a.Type == "Binary" && a.Extra.ID == "virtform"
		if !isProgram && a.Type != "Archive" {
			continue
		}
		data, err := os.ReadFile(a.Path)
		if err != nil {
			return nil, err
		}
		if isProgram {
			built.programs[platform{a.Goos, a.Goarch}] = data
		} else {
			built.archives = append(built.archives, file{a.Name, data})
		}
	}
	return built, nil
}
