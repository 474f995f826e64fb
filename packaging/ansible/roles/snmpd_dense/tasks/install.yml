---
- name: Check that there is one source
  ansible.builtin.assert:
    that: (snmpd_dense_repository is truthy) != (snmpd_dense_package_file is truthy)
    fail_msg: Set one of snmpd_dense_repository and snmpd_dense_package_file.
    quiet: true

- name: Check that the repository has a key
  ansible.builtin.assert:
    that: snmpd_dense_repository_key is truthy
    fail_msg: Set snmpd_dense_repository_key to a copy of the builder's snmpd-dense.asc.
    quiet: true
  when: snmpd_dense_repository is truthy

- name: Make the directories
  ansible.builtin.file:
    path: "{{ item | dirname }}"
    state: directory
    mode: "0755"
  loop:
    - "{{ snmpd_dense_keep_file }}"
    - "{{ snmpd_dense_family.key }}"

- name: Choose the agent for when ours is outdated
  ansible.builtin.file:
    path: "{{ snmpd_dense_keep_file }}"
    state: "{{ 'touch' if snmpd_dense_keep_outdated | bool else 'absent' }}"
    mode: "0644"
    access_time: preserve
    modification_time: preserve
  notify: Restart snmpd if it runs

- name: Copy the repository's key or the package
  ansible.builtin.copy:
    src: "{{ snmpd_dense_package_file or snmpd_dense_repository_key }}"
    dest: "{{ snmpd_dense_family['package' if snmpd_dense_package_file else 'key'] }}"
    mode: "0644"

- name: Install the package
  ansible.builtin.include_tasks: "{{ ansible_facts.os_family }}.yml"

- name: Configure and start snmpd
  when: snmpd_dense_config is truthy
  block:
    # On Debian the agent has given up root by the time of a reload.
    - name: Write snmpd.conf
      ansible.builtin.copy:
        content: "{{ snmpd_dense_config }}\n"
        dest: /etc/snmp/snmpd.conf
        owner: root
        group: "{{ snmpd_dense_family.group }}"
        mode: "0640"
        backup: true
      no_log: true
      notify: Restart snmpd if it runs

    - name: Start snmpd, now and at boot
      ansible.builtin.systemd:
        name: snmpd.service
        state: started
        enabled: true
