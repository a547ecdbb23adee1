- name: test
  match:
    prefix: /
  direct_response:
    status: 308
  response_headers_to_add:
    - header:
        key: location
        value: https://a.test%REQ(x-portico-uri)%
      append_action: OVERWRITE_IF_EXISTS_OR_ADD
