# shellcheck shell=sh
# What snmpd-dense(8) asks of dpkg. snmpd needs its library's exact version, so it speaks for both.

# The packages of "make deb" count as the source that they were made from.
installed_source() {
    # shellcheck disable=SC2016 # dpkg-query's variable
    dpkg-query --show --showformat='${source:Version}' snmpd | sed 's/+custom\.dense.*//'
}

is_no_newer() {
    dpkg --compare-versions "$1" le "$2"
}
