{{- /* The controller fills these. They have no data here, so that every rendering is the same and undoes nothing. */ -}}
{{- range list "control-plane-tls" "envoy-tls" }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "portico.metadata" (list $ . "control-plane") | nindent 2 }}
type: Opaque
{{- end }}
