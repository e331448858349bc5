PKGS      ?= ./...
TESTFLAGS ?=
BENCH     ?= Arena$$
SEEDS     ?= 2000
CHAOS     ?= 10m

PROGRAMS := shard persist-worker waystone bots
LINTER   := $(or $(shell command -v golangci-lint),$(CURDIR)/bin/golangci-lint)
# 'make bin/buf' saves compiling it, where micromamba is installed.
export BUF := $(or $(wildcard $(CURDIR)/bin/buf),go tool -modfile=$(CURDIR)/tools/go.mod buf)
export PATH := $(PATH):$(CURDIR)/bin

.PHONY: help build dist test test-go test-ts test-e2e soak mutants chaos fuzz bench bench-failover bench-store \
	lint generate check-api baseline

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the programs into bin/
	go build -o bin/ $(addprefix ./cmd/,$(PROGRAMS))

dist: ## Build an archive for each system into dist/, or for some: make dist SYSTEMS=linux/amd64
	bash .ci/dist $(SYSTEMS)

test: test-go test-ts test-e2e ## Run all the tests

test-go: ## Run the Go tests that need no programs, or some: make test-go PKGS=./ack TESTFLAGS=-race
	go test $(TESTFLAGS) $$(go list $(PKGS) | grep -v /internal/e2e)

test-ts: node_modules ## Run the TypeScript client's tests
	npm test

# These run after the rest, since a node that is starved of CPU for 3 s is evicted.
test-e2e: node_modules ## Test the built programs as processes, and in a browser
	go test -count 1 -parallel 5 ./internal/e2e

soak: ## Run the simulation on SEEDS seeds
	go test -count 1 -timeout 0 ./internal/simulation -seeds $(SEEDS)

mutants: ## Show that the simulation fails without each of three safeguards
	bash .ci/mutants

chaos: ## Harm real processes for CHAOS. It needs Linux and root
	go test -count 1 -v -timeout 0 -tags chaos ./internal/e2e -run Chaos -chaos $(CHAOS)

fuzz: node_modules ## Fuzz each parser for FUZZTIME, by default 10s
	bash .ci/fuzz

bench: bench/colyseus/node_modules ## Compare with the floor and Colyseus; BENCH=. runs every benchmark
	go test -C bench -run NONE -bench '$(BENCH)' -benchtime 1x -timeout 0

bench-failover: ## Measure the pauses as nodes and NATS come and go
	go test ./internal/e2e -run NONE -bench Failover -benchtime 1x

bench-store: ## Measure confirmed pages against the bare statement
	go test ./internal/store -run NONE -bench ConfirmedPages -benchtime 10x

lint: $(LINTER) node_modules ## Check the types and lint the Go, TypeScript and protobuf, with the import layers
	go vet -tags chaos ./...
	go vet -C bench ./...
	GOWORK=$(CURDIR)/.ci/go.work $(LINTER) run ./... ./bench/...
	bash .ci/check-imports ./...
	npm run lint
	$(BUF) lint

generate: node_modules ## Regenerate what comes from .proto and TypeScript files
	$(BUF) generate
	go generate ./...
	npm run generate

check-api: ## Fail if the Go API or the messages break with .ci/baseline
	bash .ci/api check

baseline: ## Make the present Go API and messages the baseline
	bash .ci/api write

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@

bench/colyseus/node_modules: bench/colyseus/package-lock.json
	npm ci --prefix bench/colyseus --ignore-scripts --no-audit --no-fund
	@touch $@

bin/golangci-lint $(CURDIR)/bin/golangci-lint:
	bash .ci/install-tool github.com/golangci/golangci-lint/v2/cmd/golangci-lint 2.12.2 $@

bin/buf:
	bash .ci/install-tool github.com/bufbuild/buf/cmd/buf 1.66.0 $@
