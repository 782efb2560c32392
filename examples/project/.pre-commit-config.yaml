repos:
  - repo: local
    hooks:
      - id: cusym
        name: cusym
        entry: cusym
        language: system
        files: \.(cu|cuh)$
        require_serial: true
