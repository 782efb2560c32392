- id: cusym
  name: cusym
  description: Finds misuse of CUDA __device__ and __constant__ variables.
  entry: cusym
  language: system
  files: \.(cu|cuh)$
  require_serial: true
