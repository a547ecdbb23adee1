{{- define "portico.hasFirewall" -}}
{{- $isOnInConfig := regexMatch "^(1|[tT]|true|True|TRUE)$" (get (.Values.controller.config | default dict) "enable-modsecurity" | toString) -}}
{{- if or (.Values.waf | default dict).enabled $isOnInConfig }}true{{ end -}}
{{- end -}}

{{/* The paths at which the values mount files over ModSecurity's own, with a space between two. */}}
{{- define "portico.modsecurityMounts" -}}
{{- $paths := list -}}
{{- range .Values.controller.extraVolumeMounts -}}
{{- if regexMatch "^/etc/nginx/(modsecurity|owasp-modsecurity-crs)" (toString .mountPath) }}{{ $paths = append $paths .mountPath }}{{ end -}}
{{- end -}}
{{- join " " $paths -}}
{{- end -}}

{{/* Like the sidecar, it starts before Envoy and stops after it. */}}
{{- define "portico.firewallContainer" -}}
- name: waf
  restartPolicy: Always
  {{- include "portico.image" (list .Values.image .Chart.AppVersion) | nindent 2 }}
  command: [portico-waf]
  args: [serve, --socket=/run/portico/waf.sock, --metrics-socket=/run/portico/waf-metrics.sock]
  livenessProbe:
    exec:
      command: [portico-waf, probe, --socket=/run/portico/waf.sock]
    timeoutSeconds: 10
    failureThreshold: 6
  volumeMounts:
    - { name: portico-run, mountPath: /run/portico }
  resources: {{- toYaml ((.Values.waf | default dict).resources | default dict) | nindent 4 }}
  securityContext: {{- include "portico.sidecarSecurityContext" . | nindent 4 }}
{{- end -}}
