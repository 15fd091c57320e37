    vm_tag:
      path: /vms/{vm_id}/tags
      delete: DELETE /vms/{vm_id}/tags/{tag_id}
      find: [tag_id]
      id: "{tag_id}_{vm_id}"
      members: fixed
      attributes:
        tag_id: id

