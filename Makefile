# Everything that these targets install goes under .env/. See environment.md.

GOIMPORTS_VERSION := v0.47.0
GOPLS_VERSION := v0.23.0

# The folder that JupyterLab opens. Links reach only what is inside it.
DIR ?= .
# The notebooks to execute or export, and how many to execute at once.
NOTEBOOKS ?= $(wildcard notebooks/*.ipynb)
JOBS ?= 2
HTML_DIR ?= dist/html
DIST_DIR ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

# Jupyter sees none of the user's own settings and kernels.
# A cell links sooner without a symbol table (-s).
WITH_KERNEL = PATH="$(CURDIR)/.env/bin:$(CURDIR)/.env/jupyter/bin:$$PATH" \
	JUPYTER_DATA_DIR="$(CURDIR)/.env/data" JUPYTER_CONFIG_DIR="$(CURDIR)/.env/config" \
	JUPYTER_PATH= JUPYTER_CONFIG_PATH= IPYTHONDIR="$(CURDIR)/.env/ipython" PYTHONNOUSERSITE=1 \
	GOFLAGS="$$(go env GOFLAGS) -ldflags=-s"
JUPYTER := .env/jupyter/bin/jupyter
KERNEL := .env/jupyter/installed .env/bin/goimports .env/data/kernels/gonb/kernel.json
# MathJax comes only from conda-forge. Without it, an exported page fetches its own.
MATHJAX := $(if $(shell command -v micromamba || command -v mamba || command -v conda),.env/mathjax/installed)
SETTINGS := --config notebooks/setup/lab.json --HTMLExporter.template_file=$(if $(MATHJAX),offline,export).html.j2
LAB := $(KERNEL) $(MATHJAX) .env/bin/gopls .env/config/labconfig/default_setting_overrides.json
EXECUTE = printf '%s\0' $(NOTEBOOKS) | $(WITH_KERNEL) xargs -0 -n 1 -P $(JOBS) \
	$(JUPYTER) nbconvert --config notebooks/setup/execute.json
FIRST_PAGE = $(foreach page,01-quickstart.ipynb notebooks/01-quickstart.ipynb,\
	$(if $(wildcard $(DIR)/$(page)),--LabApp.default_url=/lab/tree/$(page)))

.PHONY: help lab check test test-go test-notebooks test-slurm acceptance notebooks html dist lint api promise
.DELETE_ON_ERROR:

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1	/p' $(MAKEFILE_LIST) | expand -t 16

lab: $(LAB) ## Open JupyterLab with the Go kernel
	$(WITH_KERNEL) $(JUPYTER) lab $(SETTINGS) \
		--ServerApp.root_dir="$(DIR)" $(FIRST_PAGE) $(LAB_FLAGS)

check: ## Run go vet and the quick tests, between commits
	go vet ./...
	go test -short -skip '^Example' $(TEST_FLAGS) ./...

test: test-go test-notebooks ## Run the Go tests and execute the notebooks

test-go:
	go test -timeout 30m $(TEST_FLAGS) ./...

test-notebooks: $(KERNEL)
	export DARWINLAB_STRICT_CLAIMS=1; $(EXECUTE) --output-dir .env/executed

test-slurm: ## Run the job-array script on a one-node Slurm of its own
	.ci/slurm

notebooks: $(KERNEL) ## Execute the notebooks afresh, and save their outputs
	$(EXECUTE) --inplace

html: .env/jupyter/installed $(MATHJAX) ## Export the notebooks as HTML that needs no network
	$(WITH_KERNEL) $(JUPYTER) nbconvert --to html $(SETTINGS) --output-dir "$(HTML_DIR)" $(NOTEBOOKS)

dist: ## Build the command's archives
	.ci/dist "$(DIST_DIR)" $(PLATFORMS)

acceptance: $(LAB) .env/readers/installed ## Test in a browser, R and Python, and test installing, the docs and the API
	go -C internal/acceptance test -count=1 -timeout 40m $(TEST_FLAGS)

api: ## Record the exported API and the command's flags in docs/api.txt
	go -C internal/acceptance test -count=1 -run TestAPIMatchesRecord -record

promise: api .env/bin/goimports ## For a release: record what its docs show, which later releases must keep working
	go -C internal/acceptance test -count=1 -run TestReleased -release "$(CURDIR)"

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
.env/readers/installed: .ci/readers.txt
.env/mathjax/installed .env/lint/installed .env/readers/installed:
	notebooks/setup/install.sh "$(CURDIR)/$(@D)" $^
	touch $@

.env/bin/gonb: go.mod
	go build -o $@ github.com/janpfeifer/gonb
	touch $@

.env/bin/gonb-queue: go.mod $(wildcard notebooks/setup/queue/*.go)
	go build -o $@ ./notebooks/setup/queue
	touch $@

.env/config/labconfig/default_setting_overrides.json: notebooks/setup/overrides.json
	mkdir -p $(@D)
	cp $< $@

.env/bin/goimports:
	GOBIN="$(CURDIR)/.env/bin" go install golang.org/x/tools/cmd/goimports@$(GOIMPORTS_VERSION)

.env/bin/gopls:
	@echo "Building gopls for completion and help. This takes a minute or two, once."
	GOBIN="$(CURDIR)/.env/bin" go install golang.org/x/tools/gopls@$(GOPLS_VERSION)

# --go_work lets cells import this checkout, and --force_deps does without gopls.
# The kernel's log is dropped because a cell's errors appear in the cell.
# Jupyter then starts it behind the queue that stops a Run All at a failure.
.env/data/kernels/gonb/kernel.json: .env/bin/gonb .env/bin/gonb-queue
	$(WITH_KERNEL) $< --install --force_deps --go_work="$(CURDIR)" \
		--logtostderr=false --stderrthreshold=FATAL --log_file=/dev/null
	sed 's/"argv":\[/&"gonb-queue",/' $@ >$@.new && grep -q gonb-queue $@.new && mv $@.new $@

-include bench/bench.mk
