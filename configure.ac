AC_INIT([dynsub], [0.1.0])
AC_CONFIG_SRCDIR([lib/base/error.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_PROG_LN_S
AC_PROG_SED

PKG_CHECK_MODULES([COMEDI], [comedilib])
PKG_CHECK_MODULES([FFTW], [fftw3])
PKG_CHECK_MODULES([HDF5], [hdf5])
PKG_CHECK_MODULES([MATIO], [matio])
PKG_CHECK_MODULES([MICROHTTPD], [libmicrohttpd >= 0.9.74])
PKG_CHECK_MODULES([NCURSES], [ncursesw])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([SYSTEMD], [libsystemd])
PKG_CHECK_MODULES([URING], [liburing])
PKG_CHECK_MODULES([YAML], [yaml-0.1])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs cmocka])])

dnl The shared LAPACK may be OpenBLAS, whose buffers and threads the daemon would lock in memory.
AC_ARG_VAR([LAPACK_LIBS], [how to link LAPACKE (default: the static reference LAPACK)])
AS_IF([test -z "$LAPACK_LIBS"], [
    netlib=$($PKG_CONFIG --variable=libdir lapack-netlib 2>/dev/null)
    netlib=${netlib%/lapack}
    AS_IF([test -f "$netlib/lapack/liblapack.a" && test -f "$netlib/blas/libblas.a"],
        [LAPACK_LIBS="-l:liblapacke.a $netlib/lapack/liblapack.a $netlib/blas/libblas.a -l:libgfortran.so.5"],
        [LAPACK_LIBS="-llapacke"])
])
AC_CHECK_HEADER([lapacke.h], [], [AC_MSG_ERROR([lapacke.h is missing: install liblapacke-dev])])

dnl glibc 2.36 hides this part of C11 from clang.
AC_CHECK_DECL([CMPLX], [],
    [AC_DEFINE([CMPLX(x, y)], [__builtin_complex((double)(x), (double)(y))])],
    [[#include <complex.h>]])

AC_PATH_PROG([SCDOC], [scdoc])
AS_IF([test -z "$SCDOC"], [AC_MSG_ERROR([scdoc, which builds the manuals, is missing])])

AC_CACHE_CHECK([for a Python with NumPy], [ac_cv_path_PYTHON],
    [AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
        ["$ac_path_PYTHON" -c 'import numpy' 2>/dev/null &&
            ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:],
        [ac_cv_path_PYTHON=python3], [/usr/bin$PATH_SEPARATOR$PATH])])
AC_SUBST([PYTHON], [$ac_cv_path_PYTHON])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers@<:@=thread|fuzzer@:>@],
        [build with AddressSanitizer and UBSan; or with ThreadSanitizer; or with the first two
         and libFuzzer's coverage, which needs clang])],
    [], [enable_sanitizers=no])
checks="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
dnl A forged snapshot can put any byte in a flag. The fuzzer looks for what follows from that.
AS_CASE([$enable_sanitizers],
    [no], [SANITIZE=],
    [yes], [SANITIZE=$checks],
    [thread], [SANITIZE=-fsanitize=thread],
    [fuzzer], [SANITIZE="$checks -fno-sanitize=bool -fsanitize=fuzzer-no-link"],
    [AC_MSG_ERROR([--enable-sanitizers takes thread, fuzzer or no value])])
AC_SUBST([SANITIZE])
AM_CONDITIONAL([SANITIZED], [test -n "$SANITIZE"])

AC_ARG_WITH([systemd-prefix],
    [AS_HELP_STRING([--with-systemd-prefix=DIR],
        [install the unit, sysusers and udev files under DIR (default: PREFIX/lib)])],
    [], [with_systemd_prefix='${prefix}/lib'])
AC_SUBST([systemdprefix], [$with_systemd_prefix])

AC_ARG_WITH([chart-js],
    [AS_HELP_STRING([--with-chart-js=FILE],
        [where dsctl panel will find Chart.js 3 (default: where Debian's libjs-chart.js has it)])],
    [], [with_chart_js=/usr/share/javascript/chart.js/chart.min.js])
AC_DEFINE_UNQUOTED([DS_CHART_JS], ["$with_chart_js"])

dnl Every such file is a test. Automake cannot parse this, so it reaches make by substitution.
AC_SUBST([PHYSICS_TESTS],
    ['$(patsubst $(srcdir)/%,%,$(sort $(wildcard $(srcdir)/tests/physics/*.py)))'])
AC_SUBST([SWEEP_TESTS],
    ['$(patsubst $(srcdir)/%,%,$(sort $(wildcard $(srcdir)/tests/sweeps/*.py)))'])
AC_SUBST([SYSTEM_TESTS],
    ['$(patsubst $(srcdir)/%,%,$(sort $(wildcard $(srcdir)/tests/system/*.bats)))'])

dnl Likewise, the tests that are programs.
AC_SUBST([UNIT_TESTS], ['$(filter-out %.so,$(filter tests/unit/%,$(check_PROGRAMS)))'])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
