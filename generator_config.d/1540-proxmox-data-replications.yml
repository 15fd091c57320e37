    replications:
      like: replication
      overlay: none
      attributes: {remove_job: {wire: remove_job}}
      items: replications
      order: id

