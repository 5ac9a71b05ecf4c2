TESTS += test-inbox
LINTS += lint-inbox
BENCHES += bench-inbox

# Selecting the command too resolves features as its own build does, so nothing compiles twice.
INBOX_CRATES := --locked -p hookseal-inbox -p hookseal-cli

.PHONY: build-inbox test-inbox lint-inbox bench-inbox

build-inbox: build-cli

test-inbox: build-inbox $(call python_deps,tools) $(call python_deps,inbox) $(call python_deps,console)
	@scripts/need chromium:chromium nginx-light postgresql pgbouncer openssl:openssl util-linux:unshare
	cargo test $(INBOX_CRATES) --lib
	HOOKSEAL_CLI=$(HOOKSEAL_CLI) $(PYTHON) -m pytest -q inbox/tests

lint-inbox: $(call python_deps,tools) $(call python_deps,inbox) $(BUILD)/slow-flush-1000.so
	$(VENV)/bin/mypy --strict bench/inbox

# FLUSH_DELAY_US=1000 makes each flush that much slower, for both receivers.
SLOW_FLUSH := $(if $(FLUSH_DELAY_US),$(BUILD)/slow-flush-$(FLUSH_DELAY_US).so)

$(BUILD)/slow-flush-%.so: bench/inbox/slow_flush.c | rust
	@mkdir -p $(@D)
	cc -Wall -Wextra -Werror -shared -fPIC -DDELAY_US=$* -o $@ $<

bench-inbox: rust $(call python_deps,inbox) $(SLOW_FLUSH)
	@scripts/need wrk:wrk
	cargo build --locked --release -p hookseal-cli
	@mkdir -p $(BUILD)
	LD_PRELOAD=$(SLOW_FLUSH) $(PYTHON) bench/inbox/run.py $(TARGET)/release/hookseal $(BUILD)
