# The benchmark needs Linux, and micromamba, mamba or conda. See docs/performance.md.

# PROBLEMS picks some sections, as in: make bench PROBLEMS="darwin trout".
# It may end in --side ours, --side peers or --row NAME, to reuse the last results for the rest.
PROBLEMS ?=
BENCH_WORK := .env/bench-work

.PHONY: bench

bench: .env/bench/installed .env/tmb/installed ## Time darwinlab beside its peers, and rewrite docs/performance.md
	go build -o $(BENCH_WORK)/ ./bench/engine ./cmd/darwinlab
	go build -tags purego -o $(BENCH_WORK)/engine-purego ./bench/engine
	PYTHONPATH=bench .env/bench/bin/python -m harness $(PROBLEMS)

.env/bench/installed: bench/requirements.txt
	@command -v micromamba >/dev/null || command -v mamba >/dev/null || command -v conda >/dev/null || \
		{ echo "The peers come from conda-forge: install micromamba, mamba or conda." >&2; exit 1; }
	notebooks/setup/install.sh "$(CURDIR)/.env/bench" $<
	touch $@

.env/tmb/installed: bench/tmb/requirements.txt | .env/bench/installed
	notebooks/setup/install.sh "$(CURDIR)/.env/tmb" $<
	touch $@

.PHONY: check-arviz

check-arviz: .env/bench/installed ## Check that ArviZ reads our draws and agrees with our R-hat and ESS
	go build -o $(BENCH_WORK)/ ./cmd/darwinlab
	.env/bench/bin/python bench/check_arviz.py $(BENCH_WORK)/darwinlab

.PHONY: bench-pedigree

bench-pedigree: .env/mcmcglmm/installed ## Time the animal model beside MCMCglmm, for docs/accuracy.md
	go run ./bench/pedigree -rscript .env/mcmcglmm/bin/Rscript gryphons scaling coverage

.env/mcmcglmm/installed: bench/pedigree/requirements.txt
	notebooks/setup/install.sh "$(CURDIR)/.env/mcmcglmm" $<
	touch $@
