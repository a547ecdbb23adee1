- name: test
  match:
    path_separated_prefix: /api
    headers:
      - name: x-beta
        string_match:
          exact: "yes"
        treat_missing_header_as_empty: true
    cookies:
      - name: seen
        string_match:
          safe_regex:
            regex: \C*
  route:
    weighted_clusters:
      clusters:
        - name: app
          weight: 9
        - name: next
          weight: 1
    path_rewrite: "%DYNAMIC_METADATA(portico:raw)%"
    timeout: 0s
    idle_timeout: 61s
    retry_policy:
      per_try_timeout: 60s
