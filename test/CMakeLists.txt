add_subdirectory(runtime)
add_subdirectory(cmake)
add_subdirectory(first_samples)
