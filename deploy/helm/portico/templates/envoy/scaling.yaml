{{- $values := .Values.controller -}}
{{- $scaling := $values.autoscaling -}}
{{- if eq $values.kind "Deployment" }}
{{- if gt (int ($scaling.enabled | ternary $scaling.minReplicas $values.replicaCount)) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "portico.metadata" (list . "envoy" "controller" $values.labels) | nindent 2 }}
spec:
  {{- if $values.minAvailable }}
  minAvailable: {{ $values.minAvailable }}
  {{- else }}
  maxUnavailable: {{ $values.maxUnavailable }}
  {{- end }}
  {{- include "portico.given" (list $values "unhealthyPodEvictionPolicy") | indent 2 }}
  selector:
    matchLabels: {{- include "portico.selector" (list . "controller") | nindent 6 }}
{{- end }}
{{- if $scaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "portico.metadata" (list . "envoy" "controller" $values.labels) | nindent 2 }}
  {{- with $scaling.annotations }}
  annotations: {{- include "portico.textMap" . | nindent 4 }}
  {{- end }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "portico.nameOf" (list . "envoy") }} }
  minReplicas: {{ $scaling.minReplicas }}
  maxReplicas: {{ $scaling.maxReplicas }}
  {{- include "portico.given" (list $scaling "behavior") | indent 2 }}
  metrics:
    {{- range $name, $target := dict "cpu" $scaling.targetCPUUtilizationPercentage "memory" $scaling.targetMemoryUtilizationPercentage }}
    {{- if $target }}
    - type: ContainerResource
      containerResource:
        container: envoy
        name: {{ $name }}
        target: { type: Utilization, averageUtilization: {{ $target }} }
    {{- end }}
    {{- end }}
    {{- with $values.autoscalingTemplate }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end }}
{{- end }}
