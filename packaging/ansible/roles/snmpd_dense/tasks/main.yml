---
- name: Check the distribution
  ansible.builtin.assert:
    that: ansible_facts.os_family in snmpd_dense_families
    fail_msg: snmpd-dense is packaged for the Debian and RedHat families, not for {{ ansible_facts.os_family }}.
    quiet: true

- name: Install or remove snmpd-dense
  ansible.builtin.include_tasks:
    file: "{{ 'remove' if snmpd_dense_state == 'absent' else 'install' }}.yml"
