{{- $values := .Values.controller.metrics -}}
{{- $namespace := include "portico.namespace" . -}}
{{- if and $values.enabled $values.service.enabled }}
{{- range $component := list "controller" "control-plane" }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "portico.metadata" (list $ (print $component "-metrics") $component $values.service.labels) | nindent 2 }}
  {{- with $values.service.annotations }}
  annotations: {{- include "portico.textMap" . | nindent 4 }}
  {{- end }}
spec:
  selector: {{- include "portico.selector" (list $ $component) | nindent 4 }}
  ports:
    - name: {{ $values.portName }}
      port: {{ $values.service.servicePort }}
      targetPort: {{ eq $component "controller" | ternary $values.port (include "portico.controlPlaneHealthPort" $) }}
{{- end }}
{{- end }}

{{- if and $values.enabled $values.serviceMonitor.enabled }}
{{- $monitor := $values.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "portico.controller.fullname" . }}
  namespace: {{ $monitor.namespace | default $namespace | quote }}
  labels: {{- include "portico.labels" (list . "controller" $monitor.additionalLabels) | nindent 4 }}
  {{- with $monitor.annotations }}
  annotations: {{- include "portico.textMap" . | nindent 4 }}
  {{- end }}
spec:
  namespaceSelector: {{- $monitor.namespaceSelector | default (dict "matchNames" (list $namespace)) | toYaml | nindent 4 }}
  selector:
    matchLabels: {{- include "portico.selectorLabels" . | nindent 6 }}
  {{- include "portico.given" (list $monitor "jobLabel" "targetLabels" "sampleLimit") | indent 2 }}
  endpoints:
    - port: {{ $values.portName }}
      interval: {{ $monitor.scrapeInterval }}
      {{- include "portico.given" (list $monitor "scrapeTimeout" "honorLabels" "relabelings" "metricRelabelings") | indent 6 }}
{{- end }}

{{- if and $values.enabled $values.prometheusRule.enabled }}
{{- $rule := $values.prometheusRule }}
{{- $class := printf "ingress_class=%q" (include "portico.legacyClass" .) }}
{{- $own := printf "controller_namespace=%q,%s" $namespace $class }}
{{- /* A Gateway's Envoys are in its namespace, which their series carry as controller_namespace. */}}
{{- $ownEnvoys := include "portico.servesGateways" . | empty | ternary $own $class }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "portico.controller.fullname" . }}
  namespace: {{ $rule.namespace | default $namespace | quote }}
  labels: {{- include "portico.labels" (list . "controller" $rule.additionalLabels) | nindent 4 }}
  {{- with $rule.annotations }}
  annotations: {{- include "portico.textMap" . | nindent 4 }}
  {{- end }}
spec:
  {{- /* Each release alerts on its own series. */}}
  {{- $alerts := regexReplaceAll `(\benvoy_\w+\{)ingress_class!=""` (.Files.Get "files/alerts.yaml") (print "${1}" $ownEnvoys) }}
  {{- $groups := ($alerts | replace `ingress_class!=""` $own | fromYaml).groups }}
  {{- with $rule.rules }}{{ $groups = append $groups (dict "name" "custom" "rules" .) }}{{ end }}
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}

{{- if and $values.enabled $values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "portico.metadata" (list . "dashboard" "controller" $values.dashboard.labels) | nindent 2 }}
data:
  portico.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
