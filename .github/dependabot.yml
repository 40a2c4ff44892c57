# One pull request a week for each kind. A major version of a library gets its own.
version: 2
updates:
  - package-ecosystem: cargo
    directories: [/, /fuzz]
    schedule: {interval: weekly}
    groups:
      crates: {update-types: [minor, patch]}
  - package-ecosystem: npm
    directories: [/, /benchmarks, /tests/clients]
    schedule: {interval: weekly}
    groups:
      packages: {update-types: [minor, patch]}
  - package-ecosystem: pip
    directories: [/packaging, /tests]
    schedule: {interval: weekly}
    groups:
      python: {update-types: [minor, patch]}
  - package-ecosystem: github-actions
    directory: /
    schedule: {interval: weekly}
    groups:
      actions: {patterns: ["*"]}
  - package-ecosystem: docker
    directory: /
    schedule: {interval: weekly}
    groups:
      images: {patterns: ["*"]}
