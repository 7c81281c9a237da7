{{- $name := include "cubby.name" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "cubby.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccountAnnotations }}
---
# Nothing across the cluster, no secret, and no exec.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ include "cubby.sandboxes" . }}
  labels: {{- include "cubby.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, delete, get, list, patch, watch]
  # Only an event says why a node cannot set a pod up.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  # Their namespace is the pods' owner.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [{{ include "cubby.sandboxes" . }}]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "cubby.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [services]
    resourceNames: [{{ $name }}, {{ $name }}-registry]
    verbs: [get]
{{- range $namespace := list (include "cubby.sandboxes" .) .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
  labels: {{- include "cubby.labels" $ | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace }} }
{{- end }}
