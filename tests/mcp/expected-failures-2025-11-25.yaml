server:
  # These call the suite's own fixture tools or resources.
  - json-schema-2020-12
  - resources-read-binary
  - resources-read-text
  - resources-templates-read
  - tools-call-audio
  - tools-call-elicitation
  - tools-call-embedded-resource
  - tools-call-error
  - tools-call-image
  - tools-call-mixed-content
  - tools-call-sampling
  - tools-call-simple-text
  - tools-call-with-logging
  - tools-call-with-progress
  # These need features that Cloche does not offer.
  - completion-complete
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - logging-set-level
  - prompts-get-embedded-resource
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-with-image
  - prompts-list
  - resources-subscribe
  - resources-unsubscribe
