{{- $name := include "cubby.name" . }}
# Sandboxes keep its address for as long as they run. doctor expects its http port to be shut to them.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "cubby.labels" . | nindent 4 }}
spec:
  selector: {{- include "cubby.selector" . | nindent 4 }}
  ports:
    - { name: http, port: 7700, targetPort: http }
    - { name: gateway, port: 7701, targetPort: gateway }
---
# For callers. It may be opened to the world, since it has no gateway.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-web
  labels: {{- include "cubby.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "cubby.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
      {{- with .Values.service.nodePort }}
      nodePort: {{ . }}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-registry
  labels: {{- include "cubby.labels" . | nindent 4 }}
spec:
  type: {{ empty .Values.registry.host | ternary "NodePort" "ClusterIP" }}
  selector: {{- include "cubby.selector" . | nindent 4 }}
  ports:
    - name: registry
      port: 7702
      targetPort: registry
      {{- if and .Values.registry.nodePort (not .Values.registry.host) }}
      nodePort: {{ .Values.registry.nodePort }}
      {{- end }}
