AC_PREREQ([2.69])
AC_INIT([clrig], [0.1.0])
AC_CONFIG_SRCDIR([driver/clrig.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_CC
AC_PROG_AWK
: "${AR_FLAGS=cr}"
AM_PROG_AR
LT_INIT([disable-static])

PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
PKG_CHECK_MODULES([OPENCL], [OpenCL])
PKG_CHECK_MODULES([TESTBENCH], [yaml-0.1 jansson libxml-2.0 libxxhash libdw libelf ncursesw])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_DEFINE([CL_TARGET_OPENCL_VERSION], [300], [The OpenCL headers' API level.])
AC_DEFINE([CL_USE_DEPRECATED_OPENCL_1_2_APIS], [1], [OpenCL 1.2 devices need the older calls.])

WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
-Wold-style-definition -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_WITH([sanitizer],
	[AS_HELP_STRING([--with-sanitizer=LIST], [build with -fsanitize=LIST])],
	[SANITIZER=$withval
	 SANITIZER_CFLAGS="-fsanitize=$withval -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER])
AC_SUBST([SANITIZER_CFLAGS])

dnl A clrig that has this file beside it runs from the build tree: see util/install-paths.c.
AC_CONFIG_COMMANDS([source-tree], [(cd "$srcdir" && printf %s "$PWD") >source-tree])
AC_CONFIG_FILES([Makefile driver/clrig.pc driver/clrig-driver.pc])
AC_OUTPUT
