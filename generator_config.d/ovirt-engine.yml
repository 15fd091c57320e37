ovirt:
  resources:
    tag:
      path: /tags
      item: /tags/{id}
      required: [name]
      clears: [description]
      ignore: [comment, group, host, template, user, vm]
      lookup: [id, name]
      listing: tags
  data_sources:
    template:
      path: /templates
      item: /templates/{id}
      members: listed
      include: [name, description, comment, cluster_id, status, memory]
      attributes:
        version_number: version.version_number
        version_name: version.version_name
        base_template_id: version.base_template.id
      by: [id, name, version_number, cluster_id]
      revisions: {family: base_template_id, number: version_number}
