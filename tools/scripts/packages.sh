# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that the scripts in tools/ need, and a function that installs them.
# GCC 16 and CMake 4.4 are newer than Debian's, and must be on the path already.

build_packages=(
  ninja-build pkgconf
  clang-22 libclang-22-dev libclang-cpp22-dev llvm-22-dev libcli11-dev libz3-dev
  ocl-icd-opencl-dev pocl-opencl-icd libboost-context-dev libxxhash-dev nlohmann-json3-dev
  libmimalloc-dev
)

benchmark_packages=(libboost-dev libglm-dev libtbb-dev time)

test_packages=(
  # The samples
  libclblast-dev libglm-dev libopencv-imgcodecs-dev libopenmpi-dev libstb-dev openmpi-bin
  pybind11-dev python3-dev python3-numpy
  # Running tests
  libgmock-dev libgtest-dev llvm-22-tools mesa-opencl-icd netpbm oclgrind python3
  # Code that tests compile as kernels
  csmith libboost-dev libcsmith-dev libeigen3-dev libopencv-core-dev librandom123-dev
  # The ways to build and package
  ccache clang-tools-22 dpkg-dev file g++-12 g++-12-aarch64-linux-gnu git groff-base make
  # tools/lint
  clang-format-22 clang-tidy-22 libomp-22-dev mypy pyflakes3 shellcheck
)

install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian. Going on as if it had the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# Debian 12 has no ruff, but conda-forge does. Without it, tools/lint runs pyflakes.
install_ruff() {
  if command -v ruff >/dev/null || [[ -x $1/bin/ruff ]] || ! command -v micromamba >/dev/null; then
    return
  fi
  micromamba create --quiet --yes --prefix "$(realpath -m "$1")" --channel conda-forge ruff
}

# Intel's OpenCL runtime for CPUs, from conda-forge. Without it, sub-groups are not tested.
install_intel_runtime() {
  if [[ -d $1/lib/intel-ocl-cpu || $(uname -m) != x86_64 ]] || ! command -v micromamba >/dev/null; then
    return
  fi
  micromamba create --quiet --yes --prefix "$(realpath -m "$1")" --channel conda-forge intel-opencl-rt
}
