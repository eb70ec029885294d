#!/bin/sh
# Install the libraries of libraries.yaml into a scratch folder, and change nothing outside it.
# It needs pip, npm, and Debian's apt-get with its package lists up to date.
#
#     sh benchmarks/real_libraries/install.sh /tmp/libraries
set -eu
mkdir -p "$1/debs/partial"
folder=$(cd "$1" && pwd)

# NumPy, SciPy, pandas, statsmodels and scikit-learn come with fitgate[bench].
python -m pip install --quiet --upgrade --target "$folder/python" --no-deps \
    polars polars-runtime-32 bottleneck \
    duckdb river HydroErr hydroeval mlxtend

npm install --silent --prefix "$folder" \
    simple-statistics regression jstat mathjs d3-regression \
    ml-regression-multivariate-linear

apt-get install --quiet --quiet --download-only --no-install-recommends \
    --option Dir::Cache::archives="$folder/debs" \
    r-cran-sandwich r-cran-lmtest r-cran-rcppeigen r-cran-fnn r-cran-caret \
    r-cran-metrics r-cran-modelmetrics r-cran-matrixstats r-cran-zoo
for package in "$folder"/debs/r-cran-*.deb; do
    dpkg-deb --extract "$package" "$folder/r"
done
