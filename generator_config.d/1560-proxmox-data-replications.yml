    replications:
      like: replication
      overlay: none
      attributes:
        comment: {wire: comment, default: ""}
        rate: {wire: rate, default: 0}
        remove_job: {wire: remove_job, default: ""}
        schedule: {wire: schedule, default: ""}
        source: {wire: source, default: ""}
      items: replications
      order: id

