# Writes a C++ file that defines a string with the text of some files, a form feed's line between each.
# Run with -DHEADER=<declares it> -DNAME=<qualified name> -DFILES=<list> -DOUTPUT=<file>.
set(text)
foreach(file IN LISTS FILES)
  file(READ ${file} content)
  if(text)
    string(APPEND text ")embedded\" \"\\f\\n\" R\"embedded(")
  endif()
  string(APPEND text "${content}")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"\n\nconst char ${NAME}[] = R\"embedded(${text})embedded\";\n")
