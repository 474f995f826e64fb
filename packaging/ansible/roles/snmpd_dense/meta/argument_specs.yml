---
argument_specs:
  main:
    short_description: Install or remove snmpd-dense.
    options:
      snmpd_dense_state:
        type: str
        choices: [present, latest, absent]
      snmpd_dense_repository:
        type: str
      snmpd_dense_repository_key:
        type: str
      snmpd_dense_package_file:
        type: str
      snmpd_dense_keep_outdated:
        type: bool
