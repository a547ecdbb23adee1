{{/*
Checks against what is installed, so that an upgrade stops before it has changed anything. `lookup` finds nothing under
`helm template`, and the checks then pass.
*/}}

{{/* Kubernetes refuses a change to an IngressClass's controller, but only after Helm has updated the Deployments. */}}
{{- define "portico.checkClassControllers" -}}
{{- $controller := include "portico.controllerClass" . -}}
{{- range $name := include "portico.classNames" . | splitList "," -}}
{{- $installed := lookup "networking.k8s.io/v1" "IngressClass" "" $name | dig "spec" "controller" $controller -}}
{{- if ne $installed $controller -}}
{{- fail (printf "The IngressClass %q has the controller %q, which Kubernetes does not let change to %q. Set controller.ingressClassResource.controllerValue=%s; aliases need no other. Or run `kubectl delete ingressclass %s` and upgrade at once: its Ingresses are not served in between." $name $installed $controller $installed $name) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{/* Values that are left out of an upgrade, such as migration.mode, can change the class and leave nothing to serve. */}}
{{- define "portico.checkClassIsInUse" -}}
{{- $deployment := lookup "apps/v1" "Deployment" (include "portico.namespace" .) (include "portico.nameOf" (list . "control-plane")) -}}
{{- $before := list -}}
{{- range $arg := (dig "spec" "template" "spec" "containers" (list dict) $deployment | first).args -}}
{{- if regexMatch "^--ingress-class(-names)?=" $arg }}{{ $before = concat $before (splitList "=" $arg | last | splitList ",") }}{{ end -}}
{{- end -}}
{{- $after := append (include "portico.classNames" . | splitList ",") (include "portico.legacyClass" .) -}}
{{- $dropped := list -}}
{{- range $before | uniq }}{{ if not (has . $after) }}{{ $dropped = append $dropped . }}{{ end }}{{ end -}}
{{- if $dropped -}}
{{- $inUse := dict -}}
{{- range (lookup "networking.k8s.io/v1" "Ingress" (include "portico.watchedNamespace" .) "").items -}}
{{- $_ := set $inUse (.spec.ingressClassName | default (dig "metadata" "annotations" "kubernetes.io/ingress.class" "" .)) true -}}
{{- end -}}
{{- $lost := list -}}
{{- range $dropped }}{{ if hasKey $inUse . }}{{ $lost = append $lost . }}{{ end }}{{ end -}}
{{- $servesAny := false -}}
{{- range $after }}{{ if hasKey $inUse . }}{{ $servesAny = true }}{{ end }}{{ end -}}
{{- if and $lost (not $servesAny) -}}
{{- fail (printf "This upgrade would stop serving the Ingresses of class %q, and no Ingress has the class %q. If values were left out, give them again. To rename the class, keep the old name in controller.ingressClassResource.aliases until the Ingresses have the new one." (first $lost) (first $after)) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{- define "portico.checkUpgrade" -}}
{{- if .Release.IsUpgrade -}}
{{- if include "portico.createsClasses" . }}{{ include "portico.checkClassControllers" . }}{{ end -}}
{{- include "portico.checkClassIsInUse" . -}}
{{- end -}}
{{- end -}}
