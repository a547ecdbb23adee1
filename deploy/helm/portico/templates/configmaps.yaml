{{- $values := .Values.controller -}}
{{- $settings := include "portico.expandedMap" (list . $values.config) | fromYaml -}}
{{- $implied := dict -}}
{{- if $values.allowSnippetAnnotations }}{{ $_ := set $implied "allow-snippet-annotations" "true" }}{{ end -}}
{{- range $setting, $suffix := dict "add-headers" "custom-add-headers" "proxy-set-headers" "custom-proxy-headers" }}
{{- with eq $setting "add-headers" | ternary $values.addHeaders $values.proxySetHeaders }}
{{- $_ := set $implied $setting (printf "%s/%s" (include "portico.namespace" $) (include "portico.nameOf" (list $ $suffix))) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "portico.metadata" (list $ $suffix "controller" $values.labels) | nindent 2 }}
data: {{- include "portico.textMap" . | nindent 2 }}
{{- end }}
{{- end }}
{{- range $protocol := list "tcp" "udp" }}
{{- with get $.Values $protocol }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "portico.metadata" (list $ $protocol "controller" $values.labels) | nindent 2 }}
data: {{- include "portico.expandedMap" (list $ .) | nindent 2 }}
{{- end }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "portico.metadata" (list . "controller" "controller" $values.labels) | nindent 2 }}
  {{- with $values.configAnnotations }}
  annotations: {{- include "portico.textMap" . | nindent 4 }}
  {{- end }}
data: {{- mergeOverwrite $implied $settings | toYaml | nindent 2 }}
