certificate shop:
  name: certificate shop
  tls_certificate:
    certificate_chain:
      inline_string: CHAIN
    private_key:
      inline_string: KEY
