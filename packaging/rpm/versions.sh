# shellcheck shell=sh
# What snmpd-dense(8) asks of rpm. net-snmp needs its libraries' exact version, so it speaks for all.

# In the middle of an update there are two. Those of "make rpm" count as their source.
installed_source() {
    rpm --query --all --queryformat='%{INSTALLTID} %{EVR}\n' name=net-snmp |
        sort -n | sed -n '$s/.* //p' | sed 's/\.dense.*//'
}

is_no_newer() {
    [ "$(rpm --eval="%{lua: print(rpm.vercmp('$1', '$2'))}")" -le 0 ]
}
