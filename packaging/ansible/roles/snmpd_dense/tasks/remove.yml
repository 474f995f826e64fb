---
- name: Remove the package, which switches back to the distribution's agent
  ansible.builtin.package:
    name: snmpd-dense
    state: absent

- name: Remove the role's own files
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop:
    - "{{ snmpd_dense_family.source }}"
    - "{{ snmpd_dense_family.key }}"
    - "{{ snmpd_dense_family.package }}"
    - "{{ snmpd_dense_keep_file }}"
