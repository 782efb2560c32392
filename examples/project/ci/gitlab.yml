# .gitlab-ci.yml, for an image that has the CUDA Toolkit and cusym.
cusym:
  script:
    - cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    - cusym --format=gitlab > code-quality.json
  artifacts:
    when: always
    reports:
      codequality: code-quality.json

clang-tidy:
  script:
    - cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    - cusym compdb
    # clang-tidy carries on without a module that fails to load; this does not.
    - clang-tidy-22 --load=/usr/lib/cusym-tidy.so --checks='-*,cuda-symbol-*' --verify-config
    - >
      git ls-files -z '*.cu' | xargs -0 clang-tidy-22 -p build/cusym
      --load=/usr/lib/cusym-tidy.so --checks='-*,cuda-symbol-*' --warnings-as-errors='*'
