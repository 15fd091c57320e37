    metrics_server:
      item: /cluster/metrics/server/{name}
      id: "{name}"
      members: listed
      omitted: clears
      include: [mtu, port, server, timeout, type]
      defaults: {disable: false}
      attributes:
        name: id
        graphite_path: path
        graphite_proto: proto
        influx_api_path_prefix: api-path-prefix
        influx_bucket: bucket
        influx_db_proto: influxdbproto
        influx_max_body_size: max-body-size
        influx_organization: organization
        influx_token: {wire: token, secret: true}
        influx_verify: verify-certificate
        opentelemetry_compression: otel-compression
        opentelemetry_headers: {wire: otel-headers, sensitive: true, write_only: true}
        opentelemetry_max_body_size: otel-max-body-size
        opentelemetry_path: otel-path
        opentelemetry_proto: otel-protocol
        opentelemetry_resource_attributes: otel-resource-attributes
        opentelemetry_timeout: otel-timeout
        opentelemetry_verify_ssl: otel-verify-ssl
      lookup: []

