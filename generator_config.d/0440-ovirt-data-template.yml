    template:
      like: template
      overlay: none
      by: [id, name, version_number, cluster_id, base_template_id]
      revisions: {family: base_template_id, number: version_number}

