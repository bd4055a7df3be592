EXTRA_DIST += vectors/README.md vectors/equivalent-mutants.txt \
	vectors/batch.yaml vectors/faults.yaml vectors/statuses.yaml \
	vectors/bench vectors/firmware vectors/life vectors/matmul vectors/vadd

noinst_PROGRAMS = vectors/model
vectors_model_SOURCES = vectors/model.c testbench/commands/bench/sim-kernels.c
vectors_model_LDADD = $(RIG_LIBS)

install-data-local:
	cd $(srcdir) && find vectors -name '*.yaml' -o -name '*.npy' | while read -r file; do \
		$(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$${file%/*}" && \
		$(INSTALL_DATA) "$$file" "$(DESTDIR)$(pkgdatadir)/$$file" || exit; \
	done

uninstall-local:
	rm -rf "$(DESTDIR)$(pkgdatadir)/vectors"
