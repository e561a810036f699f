set(samples edges first_program mandelbrot nbody raytracer sharpen wave_sum)
if(TARGET clk_managed)
  list(APPEND samples pointer_mesh shapes)
endif()

foreach(sample ${samples})
  add_test(NAME samples.${sample}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/samples_test.sh ${sample} $<TARGET_FILE:${sample}>)
  set_tests_properties(samples.${sample} PROPERTIES ENVIRONMENT CLK_DEVICE=opencl)
endforeach()
