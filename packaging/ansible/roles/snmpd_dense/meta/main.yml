---
galaxy_info:
  role_name: snmpd_dense
  namespace: net_snmp_dense
  author: net-snmp-dense
  description: Installs snmpd-dense beside the distribution's snmpd, or removes it.
  license: BSD-3-Clause
  min_ansible_version: "2.14"
  platforms:
    - name: Debian
    - name: Ubuntu
    - name: EL
dependencies: []
