.DEFAULT_GOAL := help
.PHONY: help build install demo test test-race test-ci test-cloud-init test-guest soak testacc fixtures
.PHONY: generate check-generated spec bench release fmt lint clean

# Prints a program's path, installing a pinned one under .tools/ if PATH has none.
setup = $$(go run ./tools/setup $(1))
# Starts a command that runs tests with real tofu, and with a newer Terraform for what OpenTofu lacks.
with_tofu = tofu=$(call setup,tofu) && TF_ACC_TERRAFORM_PATH="$${TF_ACC_TERRAFORM_PATH:-$$tofu}" \
	VIRTFORM_TERRAFORM="$${VIRTFORM_TERRAFORM-$(call setup,terraform)}"
# The linter's cache holds absolute paths, so a cache shared with another checkout reports that one's files.
export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache
guest_packages = $(addprefix internal/,guest ovirt/vm proxmox/driver proxmox/vm proxmox/container acctest/contract)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build virtform, both providers and virtform-sim into bin/
	go build -ldflags '-s -w' -o bin/ . ./tools/virtform-sim
	ln -f bin/virtform bin/terraform-provider-ovirt
	ln -f bin/virtform bin/terraform-provider-proxmox

install: build ## Copy both providers to where tofu init finds them
	bin/virtform install

demo: build ## Repair a VM, then roll an image through three, on a simulator [ENGINE=ovirt|proxmox]
	@tofu=$(call setup,tofu) && go run ./tools/demo -tofu "$$tofu" -engine "$(or $(ENGINE),ovirt)"

test: ## Run every test, with real tofu against the simulators [PKG=./... RUN=regexp]
	$(with_tofu) GOGC=400 go test -vet=off -timeout 18m $(if $(RUN),-run '$(RUN)') $(or $(PKG),./...)

test-race: ## Run the guests' tests with the race detector, which needs a C compiler
	$(with_tofu) GOGC=400 go test -race -vet=off -timeout 18m $(if $(RUN),-run '$(RUN)') $(or $(PKG),$(guest_packages:%=./%))

test-ci: test-race ## Run every test once, and the guests' with the race detector
	@$(MAKE) --no-print-directory test PKG="$(filter-out $(addprefix %/,$(guest_packages)),$(shell go list ./...))"

test-cloud-init: ## Have Debian's cloud-init parse a table of the Proxmox provider's images
	packages=$$(tools/guest/parser.sh) && VIRTFORM_CLOUD_INIT="$$packages" go test -count 1 ./internal/proxmox/cloudinit

test-guest: ## Boot a Debian guest in QEMU with the images that the provider uploads (slow)
	guest=$$(tools/guest/image.sh) && $(with_tofu) VIRTFORM_GUEST="$$guest" \
		go test -count 1 -timeout 50m -v ./internal/proxmox/vm/boottest

soak: ## Run the whole sweep of faults, of which make test runs a sample [RUN=regexp]
	$(with_tofu) VIRTFORM_SWEEP=all go test -count 1 -timeout 3h \
		-run '$(or $(RUN),^TestSweep|^TestMoveSurvivesAFaultAtEachWrite$$)' ./internal/acctest/contract ./internal/proxmox/disk

testacc: ## Try the main features on the real engine that the environment names
	$(with_tofu) TF_ACC=1 go test -C internal/acctest/acceptance -count 1 -timeout 120m

fixtures: ## Record a release's states for the upgrade tests: FROM=<its virtform> RELEASE=0.1.0
	@test -n "$(FROM)" && test -n "$(RELEASE)" || { echo 'Usage: make fixtures FROM=bin/virtform RELEASE=0.1.0' >&2; exit 1; }
	$(with_tofu) VIRTFORM_RECORD_FROM="$(abspath $(FROM))" VIRTFORM_RECORD_RELEASE="$(RELEASE)" \
		go test -count 1 -parallel 16 -run '^TestRecordFixtures$$' ./internal/acctest/upgrade

generate: ## Write clients, schemas, the schema snapshot and the manual from spec/
	go run ./tools/generate
	go run ./tools/snapshot
	go run ./tools/docs

check-generated: ## Fail if "make generate" changes any file
	@before=$$(git ls-files -co --exclude-standard | xargs cksum 2>/dev/null) && $(MAKE) --no-print-directory generate && \
	if [ "$$before" != "$$(git ls-files -co --exclude-standard | xargs cksum 2>/dev/null)" ]; then \
		git status --short; echo 'Generated files were out of date. Commit what "make generate" wrote.' >&2; exit 1; \
	fi

spec: ## Add an engine version to spec/: ENGINE=ovirt FROM=<file or URL> VERSION=4.5.7
	@go run ./tools/spec -engine "$$ENGINE" -from "$$FROM" -version "$$VERSION"

bench: build ## Time fleets on the simulators, with fast and slow tasks [ENGINE= VMS=20,200,1000 PEER=<a peer's binary>]
	@tofu=$(call setup,tofu) && go run ./tools/bench -tofu "$$tofu" -engine "$$ENGINE" -vms "$$VMS" -peer "$$PEER" $(BENCHFLAGS)

release: ## Fill dist/ with archives and a registry site: VERSION=0.1.0
	go run ./tools/release -version "$$VERSION"

fmt: ## Format the Go code and the examples
	$(call setup,golangci-lint) fmt
	$(call setup,tofu) fmt -recursive examples

lint: ## Run go vet and golangci-lint, and check the examples' format
	go vet ./...
	$(call setup,golangci-lint) run
	$(call setup,tofu) fmt -check -diff -recursive examples

clean: ## Remove what the other targets built or installed, but for dist/
	rm -rf bin .tools
