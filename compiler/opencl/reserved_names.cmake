# Writes the names that OpenCL C already gives a meaning, from Clang's own tables and headers.
# Run with -DOPENCL_HEADERS=<folder> -DTOKENS=<TokenKinds.def> -DOUTPUT=<file>.
set(names)
function(collect file line_pattern name_pattern)
  file(STRINGS ${file} lines REGEX "${line_pattern}")
  list(FILTER lines EXCLUDE REGEX ", *KEY(HLSL|CUDA|MS|ALTIVEC|OBJC|FIXEDPOINT)[A-Z|]* *[)]|^ *//")
  string(REGEX MATCHALL "${name_pattern}" found "${lines}")
  list(TRANSFORM found REPLACE "${name_pattern}" "\\1")
  set(names ${names} ${found} PARENT_SCOPE)
endfunction()

set(name "[A-Za-z][A-Za-z0-9_]*")
foreach(header opencl-c-base.h opencl-c.h)
  collect(${OPENCL_HEADERS}/${header} "^# *define" "define +(${name})")
  collect(${OPENCL_HEADERS}/${header} "__ovld" "[ \t*](${name})[(]")
  collect(${OPENCL_HEADERS}/${header} "^typedef.*ext_vector_type" " (${name}) __attribute__")
endforeach()
collect(${TOKENS} "^(C99_|C23_)?KEYWORD[(]" "KEYWORD[(](${name})")
collect(${TOKENS} "^UNARY_EXPR_OR_TYPE_TRAIT[(]" "TRAIT[(](${name})")
collect(${TOKENS} "^ALIAS[(]" "ALIAS[(]\"(${name})")

list(REMOVE_DUPLICATES names)
list(JOIN names "\n" text)
file(WRITE ${OUTPUT} "${text}\n")
