{{- define "portico.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "portico.fullname" -}}
{{- $name := include "portico.name" . -}}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) -}}
{{- default $joined .Values.fullnameOverride | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "portico.namespace" -}}
{{- default .Release.Namespace .Values.namespaceOverride -}}
{{- end -}}

{{/* (list $ SUFFIX). A long name is cut before its suffix, so that no two become one. */}}
{{- define "portico.nameOf" -}}
{{- $suffix := last . -}}
{{- include "portico.fullname" (first .) | trunc (int (sub 62 (len $suffix))) | trimSuffix "-" }}-{{ $suffix -}}
{{- end -}}

{{/* For objects outside the release's namespace, since two namespaces may hold releases of one name. */}}
{{- define "portico.globalName" -}}
{{- include "portico.fullname" . }}.{{ include "portico.namespace" . -}}
{{- end -}}

{{- define "portico.serviceAccountName" -}}
{{- .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary (include "portico.fullname" .) "default") -}}
{{- end -}}

{{/* During a migration, an electionID brought over from ingress-nginx would name ingress-nginx's Lease. */}}
{{- define "portico.electionID" -}}
{{- $given := include "portico.isMigrating" . | empty | ternary .Values.controller.electionID "" -}}
{{- $given | default (include "portico.nameOf" (list . "leader")) -}}
{{- end -}}

{{/* The name in the controller's certificate, for Envoy and the API server alike. */}}
{{- define "portico.controlPlaneHost" -}}
{{- include "portico.nameOf" (list . "control-plane") }}.{{ include "portico.namespace" . }}.svc
{{- end -}}

{{- define "portico.selectorLabels" -}}
app.kubernetes.io/name: {{ include "portico.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/*
(list $ COMPONENT). Envoy's pods are the component `controller`, as the pods that carry traffic are in ingress-nginx,
so that affinities written for those still hold.
*/}}
{{- define "portico.selector" -}}
{{ include "portico.selectorLabels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{/* (list $ COMPONENT MORE_LABELS...) */}}
{{- define "portico.labels" -}}
{{- $root := first . -}}
{{- $labels := dict "app.kubernetes.io/managed-by" $root.Release.Service "app.kubernetes.io/part-of" "portico" -}}
{{- range $more := prepend (slice . 2) $root.Values.commonLabels -}}
{{- range $key, $value := $more }}{{ $_ := set $labels $key (include "portico.text" $value) }}{{ end -}}
{{- end -}}
{{- mergeOverwrite $labels (include "portico.selector" (slice . 0 2) | fromYaml) | toYaml -}}
{{- end -}}

{{/* (list $ SUFFIX COMPONENT MORE_LABELS...): the name, namespace and labels of an object of the release. */}}
{{- define "portico.metadata" -}}
{{- $root := first . -}}
name: {{ include "portico.nameOf" (slice . 0 2) }}
namespace: {{ include "portico.namespace" $root | quote }}
labels: {{- include "portico.labels" (prepend (slice . 2) $root) | nindent 2 }}
{{- end -}}
