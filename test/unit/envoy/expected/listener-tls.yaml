matcher_tree:
  input:
    name: sni
    typed_config:
      "@type": FilterStateInput
      key: portico.server_name
  exact_match_map:
    map:
      "\0default":
        action:
          name: chain
          typed_config:
            "@type": StringValue
            value: placeholder
      a.test:
        action:
          name: chain
          typed_config:
            "@type": StringValue
            value: "certificate shop @secure #c14d2d437961d36d"
on_no_match:
  matcher:
    matcher_list:
      matchers:
        - predicate:
            single_predicate:
              input:
                name: sni
                typed_config:
                  "@type": FilterStateInput
                  key: portico.server_name
              value_match:
                safe_regex:
                  google_re2: {}
                  regex: '[\w-]+\.b\.test'
          on_match:
            action:
              name: chain
              typed_config:
                "@type": StringValue
                value: "passthrough app @secure #89399c776fe8fdde"
