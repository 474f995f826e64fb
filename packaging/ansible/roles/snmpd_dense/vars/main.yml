---
snmpd_dense_families:
  Debian:
    source: /etc/apt/sources.list.d/snmpd-dense.sources
    key: /etc/apt/keyrings/snmpd-dense.asc
    package: /var/cache/snmpd-dense.deb
    group: Debian-snmp
  RedHat:
    source: /etc/yum.repos.d/snmpd-dense.repo
    key: /etc/pki/rpm-gpg/RPM-GPG-KEY-snmpd-dense
    package: /var/cache/snmpd-dense.rpm
    group: root
snmpd_dense_family: "{{ snmpd_dense_families[ansible_facts.os_family] }}"
snmpd_dense_keep_file: /etc/snmpd-dense/keep
