{{- $values := .Values.controller.metrics -}}
{{- $monitor := $values.serviceMonitor -}}
{{- /* A Gateway's Service may be public, so it has no port for metrics that a ServiceMonitor could use. */ -}}
{{- if and (include "portico.servesGateways" .) $values.enabled $monitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "portico.nameOf" (list . "gateways") }}
  namespace: {{ $monitor.namespace | default (include "portico.namespace" .) | quote }}
  labels: {{- include "portico.labels" (list . "gateway" $monitor.additionalLabels) | nindent 4 }}
spec:
  {{- with include "portico.watchedNamespace" . }}
  namespaceSelector: { matchNames: [{{ quote . }}] }
  {{- else }}
  namespaceSelector: { any: true }
  {{- end }}
  selector:
    matchLabels: {{- include "portico.selector" (list . "gateway") | nindent 6 }}
  {{- include "portico.given" (list $monitor "sampleLimit") | indent 2 }}
  podMetricsEndpoints:
    - port: {{ $values.portName }}
      interval: {{ $monitor.scrapeInterval }}
      {{- include "portico.given" (list $monitor "scrapeTimeout" "honorLabels" "metricRelabelings") | indent 6 }}
{{- end }}
