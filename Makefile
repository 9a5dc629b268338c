# The tools that the targets install go into .tools.
TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS):$(TOOLS)/conda/bin:$(CURDIR)/internal/web/node_modules/.bin:$(PATH)
export RAPID_SEED ?= 1
export CGO_ENABLED := 0

LINT_VERSION := v2.16.0
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
BUILD := go build -ldflags '-X rohrpost/internal/cli.release=$(VERSION)'
WITH_BINARY := ROHRPOST_BIN=$(CURDIR)/rohrpost

.PHONY: build demo test lint soak bench fuzz docs dist clean

build:
	$(BUILD) -o rohrpost .

demo: build
	@scripts/install demo
	rm -rf demo
	./rohrpost demo demo

# The packages in RACE run a second time, under the race detector.
RACE := ./internal/engine/... ./internal/store/... ./internal/blob/... ./internal/durable/... ./internal/child/... \
	./internal/source/folder/... ./internal/export/folder/... ./internal/step/lookup/... ./internal/auth/... ./internal/courier/...

test: build lint
	$(WITH_BINARY) go test -vet=off -timeout 12m ./...
	CGO_ENABLED=1 go test -vet=off -timeout 12m -race $(RACE)

lint: $(TOOLS)/golangci-lint
	@scripts/install test
	npm ci --silent --no-audit --prefix internal/web
	go vet ./...
	golangci-lint run
	tsc -p internal/web

soak: build
	@scripts/install test
	ROHRPOST_SOAK=1 $(WITH_BINARY) go test -timeout 2h -count 1 -v -run 'Kill|ThreeInstances' ./e2e

# Benchmarks that drive the binary run once each; those inside packages find their own count.
bench: build $(TOOLS)/benthos
	@scripts/install bench
	$(WITH_BINARY) go test -timeout 2h -run '^$$' -bench '$(or $(ONLY),.)' -benchtime 1x ./bench
	$(WITH_BINARY) go test -timeout 2h -run '^$$' -bench '$(or $(ONLY),.)' -p 1 ./internal/...

fuzz:
	@scripts/fuzz $(or $(TIME),30s)

docs:
	go test ./internal/builtin ./internal/script -update

dist:
	@scripts/dist '$(VERSION)'

clean:
	rm -rf rohrpost demo dist internal/web/node_modules $(TOOLS)

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(TOOLS)/benthos:
	go build -C bench/benthos -o $@ .
