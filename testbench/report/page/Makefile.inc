# The page's files are built into clrig, each as the elements of a C array.
PAGE = testbench/report/page
PAGE_JS = $(PAGE)/types.js $(PAGE)/unpack.js $(PAGE)/elements.js $(PAGE)/overview.js \
	$(PAGE)/picture.js $(PAGE)/findings.js \
	$(PAGE)/timeline-layout.js $(PAGE)/timeline-canvas.js $(PAGE)/timeline.js $(PAGE)/latency.js \
	$(PAGE)/code-coverage.js $(PAGE)/coverage.js $(PAGE)/results.js $(PAGE)/main.js
PAGE_ARRAYS = $(PAGE)-html.inc $(PAGE)-css.inc $(PAGE)-js.inc
EXTRA_DIST += $(PAGE)/page.html $(PAGE)/page.css $(PAGE_JS) $(PAGE)/jsconfig.json
BUILT_SOURCES += $(PAGE_ARRAYS)
CLEANFILES += $(PAGE_ARRAYS)

$(PAGE)-html.inc: $(PAGE)/page.html
	$(AM_V_GEN)files='$(PAGE)/page.html'; $(EMBED_FILES)
$(PAGE)-css.inc: $(PAGE)/page.css
	$(AM_V_GEN)files='$(PAGE)/page.css'; $(EMBED_FILES)
$(PAGE)-js.inc: $(PAGE_JS)
	$(AM_V_GEN)files='$(PAGE_JS)'; $(EMBED_FILES)
