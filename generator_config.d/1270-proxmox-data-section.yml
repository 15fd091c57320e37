  data_sources:
