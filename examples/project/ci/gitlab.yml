# .gitlab-ci.yml. It needs no CUDA Toolkit and no build. Set the CI/CD variable
# CUSYM_WHEEL to where you keep cusym's wheel: a URL, or a path in the repository.
.with-cusym:
  image: python:3.13 # it has g++, whose headers cusym reads
  before_script:
    # pip takes the second cusym from the wheel, and adds CUDA's headers.
    - pip install -q "${CUSYM_WHEEL:?}" 'cusym[cuda]'

cusym:
  extends: .with-cusym
  script:
    - cusym --format=gitlab > code-quality.json
  artifacts:
    when: always
    reports:
      codequality: code-quality.json

# In place of the job above, for those who run clang-tidy's own checks too.
clang-tidy:
  extends: .with-cusym
  script:
    - git ls-files -z '*.cu' | xargs -0 cusym-clang-tidy --warnings-as-errors='*'
