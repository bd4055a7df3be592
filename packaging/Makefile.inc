EXTRA_DIST += debian/changelog debian/control debian/rules debian/source/format \
	packaging/clrig.1.in packaging/clrig-races.pc.in packaging/manual.awk

completionsdir = $(datadir)/bash-completion/completions
dist_completions_DATA = packaging/completion/clrig

# The page's verbs and options come from --help, so they cannot fall behind.
man1_MANS = clrig.1
CLEANFILES += clrig.1
clrig.1: clrig$(EXEEXT) packaging/clrig.1.in packaging/manual.awk
	$(AM_V_GEN)$(AWK) -v clrig=./clrig$(EXEEXT) -v docdir='$(docdir)' -v version='$(VERSION)' \
		-f $(srcdir)/packaging/manual.awk $(srcdir)/packaging/clrig.1.in >$@.tmp && mv $@.tmp $@

pkgconfig_DATA += clrig-races.pc
CLEANFILES += clrig-races.pc
clrig-races.pc: packaging/clrig-races.pc.in testbench/protocol/race-wrapped-calls.def Makefile
	$(AM_V_GEN)wraps=$$($(SED) -n 's/^[A-Z]*(\(.*\))$$/,--wrap=\1/p' \
		$(srcdir)/testbench/protocol/race-wrapped-calls.def | tr -d '\n') && \
	$(SED) -e 's|[@]pkglibdir@|$(pkglibdir)|' -e 's|[@]PACKAGE_VERSION@|$(VERSION)|' \
		-e "s|[@]wraps@|-Wl$$wraps|" $(srcdir)/packaging/clrig-races.pc.in >$@

install-data-hook:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/docs/internals'
	$(INSTALL_DATA) $(srcdir)/docs/*.md '$(DESTDIR)$(docdir)/docs'
	$(INSTALL_DATA) $(srcdir)/docs/internals/*.md '$(DESTDIR)$(docdir)/docs/internals'

uninstall-hook:
	rm -rf '$(DESTDIR)$(docdir)/docs'

clusterdir = $(pkgdatadir)/cluster
dist_cluster_DATA = packaging/slurm/clrig-array.sbatch
EXTRA_DIST += packaging/slurm/local-slurm tests/cli/cluster.test

check-cluster: all
	$(srcdir)/packaging/slurm/local-slurm $(MAKE) $(AM_MAKEFLAGS) check-TESTS \
		TESTS=tests/cli/cluster.test check_PROGRAMS= check_LIBRARIES= check_LTLIBRARIES=
.PHONY: check-cluster
