- id: cusym
  name: cusym
  description: Finds misuse of CUDA __device__ and __constant__ variables.
  entry: cusym --affected
  language: system
  files: (?i)\.(cu|cuh|h|hh|hpp|hxx|h\+\+|hcu|inc|inl|ipp|tpp|tcc|def|c|cc|cpp|cxx|c\+\+)$
  require_serial: true
