---
- name: Add the repository
  ansible.builtin.copy:
    content: |
      Types: deb
      URIs: {{ snmpd_dense_repository }}
      Suites: ./
      Signed-By: {{ snmpd_dense_family.key }}
    dest: "{{ snmpd_dense_family.source }}"
    mode: "0644"
  when: snmpd_dense_repository is truthy

- name: Read the lists of packages
  ansible.builtin.apt:
    update_cache: true
  changed_when: false

- name: Install from the repository
  ansible.builtin.apt:
    name: snmpd-dense
    state: "{{ snmpd_dense_state }}"
  when: snmpd_dense_repository is truthy

- name: Install from the file
  ansible.builtin.apt:
    deb: "{{ snmpd_dense_family.package }}"
  when: snmpd_dense_package_file is truthy
