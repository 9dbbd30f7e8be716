# shellcheck shell=bash disable=SC2034
# The Debian 12 packages for each purpose. The toolchain (GCC, CMake, Java, Maven) is not among them.

build_packages=(
  dpkg-dev file libc6-dev make pkg-config protobuf-compiler
  libarchive-dev libboost-filesystem-dev libcli11-dev libcurl4-openssl-dev libdeflate-dev
  libisal-dev libleveldb-dev libmimalloc-dev libprotobuf-dev libpugixml-dev libre2-dev
  libsnappy-dev libspdlog-dev libssl-dev libutf8proc-dev libxxhash-dev
  liblz4-dev liblzf-dev libzstd-dev nlohmann-json3-dev rapidjson-dev
)
test_packages=(
  acl bsdutils busybox-static ca-certificates clang-format-22 clang-tidy-22 openjdk-17-jdk-headless
  libgmock-dev libgtest-dev libzookeeper-java libzookeeper-mt-dev shellcheck xz-utils zip zstd
  chromium eslint groff-base libxml2-utils python3-jsonschema
)
sanitizer_packages=(clang-22 libclang-rt-22-dev llvm-22)
