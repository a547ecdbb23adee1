- name: test
  match:
    safe_regex:
      regex: \C*?(?:^/api/(.*))\C*
  route:
    cluster: app
    regex_rewrite:
      pattern:
        regex: ^(?:\C*?(?:^/api/(.*))\C*)$
      substitution: /v2/\1
    timeout: 0s
    idle_timeout: 61s
    retry_policy:
      per_try_timeout: 60s
  request_headers_to_remove:
    - cookie
  request_headers_to_add:
    - header:
        key: x-share
        value: 100%%
      append_action: OVERWRITE_IF_EXISTS_OR_ADD
