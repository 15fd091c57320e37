    version:
      read: GET /version
      id: version
      members: listed
      include: [release, version]
      attributes:
        repository_id: repoid

