LINTS += lint-providers-page

.PHONY: providers-page lint-providers-page

providers-page: | $(PYTHON)
	$(PYTHON) docs/providers/write_page.py

lint-providers-page: $(call python_deps,tools)
	$(PYTHON) docs/providers/write_page.py --check
	$(VENV)/bin/mypy --strict docs/providers/write_page.py
