# nutcracker -c nutcracker.yml -a 127.0.0.1, in front of `mayflydb --port 6380` and `mayflydb --port 6381`.
mayfly:
  listen: 127.0.0.1:6379
  redis: true
  hash: murmur
  hash_tag: "{}"
  distribution: ketama
  # A key must keep its server, or reads would miss while another is down.
  auto_eject_hosts: false
  timeout: 2000
  servers:
    - 127.0.0.1:6380:1 first
    - 127.0.0.1:6381:1 second
