{{- $values := .Values.controller -}}
{{- if $values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "portico.metadata" (list . "control-plane" "control-plane") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "portico.selector" (list . "control-plane") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress: [{}]
  ingress:
    - ports:
        - port: {{ .Values.controlPlane.ports.ads }}
      {{- /* A pod on the host's network matches no podSelector. */}}
      {{- if not $values.hostNetwork }}
      from:
        - podSelector:
            matchLabels: {{- include "portico.selector" (list . "controller") | nindent 14 }}
        {{- if include "portico.servesGateways" . }}
        - namespaceSelector: {}
          podSelector:
            matchLabels: {{- include "portico.selector" (list . "gateway") | nindent 14 }}
        {{- end }}
      {{- end }}
    - ports:
        - port: {{ include "portico.controlPlaneHealthPort" . }}
        {{- if include "portico.hasWebhook" . }}
        - port: {{ $values.admissionWebhooks.port }}
        {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "portico.metadata" (list . "envoy" "controller") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "portico.selector" (list . "controller") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress: [{}]
  ingress:
    - ports:
        {{- range include "portico.containerPorts" . | fromYaml }}
        - port: {{ . }}
        {{- end }}
        - port: {{ $values.metrics.port }}
        {{- range (include "portico.streamPorts" . | fromYaml).ports }}
        - { port: {{ .port }}, protocol: {{ .protocol }} }
        {{- end }}
{{- end }}
