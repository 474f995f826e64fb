---
- name: Install or remove snmpd-dense
  hosts: all
  become: true
  roles:
    - snmpd_dense
