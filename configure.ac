dnl The driver's own configure. Net-SNMP's runs later, under make, with the flags given here.
AC_PREREQ([2.69])
AC_INIT([net-snmp-dense], [3.0])
AC_CONFIG_SRCDIR([tools/driver/__main__.py])
AC_DISABLE_OPTION_CHECKING

AC_ARG_VAR([PYTHON], [Python 3.9 or later; the tests need 3.11])
new_enough='import sys; sys.exit(sys.version_info < (3, 9))'
dnl The system's Python first: it is the one that sees the distribution's packages.
AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
  [$ac_path_PYTHON -c "$new_enough" && ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:],
  [AC_MSG_ERROR([Python 3.9 or later is missing])],
  [/usr/bin$PATH_SEPARATOR$PATH])
PYTHON=$ac_cv_path_PYTHON
AS_IF([$PYTHON -c "$new_enough"], [], [AC_MSG_ERROR([$PYTHON is not Python 3.9 or later])])

dnl Empty on a system other than Debian or Ubuntu, where a source RPM can still be given to make.
own_suite=$(PYTHONPATH=$srcdir/tools $PYTHON -B -m driver.machine)
AC_ARG_WITH([net-snmp],
  [AS_HELP_STRING([--with-net-snmp=SOURCE],
    [a Debian suite (bullseye, bookworm, trixie, sid), a tarball or a source tree
     @<:@this machine's release@:>@. Any other --with, --without, --enable or
     --disable flag goes to Net-SNMP's configure.])],
  [NET_SNMP=$withval],
  [NET_SNMP=$own_suite])

AC_MSG_CHECKING([for Net-SNMP's source])
AS_CASE([${NET_SNMP%-pristine}],
  [bullseye|bookworm|trixie|sid|"$own_suite"], [],
  [AS_IF([test -e "$NET_SNMP"],
     [NET_SNMP=$(realpath "$NET_SNMP")],
     [AC_MSG_ERROR([$NET_SNMP is not a Debian suite (bullseye, bookworm, trixie, sid), a tarball or a tree])])])
AC_MSG_RESULT([${NET_SNMP:-none}])
AC_SUBST([NET_SNMP])

AS_CASE([$(pwd)$srcdir], [*[[!A-Za-z0-9_./+@=~-]]*],
  [AC_MSG_ERROR([Net-SNMP cannot be built under $(pwd): use a path without spaces or special characters])])

AC_ARG_VAR([DOWNLOADS], [where Debian's source packages are kept @<:@build/downloads@:>@])

AC_PROG_CC
for tool in git aclocal autoconf autoheader; do
  AS_IF([command -v $tool >/dev/null], [], [AC_MSG_ERROR([$tool is missing; ./bootstrap installs it])])
done

dnl One flag a line, so that no quoting is lost on the way.
AC_CONFIG_COMMANDS([config.flags], [
  (
    eval "set -- $ac_cs_config"
    while test $[#] -gt 0; do
      flag=$[1]
      shift
      case $flag in
      --prefix|--exec-prefix|--*dir) flag=$flag=$[1]; shift ;;
      esac
      case $flag in
      --with-net-snmp=*|--srcdir=*|--cache-file=*|--config-cache|-C|-q|--quiet|--silent) ;;
      DOWNLOADS=*|PYTHON=*) ;;
      *) printf '%s\n' "$flag" ;;
      esac
    done
  ) >config.flags
])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
