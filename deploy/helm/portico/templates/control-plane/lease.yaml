{{- /* Made here, so that it goes with the release. One that electionID names may be shared, and is left alone. */ -}}
{{- $isOwn := eq (include "portico.electionID" .) (include "portico.nameOf" (list . "leader")) }}
{{- if and $isOwn (dig "createLease" true .Values.controlPlane) }}
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {{- include "portico.metadata" (list . "leader" "control-plane") | nindent 2 }}
{{- end }}
