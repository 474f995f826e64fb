# One agent on each node. Its snmpd.conf comes from a Secret that you make: see docs/installing.md.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: snmpd-dense
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: snmpd-dense
  template:
    metadata:
      labels:
        app.kubernetes.io/name: snmpd-dense
    spec:
      hostNetwork: true
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: snmpd
          image: localhost/snmpd-dense
          imagePullPolicy: IfNotPresent
          args:
            - --netlinkHostRoot=/host
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
              # snmpd gives these up once it has started, but for DAC_READ_SEARCH in the
              # process that reads the sizes of mounts.
              add:
                - CHOWN
                - DAC_OVERRIDE
                - DAC_READ_SEARCH
                - KILL
                - NET_BIND_SERVICE
                - SETGID
                - SETUID
          volumeMounts:
            - name: config
              mountPath: /etc/snmp
              readOnly: true
            - name: state
              mountPath: /var/lib/snmp
            - name: host
              mountPath: /host
              readOnly: true
              # Or what the node mounts later would have no sizes.
              mountPropagation: HostToContainer
      volumes:
        - name: config
          secret:
            secretName: snmpd-dense
        # The engine ID and the SNMPv3 users outlast the pod.
        - name: state
          hostPath:
            path: /var/lib/snmpd-dense-pod
            type: DirectoryOrCreate
        - name: host
          hostPath:
            path: /
            type: Directory
