{{- if not .Values.keysSecret }}
{{- $earlier := (lookup "v1" "Secret" .Release.Namespace (include "cubby.keys" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "cubby.keys" . }}
  labels: {{- include "cubby.labels" . | nindent 4 }}
  annotations:
    # The database is of no use without secrets-key.
    helm.sh/resource-policy: keep
data:
  owner-key: {{ get $earlier "owner-key" | default (printf "cubby_%s" (randAlphaNum 40 | lower) | b64enc) }}
  secrets-key: {{ get $earlier "secrets-key" | default (randAlphaNum 52 | lower | b64enc) }}
{{- end }}
