---
- name: Install from the repository
  when: snmpd_dense_repository is truthy
  block:
    - name: Add the repository
      ansible.builtin.yum_repository:
        name: snmpd-dense
        description: snmpd-dense
        baseurl: "{{ snmpd_dense_repository }}"
        gpgkey: file://{{ snmpd_dense_family.key }}
        gpgcheck: true
        repo_gpgcheck: true
        mode: "0644"

    - name: Install snmpd-dense
      ansible.builtin.dnf:
        name: snmpd-dense
        state: "{{ snmpd_dense_state }}"
        update_cache: true

# The file has no signature, and comes from the controller as the play itself does.
- name: Install from the file
  ansible.builtin.dnf:
    name: "{{ snmpd_dense_family.package }}"
    disable_gpg_check: true
  when: snmpd_dense_package_file is truthy
