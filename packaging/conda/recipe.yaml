# rattler-build build --recipe packaging/conda --channel conda-forge
package:
  name: cudacc
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - ./configure --prefix="$PREFIX" --with-curl --with-hiredis
    - make -j"$CPU_COUNT" install

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - make
    - pkg-config
  host:
    - libconfig
    - xxhash
    - zstd-static
    - libarchive
    - jansson
    - libcurl
    - libhiredis
    # libarchive's pkg-config file asks for these.
    - zlib
    - openssl

tests:
  - script:
      - cudacc version
      - CUDACC_DIR="$PWD/cache" cudacc stats

about:
  summary: A drop-in CUDA compiler driver with a cache
  license: MIT
  license_file: LICENSE
