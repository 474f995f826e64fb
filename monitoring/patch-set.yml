# A Prometheus alert rule for hosts that should all run the patched snmpd.  It needs the
# metrics of snmp.yml, and docs/monitoring.md explains it.
groups:
  - name: patch-set
    rules:
      # A stock agent gives the first metric and not the second.
      - alert: PatchSetGone
        expr: snmpdUpTime unless nsMirrorMode
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "snmpd on {{ $labels.instance }} is stock again, or its view hides the health MIB"
