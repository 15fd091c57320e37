cluster_options:
  .: >-
    The options of the whole cluster. Write only one such resource. The provider unsets any option that you omit, but
    not in the first apply. That apply only warns, and the next plan shows which options would be unset. A destroy
    unsets all options except `mac_prefix` and `crs_ha`.
  id: Always `cluster`.
  description: Notes that the web interface shows, in Markdown.
  console: The console viewer that the web interface opens.
  keyboard: The keyboard layout of VNC consoles.
  language: The web interface's language.
  email_from: The sender of the cluster's mail.
  http_proxy: The proxy for the nodes' downloads, as a URL.
  mac_prefix: What the MAC addresses of new network devices start with. If you omit this, it is left alone.
  max_workers: How many guests a node handles at once in bulk actions.
  ha_shutdown_policy: What happens to HA guests when their node shuts down.
  migration_type: Whether migrations are encrypted.
  migration_cidr: The network that migrations use. It needs `migration_type`.
  bandwidth_limit_default: The limit in KiB/s of any transfer that has none of its own.
  bandwidth_limit_clone: The limit in KiB/s for cloning disks.
  bandwidth_limit_migration: The limit in KiB/s for migrating guests.
  bandwidth_limit_move: The limit in KiB/s for moving disks.
  bandwidth_limit_restore: The limit in KiB/s for restoring backups.
  crs_ha: How HA chooses a node. If you omit this, it is left alone.
  crs_ha_rebalance_on_start: Choose a node afresh whenever an HA guest starts.
  crs_ha_auto_rebalance: Migrate HA guests to even out the nodes' load.
  crs_ha_auto_rebalance_threshold: The imbalance at which automatic rebalancing starts.
  crs_ha_auto_rebalance_hold_duration: For how many HA rounds the imbalance must last.
  crs_ha_auto_rebalance_margin: How much a migration must reduce the imbalance for HA to carry it out.
  crs_ha_auto_rebalance_method: How candidate migrations are ranked.
  next_id: The range from which the cluster suggests guest ids.
  next_id.lower: The first id of the range.
  next_id.upper: The first id after the range.
  notify: Older notification settings, which notification matchers have replaced.
  notify.ha_fencing_mode: Whether a fenced node is reported.
  notify.ha_fencing_target: Where that is reported.
  notify.package_updates: Whether available updates are reported; `auto` does so with a subscription.
  notify.package_updates_target: Where those are reported.
  notify.replication: Whether a failed replication is reported.
  notify.replication_target: Where that is reported.

node_config:
  .: A node's notes. A destroy removes them.
  id: &node The node's name.
  node_name: *node
  description: Notes that the web interface shows, in Markdown.

dns:
  .: A node's DNS resolver settings. A destroy leaves them as they are.
  id: The node's name followed by `_dns`.
  node_name: *node
  domain: The domain in which short names are searched.
  servers: The addresses of up to three name servers, in order. If you omit this, they are left alone.

hosts:
  .: >-
    The whole `/etc/hosts` file of a node. It must keep an entry for the node itself. Writing the file drops its
    comments, and a destroy leaves the file as it is.
  id: The node's name followed by `_hosts`.
  node_name: *node
  entry: One line of the file.
  entry.address: &address The IP address.
  entry.hostnames: &names Its names.
  entries: The file's lines.
  entries.address: *address
  entries.hostnames: *names
  addresses: Each line's address.
  hostnames: Each line's names.
  digest: A checksum of the file.

time:
  .: A node's time zone. A destroy leaves it as it is.
  id: The node's name followed by `_time`.
  node_name: *node
  time_zone: The zone's name, such as `Europe/Vienna`.
  local_time: What the node's clock showed at the last read, in its zone.
  utc_time: The same moment in UTC.

metrics_server:
  .: An InfluxDB, Graphite or OpenTelemetry server that the nodes send their metrics to. Proxmox VE tries to reach it at every change.
  id: The same as `name`.
  name: The name of this entry.
  type: The kind of server. Only the attributes whose names start with that kind apply.
  server: The server's name or address.
  port: Its port.
  disable: Stop sending, keeping the settings.
  mtu: The largest packet to send over UDP, in bytes.
  timeout: How many seconds to wait for Graphite over TCP, or InfluxDB over HTTP.
  graphite_path: What the metrics' names start with.
  graphite_proto: How to reach Graphite.
  influx_db_proto: How to reach InfluxDB.
  influx_api_path_prefix: The path before InfluxDB's API, behind a reverse proxy.
  influx_bucket: The bucket or database to write to.
  influx_organization: The organisation that owns the bucket.
  influx_token: The API token. Removing it from the configuration leaves it on the cluster; `""` deletes it.
  influx_max_body_size: The largest request to send, in bytes.
  influx_verify: Check InfluxDB's TLS certificate.
  opentelemetry_proto: How to reach the collector.
  opentelemetry_path: The path that takes metrics.
  opentelemetry_headers: More HTTP headers, as a JSON object in base64.
  opentelemetry_resource_attributes: More resource attributes, as a JSON object in base64.
  opentelemetry_compression: How requests are compressed.
  opentelemetry_max_body_size: The largest request to send, in bytes.
  opentelemetry_timeout: How many seconds to wait for the collector.
  opentelemetry_verify_ssl: Check the collector's TLS certificate.
