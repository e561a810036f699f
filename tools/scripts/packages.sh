# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that the scripts in tools/ need, and a function that installs them.

build_packages=(
  g++ cmake ninja-build pkgconf
  clang-19 libclang-19-dev libclang-cpp19-dev llvm-19-dev libcli11-dev libz3-dev
  ocl-icd-opencl-dev pocl-opencl-icd libboost-context-dev libxxhash-dev nlohmann-json3-dev
  libmimalloc-dev
)

benchmark_packages=(libboost-dev libglm-dev libtbb-dev time)

test_packages=(
  # The samples
  libclblast-dev libglm-dev libopencv-imgcodecs-dev libopenmpi-dev libstb-dev openmpi-bin
  pybind11-dev python3-dev python3-numpy
  # Running tests
  libgmock-dev libgtest-dev llvm-19-tools mesa-opencl-icd netpbm oclgrind python3
  # Code that tests compile as kernels
  csmith libboost-dev libcsmith-dev libeigen3-dev libopencv-core-dev librandom123-dev
  # The ways to build and package
  ccache dpkg-dev file g++-12-aarch64-linux-gnu git groff-base make
  # tools/lint
  clang-format-19 clang-tidy-19 libomp-19-dev mypy pyflakes3 shellcheck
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

# The newest g++ that clk supports, and a CMake that builds C++20 modules, from conda-forge. Without
# them, the tests that need them are left out.
install_newest_toolchain() {
  if [[ -x $1/bin/cmake ]] || ! command -v micromamba >/dev/null; then
    return
  fi
  micromamba create --quiet --yes --prefix "$(realpath -m "$1")" --channel conda-forge \
    gxx=16 'cmake>=3.30'
}

# Intel's OpenCL runtime for CPUs, from conda-forge. Without it, sub-groups are not tested.
install_intel_runtime() {
  if [[ -d $1/lib/intel-ocl-cpu || $(uname -m) != x86_64 ]] || ! command -v micromamba >/dev/null; then
    return
  fi
  micromamba create --quiet --yes --prefix "$(realpath -m "$1")" --channel conda-forge intel-opencl-rt
}
