{{- $name := include "cubby.name" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-settings
  labels: {{- include "cubby.labels" . | nindent 4 }}
data: {{- include "cubby.settings" . | fromYaml | toYaml | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-files
  labels: {{- include "cubby.labels" . | nindent 4 }}
data:
  AGENTS.md: {{ .Values.instructions | quote }}
  {{- range $file, $recipe := .Values.toolchains }}
  {{ $file | quote }}: {{ $recipe | quote }}
  {{- end }}
{{- if not .Values.credentialsSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-credentials
  labels: {{- include "cubby.labels" . | nindent 4 }}
data:
  postgres-url: {{ required "Set postgres.url, or credentialsSecret." .Values.postgres.url | b64enc | quote }}
  s3-access-key: {{ .Values.s3.accessKey | toString | b64enc | quote }}
  s3-secret-key: {{ .Values.s3.secretKey | toString | b64enc | quote }}
{{- end }}
