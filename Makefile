# Everything that these targets install goes under .env/. See environment.md.

GOIMPORTS_VERSION := v0.47.0
GOPLS_VERSION := v0.23.0

# The folder that JupyterLab opens.
DIR ?= notebooks
# The notebooks to execute or export, and how many to execute at once.
NOTEBOOKS ?= $(wildcard notebooks/*.ipynb)
JOBS ?= 2
HTML_DIR ?= dist/html
DIST_DIR ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

# A cell links sooner without a symbol table (-s).
WITH_KERNEL = PATH="$(CURDIR)/.env/bin:$(CURDIR)/.env/jupyter/bin:$$PATH" \
	JUPYTER_DATA_DIR="$(CURDIR)/.env/data" JUPYTER_CONFIG_DIR="$(CURDIR)/.env/config" \
	GOFLAGS="$$(go env GOFLAGS) -ldflags=-s"
JUPYTER := .env/jupyter/bin/jupyter
KERNEL := .env/jupyter/installed .env/bin/goimports .env/data/kernels/gonb/kernel.json
EXECUTE = printf '%s\0' $(NOTEBOOKS) | $(WITH_KERNEL) xargs -0 -n 1 -P $(JOBS) \
	$(JUPYTER) nbconvert --config notebooks/setup/execute.json
FIRST_PAGE = $(if $(wildcard $(DIR)/01-quickstart.ipynb),--LabApp.default_url=/lab/tree/01-quickstart.ipynb)

.PHONY: help lab test test-go test-notebooks acceptance notebooks html dist lint api promise
.DELETE_ON_ERROR:

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1	/p' $(MAKEFILE_LIST) | expand -t 16

lab: $(KERNEL) .env/bin/gopls ## Open JupyterLab with the Go kernel
	$(WITH_KERNEL) $(JUPYTER) lab --config notebooks/setup/lab.json \
		--ServerApp.root_dir="$(DIR)" $(FIRST_PAGE) $(LAB_FLAGS)

test: test-go test-notebooks ## Run the Go tests and execute the notebooks

test-go:
	go test $(TEST_FLAGS) ./...

test-notebooks: $(KERNEL)
	$(EXECUTE) --output-dir .env/executed

notebooks: $(KERNEL) ## Execute the notebooks afresh, and save their outputs
	$(EXECUTE) --inplace

html: .env/jupyter/installed .env/mathjax/installed ## Export the notebooks as HTML that needs no network
	$(WITH_KERNEL) $(JUPYTER) nbconvert --to html --embed-images --output-dir "$(HTML_DIR)" \
		--template-file notebooks/setup/offline.html.j2 \
		--TemplateExporter.extra_template_paths=.env/mathjax/lib/mathjax/es5 $(NOTEBOOKS)

dist: ## Build the command's archives
	.ci/dist "$(DIST_DIR)" $(PLATFORMS)

acceptance: $(KERNEL) .env/bin/gopls .env/mathjax/installed ## Test in a browser, and test installing, the README and the API
	go -C internal/acceptance test -count=1 -timeout 40m $(TEST_FLAGS)

api: ## Record the exported API and the command's flags in docs/api.txt
	go -C internal/acceptance test -count=1 -run TestAPIMatchesRecord -record

promise: api ## For a release: add the API, and the command's keys and columns, to the lists that only grow
	go build -o .env/bin/darwinlab ./cmd/darwinlab
	go -C internal/acceptance test -count=1 -run 'TestAPIMatchesRecord|TestReleasedOutputs' -release "$(CURDIR)/.env/bin/darwinlab"

lint: .env/lint/installed ## Run go vet and golangci-lint, and ruff and mypy on the benchmarks
	for module in $$(git ls-files '*go.mod'); do \
		(cd "$$(dirname $$module)" && go vet ./... && "$(CURDIR)/.env/lint/bin/golangci-lint" run) || exit; \
	done
	.env/lint/bin/ruff check --cache-dir .env/ruff .
	.env/lint/bin/ruff format --cache-dir .env/ruff --check bench
	.env/lint/bin/mypy --cache-dir .env/mypy --config-file bench/pyproject.toml bench

.env/jupyter/installed: notebooks/setup/jupyter.txt
	notebooks/setup/install.sh "$(CURDIR)/$(@D)" $< --or-pip
	$(WITH_KERNEL) $(JUPYTER) labextension disable @jupyterlab/apputils-extension:announcements
	touch $@

.env/mathjax/installed: notebooks/setup/mathjax.txt
.env/lint/installed: .ci/lint.txt
.env/mathjax/installed .env/lint/installed:
	notebooks/setup/install.sh "$(CURDIR)/$(@D)" $^
	touch $@

.env/bin/gonb: go.mod
	go build -o $@ github.com/janpfeifer/gonb
	touch $@

.env/bin/goimports:
	GOBIN="$(CURDIR)/.env/bin" go install golang.org/x/tools/cmd/goimports@$(GOIMPORTS_VERSION)

.env/bin/gopls:
	@echo "Building gopls for completion and help. This takes a minute or two, once."
	GOBIN="$(CURDIR)/.env/bin" go install golang.org/x/tools/gopls@$(GOPLS_VERSION)

# --go_work lets cells import this checkout, and --force_deps does without gopls.
# The kernel's log is dropped because a cell's errors appear in the cell.
.env/data/kernels/gonb/kernel.json: .env/bin/gonb
	$(WITH_KERNEL) $< --install --force_deps --go_work="$(CURDIR)" \
		--logtostderr=false --stderrthreshold=FATAL --log_file=/dev/null

-include bench/bench.mk
