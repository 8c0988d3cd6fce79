# The page's tests in headless Chromium and Firefox, and the checks of its script. Their tools come from npm.
BROWSER_TOOLS := tests/browser/node_modules/.package-lock.json
BROWSERS ?= chromium firefox
NODE_BIN := tests/browser/node_modules/.bin

$(BROWSER_TOOLS): tests/browser/package.json tests/browser/package-lock.json
	npm ci --prefix tests/browser --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

.PHONY: test-browser lint-js screenshot
test-browser: all $(BROWSER_TOOLS)
	@for browser in $(BROWSERS); do SPU_TIMING_BUILD=$(BUILD) node tests/browser/run.js $$browser $(TESTS) || exit 1; done

lint-js: $(BROWSER_TOOLS)
	$(NODE_BIN)/eslint --config tests/browser/eslint.config.js --max-warnings 0 report/html tests/browser
	$(NODE_BIN)/tsc --project report/html/jsconfig.json

screenshot: all $(BROWSER_TOOLS)
	SPU_TIMING_BUILD=$(BUILD) node tests/browser/screenshot.js docs
