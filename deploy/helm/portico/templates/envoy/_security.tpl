{{/* Whether Envoy listens below port 1024. */}}
{{- define "portico.hasLowPort" -}}
{{- $ports := concat (include "portico.containerPorts" . | fromYaml | values) (keys .Values.tcp .Values.udp) -}}
{{- range $ports }}{{ if lt (int .) 1024 }}true{{ end }}{{ end -}}
{{- end -}}

{{/*
The user of the chart's own containers. On the pod it would bind the extra containers too, and an init container that
sets sysctls must be root.
*/}}
{{- define "portico.envoyUser" -}}
{{- pick (.Values.controller.podSecurityContext | default dict) "runAsNonRoot" "runAsUser" "runAsGroup" | toYaml -}}
{{- end -}}

{{- define "portico.envoyPodSecurityContext" -}}
{{- $values := .Values.controller -}}
{{- $context := omit ($values.podSecurityContext | default dict | deepCopy) "runAsNonRoot" -}}
{{- /* A user or group other than the chart's default was chosen for the whole pod, as it is in ingress-nginx. */ -}}
{{- range $key := list "runAsUser" "runAsGroup" -}}
{{- if eq (get $context $key | int) 65532 }}{{ $_ := unset $context $key }}{{ end -}}
{{- end -}}
{{- $sysctls := dict -}}
{{- if and (include "portico.hasLowPort" .) (not $values.hostNetwork) -}}
{{- $_ := set $sysctls "net.ipv4.ip_unprivileged_port_start" "0" -}}
{{- end -}}
{{- range $context.sysctls }}{{ $_ := set $sysctls .name .value }}{{ end -}}
{{- $entries := list -}}
{{- range $name, $value := mergeOverwrite $sysctls $values.sysctls -}}
{{- $entries = append $entries (dict "name" $name "value" (include "portico.text" $value)) -}}
{{- end -}}
{{- if $entries }}{{ $_ := set $context "sysctls" $entries }}{{ end -}}
{{- toYaml $context -}}
{{- end -}}

{{- define "portico.sidecarSecurityContext" -}}
{{- merge (include "portico.containerSecurityContext" . | fromYaml) (include "portico.envoyUser" . | fromYaml) | toYaml -}}
{{- end -}}

{{/* On the host's network no sysctl may open the low ports, and Kubernetes gives a capability only to root. */}}
{{- define "portico.envoySecurityContext" -}}
{{- $context := include "portico.sidecarSecurityContext" . | fromYaml -}}
{{- $context = mergeOverwrite $context (deepCopy .Values.controller.containerSecurityContext) -}}
{{- if and .Values.controller.hostNetwork (include "portico.hasLowPort" .) -}}
{{- $context = mergeOverwrite $context (dict "runAsUser" 0 "runAsNonRoot" false) -}}
{{- $_ := set $context.capabilities "add" (list "NET_BIND_SERVICE") -}}
{{- end -}}
{{- toYaml $context -}}
{{- end -}}

{{/*
(list $ CONTAINERS). One that forbids privilege escalation and does not ask for root is meant for the `restricted` Pod
Security level, which needs a user that is not root. It gets Envoy's. Any other is left as it was written.
*/}}
{{- define "portico.extraContainers" -}}
{{- $root := first . -}}
{{- $containers := include "portico.expand" (list $root (toYaml (last .))) | fromYamlArray -}}
{{- range $container := $containers -}}
{{- if not (kindIs "map" $container) }}{{ fail (print "An extra container is not valid: " $container) }}{{ end -}}
{{- $own := $container.securityContext | default dict -}}
{{- if and (eq (toString $own.allowPrivilegeEscalation) "false") (ne (toString $own.runAsUser) "0") -}}
{{- $_ := set $container "securityContext" (mergeOverwrite (include "portico.envoyUser" $root | fromYaml) $own) -}}
{{- end -}}
{{- end -}}
{{- toYaml $containers -}}
{{- end -}}
