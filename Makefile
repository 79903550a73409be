# Everything that these targets install goes under .env/. See environment.md.

GOIMPORTS_VERSION := v0.47.0
GOPLS_VERSION := v0.23.0

# NOTEBOOKS are the notebooks to work on, and DIR is the folder that JupyterLab opens.
NOTEBOOKS ?= $(wildcard notebooks/*.ipynb)
DIR ?= notebooks

# A cell links sooner without a symbol table (-s).
JUPYTER_ENV = PATH="$(CURDIR)/.env/bin:$(CURDIR)/.env/jupyter/bin:$$PATH" \
	JUPYTER_DATA_DIR="$(CURDIR)/.env/data" JUPYTER_CONFIG_DIR="$(CURDIR)/.env/config" \
	GOFLAGS="$$(go env GOFLAGS) -ldflags=-s"
JUPYTER = $(JUPYTER_ENV) .env/jupyter/bin/jupyter
EXECUTE = $(JUPYTER) nbconvert --config notebooks/execute.json
KERNEL := .env/jupyter/installed .env/bin/goimports .env/data/kernels/gonb/kernel.json

.PHONY: help lab test test-go test-notebooks notebooks
.DELETE_ON_ERROR:

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1	/p' $(MAKEFILE_LIST) | expand -t 18

lab: $(KERNEL) .env/bin/gopls ## Open JupyterLab with the Go kernel
	$(JUPYTER) lab --ip=127.0.0.1 --allow-root --ServerApp.root_dir="$(DIR)" $(LAB_FLAGS)

test: test-go test-notebooks ## Run the Go tests and execute the notebooks

test-go:
	go test ./...

test-notebooks: $(KERNEL)
	$(EXECUTE) --output-dir .env/executed $(NOTEBOOKS)

notebooks: $(KERNEL) ## Execute the notebooks afresh, in place
	$(EXECUTE) --inplace $(NOTEBOOKS)

.env/jupyter/installed: notebooks/requirements.txt
	notebooks/setup.sh "$(CURDIR)/.env/jupyter" $<
	touch $@

.env/bin/gonb: go.mod
	go build -o $@ github.com/janpfeifer/gonb
	touch $@

.env/bin/goimports:
	GOBIN="$(CURDIR)/.env/bin" go install golang.org/x/tools/cmd/goimports@$(GOIMPORTS_VERSION)

.env/bin/gopls:
	@echo "Building gopls for completion and help. This takes a minute or two, once."
	GOBIN="$(CURDIR)/.env/bin" go install golang.org/x/tools/gopls@$(GOPLS_VERSION)

# --go_work lets cells import this checkout. --force_deps does without gopls.
.env/data/kernels/gonb/kernel.json: .env/bin/gonb
	$(JUPYTER_ENV) $< --install --force_deps --go_work="$(CURDIR)" \
		--logtostderr=false --stderrthreshold=FATAL --log_file=/dev/null

-include bench/bench.mk
