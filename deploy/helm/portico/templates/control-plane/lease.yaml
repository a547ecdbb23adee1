{{- /* Made here, so that it goes with the release. One that electionID names may be shared, and is left alone. */ -}}
{{- if eq (include "portico.electionID" .) (include "portico.nameOf" (list . "leader")) }}
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {{- include "portico.metadata" (list . "leader" "control-plane") | nindent 2 }}
{{- end }}
