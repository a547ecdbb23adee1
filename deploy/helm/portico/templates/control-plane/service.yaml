apiVersion: v1
kind: Service
metadata: {{- include "portico.metadata" (list . "control-plane" "control-plane") | nindent 2 }}
spec:
  selector: {{- include "portico.selector" (list . "control-plane") | nindent 4 }}
  ports:
    - { name: ads, port: {{ .Values.controlPlane.ports.ads }}, targetPort: ads }
    {{- if include "portico.hasWebhook" . }}
    - { name: webhook, port: 443, targetPort: webhook }
    {{- end }}
