# The pages run the same code as shorter tests do, so the sanitizers would add only time.
if !SANITIZED
TESTS += tests/docs/pages.py
endif
EXTRA_DIST += tests/docs/page_source.py tests/docs/pages.py tests/docs/scene.bash \
	tests/docs/session.py

# docs/parameters.md is kept in the source, so that it can be read without a build.
update-docs: man/reference$(EXEEXT)
	$(PYTHON) $(srcdir)/tools/make-parameters.py man/reference $(srcdir)/man/dynsub.yaml.5.scd \
		>parameters.part
	mv parameters.part $(srcdir)/docs/parameters.md

.PHONY: update-docs
