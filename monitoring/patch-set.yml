# A Prometheus alert rule for hosts that should all run the patched snmpd.  It needs the
# metrics of snmp.yml, and docs/monitoring.md explains it.
groups:
  - name: patch-set
    rules:
      # A stock agent gives the first metric and not the second.  PackageFellBack has the third.
      - alert: PatchSetGone
        expr: snmpdUpTime unless nsMirrorMode unless nsMirrorPackageState
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "snmpd on {{ $labels.instance }} is stock again, or its view hides the health MIB"
