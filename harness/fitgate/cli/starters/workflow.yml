name: fitgate
on: [push, pull_request]
permissions:
  contents: read
jobs:
  fitgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # fitgate is not on PyPI. Set the repository variable FITGATE_SOURCE to where pip can get
      # it: a git URL such as git+https://…/fitgate.git, or the path of a wheel in this repository.
      - run: pip install "${FITGATE_SOURCE:?set the repository variable FITGATE_SOURCE}"
        env:
          FITGATE_SOURCE: ${{ vars.FITGATE_SOURCE }}
      # Install what your own code needs here.
      - run: fitgate run
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: fitgate-report
          path: fitgate-report
