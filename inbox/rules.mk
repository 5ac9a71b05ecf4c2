TESTS += test-inbox
LINTS += lint-inbox
BENCHES += bench-inbox

# Selecting the command too resolves features as its own build does, so nothing compiles twice.
INBOX_CRATES := --locked -p hookseal-inbox -p hookseal-cli

.PHONY: build-inbox test-inbox lint-inbox bench-inbox bench-inbox-scale build-inbox-bench

build-inbox: build-cli

# In parts that can run side by side, since the tests spend most of their time waiting.
INBOX_TESTS := $(wildcard inbox/tests/test_*.py)
INBOX_TESTS_drills := $(filter %drill.py %drills.py,$(INBOX_TESTS))
INBOX_TESTS_admin := $(wildcard $(foreach name,api console remote rights,inbox/tests/test_$(name)*.py))
INBOX_TESTS_serving := $(filter-out $(INBOX_TESTS_drills) $(INBOX_TESTS_admin),$(INBOX_TESTS))
INBOX_PARTS := $(addprefix test-inbox-,serving admin drills)

.PHONY: $(INBOX_PARTS) test-inbox-store

test-inbox: $(INBOX_PARTS) test-inbox-store

$(INBOX_PARTS): test-inbox-%: build-inbox $(call python_deps,tools) $(call python_deps,inbox) \
		$(call python_deps,console) $(call python_deps,schemathesis) build-reference
	@scripts/need chromium:chromium faketime nginx-light postgresql pgbouncer openssl:openssl util-linux:unshare
	HOOKSEAL_CLI=$(HOOKSEAL_CLI) $(PYTHON) -m pytest -q $(INBOX_TESTS_$*)

test-inbox-store: build-inbox
	@scripts/need postgresql
	cargo test --quiet $(INBOX_CRATES) --lib

.PHONY: soak-inbox-api
SOAKS += soak-inbox-api

soak-inbox-api: build-inbox $(call python_deps,tools) $(call python_deps,schemathesis)
	@scripts/need postgresql openssl:openssl
	API_EXAMPLES=1000 HOOKSEAL_CLI=$(HOOKSEAL_CLI) $(PYTHON) -m pytest -q inbox/tests/test_api_description.py

# Each layer may use only those before it.
INBOX_LAYERS := error typed rights time crypto signals logging schedule event scheduler metrics routing store settings http \
	routed forward upkeep receive scrape reload actions api admin_client pull listen alerts operate console admin check serve demo

lint-inbox: $(call python_deps,tools) $(call python_deps,inbox) $(BUILD)/slow-flush-1000.so
	$(PYTHON) scripts/check_layers.py inbox/src $(INBOX_LAYERS)
	$(VENV)/bin/mypy --strict bench/inbox

# FLUSH_DELAY_US=1000 makes each flush that much slower, for both receivers.
SLOW_FLUSH := $(if $(FLUSH_DELAY_US),$(BUILD)/slow-flush-$(FLUSH_DELAY_US).so)

$(BUILD)/slow-flush-%.so: bench/inbox/slow_flush.c | rust
	@mkdir -p $(@D)
	cc -Wall -Wextra -Werror -shared -fPIC -DDELAY_US=$* -o $@ $<

build-inbox-bench: rust $(call python_deps,inbox)
	@scripts/need wrk:wrk postgresql
	cargo build --locked --release -p hookseal-cli
	@mkdir -p $(BUILD)

bench-inbox: build-inbox-bench $(SLOW_FLUSH)
	LD_PRELOAD=$(SLOW_FLUSH) $(PYTHON) bench/inbox/run.py $(TARGET)/release/hookseal $(BUILD)
	$(PYTHON) bench/inbox/remote.py $(TARGET)/release/hookseal $(BUILD)

bench-inbox-scale: build-inbox-bench
	$(PYTHON) bench/inbox/scale.py $(TARGET)/release/hookseal $(BUILD)
	$(PYTHON) bench/inbox/api_scale.py $(TARGET)/release/hookseal $(BUILD)

.PHONY: bench-inbox-pull drill-pull

bench-inbox-pull: build-inbox-bench
	$(PYTHON) bench/inbox/pull.py $(TARGET)/release/hookseal $(BUILD)

SOAKS += drill-pull

drill-pull: build-inbox $(call python_deps,tools) $(call python_deps,inbox)
	@scripts/need postgresql openssl:openssl
	DRILL_ROUNDS=20 HOOKSEAL_CLI=$(HOOKSEAL_CLI) $(PYTHON) -m pytest -qs inbox/tests/test_pull_drill.py

.PHONY: bench-inbox-backlog soak-scheduler

bench-inbox-backlog: build-inbox-bench
	$(PYTHON) bench/inbox/backlog.py $(TARGET)/release/hookseal $(BUILD)

SOAKS += soak-scheduler
SEEDS ?= 0..200

soak-scheduler: rust
	@scripts/need postgresql
	SEEDS=$(SEEDS) cargo test --quiet $(INBOX_CRATES) --lib does_as_the_model
