{{- $name := include "cubby.name" . }}
{{- $credentials := .Values.credentialsSecret | default (printf "%s-credentials" $name) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "cubby.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "cubby.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "cubby.labels" . | nindent 8 }}
      annotations:
        checksum/configuration: {{ include (print .Template.BasePath "/configuration.yaml") . | sha256sum }}
    spec:
      serviceAccountName: {{ $name }}
      # They would be variables named CUBBY_..., which the server takes for settings.
      enableServiceLinks: false
      # 5 seconds to leave the Service, and up to 50 to answer the calls that are open.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      hostAliases: {{ toJson .Values.hostAliases }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "cubby.selector" . | nindent 14 }}
      containers:
        - name: server
          image: "{{ required "Set image.repository to the image that you built from the Containerfile." .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources: {{ toJson .Values.resources }}
          ports:
            - { name: http, containerPort: 7700 }
            - { name: gateway, containerPort: 7701 }
            - { name: registry, containerPort: 7702 }
          envFrom:
            - configMapRef: { name: {{ $name }}-settings }
          env:
            # For the cubby command, under kubectl exec.
            - { name: CUBBY_URL, value: "http://127.0.0.1:7700" }
            - name: CUBBY_API_KEY
              valueFrom: { secretKeyRef: { name: {{ include "cubby.keys" . }}, key: owner-key } }
            - name: CUBBY_SECRETS_KEY
              valueFrom: { secretKeyRef: { name: {{ include "cubby.keys" . }}, key: secrets-key } }
            - name: CUBBY_STORE_URL
              valueFrom: { secretKeyRef: { name: {{ $credentials }}, key: postgres-url } }
            - name: CUBBY_BLOBS_ACCESS_KEY
              valueFrom: { secretKeyRef: { name: {{ $credentials }}, key: s3-access-key, optional: true } }
            - name: CUBBY_BLOBS_SECRET_KEY
              valueFrom: { secretKeyRef: { name: {{ $credentials }}, key: s3-secret-key, optional: true } }
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 600
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          # Not /healthz: a restart would not bring the database back.
          livenessProbe:
            tcpSocket: { port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          # Until the Services have stopped sending to it.
          lifecycle:
            preStop: { sleep: { seconds: 5 } }
          volumeMounts:
            - { name: scratch, mountPath: /tmp }
            - { name: files, mountPath: /etc/cubby/AGENTS.md, subPath: AGENTS.md }
            {{- range $file, $_ := .Values.toolchains }}
            - { name: files, mountPath: {{ printf "/etc/cubby/toolchains/%s" $file | quote }}, subPath: {{ $file | quote }} }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - { name: scratch, emptyDir: {} }
        - { name: files, configMap: { name: {{ $name }}-files } }
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- include "cubby.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "cubby.selector" . | nindent 6 }}
