body:
  "@type": CompositePerRoute
  matcher:
    matcher_list:
      matchers:
        - predicate:
            not_matcher:
              single_predicate:
                input:
                  name: header
                  typed_config:
                    "@type": HttpRequestHeaderMatchInput
                    header_name: upgrade
                value_match:
                  safe_regex:
                    google_re2: {}
                    regex: .+
          on_match:
            action:
              name: limit
              typed_config:
                "@type": ExecuteFilterAction
                typed_config:
                  name: limit
                  typed_config:
                    "@type": BodySizeLimit
                    max_request_bytes: 1024
addresses:
  "@type": RBACPerRoute
  rbac:
    matcher:
      matcher_list:
        matchers:
          - predicate:
              single_predicate:
                input:
                  name: header
                  typed_config:
                    "@type": HttpRequestHeaderMatchInput
                    header_name: x-real-ip
                custom_match:
                  name: ranges
                  typed_config:
                    "@type": Ip
                    cidr_ranges:
                      - address_prefix: 10.0.0.0
                        prefix_len: 8
                    stat_prefix: ranges
            on_match:
              action:
                name: verdict
                typed_config:
                  "@type": Action
                  name: addresses
      on_no_match:
        action:
          name: verdict
          typed_config:
            "@type": Action
            name: addresses
            action: DENY
