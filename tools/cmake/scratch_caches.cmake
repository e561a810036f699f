# Keeps every test out of the user's caches: CTest reads this script, and its tests inherit the
# environment that the script sets.

set(script ${PROJECT_BINARY_DIR}/scratch_caches.cmake)
file(CONFIGURE OUTPUT ${script} @ONLY CONTENT [[
set(ENV{XDG_CACHE_HOME} "@PROJECT_BINARY_DIR@/test/cache")
set(ENV{POCL_CACHE_DIR} "@PROJECT_BINARY_DIR@/test/cache/pocl")
]])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
