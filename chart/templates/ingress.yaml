{{- if .Values.ingress.enabled }}
{{- $name := include "cubby.name" . }}
{{- $own := (urlParse .Values.publicUrl).hostname }}
{{- if or (empty $own) (eq $own "localhost") }}
{{- fail "An ingress needs publicUrl, such as https://cubby.example.com." }}
{{- end }}
{{- $backends := dict $own "web" }}
{{- with .Values.previewDomain }}
{{- $_ := set $backends (printf "*.%s" (regexReplaceAll "^(https?://)?(\\*?\\.)?|(:[0-9]+)?/?$" (lower .) "")) "web" }}
{{- end }}
{{- with .Values.registry.host }}
{{- $_ := set $backends (regexReplaceAll "^(https?://)?|(:[0-9]+)?/?$" (lower .) "") "registry" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  labels: {{- include "cubby.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - secretName: {{ . | quote }}
      hosts: {{ keys $backends | sortAlpha | toJson }}
  {{- end }}
  rules:
    {{- range $host, $service := $backends }}
    - host: {{ $host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ $name }}-{{ $service }}
                port: { name: {{ eq $service "web" | ternary "http" "registry" }} }
    {{- end }}
{{- end }}
