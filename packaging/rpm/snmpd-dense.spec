# Wraps %%{dense_root}, which the driver has built and filled.

%global debug_package %{nil}
%global _build_id_links none
# The libraries are private: no other package may take them for the distribution's.
%global __provides_exclude_from ^/usr/lib/snmpd-dense/
%global __requires_exclude ^libnetsnmp

Name: snmpd-dense
Version: %{dense_version}
Release: %{dense_release}
Summary: SNMP agent for hosts with thousands of interfaces or routes
License: BSD
Requires: net-snmp

%description
This is the distribution's Net-SNMP agent with the net-snmp-dense patches. It
follows the kernel's netlink events instead of rereading its tables.

It is installed beside net-snmp, and snmpd.service runs it with the same
configuration. While the installed net-snmp is newer than the source that this
package was built from, the service runs that one instead.

%install
mkdir -p %{buildroot}
cp -a %{dense_root}/. %{buildroot}
find %{buildroot}/usr/lib/snmpd-dense -type f -exec strip --strip-unneeded {} +

%posttrans
if [ -x /usr/sbin/semodule ] && [ -s /etc/selinux/config ]; then
    semodule -i /usr/share/snmpd-dense/snmpd-dense.cil && restorecon -R /usr/lib/snmpd-dense || :
fi
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
    systemctl try-restart snmpd.service || :
fi

%postun
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
    systemctl try-restart snmpd.service || :
    rm -rf /run/snmpd-dense
fi
if [ "$1" = 0 ] && [ -x /usr/sbin/semodule ] && [ -s /etc/selinux/config ]; then
    semodule -r snmpd-dense || :
fi

%files
%dir /etc/snmpd-dense
/usr/lib/snmpd-dense
/usr/lib/systemd/system-generators/snmpd-dense-generator
/usr/lib/systemd/system/snmpd.service.d
/usr/sbin/snmpd-dense
/usr/share/snmp/mibs/*.txt
/usr/share/snmpd-dense
%license /usr/share/licenses/snmpd-dense
%doc /usr/share/man/man*/*
