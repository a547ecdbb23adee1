- name: test
  match:
    prefix: /
    headers:
      - name: :method
        string_match:
          exact: POST
        invert_match: true
      - name: :method
        string_match:
          exact: PATCH
        invert_match: true
      - name: :method
        string_match:
          exact: LOCK
        invert_match: true
      - name: upgrade
        present_match: false
  route:
    cluster: app
    path_rewrite: "%DYNAMIC_METADATA(portico:raw)%"
    timeout: 0s
    idle_timeout: 181s
    retry_policy:
      retry_on: connect-failure,refused-stream,reset-before-request,reset
      num_retries: 2
      retry_host_predicate:
        - name: previous_hosts
          typed_config:
            "@type": PreviousHostsPredicate
      host_selection_retry_max_attempts: 60
      retry_back_off:
        base_interval: 0.001s
        max_interval: 0.001s
      per_try_idle_timeout: 60s
- name: test
  match:
    prefix: /
  route:
    cluster: app
    path_rewrite: "%DYNAMIC_METADATA(portico:raw)%"
    timeout: 0s
    idle_timeout: 61s
    retry_policy:
      retry_on: connect-failure,refused-stream,reset-before-request
      num_retries: 2
      retry_host_predicate:
        - name: previous_hosts
          typed_config:
            "@type": PreviousHostsPredicate
      host_selection_retry_max_attempts: 60
      retry_back_off:
        base_interval: 0.001s
        max_interval: 0.001s
      per_try_timeout: 60s
