{{- if include "portico.servesGateways" . -}}
{{- if include "portico.createsGatewayClass" . -}}
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: {{ include "portico.gatewayClassName" . | quote }}
  labels: {{- include "portico.labels" (list . "gateway") | nindent 4 }}
spec:
  controllerName: {{ include "portico.gatewayControllerName" . | quote }}
{{- end }}
{{- end }}
