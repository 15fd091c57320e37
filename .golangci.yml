version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gocyclo
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    gocyclo:
      min-complexity: 25
    lll:
      line-length: 120
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: unused-parameter
    staticcheck:
      # Errors are shown to users as they are, and may start with a name or hold sentences.
      checks: [all, -ST1000, -ST1003, -ST1005]
    depguard:
      rules:
        shared-code-knows-no-engine:
          files: ["**/internal/{transport,attr,generic,guest,effect,serve}/**", "**/internal/acctest/*.go"]
          deny:
            - {pkg: github.com/virtform/virtform/internal/ovirt, desc: shared code never asks which engine it serves}
            - {pkg: github.com/virtform/virtform/internal/proxmox, desc: shared code never asks which engine it serves}
        ovirt-stands-alone:
          files: ["**/internal/ovirt/**"]
          deny:
            - {pkg: github.com/virtform/virtform/internal/proxmox, desc: the engines never import each other}
        proxmox-stands-alone:
          files: ["**/internal/proxmox/**"]
          deny:
            - {pkg: github.com/virtform/virtform/internal/ovirt, desc: the engines never import each other}
        simulators-follow-the-engine:
          files: ["**/internal/sim/**"]
          list-mode: lax
          allow: [github.com/virtform/virtform/internal/sim, github.com/virtform/virtform/internal/attr/shacrypt]
          deny:
            - {pkg: github.com/virtform/virtform/internal, desc: a simulator imports no provider code}
        simulators-stay-out-of-the-product:
          files: ["**/internal/**", "**/main.go", "!$test", "!**/tools/**", "!**/internal/sim/**", "!**/internal/acctest/**", "!**/internal/*/*test/**"]
          deny:
            - {pkg: github.com/virtform/virtform/internal/sim, desc: only tests and tools link the simulators}
        lowest-layers:
          files: ["**/internal/transport/**", "**/internal/{ovirt,proxmox}/api/**"]
          deny:
            - {pkg: github.com/virtform/virtform/internal/generic, desc: imports point down}
            - {pkg: github.com/virtform/virtform/internal/guest, desc: imports point down}
            - {pkg: github.com/virtform/virtform/internal/attr, desc: imports point down}
            - {pkg: github.com/virtform/virtform/internal/ovirt/engine, desc: imports point down}
            - {pkg: github.com/virtform/virtform/internal/proxmox/engine, desc: imports point down}
        attributes-know-no-life-cycle:
          files: ["**/internal/{attr,effect}/**"]
          deny:
            - {pkg: github.com/virtform/virtform/internal/generic, desc: imports point down}
            - {pkg: github.com/virtform/virtform/internal/guest, desc: imports point down}
        adapters-know-no-overlay:
          files: ["**/internal/{ovirt,proxmox}/engine/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/virtform/virtform/internal/ovirt/api
            - github.com/virtform/virtform/internal/ovirt/engine
            - github.com/virtform/virtform/internal/proxmox/api
            - github.com/virtform/virtform/internal/proxmox/engine
            - github.com/virtform/virtform/internal/proxmox/nodessh
            - github.com/virtform/virtform/internal/proxmox/property
          deny:
            - {pkg: github.com/virtform/virtform/internal/ovirt, desc: imports point down}
            - {pkg: github.com/virtform/virtform/internal/proxmox, desc: imports point down}
        overlays-know-no-provider:
          files: ["**/internal/{ovirt,proxmox}/**", "!$test", "!**/internal/*/*test/**"]
          deny:
            - {pkg: github.com/virtform/virtform/internal/ovirt/provider, desc: imports point down}
            - {pkg: github.com/virtform/virtform/internal/proxmox/provider, desc: imports point down}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [revive], text: "exported method .* should have comment"}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/virtform/virtform]
