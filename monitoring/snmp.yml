# A module for Prometheus's snmp_exporter.  docs/monitoring.md says how to install it.
modules:
  netlink_mirror:
    get:
      - 1.3.6.1.2.1.1.3.0
      - 1.3.6.1.4.1.8072.9999.1161.1.0
      - 1.3.6.1.4.1.8072.9999.1161.5.0
      - 1.3.6.1.4.1.8072.9999.1161.6.0
      - 1.3.6.1.4.1.8072.9999.1161.7.0
      - 1.3.6.1.4.1.8072.9999.1161.8.0
      - 1.3.6.1.4.1.8072.9999.1161.11.0
      - 1.3.6.1.4.1.8072.9999.1161.26.1.1.0
      - 1.3.6.1.4.1.8072.9999.1161.30.1.0
      - 1.3.6.1.4.1.8072.9999.1161.30.2.0
      - 1.3.6.1.4.1.8072.9999.1161.30.3.0
    walk:
      - 1.3.6.1.4.1.8072.9999.1161.3
      - 1.3.6.1.4.1.8072.9999.1161.9
      - 1.3.6.1.4.1.8072.9999.1161.10
      - 1.3.6.1.4.1.8072.9999.1161.27
      - 1.3.6.1.2.1.31.1.1.1.1
    metrics:
      # Not called sysUpTime, so that PatchSetGone leaves the targets of other modules alone.
      - name: snmpdUpTime
        oid: 1.3.6.1.2.1.1.3
        type: gauge
        help: The agent's sysUpTime, in hundredths of a second
      - name: nsMirrorPatchSet
        oid: 1.3.6.1.4.1.8072.9999.1161.11
        type: DisplayString
        help: Always 1; its label holds the patch set's name and version
      - name: nsMirrorIndexesState
        oid: 1.3.6.1.4.1.8072.9999.1161.26.1.1
        type: gauge
        help: Under netlinkStableIndexes, 1 once they are saved, 2 during a write, 3 while they cannot be saved
      - name: nsMirrorPackageState
        oid: 1.3.6.1.4.1.8072.9999.1161.30.1
        type: gauge
        help: 1 while snmpd-dense is current, 2 while the distribution's newer agent runs, 3 while ours is kept
      - name: nsMirrorPackageBase
        oid: 1.3.6.1.4.1.8072.9999.1161.30.2
        type: DisplayString
        help: Always 1; its label holds the version of the source that snmpd-dense was built from
      - name: nsMirrorPackageInstalled
        oid: 1.3.6.1.4.1.8072.9999.1161.30.3
        type: DisplayString
        help: Always 1; its label holds the version of the distribution's snmpd
      - name: nsMirrorMode
        oid: 1.3.6.1.4.1.8072.9999.1161.1
        type: gauge
        help: 1 while the mirror serves the tables, 2 while they are loaded by polling
      - name: nsMirrorLongestStall
        oid: 1.3.6.1.4.1.8072.9999.1161.5
        type: gauge
        help: The longest that other work held up a request in the last five minutes, in milliseconds
      - name: nsMirrorRequestsParked
        oid: 1.3.6.1.4.1.8072.9999.1161.6
        type: counter
        help: Requests that had to wait for the kernel, a script, a peer or a SET
      - name: nsMirrorRequestsTimedOut
        oid: 1.3.6.1.4.1.8072.9999.1161.7
        type: counter
        help: Requests that waited too long, and got an older value or an error
      - name: nsMirrorHungMounts
        oid: 1.3.6.1.4.1.8072.9999.1161.8
        type: gauge
        help: Mounts that do not answer
      - name: nsMirrorStoreState
        oid: 1.3.6.1.4.1.8072.9999.1161.3.1.2
        type: gauge
        help: 1 in sync, 2 resyncing, 3 not followed
        indexes: &by_store
          - {labelname: nsMirrorStore, type: gauge}
      - name: nsMirrorStoreRows
        oid: 1.3.6.1.4.1.8072.9999.1161.3.1.3
        type: gauge
        help: Kernel objects in the store
        indexes: *by_store
      - name: nsMirrorStoreEvents
        oid: 1.3.6.1.4.1.8072.9999.1161.3.1.4
        type: counter
        help: Events applied to the store
        indexes: *by_store
      - name: nsMirrorStoreOverruns
        oid: 1.3.6.1.4.1.8072.9999.1161.3.1.5
        type: counter
        help: Times that events were lost
        indexes: *by_store
      - name: nsMirrorStoreResyncs
        oid: 1.3.6.1.4.1.8072.9999.1161.3.1.6
        type: counter
        help: Times that the store was read anew
        indexes: *by_store
      - name: nsMirrorStoreLastResyncLength
        oid: 1.3.6.1.4.1.8072.9999.1161.3.1.8
        type: gauge
        help: The length of the last resync, in milliseconds
        indexes: *by_store
      - name: nsMirrorStoreAudits
        oid: 1.3.6.1.4.1.8072.9999.1161.3.1.9
        type: counter
        help: Comparisons of the store with the kernel
        indexes: *by_store
      - name: nsMirrorStoreRepairs
        oid: 1.3.6.1.4.1.8072.9999.1161.3.1.10
        type: counter
        help: Objects that an audit put right
        indexes: *by_store
      - name: nsMirrorQueueKind
        oid: 1.3.6.1.4.1.8072.9999.1161.9.1.3
        type: DisplayString
        help: The kind of qdisc, as a label
        indexes: &by_queue
          - {labelname: ifIndex, type: gauge}
          - {labelname: nsMirrorQueueHook, type: gauge}
        lookups: &link_name
          - {labels: [ifIndex], labelname: ifName, oid: 1.3.6.1.2.1.31.1.1.1.1, type: DisplayString}
      - name: nsMirrorQueueDrops
        oid: 1.3.6.1.4.1.8072.9999.1161.9.1.4
        type: counter
        help: Packets that the qdisc dropped
        indexes: *by_queue
        lookups: *link_name
      - name: nsMirrorQueueOverlimits
        oid: 1.3.6.1.4.1.8072.9999.1161.9.1.5
        type: counter
        help: Times that the qdisc found traffic above its limit
        indexes: *by_queue
        lookups: *link_name
      - name: nsMirrorQueueBacklogOctets
        oid: 1.3.6.1.4.1.8072.9999.1161.9.1.6
        type: gauge
        help: Bytes that wait in the qdisc
        indexes: *by_queue
        lookups: *link_name
      - name: nsMirrorQueueBacklogPackets
        oid: 1.3.6.1.4.1.8072.9999.1161.9.1.7
        type: gauge
        help: Packets that wait in the qdisc
        indexes: *by_queue
        lookups: *link_name
      - name: nsMirrorConntrackEntries
        oid: 1.3.6.1.4.1.8072.9999.1161.10.1
        type: gauge
        help: Connections that the kernel tracks
      - name: nsMirrorConntrackMaximum
        oid: 1.3.6.1.4.1.8072.9999.1161.10.2
        type: gauge
        help: The most that it will track, or 0 for no limit
      - name: nsMirrorConntrackFailedInserts
        oid: 1.3.6.1.4.1.8072.9999.1161.10.3
        type: counter
        help: Connections that could not be entered
      - name: nsMirrorConntrackDrops
        oid: 1.3.6.1.4.1.8072.9999.1161.10.4
        type: counter
        help: Packets dropped because they could not be tracked
      - name: nsMirrorConntrackEarlyDrops
        oid: 1.3.6.1.4.1.8072.9999.1161.10.5
        type: counter
        help: Entries evicted from a full table
      - name: nsPressureBacklogProcessed
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.1.1.2
        type: counter
        help: Packets that the CPU processed
        indexes: &by_backlog
          - {labelname: nsPressureBacklogCpu, type: gauge}
      - name: nsPressureBacklogDropped
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.1.1.3
        type: counter
        help: Packets dropped because the CPU's backlog was full
        indexes: *by_backlog
      - name: nsPressureBacklogSqueezed
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.1.1.4
        type: counter
        help: Times that the CPU ran out of budget with packets left
        indexes: *by_backlog
      - name: nsPressureNeighbourEntries
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.2.1.2
        type: gauge
        help: Entries in the neighbour table; version 1 is IPv4, and 2 is IPv6
        indexes: &by_neighbour
          - {labelname: nsPressureNeighbourVersion, type: gauge}
      - name: nsPressureNeighbourSoftLimit
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.2.1.3
        type: gauge
        help: gc_thresh2 of the neighbour table
        indexes: *by_neighbour
      - name: nsPressureNeighbourHardLimit
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.2.1.4
        type: gauge
        help: gc_thresh3 of the neighbour table
        indexes: *by_neighbour
      - name: nsPressureNeighbourCollections
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.2.1.5
        type: counter
        help: Times that a limit forced a garbage collection
        indexes: *by_neighbour
      - name: nsPressureNeighbourOverflows
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.2.1.6
        type: counter
        help: Times that the full table refused an entry
        indexes: *by_neighbour
      - name: nsPressureFilesOpen
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.3.1
        type: gauge
        help: Files that are open on the host
      - name: nsPressureFilesLimit
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.3.2
        type: gauge
        help: fs.file-max, or 4294967295 if that is larger
      - name: nsPressureStallSomeTime
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.4.1.2
        type: counter
        help: Microseconds in which a task waited; resource 1 is CPU, 2 memory and 3 I/O
        indexes: &by_stall
          - {labelname: nsPressureStallResource, type: gauge}
      - name: nsPressureStallFullTime
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.4.1.6
        type: counter
        help: Microseconds in which all busy tasks waited
        indexes: *by_stall
      - name: nsPressureDiskReadTime
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.5.1.3
        type: counter
        help: Milliseconds that the disk's reads have taken
        indexes: &by_disk
          - {labelname: diskIOIndex, type: gauge}
        lookups: &disk_name
          - {labels: [diskIOIndex], labelname: device, oid: 1.3.6.1.4.1.8072.9999.1161.27.1.5.1.2, type: DisplayString}
      - name: nsPressureDiskWriteTime
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.5.1.4
        type: counter
        help: Milliseconds that the disk's writes have taken
        indexes: *by_disk
        lookups: *disk_name
      - name: nsPressureDiskInFlight
        oid: 1.3.6.1.4.1.8072.9999.1161.27.1.5.1.5
        type: gauge
        help: Requests of the disk that have not completed
        indexes: *by_disk
        lookups: *disk_name
