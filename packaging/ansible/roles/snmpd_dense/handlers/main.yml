---
- name: Restart snmpd if it runs
  ansible.builtin.command: systemctl try-restart snmpd.service # noqa: command-instead-of-module
  changed_when: true
