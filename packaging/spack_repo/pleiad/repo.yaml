repo:
  namespace: pleiad
  api: v2.0
