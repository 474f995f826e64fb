# Prometheus alert rules for the metrics of snmp.yml.  docs/monitoring.md explains them.
groups:
  - name: netlink-mirror
    rules:
      - alert: MirrorNotInUse
        expr: nsMirrorMode == 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} loads its tables by polling; nsMirrorFallbackReason says why"

      - alert: MirrorOutOfSync
        expr: nsMirrorStoreState == 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Store {{ $labels.nsMirrorStore }} of {{ $labels.instance }} keeps resyncing"

      - alert: MirrorLosesEvents
        expr: increase(nsMirrorStoreOverruns[5m]) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "Store {{ $labels.nsMirrorStore }} of {{ $labels.instance }} keeps losing events"

      - alert: AgentStalled
        expr: nsMirrorLongestStall > 1000
        labels: {severity: warning}
        annotations:
          summary: "snmpd on {{ $labels.instance }} held up a request for {{ $value }} ms"

      - alert: AgentRequestsTimeOut
        expr: increase(nsMirrorRequestsTimedOut[5m]) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "snmpd on {{ $labels.instance }} keeps waiting too long for the kernel, a script or a peer"

      - alert: IndexesUnsaved
        expr: nsMirrorIndexesState == 3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot save its indexes, so a restart would change them"

      - alert: MountHung
        expr: nsMirrorHungMounts > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A mount on {{ $labels.instance }} does not answer; snmpd's log names it"

  - name: snmpd-dense
    rules:
      - alert: PackageFellBack
        expr: nsMirrorPackageState == 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} runs the distribution's snmpd until snmpd-dense is rebuilt"

      - alert: PackageLacksFixes
        expr: nsMirrorPackageState == 3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps an snmpd-dense that is older than the distribution's snmpd"

  - name: kernel-drops
    rules:
      # Only root qdiscs: the filters of an ingress qdisc drop packets on purpose.
      - alert: QueueDropsPackets
        expr: rate(nsMirrorQueueDrops{nsMirrorQueueHook="1"}[5m]) > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.ifName }} on {{ $labels.instance }} drops {{ $value | humanize }} packets a second"

      - alert: ConntrackNearlyFull
        expr: nsMirrorConntrackEntries / (nsMirrorConntrackMaximum > 0) > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Connection tracking on {{ $labels.instance }} is {{ $value | humanizePercentage }} full"

      - alert: ConntrackDropsConnections
        expr: rate(nsMirrorConntrackDrops[5m]) + rate(nsMirrorConntrackEarlyDrops[5m]) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Connection tracking on {{ $labels.instance }} keeps dropping connections"

  - name: kernel-pressure
    rules:
      - alert: BacklogDropsPackets
        expr: sum without (nsPressureBacklogCpu) (rate(nsPressureBacklogDropped[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The CPUs of {{ $labels.instance }} drop {{ $value | humanize }} received packets a second"

      - alert: NeighbourTableOverflows
        expr: increase(nsPressureNeighbourOverflows[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "A neighbour table of {{ $labels.instance }} is full; raise gc_thresh3"

      - alert: OpenFilesNearLimit
        expr: nsPressureFilesOpen / nsPressureFilesLimit > 0.9
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of fs.file-max"

      - alert: TasksStalled
        expr: rate(nsPressureStallFullTime[5m]) / 1e6 > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "No task of {{ $labels.instance }} can run for {{ $value | humanizePercentage }} of the time"
