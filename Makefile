PKGS      ?= ./...
TESTFLAGS ?=

PROGRAMS := shard persist-worker waystone bots
LINTER   := $(or $(shell command -v golangci-lint),bin/golangci-lint)
# 'make bin/buf' saves compiling it, where micromamba is installed.
export BUF := $(or $(wildcard $(CURDIR)/bin/buf),go tool -modfile=$(CURDIR)/tools/go.mod buf)

.PHONY: help build test lint lint-proto generate

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-11s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the programs into bin/
	CGO_ENABLED=0 go build -o bin/ $(addprefix ./cmd/,$(PROGRAMS))

test: ## Run the tests, or some: make test PKGS=./ack TESTFLAGS=-race
	go test $(TESTFLAGS) $(PKGS)

lint: $(LINTER) ## Lint the Go code and check its import layers; also takes PKGS
	$(LINTER) run $(PKGS)
	@bash .ci/check-imports $(PKGS)

lint-proto: ## Lint the .proto files
	$(BUF) lint

generate: ## Regenerate the code that comes from .proto files
	$(BUF) generate
	go generate ./...

bin/golangci-lint:
	bash .ci/install-tool github.com/golangci/golangci-lint/v2/cmd/golangci-lint 2.12.2 $@

bin/buf:
	bash .ci/install-tool github.com/bufbuild/buf/cmd/buf 1.66.0 $@
