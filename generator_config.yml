# Every resource and data source of both providers. docs/adding-a-resource.md explains the marks.

