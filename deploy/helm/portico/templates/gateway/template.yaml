{{- if include "portico.servesGateways" . -}}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "portico.metadata" (list . "gateway-template" "control-plane") | nindent 2 }}
data:
  template.json: | {{- include "portico.gatewayTemplate" . | nindent 4 }}
{{- end }}
