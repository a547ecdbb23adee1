{{/* The values of `controller` as a Gateway's pod has them: none that leads to the host, a volume or a container. */}}
{{- define "portico.gatewayPodValues" -}}
{{- $main := .Values.controller -}}
{{- $gateways := .Values.gatewayAPI -}}
{{- $shared := pick $main "terminationGracePeriodSeconds" "livenessProbe" "readinessProbe" "metrics" "dnsPolicy" "dnsConfig" "runtimeClassName" "priorityClassName" -}}
{{- $names := pick $main "ingressClass" "ingressClassResource" "extraArgs" -}}
{{- $placed := pick ($gateways.defaults | default dict) "resources" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" -}}
{{- $values := merge (dict) $shared $names $placed -}}
{{- $_ := set $values "podLabels" ($gateways.podLabels | default dict) -}}
{{- $_ := set $values "podAnnotations" ($gateways.podAnnotations | default dict) -}}
{{- $_ := set $values "podSecurityContext" (omit ($main.podSecurityContext | default dict) "sysctls") -}}
{{- $_ := set $values "containerSecurityContext" dict -}}
{{- $_ := set $values "sysctls" dict -}}
{{- $_ := set $values "hostNetwork" false -}}
{{- /* Any Gateway may come to listen on these, so the sysctl for low ports is always set. */ -}}
{{- $_ := set $values "containerPort" (dict "http" 80 "https" 443) -}}
{{- toYaml $values -}}
{{- end -}}

{{- define "portico.gatewayPod" -}}
{{- $values := omit .Values "controller" -}}
{{- $_ := set $values "waf" (merge (dict "enabled" (eq (include "portico.hasFirewall" .) "true")) (.Values.waf | default dict)) -}}
{{- $_ := set $values "controller" (include "portico.gatewayPodValues" . | fromYaml) -}}
{{- $root := dict "Values" $values "Chart" .Chart "Release" .Release "Template" .Template "Capabilities" .Capabilities -}}
{{- $pod := include "portico.envoyPod" (set $root "isForGateway" true) | fromYaml -}}
{{- $_ := set $pod.metadata.labels "app.kubernetes.io/managed-by" "portico" -}}
{{- toYaml $pod -}}
{{- end -}}

{{/* The file of --gateway-template. */}}
{{- define "portico.gatewayTemplate" -}}
{{- $gateways := .Values.gatewayAPI -}}
{{- $template := dict "installation" (include "portico.globalName" .) -}}
{{- $_ := set $template "pod" (include "portico.gatewayPod" . | fromYaml) -}}
{{- $_ := set $template "defaults" (pick ($gateways.defaults | default dict) "replicas" "autoscaling" "serviceType" "externalTrafficPolicy") -}}
{{- $_ := set $template "concurrencyFollowsCpu" (eq (toString .Values.envoy.concurrency) "auto") -}}
{{- $_ := set $template "serviceAnnotations" (include "portico.textMap" $gateways.serviceAnnotations | fromYaml) -}}
{{- toPrettyJson $template -}}
{{- end -}}
