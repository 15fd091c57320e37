    qos:
      path: /datacenters/{data_center_id}/qoss
      item: /datacenters/{data_center_id}/qoss/{id}
      required: [name, type]
      replace: [type]
      clears: [description]
      needs:
        type=storage: [max_iops, max_read_iops, max_write_iops, max_throughput, max_read_throughput, max_write_throughput]
        type=cpu: [cpu_limit]
        type=network: [inbound_average, inbound_burst, inbound_peak, outbound_average, outbound_burst, outbound_peak]
        type=hostnetwork: [outbound_average_linkshare, outbound_average_realtime, outbound_average_upperlimit]
      ignore: [comment]
      lookup: [id, name, type]
      listing: qoss

