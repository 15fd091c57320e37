    template:
      like: template
      overlay: template_lookup
      ignore: [latest_version_id, image_versions]
      by: [id, name, version_number, cluster_id, base_template_id]
      revisions: {family: base_template_id, number: version_number}

