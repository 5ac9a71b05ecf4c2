TESTS += test-docs

.PHONY: test-docs

test-docs: $(call python_deps,tools) $(if $(PAGE),,$(addprefix build-,rust cli c servers-python servers-node servers-ruby servers-php servers-java go))
	HOOKSEAL_CLI=$(HOOKSEAL_CLI) $(PYTHON) -m pytest -q --tb=short tests/docs $(if $(PAGE),--page=$(PAGE)) \
		$(if $(filter-out docs/command.md,$(PAGE)),--ignore=tests/docs/test_command.py)

# Each runs the file $(EXAMPLE) on what test-docs has built.
run-example-python:
	cd $(dir $(EXAMPLE)) && $(PYTHON) $(if $(shell grep 'def test_' $(EXAMPLE)),-m pytest -q -p no:cacheprovider) $(EXAMPLE)

run-example-js:
	node $(EXAMPLE)

run-example-ruby:
	$(RUBY_WITH_GEM) $(EXAMPLE)

run-example-php:
	$(PHP) $(EXAMPLE)

run-example-go:
	$(GO) -C bindings-go run $(EXAMPLE)

run-example-java:
	cd $(dir $(EXAMPLE)) && $(JAVAC) -Xlint:-auxiliaryclass -cp "$(JAVA_TEST_PATH)" -d . *.java && \
		$(JAVA) $(JAVA_QUICK) -cp ".:$(JAVA_TEST_PATH)" $(if $(shell grep @Test $(EXAMPLE)),$(JUNIT) .,Example)

run-example-c:
	cc $(C_WARNINGS) -Iinclude $(EXAMPLE) $(call c_link,$(C_PREFIX)) -o $(EXAMPLE).out && $(EXAMPLE).out

run-example-rust:
	cargo build --quiet --locked -p hookseal
	rustc --edition 2024 --extern hookseal=$(TARGET)/debug/libhookseal.rlib -L $(TARGET)/debug/deps $(EXAMPLE) \
		-o $(EXAMPLE).out && $(EXAMPLE).out
