{{/* `auto`, `true` or `false`. An upgrade with --reuse-values may lack the value. */}}
{{- define "portico.policyCrdChoice" -}}
{{- if include "portico.servesGateways" . -}}
{{- dig "installPolicyCRD" "auto" .Values.gatewayAPI -}}
{{- else -}}
false
{{- end -}}
{{- end -}}

{{/*
Who has installed the CRD, if it is left to them. Helm refuses to install an object that is another's, and the CRD
outlives its release.
*/}}
{{- define "portico.policyCrdOwner" -}}
{{- if eq (include "portico.policyCrdChoice" .) "auto" -}}
{{- with lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "routepolicies.portico.dev" -}}
{{- $name := dig "metadata" "annotations" "meta.helm.sh/release-name" "" . -}}
{{- $namespace := dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" . -}}
{{- if not $name -}}
something other than Helm
{{- else if or (ne $name $.Release.Name) (ne $namespace $.Release.Namespace) -}}
the release {{ $namespace }}/{{ $name }}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}
