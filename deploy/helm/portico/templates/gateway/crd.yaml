{{- if and (ne (include "portico.policyCrdChoice" .) "false") (not (include "portico.policyCrdOwner" .)) -}}
{{ .Files.Get "files/route-policy-crd.yaml" }}
{{- end }}
