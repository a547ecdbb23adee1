{{/* A scalar as text. Helm reads numbers as floats, and would write 31536000 as 3.1536e+07. */}}
{{- define "portico.text" -}}
{{- if kindIs "invalid" . -}}
{{- else if and (kindIs "float64" .) (eq . (floor .)) -}}{{ int64 . }}
{{- else -}}{{ . }}
{{- end -}}
{{- end -}}

{{/* (list $ TEXT). Values written for ingress-nginx may call its named templates. */}}
{{- define "portico.expand" -}}
{{- tpl (regexReplaceAll "(include|template) \"ingress-nginx\\." (last .) "${1} \"portico.") (first .) -}}
{{- end -}}

{{- define "portico.controller.fullname" -}}
{{- include "portico.nameOf" (list . "controller") -}}
{{- end -}}

{{/* (list $ MAP) with every value as text, and templates in it expanded. */}}
{{- define "portico.expandedMap" -}}
{{- $root := first . -}}
{{- $texts := dict -}}
{{- range $key, $value := last . -}}
{{- $_ := set $texts $key (include "portico.expand" (list $root (include "portico.text" $value))) -}}
{{- end -}}
{{- toYaml $texts -}}
{{- end -}}

{{/* A map with every value as text. */}}
{{- define "portico.textMap" -}}
{{- $texts := dict -}}
{{- range $key, $value := . }}{{ $_ := set $texts $key (include "portico.text" $value) }}{{ end -}}
{{- toYaml $texts -}}
{{- end -}}

{{/* (list MAP KEY...): those of the keys that have a value, as YAML. */}}
{{- define "portico.given" -}}
{{- $values := first . -}}
{{- range $key := rest . -}}
{{- with get $values $key }}
{{ dict $key . | toYaml }}
{{- end -}}
{{- end -}}
{{- end -}}

{{/* (list IMAGE_VALUES DEFAULT_TAG) */}}
{{- define "portico.image" -}}
{{- $image := first . -}}
{{- $tag := include "portico.text" $image.tag | default (last .) -}}
image: "{{ $image.repository }}:{{ $tag }}{{ with $image.digest }}@{{ . }}{{ end }}"
imagePullPolicy: {{ $image.pullPolicy }}
{{- end -}}

{{- define "portico.containerSecurityContext" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
{{- end -}}

{{- define "portico.podIdentity" -}}
- name: POD_NAME
  valueFrom:
    fieldRef: { fieldPath: metadata.name }
- name: POD_NAMESPACE
  valueFrom:
    fieldRef: { fieldPath: metadata.namespace }
{{- end -}}

{{/* (list $ COMPONENT VALUES): where a workload's pods may run. */}}
{{- define "portico.placement" -}}
{{- $root := first . -}}
{{- $selector := include "portico.selector" (slice . 0 2) -}}
{{- $values := last . -}}
{{- with $values.nodeSelector }}
nodeSelector: {{- include "portico.textMap" . | nindent 2 }}
{{- end }}
{{- include "portico.given" (list $values "tolerations") }}
{{- include "portico.given" (list $root.Values "imagePullSecrets") }}
{{- with $values.priorityClassName | default $root.Values.controller.priorityClassName }}
priorityClassName: {{ . | quote }}
{{- end }}
{{- with $values.affinity }}
affinity: {{- include "portico.expand" (list $root (toYaml .)) | nindent 2 }}
{{- end }}
{{- if $values.topologySpreadConstraints }}
topologySpreadConstraints: {{- include "portico.expand" (list $root (toYaml $values.topologySpreadConstraints)) | nindent 2 }}
{{- else if ne ($values.kind | default "") "DaemonSet" }}
topologySpreadConstraints:
  {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- $selector | nindent 8 }}
  {{- end }}
{{- end }}
{{- end -}}
