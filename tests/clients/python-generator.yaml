# The generator knows no media type for pictures, and would leave those replies out.
content_type_overrides:
  image/*: application/octet-stream
  image/jpeg: application/octet-stream
