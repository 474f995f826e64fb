---
# present, latest or absent.
snmpd_dense_state: present

# Either the address of the fleet's repository, and its public key as a file on the controller,
snmpd_dense_repository: ""
snmpd_dense_repository_key: ""
# or a .deb or .rpm on the controller.
snmpd_dense_package_file: ""

# Whether to run our agent even when the distribution's snmpd has newer fixes.
snmpd_dense_keep_outdated: false

# The text of /etc/snmp/snmpd.conf. Without it the role neither writes that file nor starts snmpd.
snmpd_dense_config: ""
