{{- define "cubby.name" -}}
{{- contains "cubby" .Release.Name | ternary .Release.Name (printf "%s-cubby" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "cubby.sandboxes" -}}
{{- $namespace := .Values.sandboxes.namespace | default (printf "%s-sandboxes" .Release.Namespace) -}}
{{- if eq $namespace .Release.Namespace -}}
{{- fail "sandboxes.namespace must not be the release's own: its NetworkPolicy shuts in every pod there." -}}
{{- end -}}
{{- $namespace -}}
{{- end -}}

{{- define "cubby.selector" -}}
app.kubernetes.io/name: cubby
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "cubby.labels" -}}
{{ include "cubby.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "cubby.keys" -}}
{{- .Values.keysSecret | default (printf "%s-keys" (include "cubby.name" .)) -}}
{{- end -}}

{{/* The settings that the chart's own values decide, over those under `settings`. */}}
{{- define "cubby.settings" -}}
{{- $own := dict
  "public-url" .Values.publicUrl
  "preview.domain" .Values.previewDomain
  "blobs.bucket" (required "Set s3.bucket to a bucket that exists." .Values.s3.bucket)
  "blobs.endpoint" .Values.s3.endpoint
  "blobs.region" .Values.s3.region
  "kubernetes.namespace" (include "cubby.sandboxes" .)
  "kubernetes.service" (include "cubby.name" .)
  "kubernetes.registry" .Values.registry.host
  "kubernetes.runtime-class" .Values.sandboxes.runtimeClass
  "kubernetes.pod" (toJson .Values.sandboxes.pod) -}}
{{- range $key, $_ := .Values.settings -}}
{{- if hasKey $own $key -}}
{{- fail (printf "settings.%s has a value of its own in this chart. See values.yaml." $key) -}}
{{- end -}}
{{- end -}}
{{- include "cubby.variables" (dict "prefix" "CUBBY" "values" .Values.settings) }}
{{- include "cubby.variables" (dict "prefix" "CUBBY" "values" $own) }}
{{- end -}}

{{/* `--set settings.pool.size=8` makes nested maps of a dotted key, and means the same. */}}
{{- define "cubby.variables" -}}
{{- range $key, $value := .values }}
{{- $name := printf "%s_%s" $.prefix ($key | upper | replace "." "_" | replace "-" "_") }}
{{- if kindIs "map" $value }}
{{- include "cubby.variables" (dict "prefix" $name "values" $value) }}
{{- else if kindIs "slice" $value }}
{{ $name }}: {{ join ", " $value | quote }}
{{- else if not (kindIs "invalid" $value) }}
{{ $name }}: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- end }}
{{- end -}}
