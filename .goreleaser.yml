# `make release VERSION=0.1.0` runs GoReleaser through tools/release, which then
# packs the virtform executable under each provider's name, signs, and writes
# the site. So each platform is compiled and linked once.
version: 2
project_name: virtform
dist: dist/build

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - &build
    id: virtform
    binary: virtform
    main: .
    env: [CGO_ENABLED=0]
    # The same source must give the same bytes: a site refuses others.
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
  - <<: *build
    id: virtform-sim
    binary: virtform-sim
    main: ./tools/virtform-sim

archives:
  - &archive
    id: virtform
    ids: [virtform]
    formats: [zip]
    name_template: "{{ .Binary }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    # The manual goes with the command, for sites that have no internet. The providers'
    # own archives hold only the executable, so that one lock file fits every way to install.
    files:
      - LICENSE
      - README.md
      - CONTRIBUTING.md
      - spec/README.md
      - docs/*.md
      - docs/*.svg
      - docs/guides
      - docs/ovirt
      - docs/proxmox
      - examples/**/*.tf
      - examples/**/*.sh
  - <<: *archive
    id: virtform-sim
    ids: [virtform-sim]
    files: [LICENSE]

# Each provider needs a list of its own, so tools/release writes them all.
checksum:
  disable: true
changelog:
  disable: true
