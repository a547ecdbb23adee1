{{- $values := .Values.controller -}}
{{- $isDeployment := eq $values.kind "Deployment" -}}
{{- $usesHostPorts := or $values.hostNetwork $values.hostPort.enabled -}}
apiVersion: apps/v1
kind: {{ $values.kind }}
metadata:
  {{- include "portico.metadata" (list . "envoy" "controller" $values.labels) | nindent 2 }}
  {{- with $values.annotations }}
  annotations: {{- include "portico.textMap" . | nindent 4 }}
  {{- end }}
spec:
  {{- if and $isDeployment (not $values.autoscaling.enabled) }}
  replicas: {{ $values.replicaCount }}
  {{- end }}
  {{- if $isDeployment }}{{ include "portico.given" (list $values "progressDeadlineSeconds") | indent 2 }}{{ end }}
  revisionHistoryLimit: {{ .Values.revisionHistoryLimit }}
  minReadySeconds: {{ $values.minReadySeconds }}
  {{ $isDeployment | ternary "strategy" "updateStrategy" }}:
    {{- if $values.updateStrategy }}
    {{- toYaml $values.updateStrategy | nindent 4 }}
    {{- else if $usesHostPorts }}
    # A second pod cannot have the same ports on a node.
    rollingUpdate: { maxUnavailable: 1, maxSurge: 0 }
    {{- else }}
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
    {{- end }}
  selector:
    matchLabels: {{- include "portico.selector" (list . "controller") | nindent 6 }}
  template: {{- include "portico.envoyPod" . | nindent 4 }}
