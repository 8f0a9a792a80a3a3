PYTHON ?= python3
# A folder of corpora and ConvLab's files: see docs/contributing.md. Without it, they are downloaded.
DATA ?= $(wildcard ../shared/data)
BIN := .venv/bin
CORPUS = $(if $(DATA),$(DATA)/$(1)/data.zip,$$($(BIN)/jodem data fetch $(1)))

.PHONY: install convlab demo sample test lint model

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[demo,dev]'
	touch $@

# If this fails, the demo runs without its bot and the tests that need ConvLab are skipped.
convlab: install
	-$(BIN)/jodem setup-convlab $(if $(DATA),--data "$(DATA)")

demo: convlab
	$(BIN)/jodem demo --browser $(if $(PORT),--port $(PORT))

sample: install
	$(BIN)/jodem track examples/sample.txt

test: convlab
	JODEM_TEST_DATA="$(abspath $(DATA))" $(BIN)/pytest $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rebuilds the bundled model. After a kill, it goes on from where it stopped.
model: runs/model
	cp $(addprefix runs/model/,jodem.json tokenizer.json model.safetensors graph.onnx) jodem_dst/bundled

runs/extra.jsonl: | convlab
	$(BIN)/python -m jodem_pipelines.generated $@

runs/model: | runs/extra.jsonl
	OMP_NUM_THREADS=1 $(BIN)/accelerate launch --multi_gpu --num_processes 2 -m jodem_dst train \
		$(call CORPUS,multiwoz21) --out $@ --init none --device cpu --extra runs/extra.jsonl \
		--validation $(call CORPUS,multiwoz24) --config examples/bundled-config.json
