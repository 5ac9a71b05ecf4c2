BENCHES += bench-rust bench-engine
LINTS += lint-bench

bench_cargo = cargo $(1) --quiet --locked --manifest-path bench/rust/Cargo.toml --target-dir $(TARGET)

.PHONY: bench bench-rust bench-engine timing lint-bench

# One after another, since they would disturb each other.
bench:
	for target in $(BENCHES); do $(MAKE) --no-print-directory $$target; done
	python3 bench/report.py $(BUILD)/bench

bench-rust: rust
	@mkdir -p $(BUILD)/bench
	$(call bench_cargo,run) --release --bin speed >$(BUILD)/bench/rust.jsonl

# The last release whose providers were code.
BEFORE_DESCRIPTIONS := 1019c94

bench-engine: rust
	@mkdir -p $(BUILD)/released
	git archive $(BEFORE_DESCRIPTIONS) | tar -xC $(BUILD)/released
	cp bench/rust/src/bin/engine.rs $(BUILD)/released/bench/rust/src/bin/
	cargo build --quiet --locked --release --manifest-path $(BUILD)/released/bench/rust/Cargo.toml --bin engine \
		--target-dir $(BUILD)/released/target
	$(call bench_cargo,build) --release --bin engine
	python3 bench/beside_release.py $(TARGET)/release/engine $(BUILD)/released/target/release/engine

timing: rust
	$(call bench_cargo,run) --release --bin timing

lint-bench: rust $(call python_deps,tools)
	cargo fmt --manifest-path bench/rust/Cargo.toml --check
	$(call bench_cargo,clippy) -- -D warnings
	$(VENV)/bin/mypy --strict bench/*.py
