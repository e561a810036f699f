# Copies the manual from `docs` to `copy` for installing. Of the checkout, only the samples are
# installed with it, so links to the rest become plain text.
file(REMOVE_RECURSE "${copy}")
file(COPY "${docs}/" DESTINATION "${copy}")
file(GLOB pages "${copy}/*.md")
foreach(page IN LISTS pages)
  file(READ "${page}" text)
  string(REGEX REPLACE "\\[([^]]*)\\]\\(\\.\\./(compiler|include|runtime|test|tools)[^)]*\\)" "\\1"
         text "${text}")
  file(WRITE "${page}" "${text}")
endforeach()
