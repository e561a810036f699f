# Keeps every test out of the user's caches: CTest reads this script, and its tests inherit the
# environment that the script sets. Most kernels run once, and for clk's own cache PoCL would
# generate their code twice, so only the tests of that cache have it.

set(script ${PROJECT_BINARY_DIR}/scratch_caches.cmake)
file(CONFIGURE OUTPUT ${script} @ONLY CONTENT [[
set(ENV{XDG_CACHE_HOME} "@PROJECT_BINARY_DIR@/test/cache")
set(ENV{POCL_CACHE_DIR} "@PROJECT_BINARY_DIR@/test/cache/pocl")
set(ENV{CLK_CACHE_MB} 0)
]])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
