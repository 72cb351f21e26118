BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test lint setup

run: $(READY)
	$(BIN)/vidcap run --preset demo --quiet rules
	@echo; cat results/demo/youcook2/tables/captioning.md
	@echo; echo "The results are in results/demo/. Open results/demo/index.html to see them all."

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m "not browser"
	$(BIN)/pytest -m browser

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

setup: $(READY)

$(READY): pyproject.toml .python-version envs/constraints.txt scripts/setup.sh
	scripts/setup.sh
	touch $@
