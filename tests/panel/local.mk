# The sanitizers see all of the panel's C without a browser.
TESTS += tests/panel/server.py
if !SANITIZED
TESTS += tests/panel/browser.py
endif
EXTRA_DIST += tests/panel
