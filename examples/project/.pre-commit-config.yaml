repos:
  - repo: local
    hooks:
      - id: cusym
        name: cusym
        entry: cusym --affected
        language: system
        files: (?i)\.(cu|cuh|h|hh|hpp|hxx|h\+\+|hcu|inc|inl|ipp|tpp|tcc|def|c|cc|cpp|cxx|c\+\+)$
        require_serial: true
