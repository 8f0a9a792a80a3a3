PYTHON ?= python3
# A folder of corpora and ConvLab's files: see docs/contributing.md. Without it, they are downloaded.
DATA ?= $(wildcard ../shared/data)
BIN := .venv/bin
CORPUS = $(if $(DATA),$(DATA)/$(1)/data.zip,$$($(BIN)/jodem data fetch $(1)))

.PHONY: install convlab demo sample test lint model

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[demo,dev,serve]'
	touch $@

# If this fails, the demo runs without its bot and the tests that need ConvLab are skipped.
convlab: install
	-$(BIN)/jodem setup-convlab $(if $(DATA),--data "$(DATA)")

demo: convlab
	$(BIN)/jodem demo --browser $(if $(PORT),--port $(PORT))

sample: install
	$(BIN)/jodem track examples/sample.txt

test: convlab
	OMP_NUM_THREADS=1 JODEM_TEST_DATA="$(abspath $(DATA))" $(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rebuilds the bundled model from DATA. After a kill, it goes on from where it stopped.
model: runs/averaged
	cp $(addprefix $</,jodem.json tokenizer.json model.safetensors *.onnx) jodem_dst/bundled

runs/extra.jsonl: | convlab
	$(BIN)/python -m jodem_pipelines.generated $@

TRAIN = train $(call CORPUS,multiwoz21) --validation $(call CORPUS,multiwoz24) \
	--extra runs/extra.jsonl --device cpu --out $@ --config examples/bundled-$(@F).json
LAUNCH = OMP_NUM_THREADS=1 $(BIN)/accelerate launch --multi_gpu --num_processes 2 -m

runs/first: | runs/extra.jsonl
	$(LAUNCH) jodem_dst $(TRAIN) --init none

runs/second: | runs/first
	$(BIN)/jodem $(TRAIN) --init runs/first --seed 1

runs/third: | runs/second
runs/fourth: | runs/third
runs/fifth: | runs/fourth
runs/sixth: | runs/fifth
runs/third runs/fourth runs/fifth runs/sixth:
	$(LAUNCH) corpus.recipe corpus/stages/$(@F).json "$(DATA)" runs/extra.jsonl $| $@ --device cpu

runs/averaged: | runs/sixth
	$(BIN)/python -m corpus.average runs/fifth $| $@
