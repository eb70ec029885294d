name: fitgate
on: [push, pull_request]
permissions:
  contents: read
jobs:
  fitgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      # fitgate is not on PyPI. FITGATE_SOURCE is where pip can get it: a git URL such as
      # git+https://…/fitgate.git, or the path of a wheel in this repository. It is written
      # here because a pull request from a fork cannot read the repository's variables.
      - run: pip install "${FITGATE_SOURCE:?fill in FITGATE_SOURCE in this workflow}"
        env:
          FITGATE_SOURCE: ""
      # Install what your own code needs here.
      - run: fitgate run
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: fitgate-report
          path: fitgate-report
