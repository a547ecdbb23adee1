{{/* A CPU quantity, such as 1500m or 1.5, as whole cores, rounded up. 0 if it is empty. */}}
{{- define "portico.cores" -}}
{{- $text := include "portico.text" . -}}
{{- divf (trimSuffix "m" $text | float64) (hasSuffix "m" $text | ternary 1000 1) | ceil | int -}}
{{- end -}}

{{/* Envoy's worker threads. 0 leaves the choice to Envoy. */}}
{{- define "portico.concurrency" -}}
{{- $resources := .Values.controller.resources | default dict -}}
{{- $given := include "portico.text" .Values.envoy.concurrency -}}
{{- $workerProcesses := get (.Values.controller.config | default dict) "worker-processes" | include "portico.text" -}}
{{- $limit := get ($resources.limits | default dict) "cpu" | include "portico.cores" | int -}}
{{- $request := get ($resources.requests | default dict) "cpu" | include "portico.cores" | int -}}
{{- if ne $given "auto" }}{{ int $given }}
{{- else if regexMatch "^[1-9][0-9]*$" $workerProcesses }}{{ $workerProcesses }}
{{- else if $limit }}{{ $limit }}
{{- else }}{{ max $request 2 }}
{{- end -}}
{{- end -}}
