{{- $values := .Values.controller.ingressClassResource -}}
{{- if include "portico.createsClasses" . }}
{{- range $index, $name := include "portico.classNames" . | splitList "," }}
{{- $annotations := deepCopy $values.annotations }}
{{- if and $values.default (eq $index 0) }}
{{- $_ := set $annotations "ingressclass.kubernetes.io/is-default-class" "true" }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: {{ $name | quote }}
  labels: {{- include "portico.labels" (list $ "controller" $.Values.controller.labels) | nindent 4 }}
  {{- with $annotations }}
  annotations: {{- include "portico.textMap" . | nindent 4 }}
  {{- end }}
spec:
  controller: {{ include "portico.controllerClass" $ }}
  {{- include "portico.given" (list $values "parameters") | indent 2 }}
{{- end }}
{{- end }}
